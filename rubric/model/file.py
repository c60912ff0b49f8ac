"""A file of a tree: its bytes, read only when someone asks, and how they become text."""

import codecs
import hashlib
import io
import itertools
import re
import tokenize
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any, Literal

from rubric.model.limits import MAX_FILE_BYTES, MAX_SOURCE_BYTES
from rubric.model.patterns import regex

Mode = Literal["file", "executable", "link"]
_QUADRATIC_CODECS = ("punycode", "idna")
_PYTHON_SHEBANG = regex(
    rb"#!(?:.*[\s/])?(?:(?:python|pypy)(?:3[\w.]*)?(?!\S)|(?:uv|pipx) run\b(?!.*sh\s*$))", re.M
)


def source_encoding(content: bytes) -> str:
    """Return the encoding that a BOM or a coding line declares. Raises as Python would."""
    head = b"".join(itertools.islice(io.BytesIO(content), 2))
    encoding, _ = tokenize.detect_encoding(iter(head.splitlines(keepends=True)).__next__)
    if codecs.lookup(encoding).name in _QUADRATIC_CODECS:
        raise SyntaxError(f"{encoding} is not an encoding for source files")
    return encoding


def plain_text(content: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()


class File(ABC):
    """A file's content and mode. A link's content is its target, which is never followed."""

    mode: Mode = "file"
    identity: str | None = None
    """Files with the same identity, such as a git object id, have the same content."""
    _memo: dict[Hashable, Any] | None = None
    was_missed: bool = False
    """It was asked for, and a partial clone lacks it. It then counts as past the size limit."""

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def chunks(self) -> Iterator[bytes]:
        """Yield the content in pieces, whatever its size."""

    @cached_property
    def content(self) -> bytes | None:
        """The bytes, or None past the size limit."""
        return b"".join(self.chunks()) if self.size <= MAX_FILE_BYTES else None

    def equals(self, other: "File | None") -> bool:
        if other is None or self.mode != other.mode:
            return False
        if self.identity and other.identity:
            return self.identity == other.identity
        return self is other or (self.size == other.size and self.sha256 == other.sha256)

    def python_text(self) -> str:
        """Decode as Python does: BOM, coding line and any line ends. Raises as Python would."""
        content = self.content or b""
        return io.TextIOWrapper(io.BytesIO(content), source_encoding(content)).read()

    @cached_property
    def has_python_shebang(self) -> bool:
        if self.mode == "link" or self.size > MAX_SOURCE_BYTES:
            return False
        head = next(self.chunks(), b"").removeprefix(codecs.BOM_UTF8)
        # A zipped application has a shebang too.
        return bool(_PYTHON_SHEBANG.match(head[:300])) and b"\0" not in head

    @cached_property
    def as_notebook(self) -> "NotebookCode":
        return NotebookCode(self.content or b"")

    @property
    def memo(self) -> dict[Hashable, Any]:
        """Facts that follow from the content alone. Calls that share a tree share them."""
        # Not a cached property, whose lock would be taken for every file of a repository.
        if self._memo is None:
            self._memo = {}
        return self._memo

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update(chunk)
        return digest.hexdigest()


class MemoryFile(File):
    def __init__(self, content: bytes, mode: Mode = "file") -> None:
        self._content = content
        self.mode = mode

    @property
    def size(self) -> int:
        return len(self._content)

    def chunks(self) -> Iterator[bytes]:
        yield self._content


class NotebookCode(MemoryFile):
    """A notebook's code, as a file of its own. One that cannot be opened shows its saved text."""

    def __init__(self, saved: bytes) -> None:
        from rubric.model.notebook import Notebook

        self._text = plain_text(saved)
        self._fault: SyntaxError | None = None
        self.notebook: Notebook | None = None
        try:
            self.notebook = Notebook(self._text)
            self._text = self.notebook.code
        except SyntaxError as error:
            self._fault = error
        super().__init__(self._text.encode())

    def python_text(self) -> str:
        if self._fault:
            raise self._fault
        return self._text
