"""Habits that projects ban outright, and so in few words: "`X | None`, not `Optional[X]`"."""

import re
from collections.abc import Iterator, Sequence

from rubric.task.passage import SPAN

# None of these words sets a condition or names a part of a project.
GENERAL_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a absolute all always and annotation annotations anti best built builtin call calls
        catch code coding common config configuration convention conventions critical custom e
        env environment error errors everywhere exception exceptions explicit g general generics
        go goes guidelines handling have hints http import important imports key log logger
        logging logs loguru modern module must only path pathlib paths pattern patterns pitfalls
        practices pytest python quality requirements rule rules settings specific standards
        structlog structured style syntax the through type types typing union unions use
        variables vars via with""",
    )
)
_HABITS = re.compile(
    r"typing\.(?!Any|cast)\w+|builtins\.print|os\.(?:environ|getenv|path)\b.*|.*\.utcnow"
    r"|requests|unittest|type: ignore|noqa|bare except|\w+ imports"
    r"|any|console\.log|process\.env|@ts-ignore|(?:var|enum) declarations|default exports"
)
_HABIT = rf"(?:(?:an? |bare |raw )*(?:{SPAN}|print|except|unittest)|(?:relative|wildcard) imports)"
_CONTRAST = re.compile(
    rf"\b(?:(?P<firm>never|no)|not|instead of|rather than) (?P<things>{_HABIT}"
    rf"(?:(?:,? or |, | ?/ ?){_HABIT})*)(?: statements| directly)?(?=$| ?[,;:.()\u2014]| -| and )",
    re.I,
)
_ABSOLUTE = re.compile(
    r"(?:always )?use (?:only )?absolute imports(?: only)?|absolute imports (?:only|always)", re.I
)


def is_habit(name: str) -> bool:
    return bool(_HABITS.fullmatch(name))


def contrasts_in(sentence: str) -> Iterator[tuple[str, bool]]:
    """Yield what is set against a better way, and whether firmly, if no more than that is said."""
    for contrast in _CONTRAST.finditer(sentence):
        lead = _CONTRAST.sub("", sentence[: contrast.start()] + ".")
        words = re.findall(r"[^\W\d]+", re.sub("built-in|for (?=all |log|path|http)", "", lead))
        if re.search(r"\w", lead) and GENERAL_WORDS.issuperset(map(str.lower, words)):
            yield contrast["things"], bool(contrast["firm"])
    if _ABSOLUTE.fullmatch(sentence.rpartition(": ")[2].strip(".")):
        yield "relative imports", False


def construct_named(written: str, label: str, is_bare: bool) -> str:
    """Return the name of a piece of syntax, or else nothing."""
    words = f"{written} {label}".strip().lower()
    if written == "except:" or (is_bare and re.fullmatch("excepts?", written, re.I)):
        return "bare except"
    if re.fullmatch(r"(?:wildcard|star|\*) imports?|(?:from (?:x|module|\.+) )?import \*", words):
        return "wildcard imports"
    return "relative imports" * bool(re.fullmatch("relative imports?", words))


def without_arguments(written: str, others: Sequence[str]) -> str:
    """`List[str]` stands for every `List` beside `list[str]`, but not beside `Names`."""
    alias = re.fullmatch(r"((?:typing\.)?([A-Z]\w+))\[(.+)\]", written)
    if not alias:
        return written
    newer = "|" if alias[2] in ("Optional", "Union") else f"{alias[2].lower()}["
    is_any = re.fullmatch(r"(?:[A-Z]|\.\.\.)(?:, [A-Z])*", alias[3])
    return alias[1] if is_any or any(newer in other for other in others) else written
