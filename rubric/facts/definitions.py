"""A file as its functions, classes and constants, each in a form that ignores layout."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rubric.model.patterns import regex

DefinitionKind = Literal["function", "class", "constant", "imports", "statements"]
CodeTokens = tuple[Hashable, ...]
"""Identifiers are strings. A literal is a tuple of its type and value. The rest is structure."""


@dataclass(frozen=True, eq=False)
class Statement:
    """A simple statement, or the header of a compound one."""

    tokens: CodeTokens
    nesting: tuple[int, str]
    lines: Sequence[int]

    @property
    def is_frame(self) -> bool:
        """It is a function's header, or one of a block that catches errors."""
        return False

    @property
    def is_branch(self) -> bool:
        """It is the test of an `if`."""
        return False

    @property
    def attribute(self) -> str:
        """The attribute of its own object that it sets or declares, if any."""
        return ""

    @property
    def tuple_sizes(self) -> set[int]:
        return set()


class AttachedComment(NamedTuple):
    line: int
    text: str
    """Without the marks that make it a comment."""
    about: int
    """A line of the statement that it stands above, beside or in."""


@dataclass(eq=False)
class Definition(ABC):
    """A class stands for its header only: its methods and attributes are definitions too.

    A scope's imports make one definition, and so do its remaining statements.
    """

    kind: DefinitionKind
    owner: str
    name: str
    spans: list[range]
    """The lines of each of its pieces, with the comments and blank lines above."""

    @property
    def qualified(self) -> str:
        return ".".join(filter(None, (self.owner, self.name)))

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(line for span in self.spans for line in span)

    @cached_property
    def shape(self) -> CodeTokens:
        """Equal for two definitions that differ only in layout, comments and docstrings."""
        return tuple(token for s in self.statements for token in (s.nesting, *s.tokens))

    @cached_property
    def content(self) -> CodeTokens:
        """Its shape, without what a move to another file forces on it."""
        return self.shape

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_in(self.shape))

    @property
    @abstractmethod
    def statements(self) -> Sequence[Statement]:
        """Every statement but docstrings, in source order."""

    @property
    @abstractmethod
    def local_names(self) -> frozenset[str]:
        """The variables of a function, without its parameters."""

    @abstractmethod
    def blanked(self, statement: Statement) -> tuple[CodeTokens, tuple[str, ...]]:
        """Return a statement's tokens without the function's variables, and those in order."""

    @abstractmethod
    def as_written(self, statement: Statement) -> Hashable:
        """Return a statement's layout, without its comments."""

    @abstractmethod
    def position(self, statement: Statement | None) -> tuple[int, tuple[int, int] | None]:
        """Return the line of a statement, or of its own start, and the characters to underline."""

    @abstractmethod
    def joined(self, members: Sequence[Any]) -> "Definition":
        """Return a class together with these definitions in it."""

    @property
    @abstractmethod
    def file_lines(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def neighbours(self) -> "Definitions":
        """All the definitions of its file."""

    @property
    @abstractmethod
    def is_private(self) -> bool: ...

    @property
    @abstractmethod
    def bases(self) -> Sequence[str]:
        """The last word of each class or interface that a class builds on."""

    @property
    @abstractmethod
    def docstring_line(self) -> int | None: ...

    @property
    @abstractmethod
    def documentation(self) -> Sequence[str]:
        """The words of the docstring."""

    @abstractmethod
    def split(self, line: int) -> tuple[str, str | None]:
        """Return the code on a line of its file, and what looks like a comment there."""

    @abstractmethod
    def comments_at(self, lines: Container[int]) -> Iterator[AttachedComment]:
        """Yield its comments on these lines."""


Definitions = Mapping[tuple[str, str, DefinitionKind], Definition]
"""By owner, name and kind, in source order."""

_NAME_IN_TEXT = regex(r"[\w.\-/]{1,80}")


def words_in(tokens: CodeTokens) -> Iterator[str]:
    """Yield the identifiers, and the strings that may name something."""
    for token in tokens:
        if isinstance(token, str):
            yield from token.split(".")
        elif isinstance(token, tuple) and token[0] is str and _NAME_IN_TEXT.fullmatch(token[1]):
            yield from re.findall(r"\w+", token[1])
