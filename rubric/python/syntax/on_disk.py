"""Parses files outside the tree: the standard library, its stubs, and installed packages."""

import os
from functools import lru_cache

from rubric.host.stamps import stamp
from rubric.model.file import MemoryFile
from rubric.model.limits import MAX_SOURCE_BYTES
from rubric.python.syntax.source import Source


def source_at(path: str | os.PathLike[str]) -> Source | None:
    """Return the parsed file, or None if it is missing or cannot be read."""
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_SOURCE_BYTES:
        return None
    return _source(os.fspath(path), stamp(path))


@lru_cache(maxsize=64)
def _source(path: str, version: tuple[int, ...]) -> Source | None:
    """Kept between calls, since nearly every one needs the same few files."""
    source = Source.of(MemoryFile(read_file(path)))
    return source if isinstance(source, Source) else None


def read_file(path: str) -> bytes:
    """A file that cannot be read counts as one that does not parse."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b"\0"
