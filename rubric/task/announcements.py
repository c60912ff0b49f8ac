"""Whether a patch's author tells of an API change, in the description or in a changelog.

An author reports what was done and orders nothing, so any plain mention of the change will do.
"""

import re
from collections.abc import Sequence

from rubric.change.roles import is_history
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.task.breaks import Alteration
from rubric.task.words import words

_MOST_CHARACTERS = 100_000
_UNSAID = regex(r"<!--.{0,2000}?-->|^[ \t]*[-*] \[ \][^\n]*", re.S | re.M)
_STATEMENT_END = regex(r"(?<=[.!?])\s+|\n\s*(?=[-*+#|]|\d+[.)] )|\n\s*\n")
_MARKED_TITLE = regex(r"\A\w+(?:\([^()\n]*\))?!:")
_BREAKING = regex(
    r"\bBREAKING\b|(?i:\bbreaking(?:[ -](?:api )?changes?\b|\W{0,3}[:)\]])"
    r"|\bbackwards?[ -]incompatib)"
)
_DENIED_BEFORE = regex(r"(?i)\b(?:no|not|non|without|zero|avoids?|any|nor)\b[\w *-]{0,24}$")
_DENIED_AFTER = regex(r"(?i)[^\n]{0,12}?\W*\b(?:none|no|n/a|not applicable)\b")
_KEPT = regex(r"(?i)\b(?:unchanged|untouched|still works?|as (?:it is|before))\b")
_GOES = regex(
    r"(?i)\b(?:remov|delet|drop|retir|renam|replac|mov|relocat|merg(?!e pull|e branch)|consolidat"
    r"|unif|extract|split|inlin|revert|migrat|switch|rewr[io]t|no longer|get rid|privat|internal)"
)
_HIDES = regex(r"(?i)\b(?:remov|delet|drop|(?:un|re-?)?export|privat|internal|hid|public)")
_ALTERS = regex(
    r"(?i)\b(?:chang|updat|mak|made|now\b|requir|return|rais|accept|tak|default|convert|refactor"
    r"|pass|add|fix|async|signature|simplif|use)"
)
_RETYPES = regex(
    r"(?i)\b(?:optional|none|null(?:able)?|missing|absent|typ(?:es?|ing|ed)|annotat\w+|widen\w*)\b"
)
_OF_FAILURES = regex(
    r"(?i)\b(?:error|exception|fail|crash|(?:re-?)?rais|graceful|fall ?back|best.effort|swallow"
    r"|non-?fatal|resilien|robust|toleran|degrad|revert)"
)
# Too many names have these for a sentence to mean one by them.
_VAGUE = words(
    "get set add new old the and for from with all use has make create update data type base core "
    "util api test code file name value config model client error default handle"
)


def announcer(context: Context, names: Sequence[str], change: Alteration) -> str:
    """Return "the description" or "the changelog" if it tells of a change, and otherwise "".

    `names` lead from the module or the command down to the thing that changed.
    """
    for source, (is_blanket, statements) in _accounts(context).items():
        if change.what == "hash":
            # It is lost by the way, so telling of the change that loses it is not enough.
            is_told = any(words(x) & {"hash", "hashable", "unhashable"} for x in statements)
        else:
            is_told = is_blanket or any(_tells_of(x, names, change) for x in statements)
        if is_told:
            return source
    return ""


def tells_of_failures(context: Context) -> bool:
    """Tell whether the author says that the patch is about what happens when something fails."""
    return any(any(map(_OF_FAILURES.search, said)) for _, said in _accounts(context).values())


@memoized
def _accounts(context: Context) -> dict[str, tuple[bool, list[str]]]:
    task, change = context.stated_task, context.change
    logged = (
        line
        for file in change.files
        if is_history(file.path)
        for number, line in enumerate(change.after.lines(file.path) if file.added_lines else (), 1)
        if number in file.added_lines
    )
    texts = {
        "the description": task.prompt.replace("\n", "\n\n", 1) if task.by_author else "",
        "the changelog": "\n".join(logged),
    }
    said = {source: _UNSAID.sub("", text[:_MOST_CHARACTERS]) for source, text in texts.items()}
    return {
        source: (_admits_breaking(text), _STATEMENT_END.split(text))
        for source, text in said.items()
    }


def _admits_breaking(text: str) -> bool:
    return bool(_MARKED_TITLE.match(text)) or any(
        not _DENIED_BEFORE.search(text[max(0, found.start() - 40) : found.start()])
        and not _DENIED_AFTER.match(text, found.end())
        for found in _BREAKING.finditer(text)
    )


def _tells_of(statement: str, names: Sequence[str], change: Alteration) -> bool:
    *around, name = names
    if _KEPT.search(statement):
        return False
    said, goes = words(statement), bool(_GOES.search(statement))
    # To tell of a move is not to tell that the name was left out of the package.
    if change.what == "unexported" and not _HIDES.search(statement):
        return False
    if change.topic == "removed":
        if any(_spells(statement, x) for x in (name, change.became)):
            return True
        # "Drop fax support" tells of `send_fax`, and of all that was in `fax.py`.
        return goes and (not said.isdisjoint(_telling(name, *around[-1:])) or words(name) <= said)
    acts = goes or bool(_ALTERS.search(statement))
    if change.part and (_spells(statement, change.part) or (acts and words(change.part) <= said)):
        return True
    if change.topic == "value" and len(words(change.became)) > 1 and words(change.became) <= said:
        return True
    if change.topic in ("value", "type") and not said.isdisjoint(_telling(change.part)):
        return True
    if change.what in ("type", "returns") and _RETYPES.search(statement):
        return True
    return acts and (_spells(statement, name) or (len(words(name)) > 1 and words(name) <= said))


def _telling(*names: str) -> set[str]:
    return {word for name in names for word in words(name) if len(word) > 2} - _VAGUE


def _spells(statement: str, name: str) -> bool:
    """A name that is a plain word counts only where it is written as code."""
    exact = re.escape(name)
    if re.fullmatch(r"[A-Z]?[a-z]*", name):
        return bool(name and re.search(rf"[`.]{exact}\b|\b{exact}[`(=]", statement))
    return bool(re.search(rf"(?<![\w-]){exact}(?![\w-])", statement))
