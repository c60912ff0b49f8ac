"""Pairs the original's tests with what became of them."""

from rubric.change.languages import on_both_sides
from rubric.facts.tests import History, paired
from rubric.model.context import Context, memoized
from rubric.suite.excuses import changes_product, follows_change


@memoized
def history_of(context: Context) -> History:
    files = on_both_sides(context, lambda language: language.tests)
    reworked = changes_product(context) and context.task.kind != "fix"
    sides = ((old or {}, new or {}) for _, old, new in files)
    return paired(sides, reworked=reworked, loosely=follows_change(context))
