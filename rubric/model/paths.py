"""A tree's paths, arranged so that few questions have to look at all of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain


class Paths:
    """Every answer is in sorted order. Trees that have the same paths can share one."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.sorted = sorted(paths)
        self._containing: dict[str, list[str]] = {}

    def starting_with(self, start: str) -> list[str]:
        first = bisect_left(self.sorted, start)
        end = bisect_left(self.sorted, True, first, key=lambda path: not path.startswith(start))
        return self.sorted[first:end]

    def has_folder(self, folder: str) -> bool:
        """A folder has its final slash, and the top is the empty string."""
        if not folder.endswith("/"):
            return not folder
        first = bisect_left(self.sorted, folder)
        return first < len(self.sorted) and self.sorted[first].startswith(folder)

    def entries(self, folder: str = "") -> Iterator[str]:
        """Yield the files and folders that are right in a folder."""
        at = bisect_left(self.sorted, folder)
        while at < len(self.sorted) and (path := self.sorted[at]).startswith(folder):
            slash = path.find("/", len(folder))
            yield path if slash < 0 else path[: slash + 1]
            # "0" is the character after the slash.
            at = at + 1 if slash < 0 else bisect_left(self.sorted, f"{path[:slash]}0", at)

    def near_top(self, depth: int, folder: str = "") -> Iterator[str]:
        """Yield the files that are at most so many folders down."""
        for entry in self.entries(folder):
            if not entry.endswith("/"):
                yield entry
            elif depth:
                yield from self.near_top(depth - 1, entry)

    def ending_with(self, *endings: str) -> list[str]:
        suffixes = tuple(ending.rpartition(".")[2] for ending in endings)
        groups = (paths for x, paths in self._by_suffix.items() if not x or x.endswith(suffixes))
        return sorted([path for path in chain(*groups) if path.endswith(endings)])

    def containing(self, part: str) -> list[str]:
        if part not in self._containing:
            self._containing[part] = list(self._search(part))
        return self._containing[part]

    def _search(self, part: str) -> Iterator[str]:
        text, end = self._joined, -1
        while (at := text.find(part, end + 1)) >= 0 and (end := text.find("\0", at)) >= 0:
            yield text[text.rfind("\0", 0, at) + 1 : end]

    @property
    def without_suffix(self) -> list[str]:
        """Those that do not end in a name, a dot and letters: `run`, `.envrc` and `tool3.12`."""
        return self._by_suffix.get("", [])

    @cached_property
    def folders(self) -> frozenset[str]:
        found = {""}
        for folder in {path[: path.rfind("/") + 1] for path in self.sorted}:
            while folder not in found:
                found.add(folder)
                folder = folder[: folder.rfind("/", 0, -1) + 1]
        return frozenset(found)

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in self.sorted:
            stem, _, suffix = path.rpartition(".")
            groups[suffix if stem and stem[-1] != "/" and suffix.isalpha() else ""].append(path)
        return groups

    @cached_property
    def _joined(self) -> str:
        return "\0".join([*self.sorted, ""])
