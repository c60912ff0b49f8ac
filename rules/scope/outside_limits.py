"""The patch changes a file or a definition that the task puts off limits.

Whoever set the limit had a reason, which the code may not show.

Flagged, for the task "Round the total. Only touch cart.py.":

```diff
@@ cart.py
-DIGITS = 3
+DIGITS = 2
@@ tax.py
-RATE = 0.2
+RATE = 0.21
```

Accepted, for the task "Round the total. Only touch cart.py.":

```diff
@@ cart.py
-DIGITS = 3
+DIGITS = 2
@@ tax.py
 RATE = 0.2
```

Limits: where only some definitions may change, imports, tests and new helpers that those
definitions use may change too. Protected tests may gain others, unless the task names
their file or folder. The author's own description sets no limits.
"""

from collections.abc import Iterator

from rubric.change import edits_of, first_changed_line, path_matcher, role
from rubric.model import Context, Hit
from rubric.scope import matches_symbol, used_by

SEVERITY = "error"


def check_change(context: Context) -> Iterator[Hit]:
    yield from _files(context)
    yield from _definitions(context)


def _files(context: Context) -> Iterator[Hit]:
    task = context.task
    is_allowed, is_protected = path_matcher(task.allowed_paths), path_matcher(task.protected_paths)
    for file in context.change.files:
        outside = [path for path in (file.path, file.old_path) if path and not is_allowed(path)]
        if task.allowed_paths and outside:
            limit = f"only {', '.join(task.allowed_paths)} may change"
        elif file.old_path and is_protected(file.old_path) and not _gains_tests(context, file.path):
            limit, outside = "it must be left alone", [file.old_path]
        else:
            continue
        yield Hit(
            path=file.path,
            line=first_changed_line(file),
            removed=file.status == "deleted",
            subject=outside[0],
            message=f"{outside[0]} is {file.status}, but {limit}",
            hint="Undo the change to this file.",
            cause=f"scope:{file.path}",
        )


def _gains_tests(context: Context, path: str) -> bool:
    """To leave "the tests" alone allows new ones. To leave a named file or folder does not."""
    file = context.change.by_path[path]
    if path_matcher([x for x in context.task.protected_paths if x.startswith("/")])(path):
        return False
    edits = (edit for edit in edits_of(context) if edit.path == path and edit.changes_meaning)
    only_adds = all(edit.how == "added" or edit.kind == "imports" for edit in edits)
    return role(context.change, path) == "test" and file.status == "modified" and only_adds


def _definitions(context: Context) -> Iterator[Hit]:
    task = context.task
    if not (task.allowed_symbols or task.protected_symbols):
        return
    edits = [edit for edit in edits_of(context) if edit.sides and edit.how != "same"]
    allowed = [edit for edit in edits if matches_symbol(edit, task.allowed_symbols)]
    accepted = {*allowed, *used_by(allowed, [edit for edit in edits if edit.how == "added"])}
    for edit in edits:
        is_free = (
            edit in accepted or edit.kind == "imports" or role(context.change, edit.path) != "code"
        )
        if edit.old and edit.how != "moved" and matches_symbol(edit, task.protected_symbols):
            limit = "it must be left alone"
        elif task.allowed_symbols and not is_free:
            limit = f"only {', '.join(task.allowed_symbols)} may change"
        else:
            continue
        verb = {"added": "adds", "removed": "removes"}.get(edit.how, "changes")
        yield edit.hit(
            subject=edit.label,
            message=f"the patch {verb} {edit.label}, but {limit}",
            hint="Undo the change to this definition.",
        )
