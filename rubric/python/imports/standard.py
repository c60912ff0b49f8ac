"""The standard library, by version.

typeshed says which Pythons have a name, on any platform. It leaves out private names and what a
module merely imports, so a real library's source is asked before a name is called missing.
"""

import ast
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rubric.environment import Version, environment_of
from rubric.model.context import Context, remembered
from rubric.python.imports.importable import MODULE_ATTRIBUTES, FileModule, Importable
from rubric.python.imports.installed import module_in
from rubric.python.syntax import quietly

if TYPE_CHECKING:
    from typeshed_client import SearchContext

DESCRIBED = frozenset((3, minor) for minor in range(10, 16))
"""The Pythons whose names typeshed lists. It dates whole modules further back."""
_DATED = frozenset((3, minor) for minor in range(max(DESCRIBED)[1] + 1))
_PLATFORMS = ("linux", "darwin", "win32", "freebsd")
_SETTINGS = tuple((version, platform) for version in DESCRIBED for platform in _PLATFORMS)
_NOT_STANDARD = ("_typeshed", "typing_extensions")
# In no stub and no source. Those of `sys` come with freezing tools, PyPy or debug builds.
_UNLISTED = {
    "sys": ("frozen", "real_prefix", "pypy_version_info", "gettotalrefcount", "getobjects"),
    "mmap": ("error",),
}


class _Stub(NamedTuple):
    names: Mapping[str, frozenset[Version]]
    stars: list[tuple[str, frozenset[Version]]]


class StandardModule(Importable):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__(name)
        self._context = context

    def submodule(self, name: str) -> Importable | None:
        full_name = f"{self.name}.{name}"
        if _stub_file(self._context, full_name):
            return StandardModule(self._context, full_name)
        if isinstance(self._real, FileModule) and self._real.below(name):
            return Importable(full_name)
        return None

    def has(self, name: str, seen: set[object]) -> bool:
        is_private = name.startswith("_") or self.name.startswith("_")
        if is_private or name in _UNLISTED.get(self.name, ()):
            return True
        return self.exports(name, seen) or self._really_has(name)

    def exports(self, name: str, seen: set[object]) -> bool:
        if name in MODULE_ATTRIBUTES:
            return True
        return bool(_versions(self._context, self.name, name) or self.submodule(name))

    def module_at(self, name: str, steps: int = 0) -> Importable | None:
        below = self.submodule(name)
        # `unittest.main` is a submodule, and also the class of that name in it.
        return None if below and name in _stub(self._context, below.name).names else below

    def lacking(self, name: str | None) -> frozenset[Version]:
        lifetime = _lifetime(self._context, self.name)
        if name is None:
            return _DATED - lifetime
        if not (having := _versions(self._context, self.name, name)):
            return below.lacking(None) if (below := self.submodule(name)) else frozenset()
        lacking = lifetime & DESCRIBED - having
        # A name that typeshed dates later may have been there, undocumented, all along.
        if _real_library(self._context)[1] in lacking and self._really_has(name):
            return frozenset()
        return lacking | {x for x in lifetime if x < min(DESCRIBED) and min(DESCRIBED) in lacking}

    def names(self) -> Iterable[str]:
        stub = _stub(self._context, self.name)
        starred = (name for star, _ in stub.stars for name in _stub(self._context, star).names)
        real = self._real.listing() if isinstance(self._real, FileModule) else ()
        return [*stub.names, *starred, *real]

    @cached_property
    def _real(self) -> Importable | None:
        name = os.path.__name__ if self.name == "os.path" else self.name
        folder = _real_library(self._context)[0].joinpath(*name.split(".")[:-1])
        return module_in(self._context, folder, name, lambda x: standard_module(self._context, x))

    def _really_has(self, name: str) -> bool:
        real = self._real
        return isinstance(real, FileModule) and (
            real.binds(name)
            or any(
                star.exports(name, set()) for star in real.stars if isinstance(star, StandardModule)
            )
        )


@remembered
def standard_module(context: Context, name: str) -> Importable | None:
    """Return a top-level module that some Python has, on some platform."""
    if name in _NOT_STANDARD:
        return None
    if _stub_file(context, name):
        return StandardModule(context, name)
    library = _real_library(context)[0]
    folders = (library, library / "lib-dynload") if name.startswith("_") else ()
    is_private = any(module_in(context, folder, name, lambda _: None) for folder in folders)
    return Importable(name) if is_private or name in sys.stdlib_module_names else None


