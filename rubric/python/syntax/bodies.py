"""Finds the bodies of functions and classes in text, some twenty times as fast as a parser.

It goes by indentation. Code that misleads it, such as a bracket that is continued further left,
gives an outline that does not parse or has a placeholder astray, and is then parsed whole.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from rubric.model.patterns import regex
from rubric.python.syntax.lexing import STRING, words_of

# A line's code, without its comment or the spaces at its end. It may go on over line ends.
_CODE = rf"""(?>(?:[^"'#\\\n]*[^"'#\\\s]|[ \t]*+(?:{STRING}|\\\n))+)"""
_LINE_END = r"[ \t]*+(?:#[^\n]*+)?\n"
_GAP = rf"(?>(?:{_LINE_END})+)"
_KEYWORD = r"(?:(?:async +)?def|class) "
# In turn: all that comes before a definition, its start, the rest of its header, and its body.
_DEFINITION = regex(
    rf"""(?>(?:(?!^[ \t]*+{_KEYWORD})(?:[^"'#\\\n]++|{STRING}|\\\n[^"'#\\\n]*+|#[^\n]*+|\n))*)"""
    rf"(?P<indent>[ \t]*+)(?P<keyword>{_KEYWORD})"
    rf"(?>(?:{_CODE}(?:(?<!:){_GAP}(?=(?P=indent)[ \t)\]]))?)*)"
    rf"(?:(?<=:){_LINE_END}(?P<body>(?>(?:{_GAP}?(?P=indent)[ \t]{_CODE})+)))?",
    re.DOTALL | re.MULTILINE,
)
_FEW_WORDS = 4
_FEWEST_CHARACTERS = 100
"""A shorter body is parsed sooner than it is put off."""


@dataclass(eq=False)
class Body:
    """From the line after a definition's header to the end of its last statement."""

    file_text: str
    start: int
    end: int
    lines: range
    indent: str
    """Of the header."""
    is_class: bool
    _signs: dict[re.Pattern[str], bool] = field(default_factory=dict)

    def spells(self, words: frozenset[str]) -> bool:
        """A class that has one only as a part of a longer word may count."""
        if len(words) <= _FEW_WORDS and _is_normal(self.file_text):
            is_there = any(self.file_text.find(x, self.start, self.end) >= 0 for x in words)
            if self.is_class or not is_there:
                return is_there
        return not words.isdisjoint(self._words)

    @cached_property
    def _words(self) -> set[str]:
        return words_of(self.file_text[self.start : self.end])

    def has(self, sign: re.Pattern[str]) -> bool:
        if sign not in self._signs:
            self._signs[sign] = sign.search(self.file_text, self.start, self.end) is not None
        return self._signs[sign]

    @property
    def placeholder(self) -> str:
        """An empty tuple that ends where the body does, so that no node around it moves."""
        last_line = self.file_text[self.file_text.rfind("\n", 0, self.end) + 1 : self.end]
        breaks = "\n" * (len(self.lines) - 1)
        return f"{self.indent} ({breaks}{')':>{len(last_line.encode())}}"


def bodies_in(text: str, start: int, end: int, line: int) -> Iterator[Body]:
    """Yield the outermost bodies in a stretch of text, which starts on this line."""
    counted = start
    while found := _DEFINITION.match(text, start, end):
        start, first = found.end(), found.start("body")
        if first >= 0 and start - first >= _FEWEST_CHARACTERS:
            line += text.count("\n", counted, first)
            lines = range(line, line + text.count("\n", first, start) + 1)
            counted = first
            if len(lines) > 1:
                yield Body(text, first, start, lines, found["indent"], found["keyword"] == "class ")


def outline(text: str, start: int, end: int, bodies: Sequence[Body]) -> str:
    """Return a stretch of text with placeholders for these bodies."""
    pieces: list[str] = []
    for body in bodies:
        pieces += text[start : body.start], body.placeholder
        start = body.end
    return "".join((*pieces, text[start:end]))


@lru_cache(maxsize=4)
def _is_normal(text: str) -> bool:
    return unicodedata.is_normalized("NFKC", text)
