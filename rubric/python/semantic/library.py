"""Modules outside the project, read from disk: typeshed's stubs and installed packages."""

import ast
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from rubric.environments.environment import environment_of
from rubric.model.context import Context, memoized
from rubric.model.file import MemoryFile
from rubric.python.semantic.project import Module, ModuleIndex, project_of
from rubric.python.syntax.on_disk import read_file, source_at
from rubric.python.syntax.parsing import Parsed
from rubric.python.syntax.source import Source

_SUFFIXES = ("/__init__.pyi", "/__init__.py", ".pyi", ".py")
_STUBS_ONLY = ("_typeshed", "typing_extensions")


class LibraryModule(Module):
    """Its path is absolute, and its imports never lead into the project."""

    def __init__(self, context: Context, name: str, path: str, source: Source) -> None:
        super().__init__(project_of(context.after), path, source)
        self.name = name

    @property
    def top(self) -> str:
        return self.name.partition(".")[0]


def is_standard(module: Module) -> bool:
    return isinstance(module, LibraryModule) and is_standard_name(module.top)


def is_standard_name(top: str) -> bool:
    return top in sys.stdlib_module_names or top in _STUBS_ONLY


@lru_cache(maxsize=1)
def typeshed() -> Path:
    """The stubs that mypy reads too. Finding them imports nothing."""
    spec = importlib.util.find_spec("mypy")
    assert spec
    assert spec.origin
    return Path(spec.origin).parent / "typeshed" / "stdlib"


@memoized
def stems(context: Context, top: str) -> list[Path]:
    """Return where a top-level name may lie, as paths with no suffix."""
    if is_standard_name(top):
        return [typeshed() / top]
    environment = environment_of(context)
    if environment is None:
        return []
    mapped = environment.editable_modules.get(top)
    return [*(folder / top for folder in environment.search_path), *filter(None, [mapped])]


@memoized
def library_module(context: Context, name: str) -> LibraryModule | None:
    """Return a module by its absolute name, or None if it has no source to read."""
    top, *rest = name.split(".")
    places = [stem.joinpath(*rest) for stem in stems(context, top)]
    for path in (f"{place}{suffix}" for place in places for suffix in _SUFFIXES):
        if os.path.isfile(path):
            return module_on_disk(context, name, path)
    folder = next(filter(os.path.isdir, places), None)
    return LibraryModule(context, name, f"{folder}/__init__.py", empty_source()) if folder else None


@memoized
def module_on_disk(context: Context, name: str, path: str) -> LibraryModule | None:
    context.deadline.check()
    source = source_at(path)
    return LibraryModule(context, name, path, source) if source else None


def empty_source() -> Source:
    return Source(Parsed("", ast.Module([], []), ""))


def index_of(module: Module) -> ModuleIndex:
    """Return the index of the project, the standard library's stubs, or an installed package."""
    if isinstance(module, LibraryModule):
        return library_index(module.project.context, module.top)
    return module.project.index


def library_index(context: Context, top: str) -> ModuleIndex:
    return _library_index(context, "" if is_standard_name(top) else top)


@memoized
def _library_index(context: Context, top: str) -> ModuleIndex:
    names = {}
    for stem in stems(context, top) if top else [typeshed()]:
        for path in _files_at(stem):
            below = os.path.splitext(path)[0].removeprefix(str(stem)).replace(os.sep, ".")
            names[path] = f"{top}{below}".strip(".").removesuffix(".__init__")
    return _index(context, names, lambda path: library_module(context, names[path]))


@memoized
def standard_sources(context: Context, top: str) -> ModuleIndex:
    """Return the code that a stub describes. Stubs leave out what is private or undocumented."""
    environment = environment_of(context)
    folder = (environment and environment.standard_library) or Path(sysconfig.get_path("stdlib"))
    paths = (path for name in sorted({top, top.lstrip("_")}) for path in _files_at(folder / name))
    return _index(context, paths, lambda path: None)


def _index(
    context: Context, paths: Iterable[str], parse: Callable[[str], Module | None]
) -> ModuleIndex:
    files = {path: MemoryFile(read_file(path)) for path in paths}
    return ModuleIndex(context, files, lambda path: files[path].content or b"", parse)


def _files_at(stem: Path) -> Iterator[str]:
    yield from filter(os.path.isfile, (f"{stem}.py", f"{stem}.pyi"))
    for folder, inner, names in os.walk(stem):
        inner[:] = sorted(set(inner) - {"tests", "test", "__pycache__"})
        yield from (os.path.join(folder, x) for x in sorted(names) if x.endswith((".py", ".pyi")))
