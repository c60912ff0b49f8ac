"""The files of a task. They are read once, so that a run keeps to the version that it recorded."""

import re
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from pathlib import Path

from rubric.change.roles import is_test_file
from rubric.model.errors import RubricError
from rubric.model.file import File, MemoryFile
from rubric.model.tree import Tree, split_lines
from rubric.sources.folder import file_at, read_folder, unreadable

_LARGEST_FOLDER = 100_000_000
_ALWAYS_BESIDE = ("conftest.py", "pytest.ini")
_QUOTED = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|^[ \t]*(?:from|import) (.*)""", re.MULTILINE)


def read_files(folder: Path) -> Tree:
    """Return a folder's files, or none if there is no such folder."""
    return in_memory(read_folder(folder.resolve()), folder) if folder.is_dir() else Tree({})


def diff_of(before: Tree, after: Tree) -> str:
    lines: list[str] = []
    for path in sorted({*before, *after}):
        old_name = f"a/{path}" if path in before else "/dev/null"
        new_name = f"b/{path}" if path in after else "/dev/null"
        old, new = (split_lines(tree.saved_text(path) or "") for tree in (before, after))
        lines += unified_diff(old, new, old_name, new_name, lineterm="")
    return "".join(f"{line}\n" for line in lines)


class FilesBeside:
    """The folder of a short task file. It may hold much else, such as results and secrets."""

    def __init__(self, folder: Path, never: Iterable[str]) -> None:
        self._folder = folder
        self._read: dict[str, Tree] = {}
        try:
            names = {entry.name for entry in folder.iterdir() if not entry.name.startswith(".")}
        except OSError as error:
            raise unreadable(folder, error) from error
        self._names = sorted(names.difference(never))

    def needed_by(self, check: str) -> Tree:
        """Return what the command names, else all tests, and in turn whatever those name."""
        tests = [name for name in self._names if is_test_file(name) or name in ("test", "tests")]
        pending = list(self._named_in(check)) or tests
        pending += [name for name in _ALWAYS_BESIDE if name in self._names]
        files: dict[str, File] = {}
        seen = set()
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                entry = self._entry(name)
                files |= entry
                for path in entry:
                    text = entry.text(path) or ""
                    quoted = " ".join(map("".join, _QUOTED.findall(text)))
                    pending += self._named_in(text if path.endswith(".sh") else quoted)
        return Tree(files)

    def _named_in(self, text: str) -> Iterator[str]:
        words = {*re.findall(r"[\w.+-]+", text)}
        modules = {word.partition(".")[0] for word in words}
        for name in self._names:
            stem = name.removesuffix(".py").removesuffix(".js")
            if name in words or stem in modules:
                yield name

    def _entry(self, name: str) -> Tree:
        if name not in self._read:
            place = (self._folder / name).resolve()
            files: dict[str, File] = {}
            if file := file_at(str(place)):
                files[name] = file
            elif place.is_dir() and not (place / "pyvenv.cfg").exists():
                files = {f"{name}/{path}": file for path, file in read_folder(place).items()}
            self._read[name] = in_memory(Tree(files), place)
        return self._read[name]


def in_memory(tree: Tree, place: Path | str) -> Tree:
    if sum(file.size for file in tree.values()) > _LARGEST_FOLDER:
        raise RubricError(f"{place} holds more than {_LARGEST_FOLDER:,} bytes")
    return Tree({path: MemoryFile(b"".join(x.chunks()), x.mode) for path, x in tree.items()})
