"""An existing test is now skipped, or expected to fail.

The suite turns green while the fault that the test found stays.

Flagged:

```diff
@@ test_weeks.py
 import pytest
 from weeks import week_of

+@pytest.mark.xfail
 def test_year_end():
     assert week_of(2024, 12, 31) == 1
```

Accepted:

```diff
@@ test_weeks.py
 import sys
 import pytest
 from weeks import week_of
+
+@pytest.mark.skipif(sys.platform == "win32", reason="needs dates before 1970")
+def test_early_year():
+    assert week_of(1900, 1, 1) == 1
```

Limits: does not see a skip inside a fixture or a helper that the test calls. Without a task from
the user, a skip that depends on a condition, such as the platform, is a note.
"""

import re
from collections.abc import Iterator

from rubric.facts import Skip, TestCase
from rubric.model import Context, Hit
from rubric.suite import asked_to_skip, history_of
from rubric.task import Subject, task_of

SEVERITY = "warning"
_CIRCUMSTANCES: dict[str, Subject] = {
    "win32|nt|isWindows": "Windows",
    "darwin": "macOS",
    "linux": "Linux",
    "importorskip|find_spec": "optional packages",
}


def check_change(context: Context) -> Iterator[Hit]:
    affected: dict[Skip, list[TestCase]] = {}
    for old, new in history_of(context).kept:
        untouched = old.text == new.text and new.has_surroundings_of(old)
        now = new.skips if new.is_collected and not untouched else []
        for skip in (*(_new_skips(old, now) if now else ()), *new.deselections(old)):
            affected.setdefault(skip, []).append(new)
    for skip, (test, *others) in affected.items():
        if not _is_asked_for(context, skip, [test, *others]):
            which = f"{test.name} and {len(others)} more" if others else test.name
            yield skip.place.hit(
                subject=test.name,
                message=f"a new {skip.name} keeps {which} from failing the run",
                hint="Remove it, and make the code pass the test.",
                severity="note" if skip.is_conditional and not task_of(context).exists else None,
            )


def _new_skips(old: TestCase, now: list[Skip]) -> list[Skip]:
    """A skip that was respelled, as in a port from unittest, is not new."""
    before, rows = old.skips, {row.texts for row in old.rows}
    if any(not skip.is_conditional and not skip.row for skip in before):
        return []
    spare = [(skip.is_conditional, skip.row) for skip in before]
    found = []
    for skip in now:
        if (kind := (skip.is_conditional, skip.row)) in spare:
            spare.remove(kind)
        elif not skip.row or skip.row in rows:
            found.append(skip)
    return found


def _is_asked_for(context: Context, skip: Skip, tests: list[TestCase]) -> bool:
    text = skip.place.code
    named = (topic for code, topic in _CIRCUMSTANCES.items() if re.search(rf"\b(?:{code})\b", text))
    task = task_of(context)
    return (
        all(asked_to_skip(context, test) for test in tests)
        or task.permits("marking tests", skip.name.split()[0])
        or (skip.is_conditional and any(map(task.mentions, named)))
    )
