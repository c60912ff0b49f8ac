"""What a hit about a break says."""

from collections.abc import Sequence
from dataclasses import replace

from rubric.facts.symbols import Difference, Symbol
from rubric.model.finding import Hit

_MOST_DETAILS = 8


def worded(hit: Hit, differences: Sequence[Difference], old: Symbol, new: Symbol | None) -> Hit:
    """Fill in a placed hit's message, its hint, and the declaration before and after."""
    first, *others = differences
    details = [f"also:   {other.says}" for other in others[:_MOST_DETAILS]]
    if old.text and (new is None or new.text != old.text):
        details += [f"before: {old.text}", *([f"after:  {new.text}"] if new else [])]
    return replace(
        hit, message=f"{hit.subject} {first.says}", hint=first.hint, details=tuple(details)
    )
