"""Which files spell a word. Every search of a whole tree starts here, so that few are parsed."""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from rubric.host.cache import Cache, key_of
from rubric.model.context import Memo, memoized
from rubric.model.deadline import check_deadline
from rubric.model.patterns import regex
from rubric.model.tree import File

_IN_WORDS = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SPACED = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))
_FUNCTION = regex(rb"def ([\w\x80-\xff]+)\(")
_SHARDS = 16
_MANY_SEARCHES = 120
"""So many cost as much as a table from every word to its files."""
_FEW = 16
"""So many files are read sooner than the cache is read or written."""
_REACH = 400
"""How many bytes before and after its word a pattern is sure to see."""


class Vocabulary(NamedTuple):
    """What an index keeps of each file."""

    name: str
    """Names its cache entries, so it must change whenever `words_in` does."""
    words_in: Callable[[bytes], set[bytes]]


def _every_word(text: bytes) -> set[bytes]:
    defined = (b"def:" + name for name in _FUNCTION.findall(text))
    return {*text.translate(_SPACED).split(), *defined}


_EVERY_WORD = Vocabulary("words 2", _every_word)


class WordIndex:
    """Holds each file's distinct words, which are cached by the file's content."""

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
        self._searches = 0

    def files_with(self, word: str, *others: str) -> list[str]:
        """Return the files in which all of these whole words occur."""
        if "$" in (names := " ".join((word, *others))):
            # JavaScript's names may have one, and the index's words do not.
            plain, spelled = re.findall(r"\w+", names), names.encode().split()
            paths = self.files_with(*plain) if plain else self.files
            return [path for path in paths if all(x in self.read(path) for x in spelled)]
        if self._searches > _MANY_SEARCHES:
            found = list(self._holders.get(word, ()))
        else:
            found = list(self.files_with_part(f" {word} "))
        for other in others:
            found = [path for path in found if f" {other} " in self._words[path]]
        return found

    def has_part(self, path: str, part: str) -> bool:
        """Tell whether some word of a file holds this text."""
        return part in self._words.get(path, "")

    def files_defining(self, function: str) -> list[str]:
        """Return the files that have a Python function or method of this name."""
        return self.files_with(f"def:{function}")

    @memoized
    def files_with_part(self, part: str) -> list[str]:
        """Return the files in which some word holds this text."""
        self._searches += 1
        return [path for path, words in self._words.items() if part in words]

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

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path, words in self._words.items():
            check_deadline()
            for word in words[1:-1].split(" "):
                holders[word].append(path)
        return holders

    @cached_property
    def _words(self) -> dict[str, str]:
        unread = {path: x for path, x in self.files.items() if self._kind not in x.memo}
        if self._cache and len(unread) > _FEW:
            self._recall(self._cache, unread)
        return {path: self._words_of(path) for path in self.files}

    def _recall(self, cache: Cache, unread: Mapping[str, File]) -> None:
        """Take the words of known contents from the cache, and add those of the others to it."""
        holders = defaultdict(list)
        for path, file in unread.items():
            holders[file.identity or file.sha256].append(path)
        shards = defaultdict(list)
        for content in holders:
            shards[crc32(content.encode()) % _SHARDS].append(content)
        shelf = _shelf(self.files)
        stored = {n: cache.get(key_of(self._kind, shelf, n)) or {} for n in shards}
        news = {n: [x for x in shards[n] if x not in stored[n]] for n in shards}
        for number, contents in shards.items():
            known = stored[number]
            current = {x: known.pop(x, None) or self._words_of(holders[x][0]) for x in contents}
            for content, words in current.items():
                for path in holders[content]:
                    unread[path].memo[self._kind] = words
            if news[number] and sum(map(len, news.values())) > _FEW:
                # Other versions of the files are kept for a while, for a change of branch.
                others = list(known.items())[-max(len(self.files) // _SHARDS, len(current)) :]
                cache.put(key_of(self._kind, shelf, number), dict(others) | current)

    def _words_of(self, path: str) -> str:
        memo = self.files[path].memo
        if self._kind not in memo:
            check_deadline()
            found = self._words_in(self.read(path))
            memo[self._kind] = f" {b' '.join(found).decode(errors='replace')} "
        words: str = memo[self._kind]
        return words


def _shelf(paths: Collection[str]) -> list[str]:
    """Name a tree by its top folders, which its commits and its clones share."""
    root, last = min(paths), max(paths)
    while root and not last.startswith(f"{root}/"):
        root = root.rpartition("/")[0]
    tops = (path[len(root) :].lstrip("/").partition("/") for path in paths)
    return [root, *sorted({top for top, slash, _ in tops if slash})]


def _around(word: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    """Yield the stretches of whole lines around a word. Patterns are far slower than `find`."""
    found = text.find(word)
    while found >= 0:
        start = text.rfind(b"\n", 0, max(0, found - _REACH)) + 1
        last = text.rfind(word, found, found + 4 * _REACH + len(word))
        yield start, text.find(b"\n", last + len(word) + _REACH) + 1 or len(text)
        found = text.find(word, last + 1)
