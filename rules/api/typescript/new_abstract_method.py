"""Flagged:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
 export interface Store {
   read(key: string): string;
+  drop(key: string): void;
 }
 export const peek = (store: Store) => store.read("");
```

Accepted:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
 export interface Store {
   read(key: string): string;
+  drop?(key: string): void;
 }
 export const peek = (store: Store) => store.read("");
```

Limits: an interface that the package only hands out may gain members.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "abstract")
