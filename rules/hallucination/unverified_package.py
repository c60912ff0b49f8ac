"""The patch declares and imports a package that is neither installed nor well known.

Models invent package names, and attackers publish under them, so check that the package is the one
meant before anything installs it. A name one typo from a well-known one is reported even if nothing
imports it.

Flagged:

```diff
@@ requirements.txt
+safe-path-tools
@@ app.py
+from safe_path_tools import confine
```

Accepted:

```diff
@@ requirements.txt
+beautifulsoup4
@@ app.py
+from bs4 import BeautifulSoup
```

Limits: the table of well-known packages is short, so a real package can be reported. Dependencies
on a path, an address or another project in the tree are not, nor those that a lock file resolves.
In review it is a note if the project's other dependencies are not installed either.
"""

from collections.abc import Iterator

from rubric.environments import environment_of, is_resolved, normal_name
from rubric.model import Context, Hit, Severity, Side
from rubric.python import (
    IMPORT_NAMES,
    Dependency,
    imports_of,
    is_imported,
    manifest_at,
    manifests,
    may_provide,
    projects_in,
    resembled,
)
from rubric.python.analyses.missing import checked_modules
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for name, dependency in _new_dependencies(context).items():
        modules = checked_modules(context.after)
        tops = {item.top for module in modules for item in imports_of(module) if not item.level}
        imported = sorted(top for top in tops if may_provide(name, top))
        meant = next((x for x, own in IMPORT_NAMES.items() if name in map(normal_name, own)), None)
        severity: Severity | None = None
        if meant:
            message = f"{name} is the import name of {meant}, and not the package to install"
            hint = f"Declare {meant} instead."
        elif similar := resembled(name):
            message = f"{name} is one typo from the well-known {similar}, and may be an impostor"
            hint = f"Do not install it until you know that {similar} was not meant."
        elif is_resolved(context.after, dependency.path, name):
            continue
        elif imported and not is_imported(context.before, imported[0]):
            message = f"the new dependency {name} is not installed, and may not exist"
            hint = "Check that it exists, and who publishes it, before you install it."
            severity = "note" if _proves_nothing(context, dependency) else None
        else:
            continue
        yield Hit(
            path=dependency.path,
            line=dependency.line,
            subject=name,
            message=message,
            hint=hint,
            severity=severity,
        )


def _proves_nothing(context: Context, new: Dependency) -> bool:
    """In review, an environment that lacks the old dependencies too is not the project's."""
    environment, old = environment_of(context), manifest_at(context.before, new.path)
    if task_of(context).exists or not environment or not old:
        return False
    present = {*environment.distributions, *projects_in(context.before)}
    return any(not x.conditional and x.name not in present for x in old.dependencies)


def _new_dependencies(context: Context) -> dict[str, Dependency]:
    new = {x.name: x for x in _in_changed_files(context.after) if x.name not in IMPORT_NAMES}
    if not new:
        return {}
    environment = environment_of(context)
    known = {
        *(item.name for manifest in manifests(context.before) for item in manifest.dependencies),
        *(item.name for item in _in_changed_files(context.before)),
        *(environment.distributions if environment else ()),
        *projects_in(context.after),
    }
    return {name: item for name, item in new.items() if name not in known and not item.direct}


def _in_changed_files(side: Side) -> Iterator[Dependency]:
    for path in side.changed:
        if manifest := manifest_at(side, path):
            yield from manifest.dependencies
