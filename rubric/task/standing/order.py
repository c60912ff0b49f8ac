"""A rule from an instruction file that a diff can decide."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from rubric.change.globs import path_matcher

Deed = Literal["editing", "importing", "using", "writing", "suppressing", "adding dependencies"]
_LONGEST_QUOTATION = 200


def last_word(name: str) -> str:
    """Return the word by which code spells a module's path or a dotted name."""
    bare = name.removesuffix("()").rstrip("/")
    return posixpath.splitext(posixpath.basename(bare))[0] if "/" in bare else bare.split(".")[-1]


class Citation(NamedTuple):
    path: str
    line: int
    words: str

    def __str__(self) -> str:
        words = self.words[:_LONGEST_QUOTATION] + "..." * (len(self.words) > _LONGEST_QUOTATION)
        return f'{self.path}:{self.line}: "{words}"'


class PassedOver(NamedTuple):
    citation: Citation
    reason: str


@dataclass(frozen=True)
class StandingOrder:
    citation: Citation
    deed: Deed
    name: str
    """A path or glob that starts with `/`, a dotted name, or a comment such as `type: ignore`.

    A name that starts with `*.` may be in any module. One that ends in `()` is banned only in a
    call without arguments, or in a comment without error codes.
    Of writing, it is a piece of syntax, such as `bare except`.
    Of dependencies, it is `runtime` or `any`.
    """
    folder: str = ""
    """The one that its instruction file governs."""
    within: tuple[str, ...] = ()
    """If there are any, it binds only the files that match these globs."""
    outside: tuple[str, ...] = ()
    named_beside: tuple[str, ...] = ()
    """What else its paragraph names: what to use instead, or what a file is generated from."""
    is_by_hand: bool = False
    """A tool may still write the file."""
    is_soft: bool = False
    """It is worded as a convention, as "use this instead of that" is."""
    unless_asked: bool = False
    language: str = ""
    """Of the code that it binds. One that is about files has none."""

    @property
    def label(self) -> str:
        return self.name.removeprefix("*.").removeprefix("/").removeprefix("builtins.")

    @property
    def word(self) -> str:
        return last_word(self.name)

    def binds(self, path: str) -> bool:
        is_within, is_outside = self._matchers
        is_meant = not self.within or is_within(path)
        return path.startswith(self.folder) and is_meant and not is_outside(path)

    @cached_property
    def _matchers(self) -> tuple[Callable[[str], bool], Callable[[str], bool]]:
        return path_matcher(self.within), path_matcher(self.outside)
