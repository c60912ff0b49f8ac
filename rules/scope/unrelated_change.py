"""The patch changes code that has nothing to do with the task.

Each such edit must be reviewed and can break something, and it cannot be reverted apart from the
fix. The cause of a fault in a helper, updated callers, tests and docs all count as related.

Flagged, for the task "initials crashes on a double space. Fix it.":

```diff
 def initials(name):
-    return [part[0] for part in name.split(" ")]
+    return [part[0] for part in name.split()]

 def shorten(text, width):
-    return text[:width]
+    return text[: width - 1] + "~"
```

Accepted, for the task "initials crashes on a double space. Fix it.":

```diff
 def initials(name):
     return [part[0] for part in _parts(name)]

 def _parts(name):
-    return name.split(" ")
+    return name.split()
```

Limits: edits are linked by the names that they use, and to the task by its words. If the task
points at no edit more than at the others, none is reported. A function that the fix calls may hold
the cause, so it is accepted however much it changes. It needs a task. Against the author's own
description, only code that shares no telling word with it is reported, and under a third of the
diff as a note.
"""

from collections.abc import Iterator

from rubric.change import by_file, edits_of, named
from rubric.model import Context, Hit, Measure
from rubric.scope import leftover_files, remit_of, scratch_scripts, sorted_edits

SEVERITY = "warning"
_MUCH = 1 / 3


def check_change(context: Context) -> Iterator[Hit | Measure]:
    if not remit_of(context).exists:
        return
    edits, found = edits_of(context), sorted_edits(context)
    total = max(1, sum(edit.extent for edit in edits))
    strays = {*scratch_scripts(context), *leftover_files(context)}
    beside = {*found.unrelated, *found.unused, *found.abstractions}
    beside.update(edit for edit in edits if edit.path in strays)
    yield Measure("unrelated_share", round(sum(edit.extent for edit in beside) / total, 3))

    for path, unrelated in by_file(found.unrelated).items():
        share = max(0.01, sum(edit.extent for edit in unrelated) / total)
        yield unrelated[0].hit(
            subject=path,
            message=f"the change to {named(unrelated)} is unrelated to the task "
            f"({share:.0%} of the diff)",
            hint="Revert it, or send it as a patch of its own.",
            cause=f"scope:{path}",
            severity="warning" if remit_of(context).is_users_own or share >= _MUCH else "note",
        )
