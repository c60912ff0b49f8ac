"""A parameter's name is no part of a signature. The keys of an options object are.

Flagged:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export function page(items: string[]) {
+export function page(items: string[], size: number) {
   return items;
 }
```

Accepted:

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export function page(items: string[]) {
+export function page(rows: string[], size = 20) {
-  return items;
+  return rows.slice(0, size);
 }
```

Limits: in JavaScript, a parameter is required only if the body plainly needs it.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "signature")
