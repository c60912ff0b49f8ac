"""Trees read from disk. Links are never followed, and nothing is written."""

import os
import stat
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from rubric.model.errors import RubricError
from rubric.model.limits import MAX_FILES
from rubric.model.tree import File, MemoryFile, Mode, Tree
from rubric.sources.ignore import Ignore

_CHUNK_BYTES = 1 << 20


class DiskFile(File):
    def __init__(self, location: str, mode: Mode = "file", identity: str | None = None) -> None:
        self._location = location
        self.mode = mode
        self.identity = identity

    @cached_property
    def size(self) -> int:
        try:
            return os.stat(self._location).st_size
        except OSError as error:
            raise unreadable(self._location, error) from error

    def chunks(self) -> Iterator[bytes]:
        try:
            with open(self._location, "rb", buffering=0) as stream:
                while chunk := stream.read(min(self.size + 1, _CHUNK_BYTES)):
                    yield chunk
        except OSError as error:
            raise unreadable(self._location, error) from error


def unreadable(location: str | Path, error: OSError) -> RubricError:
    return RubricError(f"cannot read {location}: {error.strerror}")


def file_at(location: str) -> File | None:
    """Return the file or link there. Folders, devices, pipes and sockets are not files."""
    try:
        mode = os.lstat(location).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise unreadable(location, error) from error
    if stat.S_ISLNK(mode):
        return MemoryFile(os.readlink(os.fsencode(location)), "link")
    if stat.S_ISREG(mode):
        return DiskFile(location, "executable" if mode & stat.S_IXUSR else "file")
    return None


def read_folder(root: Path, *, original: Tree | None = None, keep: Sequence[str] = ()) -> Tree:
    """Read a folder under the ignore files of `original`, or its own if it is the original.

    The files in `keep` are read even if they are ignored.
    """

    def own_text(path: str) -> str | None:
        file = file_at(f"{root}/{path}")
        return Tree({path: file}).text(path) if file else None

    ignore = Ignore(own_text, keep=keep) if original is None else Ignore.of(original)
    return Tree(walk(root, "", ignore))


def walk(root: Path, start: str, ignore: Ignore) -> dict[str, File]:
    """Return the files below `start`, which is empty or ends in a slash."""
    files: dict[str, File] = {}
    pending = [start]
    while pending:
        folder = pending.pop()
        try:
            entries = list(os.scandir(f"{root}/{folder}"))
        except OSError as error:
            raise unreadable(root / folder, error) from error
        for entry in entries:
            path = folder + entry.name
            if entry.name == ".git":
                continue
            if entry.is_dir(follow_symlinks=False):
                if not ignore.hides_folder(path, Path(entry.path)):
                    pending.append(f"{path}/")
            elif not ignore.hides_file(path) and (file := file_at(entry.path)):
                files[path] = file
            if len(files) > MAX_FILES:
                raise RubricError(f"{root} holds more than {MAX_FILES:,} files")
    return files
