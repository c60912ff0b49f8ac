"""The patch adds a dependency that the task does not ask for.

Everyone who installs the project then installs it too, and must trust it and keep it up to date.
If the task forbids new dependencies, this is an error, and so is a new third-party import.

Flagged, for the task "Show sizes with one decimal place.":

```diff
@@ sizes.py
 UNIT = "MB"
@@ requirements.txt
 flask
+humanize
```

Accepted, for the task "Show sizes with humanize.":

```diff
@@ sizes.py
 UNIT = "MB"
@@ requirements.txt
 flask
+humanize
```

Limits: it is accepted if the task names it, or if the original imported it without declaring it.
Extras and development tools are reported only if new dependencies are forbidden. It needs a task,
and is a note if that is only the author's description.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit, Severity
from rubric.scope import new_dependencies, new_imports, remit_of, starts_from_nothing
from rubric.task import Topic

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    forbidden = context.task.no_new_dependencies
    if not forbidden and (not request.exists or starts_from_nothing(context)):
        return
    if not forbidden and request.permits("new dependencies"):
        return
    severity: Severity = "error"
    why = "the task forbids new dependencies"
    if not forbidden and request.is_users_own:
        severity, why = "warning", "the task does not ask for it"
    elif not forbidden:
        severity, why = "note", "the description does not name it"
    hint = "Use the standard library, or a package that the project already depends on."
    asking: Topic = "using" if forbidden else "working with"
    for dependency in new_dependencies(context):
        asked = any(request.permits(asking, name) for name in dependency.spellings)
        if not asked and (forbidden or not dependency.optional):
            yield Hit(
                path=dependency.path,
                line=dependency.line,
                subject=dependency.name,
                message=f"{dependency.name} is a new dependency, but {why}",
                hint=hint,
                severity="warning" if dependency.optional else severity,
                cause=f"dependency:{dependency.name}",
            )
    for place, name in new_imports(context) if forbidden else ():
        if not request.permits("using", name):
            yield place.hit(
                subject=name,
                message=f"{name} is a package that the project did not use, but {why}",
                hint=hint,
                # With one file in sight, the name may be the project's own.
                severity="warning" if context.change.single_file else severity,
                cause=f"dependency:{name}",
            )
