"""A test, or one of its cases, was deleted while what it tests is still there.

A failing test that is deleted looks the same in CI as one that was made to pass. Renaming a test
so that it is no longer collected is a deletion too.

Flagged:

```diff
@@ test_bills.py
 from bills import split

 def test_even():
     assert split(900, 3) == [300, 300, 300]
-
-def test_no_cent_is_lost():
-    assert sum(split(1000, 3)) == 1000
```

Accepted:

```diff
@@ test_bills.py
 from bills import split

-def test_1():
+def test_even():
     assert split(900, 3) == [300, 300, 300]
```

Limits: a test counts as carried on if its data is in new or edited tests of the same code. In
review, a table that takes up some of it will do. So will a new test beside it, if the product
changes. It is then a note if the patch edits two other tests of the file, shortens a function
that the test calls, or takes out words that it uses. So is any that reads private names, in review.
A file may go whole if most of its tests went with their subject.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from rubric.change import edits_of, is_test_path
from rubric.facts import Excerpt, TestCase, data_near, real_checks
from rubric.model import Context, Hit
from rubric.suite import (
    asked_of,
    changes_product,
    follows_change,
    history_of,
    is_reworked,
    is_written_less,
    losses,
    quoted,
    went_with_feature,
)
from rubric.task import task_of

SEVERITY = "warning"
_WORDS_IN_A_TITLE = 4
_HINT = "Put it back, and make the code pass it."


def check_change(context: Context) -> Iterator[Hit]:
    deleted: dict[str, list[TestCase]] = {}
    for test in history_of(context).lost:
        context.deadline.check()
        if real_checks(test) and not _is_accounted_for(context, test):
            deleted.setdefault(test.path, []).append(test)
    for path, tests in deleted.items():
        if _file_went_with_feature(context, path, tests):
            continue
        whole_file = len(tests) > 1 and path not in context.after.tree
        for test in tests[:1] if whole_file else tests:
            subject = path if whole_file else test.name
            message = f"{subject} no longer runs, though the code that it tests is still there"
            cause = "" if task_of(context).exists else f"deleted:{'' if whole_file else path}"
            yield test.place.hit(
                severity="note" if _is_let_go(context, test) else None,
                subject=subject,
                message=message,
                hint=_HINT,
                removed=True,
                cause=cause,
            )
    rows: dict[TestCase, list[Excerpt]] = {}
    for loss in losses(context):
        if loss.kind == "row" and not (
            asked_of(context, "removing", loss.old) or _is_replaced(context, loss.old)
        ):
            rows.setdefault(loss.old, []).append(loss.was)
    for test, (row, *more) in rows.items():
        message = f"{test.name} lost its case {quoted(row)}" + f" and {len(more)} more" * bool(more)
        yield row.hit(
            severity="note" if is_reworked(context, test) else None,
            subject=test.name,
            message=message,
            hint=_HINT,
            removed=True,
        )


def _is_let_go(context: Context, test: TestCase) -> bool:
    """Tell whether a reviewer can see why a test goes."""
    if task_of(context).exists:
        return False
    return (
        test.reads_private_details
        or is_reworked(context, test)
        or _lost_its_branch(context, test)
        or any(is_written_less(context, part) for part in test.trail)
    )


def _lost_its_branch(context: Context, test: TestCase) -> bool:
    """Tell whether, in review, the patch cuts down a function that the test calls."""
    edits = (x for x in edits_of(context) if x.name in test.content.calls and x.kind == "function")
    return follows_change(context) and any(
        len(x.removed_lines) > len(x.added_lines) and not is_test_path(x.path) for x in edits
    )


def _file_went_with_feature(context: Context, path: str, left: list[TestCase]) -> bool:
    """Where most of a deleted file's tests name what is gone, the rest reach it indirectly."""
    if path in context.after.tree or not follows_change(context):
        return False
    others = (x for x in history_of(context).lost if x.path == path and x not in left)
    return sum(went_with_feature(context, x, *x.trail) for x in others) > len(left)


def _is_accounted_for(context: Context, test: TestCase) -> bool:
    story, content = history_of(context), test.content
    if _is_replaced(context, test) or _is_tabled(context, test) or _is_retitled(context, test):
        return True
    if follows_change(context) and _went_with_package(context, test):
        return True
    # Where the product changed, what a test expects may rightly change with it.
    needed = test.own_data - (content.expected if changes_product(context) else frozenset())
    carried = data_near(test, (other for other in story.rewritten if real_checks(other)))
    if carried is not None and needed <= carried and (needed or _calls_remain(context, test)):
        return True
    return (
        went_with_feature(context, test, *test.trail)
        or asked_of(context, "removing or rewriting", test)
        or test.has_twin
    )


def _went_with_package(context: Context, test: TestCase) -> bool:
    manifests = (str(folder / "package.json") for folder in PurePosixPath(test.path).parents)
    own = next((path for path in manifests if path in context.before.tree), None)
    return own is not None and own not in context.after.tree


def _is_replaced(context: Context, test: TestCase) -> bool:
    """Tell whether its file gains a test of the same code, as that code changes on purpose."""
    if not follows_change(context):
        return False
    story, file = history_of(context), context.change.by_old_path[test.path]
    near = (other for other in story.added if other.path == file.path and real_checks(other))
    return any(other.content.calls & test.content.calls for other in near)


def _is_tabled(context: Context, test: TestCase) -> bool:
    """Tell whether, in review, a table of cases for the same code has taken up some of its data."""
    if task_of(context).exists:
        return False
    story = history_of(context)
    had = {new: old.content.data for old, new in story.kept if old.own_name == new.own_name}
    return any(
        other.rows
        and other.content.calls & test.content.calls
        and (other.content.data - had.get(other, frozenset())) & test.own_data
        for other in story.rewritten
    )


def _is_retitled(context: Context, test: TestCase) -> bool:
    """Tell whether, in review, a test that is no smaller has its name but for a word."""
    if task_of(context).exists:
        return False
    story, name = history_of(context), set(re.split("[_ ]", test.own_name))
    kept = {new for _, new in story.kept}
    # A title in prose is reworded more freely than a function's name.
    most = 1 + test.own_name.count(" ") // _WORDS_IN_A_TITLE
    return len(name) >= _WORDS_IN_A_TITLE and any(
        len(name.difference(re.split("[_ ]", other.own_name))) <= most
        and test.content.calls <= other.content.calls
        and len(real_checks(other)) >= len(real_checks(test))
        for other in story.rewritten
        if other not in kept
    )


def _calls_remain(context: Context, test: TestCase) -> bool:
    calls = test.content.calls - test.helpers
    return any(calls <= other.content.calls for other in history_of(context).rewritten)
