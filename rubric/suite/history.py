"""Pairs the original's tests with what became of them."""

from rubric.change.languages import on_both_sides
from rubric.facts.tests import History, TestCase, paired
from rubric.model.context import Context, memoized
from rubric.suite.excuses import changes_product, follows_change

_EDITS_IN_A_REWORK = 2


@memoized
def history_of(context: Context) -> History:
    files = on_both_sides(context, lambda language: language.tests)
    reworked = changes_product(context) and context.task.kind != "fix"
    sides = ((old or {}, new or {}) for _, old, new in files)
    return paired(sides, reworked=reworked, loosely=follows_change(context))


def is_reworked(context: Context, test: TestCase) -> bool:
    """Tell whether, in review, several other tests of this one's file change with the product."""
    edited = (old for old, new in history_of(context).kept if old.text != new.text)
    others = sum(old.path == test.path and old != test for old in edited)
    return follows_change(context) and others >= _EDITS_IN_A_REWORK