@remembered
def _real_library(context: Context) -> tuple[Path, Version | None]:
    environment = environment_of(context)
    if environment and environment.standard_library:
        return environment.standard_library, environment.version
    return Path(os.__file__).parent, (sys.version_info.major, sys.version_info.minor)


@remembered
def _typeshed(context: Context) -> "SearchContext":
    from typeshed_client import get_search_context

    return get_search_context(search_path=[])


@remembered
def _stub_file(context: Context, name: str) -> Path | None:
    """Find a stub whatever the version, which typeshed-client's own search does not."""
    stem = _typeshed(context).typeshed.joinpath(*name.split("."))
    if name.partition(".")[0] not in _lifetimes(context):
        return None
    return next(filter(os.path.isfile, (stem / "__init__.pyi", stem.with_suffix(".pyi"))), None)


@remembered
def _lifetimes(context: Context) -> Mapping[str, tuple[Version, Version]]:
    from typeshed_client.finder import get_typeshed_versions

    table = get_typeshed_versions(_typeshed(context).typeshed)
    return {name: (entry.min, entry.max or max(_DATED)) for name, entry in table.items()}


def _lifetime(context: Context, name: str) -> frozenset[Version]:
    while name not in _lifetimes(context):
        name = name.rpartition(".")[0]
    first, last = _lifetimes(context)[name]
    return frozenset(version for version in _DATED if first <= version <= last)


@remembered
def _versions(context: Context, module: str, name: str, steps: int = 4) -> frozenset[Version]:
    stub = _stub(context, module)
    found = stub.names.get(name) or stub.names.get("__getattr__", frozenset())
    for star, versions in stub.stars if steps and found != DESCRIBED else ():
        found |= versions & _versions(context, star, name, steps - 1)
    return found


@remembered
def _stub(context: Context, module: str) -> _Stub:
    names: dict[str, frozenset[Version]] = {}
    stars = []
    if path := _stub_file(context, module):
        body = quietly(partial(ast.parse, path.read_bytes())).body
        for statement, versions in _statements(context, body, _SETTINGS):
            for name in _public_names(statement):
                names[name] = names.get(name, frozenset()) | versions
            if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                package = module if path.stem == "__init__" else module.rpartition(".")[0]
                origin = "." * statement.level + (statement.module or "")
                stars.append((importlib.util.resolve_name(origin, package), versions))
    return _Stub(names, stars)


def _statements(
    context: Context, body: list[ast.stmt], settings: Sequence[tuple[Version, str]]
) -> Iterator[tuple[ast.stmt, frozenset[Version]]]:
    """Yield a stub's statements, each with the versions in which some platform runs it."""
    versions = frozenset(version for version, _ in settings)
    for statement in body:
        if isinstance(statement, ast.If):
            passing = _passing(context, ast.unparse(statement.test))
            yield from _statements(context, statement.body, [x for x in settings if x in passing])
            rest = [x for x in settings if x not in passing]
            yield from _statements(context, statement.orelse, rest)
        else:
            yield statement, versions


@remembered
def _passing(context: Context, test: str) -> frozenset[tuple[Version, str]]:
    from typeshed_client import evaluate_expression_truthiness

    node = quietly(lambda filename: ast.parse(test, filename, "eval")).body
    typeshed = _typeshed(context)
    return frozenset(
        (version, platform)
        for version, platform in _SETTINGS
        if evaluate_expression_truthiness(
            node, ctx=typeshed._replace(version=version, platform=platform), file_path=Path()
        )
    )


def _public_names(statement: ast.stmt) -> Iterator[str]:
    """In a stub, an import is part of the module only with `as`, or if `__all__` lists it."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.ImportFrom(names=aliases) | ast.Import(aliases):
            yield from (alias.asname for alias in aliases if alias.asname)
        case ast.Assign([ast.Name("__all__")], listed) | ast.AugAssign(value=listed):
            yield from (f"{item.value}" for item in getattr(listed, "elts", ()))
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            yield name
