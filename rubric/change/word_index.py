"""Which files spell a word. Every search of a whole tree starts here, so that few are parsed."""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from zlib import crc32

from rubric.host.cache import Cache, key_of
from rubric.model.context import Memo, memoized
from rubric.model.tree import File

_IN_WORDS = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SPACED = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))
_FILES_PER_SHARD = 64
_FORMAT = "words 1"
_REACH = 400
"""How many bytes before and after its word a pattern is sure to see."""


class WordIndex:
    """Holds each file's distinct words, which are cached by the file's content."""

    def __init__(
        self, files: Mapping[str, File], read: Callable[[str], bytes], cache: Cache | None
    ) -> None:
        self.files = files
        self.read = read
        self.memo: Memo = {}
        self._cache = cache if len(files) > _FILES_PER_SHARD else None

    def files_with(self, word: str, *others: str) -> list[str]:
        """Return the files in which all of these whole words occur."""
        found = list(self.files_with_part(f" {word} "))
        for other in others:
            found = [path for path in found if f" {other} " in self._words[path]]
        return found

    @memoized
    def files_with_part(self, part: str) -> list[str]:
        """Return the files in which some word holds this text."""
        return [path for path, words in self._words.items() if part in words]

    @memoized
    def matching(self, word: str, pattern: str) -> list[str]:
        """Return the files that have a word and match a pattern, in which `WORD` stands for it."""
        return list(self._matching(word, pattern))

    @memoized
    def has_match(self, word: str, pattern: str) -> bool:
        return any(self._matching(word, pattern))

    def _matching(self, word: str, pattern: str) -> Iterator[str]:
        if not (paths := self.files_with(word)):
            return
        compiled = re.compile(pattern.replace("WORD", re.escape(word)).encode())
        is_local = "WORD" in pattern and r"\A" not in pattern
        for path in paths:
            memo = self.files[path].memo
            if compiled not in memo:
                text = self.read(path)
                parts = _around(word.encode(), text) if is_local else [(0, len(text))]
                memo[compiled] = any(compiled.search(text, *part) for part in parts)
            if memo[compiled]:
                yield path

    @cached_property
    def _words(self) -> dict[str, str]:
        """Files are stored in shards by their paths, so that an edit outdates only one."""
        shards = defaultdict(list)
        count = 1 << (len(self.files) // _FILES_PER_SHARD).bit_length()
        for path in self.files:
            shards[crc32(path.encode(errors="replace")) % count].append(path)
        found: dict[str, str] = {}
        for paths in shards.values():
            found.update(zip(paths, self._shard(paths), strict=True))
        return {path: found[path] for path in self.files}

    def _shard(self, paths: list[str]) -> list[str]:
        files = [self.files[path] for path in paths]
        if self._cache and any(WordIndex not in file.memo for file in files):
            key = key_of(_FORMAT, paths, [file.identity or file.sha256 for file in files])
            if (stored := self._cache.get(key)) is None:
                self._cache.put(key, stored := list(map(self._words_of, paths)))
            for file, words in zip(files, stored, strict=True):
                file.memo[WordIndex] = words
        return list(map(self._words_of, paths))

    def _words_of(self, path: str) -> str:
        memo = self.files[path].memo
        if WordIndex not in memo:
            text = self.read(path).translate(_SPACED)
            memo[WordIndex] = f" {b' '.join(set(text.split())).decode(errors='replace')} "
        words: str = memo[WordIndex]
        return words


def _around(word: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    """Yield the stretches of whole lines around a word. Patterns are far slower than `find`."""
    found = text.find(word)
    while found >= 0:
        start = text.rfind(b"\n", 0, max(0, found - _REACH)) + 1
        last = text.rfind(word, found, found + 4 * _REACH + len(word))
        yield start, text.find(b"\n", last + len(word) + _REACH) + 1 or len(text)
        found = text.find(word, last + 1)
