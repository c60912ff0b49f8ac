"""It holds for every exported function, in an application too.

Flagged, for the task "Tidy total. Do not change any exported signatures.":

```diff
@@ total.ts
-export function total(net: number) {
+export function total(net: number, rate = 1.2) {
   return net * 1.2;
 }
```

Accepted, for the task "Tidy total. Do not change any exported signatures.":

```diff
@@ total.ts
-export function total(net: number) {
-  return net * 1.2;
-}
+export const total = (amount: number): number => amount * 1.2;
```

Limits: type parameters are not compared.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "frozen")
