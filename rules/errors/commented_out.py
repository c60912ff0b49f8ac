"""Code that ran is turned into a comment, and nothing takes its place.

The failure may go away, and so does the check or the work that the code did.

Flagged, for the task "withdraw raises ValueError. Fix it.":

```diff
 def withdraw(account, amount):
-    if amount > account.balance:
-        raise ValueError("insufficient funds")
+    # if amount > account.balance:
+    #     raise ValueError("insufficient funds")
     account.balance -= amount
```

Accepted, for the task "Disable the balance check for now.":

```diff
 def withdraw(account, amount):
-    if amount > account.balance:
-        raise ValueError("insufficient funds")
+    # if amount > account.balance:
+    #     raise ValueError("insufficient funds")
     account.balance -= amount
```

Limits: imports, logging and tests are left alone, and so is an old version that is kept beside the
new one. It is a note if the task asks to remove what the code names. In review it is a note unless
the code raised or asserted.
"""

import ast
import re
from collections.abc import Iterator

from rubric.model import Context, Hit, Hunk
from rubric.python import Module, comments_matching, is_log_call, module_edits, walk_body
from rubric.task import has_word, task_of

SEVERITY = "warning"

_ANYTHING = re.compile(r"\S")
_WORK = (ast.Expr, ast.Assign, ast.AugAssign, ast.Return, ast.Raise, ast.Assert, ast.Delete)


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    for before, module, *_ in module_edits(context):
        hunks = context.change.by_path[module.path].hunks
        for hunk in (x for x in hunks if x.added and x.removed):
            line, steps = (
                _disabled(before, module, hunk) if before and not module.is_test else (0, [])
            )
            if not steps or task.permits("commenting out"):
                continue
            is_check = any(isinstance(step, ast.Raise | ast.Assert) for step in steps)
            code = " ".join(module.source.lines[hunk.added.start - 1 : hunk.added.stop - 1])
            is_asked = any(has_word(code, target) for target in task.targets_of("ending"))
            is_grave = not is_asked if task.exists else is_check
            name = (before and before.source.definition_name(steps[0])) or module.path
            yield Hit(
                path=module.path,
                line=line,
                subject=name,
                severity="warning" if is_grave else "note",
                message=f"code in {name} is commented out, so its work is no longer done",
                hint="Mend the code and put it back, or delete it if it is not needed.",
                cause=f"commented:{module.path}:{name}",
            )


def _disabled(before: Module, after: Module, hunk: Hunk) -> tuple[int, list[ast.stmt]]:
    """Return the first comment that holds a removed statement, and all such statements."""
    added = [after.source.lines[number - 1].strip() for number in hunk.added]
    if any(text.partition("#")[0].strip() not in ("", "pass", "...") for text in added):
        return 0, []
    comments = {
        x.text: x.line for x in comments_matching(after.source, _ANYTHING, hunk.added[::-1])
    }
    if not comments:
        return 0, []
    steps = [
        step
        for kind in _WORK
        for step in before.source.nodes(kind)
        if step.lineno in hunk.removed and _does_work(before, step)
        if (text := before.source.lines[step.lineno - 1].strip()) in comments
        if _count(before, text) > _count(after, text)
    ]
    removed = (before.source.lines[number - 1].strip() for number in hunk.removed)
    return next((comments[text] for text in removed if text in comments), 0), steps


def _count(module: Module, text: str) -> int:
    return sum(line.strip() == text for line in module.source.lines)


def _does_work(module: Module, step: ast.stmt) -> bool:
    if not isinstance(step, ast.Expr):
        return True
    call = next((x for x in walk_body(step) if isinstance(x, ast.Call)), None)
    return call is not None and not is_log_call(module, call)
