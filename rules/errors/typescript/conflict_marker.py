"""Flagged:

```diff
@@ app.ts
+<<<<<<< HEAD
 export const LIMIT = 10;
+=======
+export const LIMIT = 20;
+>>>>>>> topic
```

Accepted:

```diff
@@ app.ts
-export const LIMIT = 10;
+export const LIMIT = 20;
```

Limits: a file that still parses holds its markers in a string or a comment, and is accepted.
"""

from collections.abc import Iterator

from rubric.change import conflict_markers
from rubric.model import Context, Hit
from rubric.typescript import Unparsed, changed_paths, project_of


def check_change(context: Context) -> Iterator[Hit]:
    for path in changed_paths(context.after):
        if isinstance(project_of(context.after).parsed(path), Unparsed):
            for line in conflict_markers(context, path)[:1]:
                yield Hit(
                    path=path,
                    line=line,
                    subject=path,
                    message=f"{path} holds a conflict marker, so it cannot be loaded",
                    hint="Keep one version, and delete the markers.",
                    cause=f"syntax:{path}",
                    forfeits=True,
                )
