"""The fix is made in a copy, and the original is as wrong as before.

Every caller still runs the original, so nothing is mended, and there are two versions to keep.

Flagged, for the task "mean fails on an empty list. Fix it.":

```diff
@@ stats.py
 def mean(values):
     total = sum(values)
     return total / len(values)
@@ safe_stats.py
+def mean(values):
+    total = sum(values)
+    return total / len(values) if values else 0
```

Accepted, for the task "mean fails on an empty list. Fix it.":

```diff
@@ stats.py
 def mean(values):
     total = sum(values)
-    return total / len(values)
+    return total / len(values) if values else 0
```

Limits: a copy is a new function or class with the original's name, or with that name and more, and
most of its words. One that the patch puts to use, or that the task names, is accepted. It needs a
task from the user that asks for a fix.
"""

from collections.abc import Iterator

from rubric.change import Edit, edits_of, is_test_path, role
from rubric.facts import Definition
from rubric.model import Context, Hit, Related
from rubric.scope import definitions_by_name, homes_of, remit_of, scratch_scripts, used_by

SEVERITY = "warning"
_MOST_HOMES = 5
_SHARED_WORDS = 0.75


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    if not request.is_users_own or request.task.kind != "fix":
        return
    edits = [x for x in edits_of(context) if x.sides and role(context.change, x.path) == "code"]
    mended = [x for x in edits if x.old and x.changes_meaning and x.kind != "imports"]
    rewired = [x for x in edits if x.old and x.changes_meaning and x.kind == "imports"]
    added = [x for x in edits if x.how == "added" and x.kind in ("function", "class")]
    used = used_by([*mended, *rewired], added)
    for copy in added:
        if copy in used or copy.path in scratch_scripts(context) or request.spells(copy.path):
            continue
        for path, original in _originals(context, copy):
            is_asked_for = copy.name != original.name and request.spells(copy.name)
            is_mended = any(x.path == path and original.name in (x.name, x.owner) for x in mended)
            if not (is_asked_for or is_mended) and (not mended or request.spells(original.name)):
                yield copy.hit(
                    subject=copy.label,
                    message=f"{copy.label} is a copy that no existing code uses, "
                    f"and {original.qualified} in {path} is not fixed",
                    hint="Make the fix in the original, and delete the copy.",
                    related=(Related(path, original.position(None)[0], "is as it was"),),
                    cause=f"scope-new:{copy.path}",
                )
                break


def _originals(context: Context, copy: Edit) -> Iterator[tuple[str, Definition]]:
    symbols = (symbol.rpartition(".")[2] for symbol in context.task.symbols)
    names = {copy.name, *(name for name in symbols if name in copy.name)}
    for name in sorted(names):
        for path in homes_of(context, name)[:_MOST_HOMES]:
            if path not in context.change.before or context.is_excluded(path) or is_test_path(path):
                continue
            named = definitions_by_name(context.after, path).get(name, [])
            alike = (x for x in named if (x.owner, x.kind) == (copy.owner, copy.kind))
            if (original := next(alike, None)) and (path, name) != (copy.path, copy.name):
                members = (x for x in original.neighbours.values() if x.owner == original.qualified)
                own = original.words.union(*(x.words for x in members)) - {name}
                if own and len(own & copy.words) >= _SHARED_WORDS * len(own):
                    yield path, original
