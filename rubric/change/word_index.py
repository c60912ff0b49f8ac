"""Which files spell a word. Every search of a whole tree starts here, so that few are parsed."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

from rubric.change.word_table import FEW, WordTable, cached_tables
from rubric.host.cache import Cache, key_of
from rubric.model.context import Memo, memoized
from rubric.model.deadline import check_deadline
from rubric.model.file import File
from rubric.model.paths import Paths
from rubric.model.patterns import regex
from rubric.model.tree import split_words

_FUNCTION = regex(rb"def ([\w\x80-\xff]+)\(")
_REACH = 400
"""How many bytes before and after its word a pattern is sure to see."""
_ByContent = dict[str, list[str]]
"""Paths, by the identity or digest of their content."""


class Vocabulary(NamedTuple):
    """What an index keeps of each file."""

    name: str
    """Names its cache entries, so it must change whenever `words_in` does."""
    words_in: Callable[[bytes], set[bytes]]


def _every_word(text: bytes) -> set[bytes]:
    defined = (b"def:" + name for name in _FUNCTION.findall(text))
    return {*split_words(text), *defined}


_EVERY_WORD = Vocabulary("words 2", _every_word)


class WordIndex:
    """Knows the words of each file. They are cached, and shared by indexes, by its content."""

    def __init__(
        self,
        files: Mapping[str, File],
        read: Callable[[str], bytes],
        cache: Cache | None,
        vocabulary: Vocabulary = _EVERY_WORD,
    ) -> None:
        self.files = files
        self.read = read
        self.memo: Memo = {}
        self._cache = cache
        self._kind, self._words_in = vocabulary

    def files_with(self, word: str, *others: str) -> list[str]:
        """Return the files in which all of these whole words occur."""
        if "$" in (names := " ".join((word, *others))):
            # JavaScript's names may have one, and the index's words do not.
            plain, spelled = re.findall(r"\w+", names), names.encode().split()
            paths = self.files_with(*plain) if plain else self.files
            return [path for path in paths if all(x in self.read(path) for x in spelled)]
        found = self._holders(f" {word} ")
        for other in others if found else ():
            found = found & self._holders(f" {other} ")
        return self._in_order(found)

    def has_part(self, path: str, part: str) -> bool:
        """Tell whether some word of a file holds this text."""
        return path in self._holders(part)

    def files_defining(self, function: str) -> list[str]:
        """Return the files that have a Python function or method of this name."""
        return self.files_with(f"def:{function}")

    @memoized
    def files_with_part(self, part: str) -> list[str]:
        """Return the files in which some word holds this text. A space marks a word's end."""
        return self._in_order(self._holders(part))

    @memoized
    def matching(self, word: str, pattern: str) -> list[str]:
        """Return the files that have a word and match a pattern, in which `WORD` stands for it."""
        return list(self.each_matching(word, pattern))

    def each_matching(self, word: str, pattern: str) -> Iterator[str]:
        """Like `matching`, but reads no more files than are asked for."""
        return self._matching(self.files_with(word), word, pattern)

    @memoized
    def has_match(self, word: str, pattern: str) -> bool:
        return any(self.each_matching(word, pattern))

    @memoized
    def has_function(self, name: str, pattern: str) -> bool:
        """Like `has_match`, but reads only the files that define a function of this name."""
        return any(self._matching(self.files_defining(name), name, pattern))

    def _matching(self, paths: list[str], word: str, pattern: str) -> Iterator[str]:
        if not paths:
            return
        if "WORD" in word:
            # A pattern that spells out PASSWORD has no placeholder there.
            pattern = pattern.replace(re.escape(word), "WORD")
        if "$" in word:
            pattern = pattern.replace(r"\bWORD", r"(?<![\w$])WORD")
            pattern = pattern.replace(r"WORD\b", r"WORD(?![\w$])")
        compiled = re.compile(pattern.replace("WORD", re.escape(word)).encode())
        is_local = "WORD" in pattern and r"\A" not in pattern
        for path in paths:
            memo = self.files[path].memo
            if compiled not in memo:
                check_deadline()
                text = self.read(path)
                parts = _around(word.encode(), text) if is_local else [(0, len(text))]
                memo[compiled] = any(compiled.search(text, *part) for part in parts)
            if memo[compiled]:
                yield path

    @memoized
    def _holders(self, part: str) -> set[str]:
        spelled = part.encode(errors="surrogatepass")
        return {
            path
            for table, paths in self._tables.items()
            for content in table.contents_with(spelled)
            for path in paths.get(content, ())
        }

    def _in_order(self, paths: set[str]) -> list[str]:
        return sorted(paths, key=self._positions.__getitem__)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.files, range(len(self.files)), strict=True))

    @cached_property
    def _tables(self) -> dict[WordTable, _ByContent]:
        """Each table, with the files that it answers for. A file remembers its table."""
        tables: dict[Any, _ByContent] = defaultdict(lambda: defaultdict(list))
        for path, file in self.files.items():
            tables[file.memo.get(self._kind)][file.identity or file.sha256].append(path)
        unread = tables.pop(None, {})
        for table in self._tables_for(unread) if unread else ():
            for content in unread.keys() & table.contents:
                tables[table][content] = paths = unread.pop(content)
                for path in paths:
                    self.files[path].memo[self._kind] = table
        return tables

    def _tables_for(self, unread: _ByContent) -> list[WordTable]:
        def words_in(content: str) -> set[bytes]:
            check_deadline()
            return self._words_in(self.read(unread[content][0]))

        build = partial(WordTable.of, words_in=words_in)
        if not self._cache or len(unread) <= FEW:
            return [build(unread)]
        shelf = key_of("word tables", self._kind, _shelf(self.files))
        return cached_tables(self._cache, shelf, unread, build)


def _shelf(files: Collection[str]) -> list[str]:
    """Name a tree by its top folders, which its commits and its clones share."""
    paths = Paths(files)
    root = paths.sorted[0]
    while root and not paths.sorted[-1].startswith(f"{root}/"):
        root = root.rpartition("/")[0]
    return [root, *(x for x in paths.entries(root and f"{root}/") if x.endswith("/"))]


def _around(word: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    """Yield the stretches of whole lines around a word. Patterns are far slower than `find`."""
    found = text.find(word)
    while found >= 0:
        start = text.rfind(b"\n", 0, max(0, found - _REACH)) + 1
        last = text.rfind(word, found, found + 4 * _REACH + len(word))
        yield start, text.find(b"\n", last + len(word) + _REACH) + 1 or len(text)
        found = text.find(word, last + 1)
