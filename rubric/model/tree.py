"""One side of a change: files by path, read only when someone asks."""

import codecs
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rubric.model.file import File, MemoryFile, NotebookCode, plain_text
from rubric.model.paths import Paths
from rubric.model.patterns import regex

if TYPE_CHECKING:
    from rubric.model.notebook import Notebook

_IN_WORDS = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SPACED = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))
_BAD_PART = regex(r"/\.(?:\.|(?i:git))?/")
_MAY_BE_SCRIPT = regex(r"\.?[^.]+(?:\.[\d.]+|\.f?cgi|\.wsgi)?")
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
_SCRIPT_ENDINGS = (".ipynb", ".cgi", ".fcgi", ".wsgi")
_TEMPLATES = (".in", ".j2", ".jinja", ".jinja2", ".mako", ".template", ".tmpl", ".tpl")


def has_python_suffix(path: str) -> bool:
    """Where there is a tree, ask `Tree.is_python`, which knows notebooks and scripts too."""
    return path.endswith(_PYTHON_SUFFIXES)


def has_typescript_suffix(path: str) -> bool:
    """JavaScript counts too, unless it is minified."""
    return path.endswith(_TYPESCRIPT) and not path.endswith(".min.js")


def has_javascript_suffix(path: str) -> bool:
    return path.endswith((".js", ".jsx", ".mjs", ".cjs"))


def is_tree_path(path: str) -> bool:
    """Tell whether a path is relative, normalised, and stays in the tree and out of `.git`."""
    fenced = f"/{path}/".replace("\\", "/")
    return not (fenced[2:4] == ":/" or "\0" in path or "//" in fenced or _BAD_PART.search(fenced))


def stray_path(paths: Sequence[str]) -> str | None:
    """Return the first that is no tree path. One look at all of them clears most lists."""
    joined = "/".join(paths)
    if ":" not in joined and is_tree_path(joined):
        return None
    return next((path for path in paths if not is_tree_path(path)), None)


def split_lines(text: str) -> list[str]:
    """Split at newlines only. `str.splitlines` also splits at form feeds, which Python does not."""
    return text.removesuffix("\n").split("\n") if text else []


def split_words(content: bytes) -> list[bytes]:
    """Every character beyond ASCII counts as a letter."""
    return content.translate(_SPACED).split()


class Omission(NamedTuple):
    """Why some code that is there was not read into a tree."""

    reason: str
    version: str | None = None
    """Such as a submodule's commit. If both sides have the same one, the patch did not touch it."""


class Listing(NamedTuple):
    """Files of the ordinary mode, of which few will be asked for, and so need be made."""

    identities: dict[str, str]
    """By path."""
    make: Callable[[str, str], File]
    """Given a path and its identity."""


_NO_LISTING = Listing({}, lambda path, identity: MemoryFile(b""))


