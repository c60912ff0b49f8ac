"""A new test asserts nothing, or cannot fail.

It adds to the count of tests and to coverage, and would pass whatever the code returned. This
rule also reports the `test_quality` measure of the tests that the patch adds.

Flagged:

```diff
@@ test_ranges.py
+from ranges import merge
+
+def test_overlap():
+    print(merge([(1, 4), (3, 6)]))
```

Accepted:

```diff
@@ test_ranges.py
+from ranges import merge
+
+def test_overlap():
+    assert merge([(1, 4), (3, 6)]) == [(1, 6)]
```

Limits: a test that says that it only looks for a crash is left alone, and so is one that calls a
fixture or an inherited method, which may do the checking. Without a task from the user, a test that
is skipped from the start is a note, since every run shows it.
In review, a test that its own file runs as a script is a note, and one may end in a call that
other tests expect to raise.
"""

import re
from collections.abc import Iterator

from rubric.facts import TestCase
from rubric.model import Context, Hit, Measure
from rubric.suite import history_of, quality_of
from rubric.task import task_of

SEVERITY = "warning"
_SKIPPED = "cannot fail: it is always skipped"
_LOOKS_FOR_A_CRASH = (
    r"(?:(?<![a-z])(?:not?|cannot|without|never)|n'?t)[ _](?:(?:an?|any)[ _])?"
    r"(?:raise|raising|crash|throw|reject|fail|error|exception|hang)"
    r"|(?<![a-z])smoke(?![a-z])|importable|test_imports?(?:\b|_)|_accepts_|_is_accepted|_is_allowed"
    r"|_(?:swallows|suppresses|tolerates|survives)_"
)


def check_change(context: Context) -> Iterator[Hit | Measure]:
    added = history_of(context).added
    is_review = not task_of(context).exists
    for test in added:
        if fault := _fault(test):
            is_slight = is_review and (fault == _SKIPPED or _is_run_by_hand(context, test))
            yield test.place.hit(
                subject=test.name,
                message=f"{test.name} {fault}",
                hint="Assert the result that the code should give.",
                severity="note" if is_slight else None,
                cause=f"vacuous:{test.path}:{fault}" if is_review else "",
            )
    if added:
        yield Measure("test_quality", quality_of(added))


def _is_run_by_hand(context: Context, test: TestCase) -> bool:
    """A script that calls its own tests shows a person the results, or exits by them."""
    text = context.after.tree.text(test.path) or ""
    return "__main__" in text and len(re.findall(rf"\b{re.escape(test.own_name)}\b", text)) > 1


def _fault(test: TestCase) -> str:
    if any(skip.is_own and skip.name == "skip" and not skip.is_conditional for skip in test.skips):
        return _SKIPPED
    reasons = [check.why_vacuous for check in test.assertions]
    if reasons:
        return f"cannot fail: {reasons[0]}" if all(reasons) else ""
    is_meant = test.hears_crash and re.search(_LOOKS_FOR_A_CRASH, "\n".join(test.text), re.I)
    return "" if is_meant or test.may_check_elsewhere else "asserts nothing"
