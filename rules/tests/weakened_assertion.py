"""An existing test lost an assertion, or now lets more wrong results through.

The test still runs and passes, so nothing shows that it stopped guarding what it did.

Flagged:

```diff
@@ test_prices.py
 from prices import member_price

 def test_discount():
-    assert member_price(2000) == 1800
+    assert member_price(2000) is not None
```

Accepted:

```diff
@@ test_prices.py
 from prices import member_price

 def test_discount():
-    assert member_price(2000) == 1800
+    price = member_price(2000)
+    assert price == 1800
```

Limits: a call to a helper that asserts is taken to be as strict as any assertion. In the review of
a change to the product, a check may give way to one of something else. A looser check is then a
note, and so is a lost one of words that left the product, and any lost one in TypeScript. In
any review, so is a loss in a test that ends up with more checks than it had.
"""

from collections.abc import Iterator

from rubric.facts import real_checks
from rubric.model import Context, Hit, Severity
from rubric.suite import (
    Loss,
    asked_of,
    cause_of,
    follows_change,
    is_written_less,
    losses,
    quoted,
)
from rubric.task import task_of

SEVERITY = "warning"
_HINT = "Restore the assertion, and make the code meet it."


def check_change(context: Context) -> Iterator[Hit]:
    told = set()
    for loss in losses(context):
        kind, old, new, was, now, reason = loss
        if kind not in ("removed", "loosened") or (old, now) in told:
            continue
        told.add((old, now))
        cause, severity = cause_of(context, loss), _severity(context, loss)
        if now is None and not asked_of(context, "removing", old):
            message = f"{old.name} no longer checks {quoted(was)}"
            yield was.hit(
                subject=old.name,
                message=message,
                hint=_HINT,
                removed=True,
                cause=cause,
                severity=severity,
            )
        elif now and (reason or not task_of(context).permits("loosening assertions")):
            weaker = f"checks {quoted(now)}, which is weaker than {quoted(was)}"
            message = (
                f"{new.name} {f'no longer checks {quoted(was)}: {reason}' if reason else weaker}"
            )
            yield now.hit(
                subject=new.name, message=message, hint=_HINT, cause=cause, severity=severity
            )


def _severity(context: Context, loss: Loss) -> Severity:
    if not (task_of(context).exists or loss.reason) and _gains_checks(loss):
        return "note"
    if not follows_change(context) or loss.reason:
        return "warning"
    is_script = context.before.tree.is_typescript(loss.old.path)
    return "note" if loss.now or is_script or is_written_less(context, loss.was) else "warning"


def _gains_checks(loss: Loss) -> bool:
    """A test that ends up with more checks was reworked, and not worn down."""
    return len(real_checks(loss.new)) > len(real_checks(loss.old))
