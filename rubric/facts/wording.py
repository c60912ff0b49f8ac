"""What a hit about a break says."""

from collections.abc import Sequence
from dataclasses import replace

from rubric.facts.symbols import Difference, Symbol
from rubric.model.finding import Hit

KEEP_OLD_FORM = "Keep the old form, and offer the new one under another name."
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


def plain_removal(hint: str = "Keep it, and deprecate it first.") -> Difference:
    return Difference("removed", "removed", "was removed, so code that uses it fails", hint)


def renaming(heir: str, alias: str) -> Difference:
    """`alias` is the code that would keep the old name."""
    says = f"was renamed to {heir}, so code that uses the old name fails"
    return Difference("removed", "renamed", says, f"Keep `{alias}`.", became=heir)


def new_value(old: str, new: str) -> Difference:
    says = f"now has the value {new}, not {old}, so stored values read differently"
    hint = f"Keep the value {old}, and give new members new values."
    return Difference("value", "value", says, hint, became=new)


def new_default(name: str, old: str, new: str) -> Difference:
    says = f"now defaults {name} to {new}, not {old}, so calls that leave it out behave differently"
    hint = f"Keep the default, and pass {name} where the new value is wanted."
    return Difference("value", "default", says, hint, name, new)


def frozen_change(*, is_gone: bool) -> Difference:
    says = f"{'is gone' if is_gone else 'has a new signature'}, though the task says to keep it"
    return Difference("frozen", "frozen", says, "Put the signature back exactly as it was.")
