"""What differs between two trees, and the inputs that say where to find them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

from rubric.model.tree import Tree

Status = Literal["added", "modified", "deleted", "renamed"]


@dataclass(frozen=True)
class Patch:
    """A diff, or a model's reply that holds edits, to apply to the original in memory."""

    text: str
    fuzzy: bool = field(default=False, kw_only=True)
    """Where it would be refused, apply it as SWE-bench's harness would: with `patch --fuzz=5`."""


@dataclass(frozen=True)
class Revision:
    """A commit, branch or tag of a git repository, bare or not."""

    repository: str | PathLike[str]
    ref: str = "HEAD"


@dataclass(frozen=True)
class Staged:
    """The index of a git repository: what `git commit` would record."""

    repository: str | PathLike[str]


@dataclass(frozen=True)
class WorkingTree:
    """A repository's files as they are on disk, untracked ones included."""

    repository: str | PathLike[str]


class Hunk(NamedTuple):
    """Lines of the original replaced by lines of the modified file. Numbers start at 1."""

    removed: range
    added: range


@dataclass(frozen=True)
class FileChange:
    """One changed file. Line ends and encoding make no hunks, and nor does a binary file."""

    path: str
    """The path in the modified tree, or in the original if the file was deleted."""
    old_path: str | None
    """The path in the original, or None if the file was added."""
    status: Status
    hunks: tuple[Hunk, ...] = ()

    @cached_property
    def added_lines(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.added)

    @cached_property
    def removed_lines(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.removed)

    def lines_near_edits(self, *, in_original: bool) -> set[int]:
        """Return one side's lines of each hunk, with the line before it and the line after."""
        spans = (hunk.removed if in_original else hunk.added for hunk in self.hunks)
        return {line for span in spans for line in range(span.start - 1, span.stop + 1)}

    def new_line(self, old_line: int) -> int:
        """Return where an original line is now or, if it was removed, where it would be."""
        shift = 0
        for hunk in self.hunks:
            if old_line < hunk.removed.start:
                break
            if old_line in hunk.removed:
                return hunk.added.start
            shift = hunk.added.stop - hunk.removed.stop
        return old_line + shift


@dataclass(frozen=True)
class Change:
    """Two whole trees and their differences. An unchanged file is one object in both trees."""

    before: Tree
    after: Tree
    files: tuple[FileChange, ...]
    root: Path | None = None
    """The project's folder on disk, if it has one. Its content may be neither side's."""
    single_file: bool = False
    """The input was two strings or two files, so the rest of the project is out of sight."""
    prose: str | None = None
    """What a model's reply said besides its edits."""
    repairs: tuple[str, ...] = ()
    """What had to be mended for the patch to apply."""
    last_release: Callable[[], Tree | None] = field(default=lambda: None, compare=False)
    """Reads the tree of the latest version tag behind the original, if that came from git."""

    @property
    def left_out(self) -> dict[str, str]:
        """The paths whose code may have changed but was not read, each with the reason."""
        return {
            path: omission.reason
            for path, omission in self.after.left_out.items()
            if not omission.version or omission != self.before.left_out.get(path)
        }

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    @cached_property
    def by_old_path(self) -> dict[str, FileChange]:
        return {file.old_path: file for file in self.files if file.old_path}
