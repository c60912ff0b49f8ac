"""Modules of the project, including those that are built or generated and so are not in a tree."""

import glob
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from rubric.change.globs import path_matcher
from rubric.model.context import Context, memoized
from rubric.model.errors import RubricError
from rubric.model.patterns import regex
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.modules.importable import (
    ASSIGNERS,
    FileModule,
    Find,
    Importable,
    either,
    may_assign,
)
from rubric.python.semantic.modules.statements import is_imported
from rubric.python.semantic.modules.submodules import submodule_at, submodules
from rubric.python.semantic.project import Module, Project, project_of
from rubric.python.syntax.source import Source

_GENERATED_NAME = regex(r"_+version_*|\w+_pb2(?:_grpc)?")
_COMPILED_FROM = (
    *("pyx", "c", "cc", "cpp", "rs", "i", "f", "f90", "ui", "in", "tpl", "j2"),
    *("so", "pyd", "pyc", "pyw"),
)
_BUILD_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml", "meson.build", "CMakeLists.txt"),
    *("Makefile",),
)


class TreeModule(FileModule):
    def __init__(self, project: Project, name: str, path: str, find: Find) -> None:
        """`path` is a file, or a folder with its final slash."""
        super().__init__(name, path, find)
        self._project = project
        self._path = path
        self.is_namespace = path.endswith("/") or not path
        is_package = self.is_namespace or posixpath.basename(path).startswith("__init__.")
        self._folder = folder_of(path) if is_package else None

    @property
    def content(self) -> bytes:
        return self._project.tree.searchable(self._path)

    @cached_property
    def module(self) -> Module | None:
        return self._project.module(self._path)

    @cached_property
    def stub(self) -> Source | None:
        module = self._project.module(f"{self._path}i")
        return module.source if module else None

    def below(self, name: str) -> Importable | None:
        if self._folder is None:
            return None
        full_name = f"{self.name}.{name}".lstrip(".")
        layout = self._project.layout
        # A namespace may have portions in several of the tree's projects.
        elsewhere = layout.find(full_name) if self.is_namespace else layout.find_renamed(full_name)
        paths = dict.fromkeys(filter(None, (layout.at(self._folder + name), elsewhere)))
        if found := either(tree_module(self._project, full_name, x, self._find) for x in paths):
            return found
        return outside_tree(self._project, self._folder + name, full_name, self._find)

    def listing(self) -> Iterable[str]:
        if (folder := self._folder) is None:
            return ()
        inside = self._project.layout.python_paths_in(folder)
        return {re.split(r"[/.]", path[len(folder) :])[0] for path in inside}

    def package(self, level: int) -> Importable | None:
        folder, parts = folder_of(self._path), self.name.split(".")
        name = ".".join(parts[: max(0, len(parts) - level + (self._folder is not None))])
        for _ in range(level - 1):
            folder = folder and folder_of(folder[:-1])
        # The top of the tree may be inside a package, of which the rest is out of sight.
        if self._project.context.change.single_file or level > self._path.count("/") + 1:
            return Importable(name)
        path = f"{folder}__init__.py" if f"{folder}__init__.py" in self._project.tree else folder
        return TreeModule(self._project, name, path, self._find)


def tree_module(project: Project, name: str, path: str, find: Find) -> Importable:
    """A stub with no source describes a compiled module, and need not be complete."""
    return Importable(name) if path.endswith(".pyi") else TreeModule(project, name, path, find)


def outside_tree(project: Project, stem: str, name: str, find: Find) -> Importable | None:
    """Return a module of the project that has no file of its own in the tree."""
    if found := submodule_at(project, stem, name, find):
        return found
    if any(path.startswith(f"{stem}/") for path in submodules(project)):
        return TreeModule(project, name, f"{stem}/", find)
    exists = project.layout.has_renamed_below(name) or _is_built(project, stem, name)
    return Importable(name) if exists else None


@memoized
def _is_built(project: Project, stem: str, name: str) -> bool:
    """Tell whether a module that is not in the tree, at a path with no suffix, may yet exist."""
    context = project.context
    before = project_of(context.before)
    if before.layout.at(stem):
        return False
    last = name.rpartition(".")[2]
    siblings = project.tree.paths.starting_with(f"{stem}.")
    link = project.tree.get(stem)
    return bool(
        _GENERATED_NAME.fullmatch(last)
        or (link and link.mode == "link")
        or any(path.rpartition(".")[2] in _COMPILED_FROM for path in siblings)
        or _is_on_disk(context, stem)
        or _is_ignored(context, stem)
        or _is_named_by_build(project, name)
    )


def was_always_absent(context: Context, name: str) -> bool:
    """Tell whether the original imports a module that it does not hold, so something makes it."""
    return not project_of(context.before).layout.find(name) and is_imported(context.before, name)


@memoized
def is_added_from_outside(project: Project, module: str, name: str) -> bool:
    """Tell whether the project's code gives a module an attribute, by assignment or by patching."""
    index, signs = project.index, (name, *ASSIGNERS)
    paths = index.files_with_part(module.rpartition(".")[2])
    likely = (path for path in paths if any(index.has_part(path, sign) for sign in signs))
    return any(may_assign(index.read(path), module, name) for path in likely)


def _is_on_disk(context: Context, stem: str) -> bool:
    if (root := context.change.root) is None:
        return False
    endings = (".py", ".so", ".*.so", ".pyd", ".*.pyd", "/*.py")
    found = (glob.glob(glob.escape(stem) + ending, root_dir=root) for ending in endings)
    return any(path not in context.change.after for paths in found for path in paths)


def _is_ignored(context: Context, stem: str) -> bool:
    folders = ["", *(stem[: slash.end()] for slash in re.finditer("/", stem))]
    files = (f"{stem}.py", f"{stem}/__init__.py")
    return any(_ignore_file(context, x)(file[len(x) :]) for x in folders for file in files)


@memoized
def _ignore_file(context: Context, folder: str) -> Callable[[str], bool]:
    with suppress(RubricError):
        return path_matcher(context.change.before.lines(f"{folder}.gitignore"))
    return path_matcher(())


def _is_named_by_build(project: Project, name: str) -> bool:
    """Build files name an extension as `pkg._core`, `pkg/_core` or, if private, `_core`."""
    *outer, last = map(re.escape, name.split("."))
    if last.startswith("_"):
        spelling = rf"\b{last}\b"
    elif outer:
        # An entry point, `pkg.cli:main`, refers to a module without making it.
        spelling = rf"\b{outer[-1]}[./]{last}(?:\.py)?(?![\w:.])"
    else:
        spelling = rf"(?:Extension|_module)\(\s*[\"']?{last}\b|module-name\s*=\s*.{last}\b"
    return any(re.search(spelling, text) for text in _build_texts(project))


@memoized
def _build_texts(project: Project) -> list[str]:
    return [project.tree.text(x) or "" for x in project.tree.paths.ending_with(*_BUILD_FILES)]
