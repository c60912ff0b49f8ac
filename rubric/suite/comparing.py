"""Whether two checks are about one thing, and which of them says more."""

from rubric.facts.assertions import Assertion, Excerpt, Strength
from rubric.facts.tests import TestCase, real_checks
from rubric.model.context import Context
from rubric.suite.excuses import changes_product, follows_change


def text_of(side: Excerpt | None) -> str:
    return side.text if side else ""


def sides_of(check: Assertion) -> list[Excerpt]:
    return [side for side in (check.actual, check.expected) if side]


def outline_of(check: Assertion) -> tuple[object, ...]:
    """Equal for two checks that differ only in the variables through which they reach a value."""
    outlines = (side.outline if side else () for side in (check.actual, check.expected))
    return check.relation, check.strength, *outlines


def data_and_verb(check: Assertion) -> tuple[object, ...]:
    """Equal for two that reach a value by other means, as `db["a"]` and `db.table("a")` do."""
    return check.relation, check.strength, *((x.data, x.word) for x in sides_of(check))


def is_about(was: Assertion, now: Assertion) -> bool:
    """Tell whether two checks look at one value, or one at a part of the other's."""
    if not was.actual or not now.actual:
        return was.relation == now.relation
    if was.relation == now.relation == "In" and _is_vaguer(was, now):
        return text_of(was.expected) == text_of(now.expected)
    sides = sides_of(now) if now.relation == "In" else [now.actual]
    return any(was.actual.text in x.parts for x in sides) or now.actual.text in was.actual.parts


def is_weaker(context: Context, was: Assertion, new: TestCase, now: Assertion, rivals: int) -> bool:
    if was.truth is not None and now.truth is not None:
        return False
    if (was.relation == "raises") != (now.relation == "raises"):
        return False
    if _is_narrowed(was, now, rivals) and not changes_product(context):
        return True
    if now.tolerance > was.tolerance > 0:
        return True
    if not follows_change(context) and _is_vaguer(was, now):
        return True
    # A helper, or an `if` that fails the test, may have checked much or little.
    if was.relation in ("helper", "fails"):
        return now.strength == Strength.EXISTS and now.truth is None
    if was.relation == now.relation and was.relation in ("Lt", "LtE", "Gt", "GtE"):
        one, other = (x.expected.number if x.expected else None for x in (was, now))
        if one is not None and other is not None:
            return other > one if was.relation.startswith("L") else other < one
    if was.relation == now.relation == "raises":
        same_kind = text_of(was.expected) == text_of(now.expected)
        if rivals > 1 or (same_kind and any(check.is_of_error for check in real_checks(new))):
            return False
    # To expect a value where there was none is another claim, and no weaker one.
    if was.relation == "Eq" and was.expected and was.expected.is_null and follows_change(context):
        return False
    if now.relation == "matches" and was.actual and was.actual.container == text_of(now.actual):
        return False
    # What was the whole result may have become one of several.
    if now.relation == "contains" and text_of(was.expected) == text_of(now.expected):
        return now.strength < was.strength and not follows_change(context)
    if was.truth is not None and now.relation == "NotEq":
        return bool(now.expected and now.expected.is_null)
    return now.strength < was.strength


def _is_narrowed(was: Assertion, now: Assertion, rivals: int) -> bool:
    """Tell whether a whole value was compared, and now only some of its items are."""
    if not (was.actual and was.expected and now.actual) or was.actual.container:
        return False
    return now.actual.container == was.actual.text and rivals < was.expected.size


def _is_vaguer(was: Assertion, now: Assertion) -> bool:
    """Tell whether a check of the same kind now takes more values, or wants less of a text."""
    if was.relation != now.relation:
        return False
    choices = was.expected.items if was.relation == "In" and was.expected else None
    if choices and now.expected and choices < now.expected.items:
        return True
    before, after = was.wanted_text, now.wanted_text
    return (
        after is not None
        and before is not None
        and after in before
        and 2 * len(after) < len(before)
    )
