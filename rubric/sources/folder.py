"""Trees read from disk. Links are never followed, and nothing is written."""

import os
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path

from rubric.model.errors import RubricError
from rubric.model.file import File, MemoryFile, Mode
from rubric.model.limits import MAX_FILES
from rubric.model.patterns import regex
from rubric.model.tree import Omission, Tree
from rubric.sources.ignore import Ignore, prefixes_of
from rubric.sources.leftovers import belongs_to_a_tool, holds, is_build_output

_CHUNK_BYTES = 1 << 20
_BUILD_OUTPUT = Omission("it looks like build output, and was left out; `git add` what is not")
_REPOSITORY = Omission("it is another git repository, and was left out")
_SELF_IGNORED = Omission("a .gitignore that ignores itself hides it, so it was left out")
_IMPORT = regex(
    rb"^[ \t]*(?:from[ \t]+\.*([\w.]*)[ \t]+)?import[ \t]+(\([^)]{0,2000}\)|.{1,2000})", re.M
)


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


def _text_at(location: str) -> str | None:
    file = file_at(location)
    return Tree({location: file}).text(location) if file else None


def read_folder(root: Path, *, original: Tree | None = None, keep: Sequence[str] = ()) -> Tree:
    """Read a folder under the ignore files of `original`, or its own if it is the original.

    The files in `keep` are read even if they are ignored.
    """
    if original is None:
        walk = FolderWalk(root, Ignore(lambda path: _text_at(f"{root}/{path}"), keep=keep))
    else:
        walk = FolderWalk(root, Ignore.of(original))
    walk.add("")
    return walk.tree(Tree({}), original)


class FolderWalk:
    """Collects the files that belong to a tree, and names the code that it leaves out."""

    def __init__(self, root: Path, ignore: Ignore, *, tracked: Collection[str] | None = None):
        """`tracked` holds git's own paths, if this is a working tree and not just a folder."""
        self._root = root
        self._ignore = ignore
        self._tracked = tracked
        self._local = Ignore(self._self_ignoring_rules)
        self._files: dict[str, File] = {}
        self._left_out: dict[str, Omission] = {}

    def add(self, start: str) -> None:
        """Take a file, or all that is in a folder. A folder is empty or ends in a slash."""
        pending = [start]
        while pending:
            path = pending.pop()
            if path and not path.endswith("/"):
                self._add_file(path)
            elif not path or self._enters(path):
                pending += self._entries(path)
            if len(self._files) > MAX_FILES:
                raise RubricError(f"{self._root} holds more than {MAX_FILES:,} files")

    def tree(self, known: Tree, original: Tree | None) -> Tree:
        """Return the files that were found, with those `known` beforehand."""
        files = known.updated(self._files)
        if original is not None and self._left_out:
            files = files.updated(self._imported(files, original))
        named = {path: why for path, why in self._left_out.items() if self._has_code(path, files)}
        return files.with_left_out({**known.left_out, **named})

    def _add_file(self, path: str) -> None:
        if self._ignore.hides_file(path):
            return
        if not self._ignore.keeps(path) and self._local.covers(path):
            self._left_out[path] = _SELF_IGNORED
        elif file := file_at(f"{self._root}/{path}"):
            self._files[path] = file

    def _enters(self, path: str) -> bool:
        if self._ignore.keeps(path):
            return True
        folder = f"{self._root}/{path[:-1]}"
        if self._ignore.hides_folder(path) or belongs_to_a_tool(folder):
            return False
        if self._tracked is not None and holds(folder, ".git"):
            self._left_out[path] = _REPOSITORY
        elif self._local.covers(path) or self._hides_all(path):
            self._left_out[path] = _SELF_IGNORED
        elif is_build_output(path, folder):
            self._left_out[path] = _BUILD_OUTPUT
            # Build tools write their Python into folders of their own. A script here is someone's.
            for entry in self._entries(path):
                if entry.endswith(".py"):
                    self._add_file(entry)
        return path not in self._left_out

    def _hides_all(self, folder: str) -> bool:
        return (self._self_ignoring_rules(f"{folder}.gitignore") or "").split()[-1:] == ["*"]

    def _self_ignoring_rules(self, path: str) -> str | None:
        """Tools and people keep such a file to themselves. No commit would hold it."""
        if self._ignore.keeps(path) or path in (self._tracked or ()):
            return None
        text = _text_at(f"{self._root}/{path}")
        return text if text and Ignore(lambda _: text).covers(".gitignore") else None

    def _entries(self, folder: str) -> list[str]:
        try:
            with os.scandir(f"{self._root}/{folder}") as entries:
                named = [(x.name, x.is_dir(follow_symlinks=False)) for x in entries]
        except OSError as error:
            raise unreadable(self._root / folder, error) from error
        return [folder + name + "/" * is_folder for name, is_folder in named if name != ".git"]

    def _has_code(self, start: str, files: Collection[str]) -> bool:
        """Tell whether there is code that was not read. What a cache holds is nobody's patch."""
        if self._left_out[start] is _REPOSITORY:
            return True
        if holds(f"{self._root}/{start}", "CACHEDIR.TAG"):
            return False
        # JavaScript is what most builds make, of sources that were read.
        is_code = Tree.is_python if self._left_out[start] is _BUILD_OUTPUT else Tree.is_code
        pending = [start]
        while pending:
            path = pending.pop()
            if not path.endswith("/"):
                file = None if path in files else file_at(f"{self._root}/{path}")
                if file and is_code(Tree({path: file}), path):
                    return True
            elif os.access(self._root / path, os.R_OK | os.X_OK):
                pending += self._entries(path)
        return False

    def _imported(self, tree: Tree, original: Tree) -> dict[str, File]:
        """Return the modules that were left out, but that the patch's code imports."""
        hiding = {path for path, why in self._left_out.items() if why is not _REPOSITORY}
        hiding -= original.left_out.keys()
        found: dict[str, File] = {}
        suspects = ((x, tree[x]) for x in tree.may_differ_at(original) if x in tree)
        pending = [(path, file) for path, file in suspects if not file.equals(original.get(path))]
        while pending and hiding:
            importer, file = pending.pop()
            alone = Tree({importer: file})
            code = alone.searchable(importer) if alone.is_python(importer) else b""
            for path in set(_import_targets(importer, code)).difference(found):
                if path in tree or hiding.isdisjoint((path, *prefixes_of(path))):
                    continue
                if not self._ignore.covers(path) and (module := self._file_inside(path)):
                    found[path] = module
                    pending.append((path, module))
        return found

    def _file_inside(self, path: str) -> File | None:
        folder = (self._root / path).parent
        return file_at(f"{self._root}/{path}") if os.path.realpath(folder) == str(folder) else None


def _import_targets(importer: str, code: bytes) -> Iterator[str]:
    """Yield every path that the imports in some code could mean."""
    starts = ("", "src/", *prefixes_of(importer))
    for package, names in _IMPORT.findall(code):
        for name in re.findall(r"[\w.]+", names.decode(errors="replace")):
            parts = [part for part in f"{package.decode()}.{name}".split(".") if part]
            for start, end in product(starts, range(1, len(parts) + 1)):
                stem = start + "/".join(parts[:end])
                yield from (f"{stem}.py", f"{stem}/__init__.py")
