"""What every patch format is read into."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from rubric.model.file import Mode

FileAction = Literal["edit", "create", "overwrite", "delete", "rename", "copy"]


class Line(NamedTuple):
    sign: str
    """A space if the line is kept, `-` if it is removed and `+` if it is added."""
    text: str
    """Without the line feed, but with the carriage return if there was one."""
    ends_file: bool = False
    """The patch says that no newline follows."""


@dataclass(frozen=True)
class ProposedEdit:
    """Lines to find in a file and what they become. The rest helps to choose between matches."""

    lines: tuple[Line, ...]
    index: int | None = None
    """How many lines of the file the patch says come before it."""
    headings: tuple[str, ...] = ()
    """The starts of lines that come before it, outermost first, such as `class Cart`."""
    needs_headings: bool = False
    """The headings are part of the address. In a unified diff they are only a comment."""
    at_end: bool = False

    @cached_property
    def quoted(self) -> list[Line]:
        return [line for line in self.lines if line.sign != "+"]


class Binary(NamedTuple):
    kind: Literal["literal", "delta", "absent"]
    data: bytes


@dataclass(frozen=True)
class FileEdit:
    """One step of a patch. Its edits are all placed in the file as the earlier steps left it."""

    action: FileAction
    names: tuple[str, ...]
    """The paths that the patch may mean, likeliest first. Empty if it gives none."""
    edits: tuple[ProposedEdit, ...] = ()
    target: str | None = None
    """The new path of a renamed or copied file."""
    mode: Mode | None = None
    binary: Binary | None = None
    commit: int = 0
    """Which mail of a series it is in, from 1."""


def adding(lines: list[str]) -> tuple[ProposedEdit, ...]:
    """Return the edits that fill an empty file with these lines."""
    return (ProposedEdit(tuple(Line("+", line) for line in lines)),)
