"""Tables from a word to the contents that spell it, and how the cache keeps them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from rubric.host.cache import Cache, key_of
from rubric.model.context import Memo, memoized

FEW = 16
"""So many files are read sooner than the cache is read or written."""
_MOST_TABLES = 12
_LEAST_SHARE_IN_USE = 0.25
"""A table that is mostly out of date, or another project's, is not worth loading."""


class WordTable:
    """One text, which is ready as soon as it is read.

    First come the words in order, a line each: the word between spaces, a tab, and an offset into
    the second part. The line there has the positions in `contents` of those that spell the word.
    """

    def __init__(self, contents: list[str], text: bytes) -> None:
        self.contents = contents
        """Their identities or digests."""
        self.text = text
        self.memo: Memo = {}
        self._words = text[: text.index(b"\0")]

    @classmethod
    def of(cls, contents: Iterable[str], words_in: Callable[[str], set[bytes]]) -> "WordTable":
        listed, holders = sorted(contents), defaultdict(list)
        for position, content in enumerate(listed):
            number = b"%d" % position
            for word in words_in(content):
                holders[word].append(number)
        first, second = bytearray(), bytearray(b"\0")
        for word in sorted(holders):
            first += b" %s \t%d\n" % (word, len(second))
            second += b" ".join(holders[word]) + b"\n"
        return cls(listed, bytes(first + second))

    @memoized
    def contents_with(self, part: bytes) -> list[str]:
        """A space at either end of `part` stands for that end of the word."""
        numbers: set[bytes] = set()
        for line in self._lines_from(part) if part.startswith(b" ") else self._lines_with(part):
            word, _, offset = line.partition(b"\t")
            if part in word:
                start = len(self._words) + int(offset)
                numbers.update(self.text[start : self.text.index(b"\n", start)].split())
        return [self.contents[int(number)] for number in numbers]

    def _lines_from(self, start: bytes) -> Iterator[bytes]:
        def head(at: int) -> bytes:
            first = self._words.rfind(b"\n", 0, at) + 1
            return self._words[first : first + len(start)]

        at = bisect_left(range(len(self._words)), start, key=head)
        while self._words.startswith(start, at):
            end = self._words.index(b"\n", at)
            yield self._words[at:end]
            at = end + 1

    def _lines_with(self, part: bytes) -> Iterator[bytes]:
        end = -1
        while 0 <= (at := self._words.find(part, end + 1)) < len(self._words):
            end = self._words.index(b"\n", at)
            yield self._words[self._words.rfind(b"\n", 0, at) + 1 : end]


def cached_tables(
    cache: Cache, shelf: str, contents: Collection[str], build: Callable[[set[str]], WordTable]
) -> list[WordTable]:
    """Return tables that together hold these contents. Those that no table has get a new one.

    The entry `shelf` lists the contents of a project's tables, newest first. Tables that are of
    no use now stay on it for a while, for a change of branch. The largest always stays.
    """
    listed: dict[str, list[str]] = cache.get(shelf) or {}
    missing = set(contents)
    used: dict[str, tuple[WordTable, set[str]]] = {}
    for key, held in listed.items():
        found = missing.intersection(held)
        if len(found) >= len(held) * _LEAST_SHARE_IN_USE and (text := cache.read(key)) is not None:
            used[key] = WordTable(held, text), found
            missing -= found
    if len(missing) > FEW:
        # The new table takes in those that are no larger, so a project never has many.
        for key in sorted(used, key=lambda key: len(used[key][1])):
            if len(used[key][1]) <= len(missing):
                missing |= used.pop(key)[1]
                del listed[key]
    table = build(missing)
    if len(missing) > FEW:
        new = key_of(shelf, table.contents)
        listed[new] = table.contents
        largest = max(listed, key=lambda key: len(listed[key]))
        kept = list(dict.fromkeys((new, *used, largest, *listed)))[:_MOST_TABLES]
        cache.write(new, table.text)
        cache.put(shelf, {key: listed[key] for key in kept})
    return [table, *(old for old, _ in used.values())]
