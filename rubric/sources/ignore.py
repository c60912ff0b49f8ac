"""The rules of .gitignore files."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rubric.model.patterns import regex
from rubric.model.tree import Tree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_A_PATTERN = regex(r"^[^#\n]", re.MULTILINE)
_MOST_WILDCARDS = 4
# Each file of rules, with the length of the prefix that its patterns are relative to.
_Specs = list[tuple[int, "GitIgnoreSpec"]]


class Ignore:
    """Ignore rules. They come from the original, so that a patch cannot hide its own files."""

    def __init__(
        self, read: Callable[[str], str | None], *, keep: Sequence[str] = (), outer: str = ""
    ) -> None:
        """`read` gives an original file's text. `keep` lists files that are never ignored.

        `outer` holds patterns that rank below the top .gitignore, such as the user's own.
        """
        self._read = read
        self._outer = outer
        self._kept = {prefix for path in keep for prefix in (*prefixes_of(path), path)}
        self._original = Tree({})
        self._specs: dict[str, _Specs] = {}

    @classmethod
    def of(cls, original: Tree, outer: str = "") -> "Ignore":
        ignore = cls(original.text, outer=outer)
        ignore._original = original
        return ignore

    def hides_file(self, path: str) -> bool:
        return not self.keeps(path) and (path.endswith(".pyc") or self._matches(path))

    def keeps(self, path: str) -> bool:
        """Tell whether a file, or a folder with its final slash, is beyond every rule."""
        is_folder = bool(path) and self._original.paths.has_folder(path)
        return is_folder or path in self._original or path in self._kept

    def hides_folder(self, path: str) -> bool:
        return not self.keeps(path) and self._matches(path)

    def covers(self, path: str) -> bool:
        """Tell whether a pattern matches a path, or one of the folders that it is in."""
        has_rules = self._specs_over(path.rstrip("/").rpartition("/")[0])
        return bool(has_rules) and any(map(self._matches, (*prefixes_of(path), path)))

    def _matches(self, path: str) -> bool:
        hidden = False
        for start, spec in self._specs_over(path.rstrip("/").rpartition("/")[0]):
            if not path.endswith("/"):
                verdicts = [spec.check_file(path[start:]).include]
            else:
                # pathspec ranks `!*/` below an earlier `*`. In git, the last pattern wins.
                verdicts = [x.include for x in spec.patterns if x.match_file(path[start:])]
            hidden = next((x for x in reversed(verdicts) if x is not None), hidden)
        return hidden

    def _specs_over(self, folder: str) -> _Specs:
        """Return the rules of a folder and of those above it, outermost first."""
        if folder not in self._specs:
            prefix = f"{folder}/" if folder else ""
            specs = self._specs_over(folder.rpartition("/")[0]) if folder else []
            text = f"{'' if folder else self._outer}\n{self._read(f'{prefix}.gitignore') or ''}"
            own = [(len(prefix), _compile(text))] if _A_PATTERN.search(text) else []
            self._specs[folder] = specs + own
        return self._specs[folder]


def _compile(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        # Each wildcard multiplies the time of a match. Without the pattern, more is scored.
        if len(re.findall(r"\*+", line)) > _MOST_WILDCARDS:
            continue
        # git passes over a malformed pattern.
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def prefixes_of(path: str) -> Iterator[str]:
    """Yield the folders that a path is in, outermost first, each with its final slash."""
    end = path.find("/")
    while end >= 0:
        yield path[: end + 1]
        end = path.find("/", end + 1)
