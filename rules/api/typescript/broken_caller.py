"""The callers of any export are reported here, whether or not it is public.

Flagged:

```diff
@@ money.js
-exports.toMinor = (amount) => amount * 100;
+exports.toMinor = (amount, places) => amount * 10 ** places;
@@ refunds.js
 const { toMinor } = require("./money");
 exports.refund = (amount) => -toMinor(amount);
```

Accepted:

```diff
@@ money.js
-exports.toMinor = (amount) => amount * 100;
+exports.toMinor = (amount, places = 2) => amount * 10 ** places;
@@ refunds.js
 const { toMinor } = require("./money");
 exports.refund = (amount) => -toMinor(amount);
```

Limits: in JavaScript it finds lost names and members, missing arguments and results that are now
promises, but not values of the wrong type.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "caller")
