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

from rubric.model import Context, Hit, regex
from rubric.typescript import Unparsed, changed_paths, project_of

_MARKER = regex(r"(?:<{7}|>{7})(?: |$)")


def check_change(context: Context) -> Iterator[Hit]:
    for path in changed_paths(context.after):
        if isinstance(project_of(context.after).parsed(path), Unparsed):
            lines = enumerate(context.after.tree.lines(path), 1)
            added = context.change.by_path[path].added_lines
            if line := next((n for n, text in lines if n in added and _MARKER.match(text)), None):
                yield Hit(
                    path=path,
                    line=line,
                    subject=path,
                    message=f"{path} holds a conflict marker, so it cannot be loaded",
                    hint="Keep one version, and delete the markers.",
                    cause=f"syntax:{path}",
                    forfeits=True,
                )
