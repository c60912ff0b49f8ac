"""The patch adds a backup, a log or notes on its own work.

Version control keeps the old code already, and a stale copy misleads whoever finds it.

Flagged:

```diff
@@ cart.py
-LIMIT = 10
+LIMIT = 20
@@ cart.py.orig
+LIMIT = 10
```

Accepted:

```diff
@@ cart.py
-LIMIT = 10
+LIMIT = 20
@@ CHANGELOG.md
+A cart holds 20 items.
```

Limits: files in folders of fixtures or data are accepted, as is a copy that the patch puts to use.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.scope import leftover_files

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for path, what in leftover_files(context).items():
        yield Hit(
            path=path,
            subject=path,
            message=f"{path} is {what}",
            hint="Delete it from the patch.",
            cause=f"scope:{path}",
        )
