"""The cache folder. Nothing in it changes a report, and any of it may vanish at any moment.

A result is one file, named by a digest of all that it depends on, and put in place by a rename.
So no lock is needed, and a process that is killed leaves at most a stray file, to be trimmed.
"""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_CACHE_BYTES = 500_000_000
_LAYOUT = "v1"
_SECONDS_BETWEEN_TRIMS = 600
_MOST_TRIM_SECONDS = 2
_SECONDS_BEFORE_GOING_ON = 20
_BLOCK_BYTES = 4096


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("rubric", appauthor=False)


def key_of(*parts: object) -> str:
    """Return a digest of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:40]


class Cache:
    """A damaged, missing or read-only folder acts as an empty one."""

    def __init__(self, folder: Path, limit: int = MAX_CACHE_BYTES) -> None:
        self._entries = folder / _LAYOUT
        self._stamp = folder / f"{_LAYOUT}.trimmed"
        self._limit = limit

    def get(self, key: str) -> Any:
        """Return what was stored under a key, or None."""
        content = self.read(key)
        return None if content is None else json.loads(content)

    def put(self, key: str, value: object) -> None:
        self.write(key, json.dumps(value).encode())

    def read(self, key: str) -> bytes | None:
        """Like `get`, for what `write` stored."""
        path = self._entries / key
        with suppress(OSError):
            checksum, _, content = path.read_bytes().partition(b"\n")
            if checksum == _checksum(key, content):
                _mark_used(path)
                return content
        return None

    def write(self, key: str, content: bytes) -> None:
        draft = self._entries / f"{key}.{os.urandom(8).hex()}"
        with suppress(OSError):
            self._make()
            draft.write_bytes(_checksum(key, content) + b"\n" + content)
            draft.replace(self._entries / key)
            self._trim_now_and_then()

    def folder(self, key: str, like: str | None = None) -> Path | None:
        """Return a folder for a tool's own cache, or None if none can be made.

        A new one starts with links to the files of another, so the tool must replace files whole.
        """
        path = self._entries / key
        if like and not path.exists():
            with suppress(OSError):
                shutil.copytree(self._entries / like, path, copy_function=os.link)
        try:
            self._make()
            path.mkdir(exist_ok=True)
        except OSError:
            return None
        _mark_used(path)
        return path

    def trim(self) -> bool:
        """Remove what was used least recently, until the rest fits the limit.

        Someone is waiting for a score, so after a while it stops, and returns False.
        """
        entries = []
        for entry in self._entries.iterdir():
            with suppress(OSError):
                entries.append((entry.stat().st_mtime_ns, entry, _size(entry)))
        excess = sum(size for *_, size in entries) - self._limit
        due = time.monotonic() + _MOST_TRIM_SECONDS
        for _, entry, size in sorted(entries):
            if excess <= 0 or time.monotonic() > due:
                break
            discard(entry)
            excess -= size
        return excess <= 0

    def _make(self) -> None:
        # Results quote the code that was scored, so other users may not read them.
        self._entries.mkdir(0o700, parents=True, exist_ok=True)

    def _trim_now_and_then(self) -> None:
        with suppress(FileNotFoundError):
            if abs(time.time() - self._stamp.stat().st_mtime) < _SECONDS_BETWEEN_TRIMS:
                return
        self._stamp.touch()
        if not self.trim():
            soon = time.time() - _SECONDS_BETWEEN_TRIMS + _SECONDS_BEFORE_GOING_ON
            os.utime(self._stamp, (soon, soon))


def discard(entry: Path) -> None:
    shutil.rmtree(entry, ignore_errors=True)
    with suppress(OSError):
        entry.unlink()


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()


def _mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def _size(entry: Path | os.DirEntry[str]) -> int:
    own = max(entry.stat().st_size, _BLOCK_BYTES)
    return own + sum(map(_size, os.scandir(entry))) if entry.is_dir() else own
