"""One side of a change: files by path, read only when someone asks."""

import codecs
import hashlib
import io
import re
import tokenize
from abc import ABC, abstractmethod
from collections.abc import Hashable, ItemsView, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal

from rubric.model.limits import MAX_FILE_BYTES

Mode = Literal["file", "executable", "link"]
_QUADRATIC_CODECS = ("punycode", "idna")
_BAD_PART = re.compile(r"/(?:\.\.?|\.git)?/", re.IGNORECASE)


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".pyw"))


def is_tree_path(path: str) -> bool:
    """Tell whether a path is relative, normalised, and stays in the tree and out of `.git`."""
    fenced = f"/{path}/".replace("\\", "/")
    return not (fenced[2:4] == ":/" or "\0" in path or _BAD_PART.search(fenced))


def source_encoding(content: bytes) -> str:
    """Return the encoding that a BOM or a coding line declares. Raises as Python would."""
    encoding, _ = tokenize.detect_encoding(iter(content.splitlines(keepends=True)).__next__)
    if codecs.lookup(encoding).name in _QUADRATIC_CODECS:
        raise SyntaxError(f"{encoding} is not an encoding for source files")
    return encoding


def decode_source(content: bytes) -> str:
    """Decode as Python does: BOM, coding line and any line ends. Raises as Python would."""
    return io.TextIOWrapper(io.BytesIO(content), source_encoding(content)).read()


def split_lines(text: str) -> list[str]:
    """Split at newlines only. `str.splitlines` also splits at form feeds, which Python does not."""
    return text.removesuffix("\n").split("\n") if text else []


class File(ABC):
    """A file's content and mode. A link's content is its target, which is never followed."""

    mode: Mode = "file"
    identity: str | None = None
    """Files with the same identity, such as a git object id, have the same content."""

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

    @cached_property
    def memo(self) -> dict[Hashable, Any]:
        """Facts that follow from the content alone. Calls that share a tree share them."""
        return {}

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


class Tree(Mapping[str, File]):
    """Files by relative path, with forward slashes. Iteration is in sorted order."""

    def __init__(self, files: Mapping[str, File]) -> None:
        self._files = {path: files[path] for path in sorted(files)}

    def __getitem__(self, path: str) -> File:
        return self._files[path]

    def __contains__(self, path: object) -> bool:
        return path in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def items(self) -> ItemsView[str, File]:
        return self._files.items()

    def read(self, path: str) -> bytes | None:
        """Return a file's bytes, or None if it is missing, a link or past the size limit."""
        file = self._files.get(path)
        return None if file is None or file.mode == "link" else file.content

    def text(self, path: str) -> str | None:
        """Return a file's text with `\\n` line ends, or None if it has no text to read."""
        content = self.read(path)
        if content is None or b"\0" in content:
            return None
        if not is_python(path):
            return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()
        try:
            return decode_source(content)
        except (SyntaxError, UnicodeError, LookupError):
            return None

    def lines(self, path: str) -> list[str]:
        return split_lines(self.text(path) or "")

    def updated(self, files: Mapping[str, File | None]) -> "Tree":
        """Return a copy with these files added or replaced. None deletes a file."""
        merged = {**self._files, **files}
        return Tree({path: file for path, file in merged.items() if file is not None})
