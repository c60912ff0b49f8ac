"""A lock file that resolves the package vouches for it.

Flagged:

```diff
@@ package.json
-{"name": "shop"}
+{"name": "shop", "dependencies": {"safe-path-tools": "^1.0.0"}}
@@ app.ts
+import { confine } from "safe-path-tools";
```

Accepted:

```diff
@@ package.json
-{"name": "shop"}
+{"name": "shop", "dependencies": {"zod": "^3.23.0"}}
@@ app.ts
+import { z } from "zod";
```

Limits: in review it is a note, unless the project keeps a lock file that lacks the package.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit, Severity
from rubric.task import task_of
from rubric.typescript import (
    Dependency,
    changed_sources,
    imports_in,
    installed_package,
    locked_versions,
    package_name,
    packages_in,
)
from rubric.typescript.analyses.dependencies import WELL_KNOWN, resembled


def check_change(context: Context) -> Iterator[Hit]:
    side = context.after
    for name, _, _, path, line in _new_dependencies(context):
        locked = locked_versions(side, path)
        if name in (locked or ()) or installed_package(side, path, name):
            continue
        imports = (x for source in changed_sources(side) for x in imports_in(source))
        severity: Severity | None = None
        if similar := resembled(name):
            message = f"{name} is one typo from the well-known {similar}, and may be an impostor"
            hint = f"Do not install it until you know that {similar} was not meant."
        elif any(package_name(x.specifier.text) == name for x in imports):
            message = f"the new dependency {name} is not installed, and may not exist"
            hint = "Check that it exists, and who publishes it, before you install it."
            severity = None if task_of(context).exists or locked else "note"
        else:
            continue
        yield Hit(path=path, line=line, subject=name, message=message, hint=hint, severity=severity)


def _new_dependencies(context: Context) -> list[Dependency]:
    """One that is given by a path or an address does not come from the registry."""
    if not any(x.endswith("package.json") for x in context.after.changed):
        return []
    packages = packages_in(context.after)
    known = {x for package in packages_in(context.before) for x in package.dependencies}
    known |= WELL_KNOWN | {package.name for package in packages}
    declared = (x for package in packages for x in package.dependencies.values())
    new = (x for x in declared if x.name not in known)
    return [x for x in new if x.wanted.startswith("catalog:") or {*x.wanted}.isdisjoint(":/")]
