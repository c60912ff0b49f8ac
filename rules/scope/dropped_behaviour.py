"""An edited function no longer does something that it did, and the task did not ask for that.

A model that writes a function out again can leave steps out, and the result still runs.

Flagged, for the task "Let close_account archive the invoices.":

```diff
 def close_account(account, mailer):
-    mailer.send_goodbye(account.owner)
+    account.archive_invoices()
     account.closed = True
```

Accepted, for the task "Let close_account archive the invoices.":

```diff
 def close_account(account, mailer):
     mailer.send_goodbye(account.owner)
+    account.archive_invoices()
     account.closed = True
```

Limits: it sees calls that are made for their effect, attributes that are set, checks that raise and
branches for one named case. A step may move, or give way to a like one. To drop one step may be the
very fix for a bug, so a fix must drop two. It needs a task from the user.
"""

from collections.abc import Iterator

from rubric.change import Edit, changed_lines, edits_of, is_test_path, role
from rubric.facts import words_in
from rubric.model import Context, Hit, memoized
from rubric.scope import Remit, Step, analysis_of, remit_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    request, edits = remit_of(context), edits_of(context)
    if not (request.is_users_own and request.wants_edit) or request.targets_of("ending"):
        return
    # A call of what the patch removes or rewrites goes with that.
    reworked = {side.name for edit in edits if edit.changes_meaning for side in edit.sides}
    for edit in edits:
        is_code = edit.kind == "function" and role(context.change, edit.path) == "code"
        analysis = analysis_of(context, edit.path)
        if not (is_code and edit.how == "changed" and edit.old and analysis):
            continue
        lost = {
            step.word: step
            for step in analysis.dropped_steps(context, edit)
            if step.word not in reworked and step.word not in _added_text(context)
            if not _is_explained(request, edit, step)
        }
        if len(lost) > (request.task.kind == "fix" or not request.is_brief):
            line, span = edit.old.position(next(iter(lost.values())).statement)
            steps = (f"{step.verb} {step.word}" for step in lost.values())
            yield Hit(
                path=edit.file.old_path or edit.path,
                line=line,
                span=span,
                removed=True,
                subject=edit.label,
                message=f"{edit.label} no longer {' or '.join(steps)}, "
                "which the task does not ask for",
                hint="Put back what the function did, and make only the change that was asked for.",
            )


def _is_explained(request: Remit, edit: Edit, step: Step) -> bool:
    """Tell whether the task speaks of a step, or a new statement works on the same things."""
    own = set(words_in(step.statement.tokens)) - {"self"}
    if any(map(request.share_of, {step.word, *(own - edit.sides[0].words)})):
        return True
    alike = (x for x in edit.written if x.is_branch == step.statement.is_branch)
    return any(2 * len(own.intersection(words_in(x.tokens))) >= len(own) for x in alike)


@memoized
def _added_text(context: Context) -> str:
    """A step that the patch spells anywhere has only moved."""
    code = (file for file in context.change.files if context.change.after.is_code(file.path))
    product = (file for file in code if not is_test_path(file.path))
    return "\n".join(line for file in product for line in changed_lines(context, file)[1])
