"""What an edited test no longer checks."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.facts.assertions import Assertion, Excerpt, Literals, Row, Strength
from rubric.facts.tests import TestCase, data_near, real_checks
from rubric.model.context import Context, memoized
from rubric.suite.comparing import data_and_verb, is_about, is_weaker, outline_of, sides_of, text_of
from rubric.suite.excuses import follows_change, went_with_feature
from rubric.suite.history import history_of
from rubric.task import task_of

_LONGEST_QUOTE = 80


class Loss(NamedTuple):
    kind: Literal["removed", "loosened", "changed", "row"]
    old: TestCase
    new: TestCase
    was: Excerpt
    now: Excerpt | None
    reason: str = ""


def quoted(excerpt: Excerpt) -> str:
    text = " ".join(excerpt.code.split())
    return f"`{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + '...'}`"


def cause_of(context: Context, loss: Loss) -> str:
    """A reviewer takes up a file's losses of one kind at once. In grading, each one counts."""
    return "" if task_of(context).exists else f"{loss.kind}:{loss.new.path}"


@memoized
def losses(context: Context) -> list[Loss]:
    found: list[Loss] = []
    for old, new in history_of(context).kept:
        context.deadline.check()
        # A test that has lost its body is pending, which is a skip.
        if old.text != new.text and (new.shadows(old) or not new.body):
            continue
        if old.text != new.text or new.reads_changed_constant(old):
            found += _lost_checks(context, old, new)
        found += _lost_rows(context, old, new)
    return list({loss.was: loss for loss in found}.values())


def _key(check: Assertion) -> tuple[object, ...]:
    sides = map(text_of, (check.actual, check.expected))
    return check.relation, *sides, check.strength, check.tolerance, check.wanted_text


@memoized
def _checked_now(context: Context) -> set[tuple[object, ...]]:
    """Return the checks that the patch wrote into tests that did not have them."""
    story = history_of(context)
    had = {new: old for old, new in story.kept}
    found = set()
    for test in story.rewritten:
        earlier = {_key(c) for c in real_checks(had[test])} if test in had else set()
        found |= {_key(check) for check in real_checks(test)} - earlier
    return found


def _lost_checks(context: Context, old: TestCase, new: TestCase) -> Iterator[Loss]:
    before, after = real_checks(old), real_checks(new)
    had, has = {_key(c) for c in before}, {_key(c) for c in after}
    gone = [c for c in before if (key := _key(c)) not in has and key not in _checked_now(context)]
    come = [c for c in after if _key(c) not in had]
    if any(check.relation == "raises" and check.strength == Strength.EXACT for check in come):
        gone = [check for check in gone if not check.is_of_error]
    idle = [c for c in new.assertions if c.why_vacuous]
    certain = {_key(check) for check in before if not check.is_optional}
    certain -= {_key(check) for check in after if not check.is_optional}
    if hedged := next((check for check in after if _key(check) in certain), None):
        yield Loss(
            "loosened",
            old,
            new,
            hedged.place,
            hedged.place,
            "a new `if` lets the test pass without it",
        )
    if gone and new.rows and not old.rows:
        yield from _left_out_of_table(context, old, new, gone)
        return
    unmatched = []
    for likeness in outline_of, data_and_verb:
        for check in list(gone) if come else ():
            key = likeness(check)
            if twin := next((c for c in come if likeness(c) == key), None):
                gone.remove(check)
                come.remove(twin)
                yield from _compared(context, old, check, new, twin, 1)
    follows = follows_change(context)
    is_reworked = follows and (bool(come) or old.own_name != new.own_name)
    for check in gone:
        context.deadline.check()
        text = text_of(check.actual)
        same = [
            c for c in come if text_of(c.actual) == text and (text or c.relation == check.relation)
        ]
        exact = (c for c in come if c.strength == Strength.EXACT)
        if follows and any(is_about(check, c) for c in exact):
            continue
        heirs = same or [c for c in come if is_about(check, c)]
        if heir := max(heirs, key=lambda c: c.strength, default=None):
            # A whole value that is compared can stand in for several checks of its parts.
            if same or heir.strength < Strength.EXACT:
                come.remove(heir)
            yield from _compared(context, old, check, new, heir, len(heirs))
        else:
            unmatched.append(check)
    for check in unmatched:
        if went_with_feature(context, old, check.place) or _is_respelled(context, check, old, new):
            continue
        # What a stand-in insists on goes when the product no longer calls it so.
        if not idle and (is_reworked or (follows and check.is_in_stand_in)):
            continue
        if heir := max(come, key=lambda c: c.strength, default=None):
            yield from _compared(context, old, check, new, heir, len(come))
        elif idle:
            yield Loss("loosened", old, new, check.place, idle[0].place, idle[0].why_vacuous)
        elif not _is_implied(check, after) and not _has_moved(context, old, check, new):
            yield Loss("removed", old, new, check.place, None)