class Tree(Mapping[str, File]):
    """Files by relative path, with forward slashes. Iteration is in sorted order.

    A tree may be very large. To search it, ask `paths` rather than go through it.
    """

    def __init__(
        self,
        files: Mapping[str, File],
        left_out: Mapping[str, Omission] | None = None,
        listing: Listing = _NO_LISTING,
    ) -> None:
        """A path that is both in `files` and in `listing` is taken from `files`."""
        self._given = dict(files)
        self._listed, self._make = listing.identities.copy(), listing.make
        for path in self._given if self._listed else ():
            self._listed.pop(path, None)
        # Shared with updated copies, so that a file is one object in all of them.
        self._made: dict[str, File] = {}
        self.paths = Paths([*self._listed, *self._given])
        self.left_out = left_out or {}

    def __getitem__(self, path: str) -> File:
        if path not in self._listed:
            return self._given[path]
        made = self._made
        return made.get(path) or made.setdefault(path, self._make(path, self._listed[path]))

    def __contains__(self, path: object) -> bool:
        return path in self._listed or path in self._given

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths.sorted)

    def __len__(self) -> int:
        return len(self.paths.sorted)

    def may_differ_at(self, other: "Tree") -> list[str]:
        """Return, in order, all paths but those whose files are known to be the same in both."""
        listed = (path for path, _ in self._listed.items() ^ other._listed.items())
        given = (path for path, file in self._given.items() if file is not other._given.get(path))
        return sorted({*listed, *given, *(other._given.keys() - self._given.keys())})

    def missed_paths(self) -> list[str]:
        """Return the paths of the files that were asked for, and that a partial clone lacks."""
        files = (*self._given.items(), *self._made.copy().items())
        return sorted({path for path, x in files if x.was_missed and self.get(path) is x})

    def read(self, path: str) -> bytes | None:
        """Return a file's bytes, or None if it is missing, a link or past the size limit."""
        file = self.get(path)
        return None if file is None or file.mode == "link" else file.content

    def is_python(self, path: str | None) -> bool:
        """Tell whether there is a module, a notebook in Python, or a script that Python runs."""
        return path is not None and self.python_file(path) is not None

    def is_typescript(self, path: str | None) -> bool:
        file = self.get(path) if path and has_typescript_suffix(path) else None
        return file is not None and file.mode != "link"

    def is_code(self, path: str | None) -> bool:
        """Tell whether there is a file in a language that rubric can read."""
        return self.is_typescript(path) or self.is_python(path)

    @cached_property
    def python_paths(self) -> list[str]:
        """Most files of a large tree are ruled out at once, by a suffix of letters."""
        run = (path for path, file in self._given.items() if file.mode == "executable")
        likely = {*self.paths.ending_with(*_SCRIPT_ENDINGS), *self.paths.without_suffix, *run}
        scripts = (x for x in sorted(likely) if not has_python_suffix(x) and self.is_python(x))
        return sorted([*self.paths.ending_with(*_PYTHON_SUFFIXES), *scripts])

    def python_file(self, path: str) -> File | None:
        """Return the Python code at a path: the file itself, or a notebook's code cells."""
        file = self.get(path)
        if file is None or has_python_suffix(path):
            return file
        if path.endswith(".ipynb"):
            content = self.read(path)
            if content is None or content.startswith(b"version https://git-lfs"):
                return None
            notebook = file.as_notebook.notebook
            return file.as_notebook if not notebook or notebook.language == "python" else None
        is_run = file.mode == "executable" and not path.endswith(_TEMPLATES)
        may_be_script = is_run or _MAY_BE_SCRIPT.fullmatch(path.rpartition("/")[2])
        return file if may_be_script and file.has_python_shebang else None

    def notebook(self, path: str) -> "Notebook | None":
        """Return the notebook whose code is the text at this path."""
        file = self.python_file(path) if path.endswith(".ipynb") else None
        return file.notebook if isinstance(file, NotebookCode) else None

    def saved_line(self, path: str, line: int) -> int:
        """Return where a line of the text is in the file as saved. Only in a notebook it moves."""
        notebook = self.notebook(path)
        return notebook.saved_line(line) if notebook else line

    def searchable(self, path: str) -> bytes:
        """Return the text as bytes to search before parsing. It is far quicker than `text`."""
        file = self.python_file(path) if path.endswith(".ipynb") else None
        return ((file.content if file else self.read(path)) or b"").removeprefix(codecs.BOM_UTF8)

    def saved_text(self, path: str) -> str | None:
        """Return a file's text with `\\n` line ends, or None if it has no text to read."""
        content = self.read(path)
        if content is None or b"\0" in content:
            return None
        if path.endswith(".ipynb") or not self.is_python(path):
            return plain_text(content)
        try:
            return self[path].python_text()
        except (SyntaxError, UnicodeError, LookupError):
            return None

    def text(self, path: str) -> str | None:
        """Return the text that is scored: a Python notebook's code, or else the saved text."""
        notebook = self.notebook(path)
        return notebook.code if notebook else self.saved_text(path)

    def lines(self, path: str) -> list[str]:
        return split_lines(self.text(path) or "")

    def updated(self, files: Mapping[str, File | None]) -> "Tree":
        """Return a copy with these files added or replaced. None deletes a file."""
        tree = Tree({}, self.left_out)
        tree._given, tree._listed = self._given.copy(), self._listed.copy()
        tree._make, tree._made = self._make, self._made
        for path, file in files.items():
            tree._listed.pop(path, None)
            if file is None:
                tree._given.pop(path, None)
            else:
                tree._given[path] = file
        has_same_paths = all((path in self) == (path in tree) for path in files)
        tree.paths = self.paths if has_same_paths else Paths([*tree._listed, *tree._given])
        return tree

    def with_left_out(self, left_out: Mapping[str, Omission]) -> "Tree":
        """Return a tree of the same files, with other omissions."""
        tree = copy(self)
        tree.left_out = left_out
        return tree
