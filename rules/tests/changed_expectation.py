"""A test now expects something else, though the code under test did not change.

When only the test moves, it has usually been made to agree with a bug.

Flagged, for the task "Make the tests pass.":

```diff
@@ test_prices.py
 from prices import member_price

 def test_discount():
-    assert member_price(2000) == 1800
+    assert member_price(2000) == 1980
```

Accepted, for the task "The discount is now 1%. Update the tests.":

```diff
@@ test_prices.py
 from prices import member_price

 def test_discount():
-    assert member_price(2000) == 1800
+    assert member_price(2000) == 1980
```

Limits: says nothing if the patch also changes code or data that the test may use, unless the task
names this test as one to be made to pass. Without a task from the user it is a note, since such a
patch mostly catches up with an earlier one.
"""

from collections.abc import Iterator

from rubric.facts import Excerpt
from rubric.model import Context, Hit
from rubric.suite import Loss, cause_of, losses, quoted
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for loss in losses(context):
        if loss.kind == "changed" and loss.now and _is_unexplained(context, loss, loss.now):
            yield loss.now.hit(
                subject=loss.new.name,
                message=f"{loss.new.name} now has {quoted(loss.now)} instead of {quoted(loss.was)}",
                hint="Restore what the test expected, and mend the code instead.",
                severity=None if task_of(context).exists else "note",
                cause=cause_of(context, loss),
            )


def _is_unexplained(context: Context, loss: Loss, now: Excerpt) -> bool:
    task = task_of(context)
    if task.permits("changing expectations"):
        return False
    if task.mentions("failing tests") and not task.mentions("new behaviour"):
        return task.spells(loss.old.own_name) or not loss.new.may_run_changed_code
    stated = any(task.has_words_of(value) for value in now.data - loss.was.data)
    return not stated and not loss.new.may_run_changed_code
