"""Whether a metaclass or a decorator could make a member of some name out of what is written."""

import ast
import re
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.classes import Class
from rubric.python.semantic.decorators import altering
from rubric.python.semantic.dynamics import makers, may_compose_names
from rubric.python.semantic.library import index_of, is_standard
from rubric.python.semantic.members.mentions import (
    NOT_A_READ,
    is_ever_defined,
    is_in_library,
    supplies,
)
from rubric.python.semantic.project import Module, ModuleIndex
from rubric.python.semantic.search import class_names

# Names that reach a metaclass as data: in a string, as a keyword, or as a class's own.
_AS_DATA = r"[\"'][^\"'\n]{0,80}\bWORD\b[^\"'\n]{0,80}[\"']|\bWORD=(?!=)"


# The placeholders of `"%s_id"` and `f"get_{name}_display"`.
_HOLE = rb"%s|%\(\w+\)s|\{[\w.()]*\}"
_TEMPLATE = regex(rb"[\"'](\w*(?:(?:" + _HOLE + rb")\w*){1,3})[\"']")
_JOINED = regex(rb"[\"'](\w+_)[\"'] \+|\+ [\"'](_\w+)[\"']")


def may_be_generated(user: Module, cls: Class, name: str) -> bool:
    bases, own = cls.mro, user.project.index
    making = [home for base in bases for home in makers(base) if home]
    homes = [*making, *(base.module for base in bases)]
    indexes = dict.fromkeys(index_of(home) for home in homes if not is_standard(home))
    # A decorator may be given another class to copy from.
    may_copy = any(isinstance(x, ast.Call) for base in bases for x in altering(*base))
    return (
        (own.has_match(name, _AS_DATA) or _has_class_named(own, name))
        or (may_copy and is_ever_defined(user.project, name))
        or any(supplies(home.source, name) for home in making)
        or any(is_in_library(index, name) for index in indexes if index is not own)
        or (
            any(map(may_compose_names, bases))
            and any(may_compose(x, name, [own, *indexes]) for x in indexes)
        )
    )


def may_compose(index: ModuleIndex, name: str, sources: list[ModuleIndex]) -> bool:
    """`"is_%s"` makes `is_odd` only if `odd` is written somewhere."""
    return any(
        len(parts) > 1 or any(_has_word(source, parts[0]) for source in sources)
        for parts in _fillings(index, name)
    )


def _has_word(index: ModuleIndex, word: str) -> bool:
    spellings = dict.fromkeys((word, word.upper(), word.lower(), word.capitalize()))
    return _has_class_named(index, word) or any(index.has_match(x, NOT_A_READ) for x in spellings)


def _has_class_named(index: ModuleIndex, name: str) -> bool:
    """A related model is reached by its name in lower case."""
    return name.replace("_", "") in map(str.lower, class_names(index))


def _fillings(index: ModuleIndex, name: str) -> Iterator[list[str]]:
    """For each format string or concatenation that could make a name, yield what goes in."""
    for template in _templates(index):
        if found := template.fullmatch(name.encode()):
            yield [part.decode() for part in found.groups()]


@memoized
def _templates(index: ModuleIndex) -> list[re.Pattern[bytes]]:
    found = set()
    for text in map(index.read, index.files):
        found |= {re.sub(_HOLE, b"*", template) for template in _TEMPLATE.findall(text)}
        found |= {head + b"*" + tail for head, tail in _JOINED.findall(text)}
    # `"%s_%s"` would match nearly anything.
    telling = (x for x in found if re.search(rb"[A-Za-z]{2}|\*__\*", x))
    return [re.compile(template.replace(b"*", rb"(\w+)")) for template in telling]
