"""A package's names are those that its entry points export, with their members.

Flagged:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export const slugify = (title: string) => title.toLowerCase();
+export const makeSlug = (title: string) => title.toLowerCase();
```

Accepted:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export const slugify = (title: string) => title.toLowerCase();
+export const makeSlug = (title: string) => title.toLowerCase();
+export { makeSlug as slugify };
```

Limits: says nothing where the name may still come from `export *` of a package, an index
signature, or a base that cannot be read.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "removed")
