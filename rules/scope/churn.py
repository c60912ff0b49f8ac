"""The patch reformats, reorders or documents other code, or renames things in it.

The real change gets lost among lines that only look different, and their history is lost too.

Flagged, for the task "The mile is 1609.344 metres.":

```diff
-MILE = 1690.344
+MILE = 1609.344

 def describe(amount, unit):
-    if unit == 'km': return 'far'
-    return ' '.join([amount, unit])
+    if unit == "km":
+        return "far"
+    return " ".join([amount, unit])
```

Accepted, for the task "Reformat the code with black.":

```diff
 def describe(amount, unit):
-    if unit == 'km': return 'far'
-    return ' '.join([amount, unit])
+    if unit == "km":
+        return "far"
+    return " ".join([amount, unit])
```

Limits: a line or two is let pass, as are blank lines, code that had to be indented, and what the
project's own formatter (black, ruff, Prettier or Biome) may have written. So is a JavaScript file
that becomes TypeScript. Without a task from the user it is a note, made only where it outweighs a
real change that it is mixed with.
"""

from collections.abc import Iterator
from posixpath import splitext

from rubric.change import Edit, by_file, edits_of, named
from rubric.model import Context, Hit
from rubric.scope import Remit, analysis_of, remit_of

SEVERITY = "warning"
_FEWEST_LINES = 3
_FEWEST_WITH_NO_TASK = 10


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    edits = edits_of(context)
    real = sum(edit.extent for edit in edits if edit.changes_meaning)
    if not real or request.wants_layout:
        return
    fewest = _FEWEST_LINES if request.is_users_own else max(_FEWEST_WITH_NO_TASK, real)
    files = {path: _idle_in(context, in_file) for path, in_file in by_file(edits).items()}
    spread = sum(count for idle in files.values() for _, count in idle.values())
    for path, idle in files.items():
        kinds = sorted({what for what, _ in idle.values()})
        lines = sum(count for _, count in idle.values())
        # A little in each of many files adds up.
        adds_up = lines > 1 and spread > max(fewest, real)
        if lines >= fewest or adds_up or ("variable names" in kinds and request.is_users_own):
            yield next(iter(idle)).hit(
                subject=path,
                message=f"the patch changes only the {' and '.join(kinds)} of "
                f"{lines} line{'s' * (lines > 1)} in {named(list(idle))}",
                hint="Put those lines back as they were, and tidy up in a patch of its own.",
                severity=None if request.is_users_own else "note",
                cause="" if request.is_users_own else "churn",
            )
    for edit in _needless_renames(request, edits) if request.is_users_own else ():
        yield edit.hit(
            subject=edit.label,
            message=f"{edit.sides[1].qualified} is renamed to {edit.name}, "
            "which the task does not ask for",
            hint="Keep the old name, and rename it in a patch of its own.",
            cause=f"scope:{edit.path}",
        )


def _needless_renames(request: Remit, edits: list[Edit]) -> Iterator[Edit]:
    """A new name mends nothing if the callers get it too, and the fix is somewhere else."""
    if request.task.kind not in ("fix", None) or request.mentions("names"):
        return
    if not any(edit.how == "changed" and request.names(edit) for edit in edits):
        return
    for edit in edits:
        if edit.how == "renamed" and edit.kind == "function":
            names = {side.name for side in edit.sides}
            callers = (x for x in edits if x.how == "changed" and names <= x.delta)
            if names.isdisjoint(request.words) and any(callers):
                yield edit


def _idle_in(context: Context, edits: list[Edit]) -> dict[Edit, tuple[str, int]]:
    idle = {edit: found for edit in edits if (found := _idle(context, edit))}
    if sum(what == "documentation" for what, _ in idle.values()) == 1:
        # One other docstring may well need to mention the change.
        return {edit: found for edit, found in idle.items() if found[0] != "documentation"}
    return idle


def _idle(context: Context, edit: Edit) -> tuple[str, int] | None:
    """Return what an edit changes to no purpose, and in how many lines."""
    request = remit_of(context)
    reshapes = request.task.kind in ("rename", "refactor")
    if not (edit.old and edit.new) or (reshapes and edit.how != "same"):
        return None
    if splitext(edit.path)[1] != splitext(edit.file.old_path or edit.path)[1]:
        return None
    if edit.how == "respelled":
        wanted = request.names(edit) or request.permits("renaming") or request.is_about("naming")
        return None if wanted else ("variable names", len(edit.added_lines))
    restyled = edit.restyled
    if restyled and (analysis := analysis_of(context, edit.path)):
        restyled = [x for x in restyled if not analysis.is_formatted(context, edit.new, x)]
    lines = len({line for s in restyled for line in s.lines} & edit.added_lines)
    if edit.changes_meaning:
        # Tidying a few lines of the function being changed is no burden.
        return ("layout", lines) if lines > 2 * _FEWEST_LINES else None
    if lines:
        return "layout", lines
    if reshapes or edit.restyled or not request.is_users_own or request.names(edit):
        return None
    code = {line for statement in edit.new.statements for line in statement.lines}
    if edit.kind == "function" and code <= edit.added_lines and not request.permits("reordering"):
        return "position", len(code)
    if (
        edit.new.docstring_line
        and not edit.old.docstring_line
        and not request.is_about("docstrings")
    ):
        return "documentation", len(edit.added_lines)
    return None
