"""It is a note in a test, or if the lock file has the package. A dependency that the patch removes
from package.json while a file still imports it is reported too.

Flagged:

```diff
@@ package.json
-{"name": "shop", "dependencies": {"zod": "^3.23.0"}}
+{"name": "shop"}
@@ app.ts
 import { z } from "zod";
```

Accepted:

```diff
@@ package.json
-{"name": "shop", "dependencies": {"zod": "^3.23.0"}}
+{"name": "shop"}
@@ app.ts
-import { z } from "zod";
+export {};
```

Limits: the dependencies of every package.json above a file count, of whatever kind.
"""

from collections.abc import Iterator

from rubric.change import is_test_path
from rubric.model import Context, Hit
from rubric.typescript import locked_versions, package_for, workspace_members
from rubric.typescript.analyses.dependencies import dropped_but_imported, undeclared_imports


def check_change(context: Context) -> Iterator[Hit]:
    side = context.after
    for specifier, name, is_at_hand in undeclared_imports(side):
        if is_at_hand and (package := package_for(side, specifier.path)):
            is_brought = name in (locked_versions(side, specifier.path) or ())
            reason = "only because another package needs it" if is_brought else "but not declared"
            yield specifier.hit(
                subject=name,
                message=f"{name} is installed {reason}",
                hint=f"Add {name} to {package.path}.",
                severity="note" if is_brought or specifier.source.is_test else None,
                cause=f"undeclared:{name}:{specifier.source.is_test}",
            )
    for dependency, path, line in dropped_but_imported(context):
        name = dependency.name
        # A lock file that the patch has brought up to date shows whether another package needs it.
        was_relocked = any("lock" in x for x in side.changed)
        is_brought = was_relocked and name in (locked_versions(side, path) or ())
        is_found = is_brought or name in workspace_members(side, path)
        yield Hit(
            path=path,
            line=line,
            subject=name,
            message=f"{name} was removed from {dependency.path}, but is still imported",
            hint=f"Declare {name} again, or change the code that uses it.",
            severity="note" if is_found or is_test_path(path) else None,
            cause=f"dropped:{name}",
        )
