"""A type may not narrow where the package takes it, nor widen where the package gives it.

Flagged:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export const nameOf = (names: string[]): string => names[0] ?? "";
+export const nameOf = (names: string[]): string | string[] => names;
```

Accepted:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export const nameOf = (names: string[]): string | string[] => names;
+export const nameOf = (names: string[]): string => names[0] ?? "";
```

Limits: a type parameter counts if it is lost, is new with no default, or gets its first constraint.
Conditional types, a library's classes and the types of packages that are not installed are taken
to be compatible. `null` counts only under `strictNullChecks`.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "type")
