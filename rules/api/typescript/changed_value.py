"""Flagged, for the task "Add a middle level.":

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export enum Level { Low, High }
+export enum Level { Low, Middle, High }
```

Accepted, for the task "Add a middle level.":

```diff
@@ package.json
 {"name": "shop", "exports": "./index.ts"}
@@ index.ts
-export enum Level { Low, High }
+export enum Level { Low, High, Middle }
```

Limits: a default counts only if it is written in the parameter list, in a pattern too.
"""

from rubric.model import Context, Hit
from rubric.typescript.analyses.api import hits_about


def check_change(context: Context) -> list[Hit]:
    return hits_about(context, "value")