def _left_out_of_table(
    context: Context, old: TestCase, new: TestCase, gone: list[Assertion]
) -> Iterator[Loss]:
    for check in gone:
        inputs = check.actual.data if check.actual else frozenset()
        kept = all(_is_made_of(value, new.content.data) for value in inputs)
        kept = kept or _has_moved(context, old, check, new)
        if not kept and not went_with_feature(context, old, check.place):
            yield Loss("removed", old, new, check.place, None)


def _is_made_of(value: str, data: Literals) -> bool:
    """A table may hold only the part of a string that varies."""
    if value in data or value[0] not in "'\"":
        return value in data
    rest = value[1:-1]
    for piece in sorted((x[1:-1] for x in data if x[0] in "'\""), key=lambda x: (-len(x), x)):
        rest = rest.replace(piece, "")
    return not rest and len(value) > len("''")


def _is_respelled(context: Context, check: Assertion, old: TestCase, new: TestCase) -> bool:
    """Tell whether, in review, the test expects this value of something as often as it did."""
    wanted = check.relation, text_of(check.expected)
    was, now = (
        sum((x.relation, text_of(x.expected)) == wanted for x in real_checks(test))
        for test in (old, new)
    )
    is_exact = check.strength == Strength.EXACT and bool(check.expected)
    return is_exact and 1 < was <= now and not task_of(context).exists


def _is_implied(check: Assertion, remaining: list[Assertion]) -> bool:
    """`x is not None` and `len(x) == 2` add nothing to `x == [1, 2]`."""
    stronger = (other for other in remaining if other.strength > check.strength)
    return any(is_about(check, other) for other in stronger)


def _has_moved(context: Context, old: TestCase, check: Assertion, new: TestCase) -> bool:
    """Tell whether a check's data is now in a table, or in a test that the patch added."""
    data = check.place.data
    story = history_of(context)
    edited = {after for _, after in story.kept}
    elsewhere = data_near(old, (test for test in story.rewritten if test not in edited))
    tabled = frozenset().union(*(row.data for row in new.rows))
    return bool(data) and data <= tabled | (elsewhere or frozenset())


def _compared(
    context: Context, old: TestCase, was: Assertion, new: TestCase, now: Assertion, rivals: int
) -> Iterator[Loss]:
    if is_weaker(context, was, new, now, rivals):
        yield Loss("loosened", old, new, was.place, now.place)
    elif _is_other_claim(context, old, was, new, now):
        yield Loss("changed", old, new, was.place, now.place)


def _is_other_claim(
    context: Context, old: TestCase, was: Assertion, new: TestCase, now: Assertion
) -> bool:
    """Tell whether a check's inputs or expected value were replaced, rather than respelled."""
    if {was.truth, now.truth} == {True, False}:
        return True
    if was.relation != now.relation or was.relation not in (
        "Eq",
        "matches",
        "raises",
        "true",
        "false",
    ):
        relations = {was.relation, now.relation}
        by_hand = not relations.isdisjoint(("fails", "helper"))
        return relations == {"Eq", "NotEq"} or ("raises" in relations and not by_hand)
    if was.relation == "raises" and text_of(was.expected) != text_of(now.expected):
        return now.strength <= was.strength
    one, other = (frozenset().union(*(x.traced_data for x in sides_of(c))) for c in (was, now))
    if one == other:
        return False
    spelled_out = all(check.expected.is_literal for check in (was, now) if check.expected)
    if spelled_out and text_of(was.actual) == text_of(now.actual):
        return was.tolerance == now.tolerance
    return (
        (bool(other - one) or text_of(was.expected) != text_of(now.expected))
        and not one <= new.content.data
        and not _has_moved(context, old, was, new)
        and spelled_out
    )


def _lost_rows(context: Context, old: TestCase, new: TestCase) -> Iterator[Loss]:
    before = old.rows if old.text != new.text or not new.has_surroundings_of(old) else []
    after = new.rows if before else []
    had, has = {_cells(row) for row in before}, {_cells(row) for row in after}
    come = {row: _data(row) for row in after if _cells(row) not in had}
    others = (test for test in history_of(context).rewritten if test != new or not after)
    elsewhere = (data_near(old, others) if had - has else None) or frozenset()
    by_input = {row.texts[:1]: row for row in come}
    for row in before:
        if _cells(row) in has:
            continue
        data = _data(row)
        if data <= elsewhere or any(map(data.issubset, come.values())):
            continue
        if went_with_feature(context, old, *row.cells):
            continue
        spare = next(iter(come), None) if len(after) >= len(before) else None
        if edited := by_input.get(row.texts[:1]) or spare:
            come.pop(edited, None)
            yield Loss("changed", old, new, row.place, edited.place)
        elif after or not new.generates_cases:
            yield Loss("row", old, new, row.place, None)


def _cells(row: Row) -> tuple[str, ...]:
    return tuple(cell.text for cell in row.cells)


def _data(row: Row) -> Literals:
    return row.data or frozenset(row.texts)
