"""The imports that a module makes, one for each name."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rubric.model.context import Side, memoized
from rubric.python.semantic.project import Module, project_of
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import argument
from rubric.python.syntax.source import Source

_IMPORTERS = ("importlib.import_module", "importlib.__import__", "builtins.__import__")


IMPORTED = r"(?m)^[ \t]*(?:lazy )?(?:from|import)\b.*\bWORD\b"
"""For the word index: a line that imports the word."""

_IMPORTING_WORDS = ("import_module", "__import__")


class ImportedName(NamedTuple):
    statement: ast.Import | ast.ImportFrom | ast.Call
    node: ast.AST
    """The alias, or the string that a call is given."""
    module: str
    level: int = 0
    name: str | None = None
    """What a `from` import takes from the module."""

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]

    def absolute(self, importer: Module) -> str:
        return importer.absolute_name(self.module, self.level)


@memoized
def imports_of(module: Module) -> list[ImportedName]:
    """Return the import statements, and the calls of `import_module` with a literal, in order."""
    source = module.source
    found = [
        ImportedName(statement, alias, alias.name)
        for statement in source.nodes(ast.Import)
        for alias in statement.names
    ]
    found += [
        ImportedName(statement, alias, statement.module or "", statement.level, alias.name)
        for statement in source.nodes(ast.ImportFrom)
        for alias in statement.names
    ]
    if any(name in source.text for name in _IMPORTING_WORDS):
        calls = source.named(source.with_aliases(_IMPORTING_WORDS), ast.Call)
        found += filter(None, (_called(module, call) for call in calls))
    return sorted(found, key=lambda item: item.statement.lineno)


def _called(module: Module, call: ast.Call) -> ImportedName | None:
    given = argument(call, 0, "name")
    if not isinstance(given, ast.Constant) or not isinstance(given.value, str):
        return None
    name = given.value.lstrip(".")
    if not re.fullmatch(r"[\w.]+", name) or called_name(module, call) not in _IMPORTERS:
        return None
    if not (level := len(given.value) - len(name)):
        return ImportedName(call, given, name)
    match argument(call, 1, "package"):
        case ast.Constant(str(package)):
            return ImportedName(call, given, ".".join((package.rsplit(".", level - 1)[0], name)))
        case ast.Name("__package__"):
            return ImportedName(call, given, name, level)
        case ast.Name("__name__") if module.is_package:
            return ImportedName(call, given, name, level)
    return None


@memoized
def is_imported(side: Side, name: str) -> bool:
    """Tell whether any module of a tree imports this module, or one inside it."""
    return any(importers_of(side, name))


def importers_of(side: Side, name: str) -> Iterator[tuple[Module, ImportedName]]:
    """Yield each import of this module, or of one inside it, with the module that makes it."""
    index = project_of(side).index
    on_any_line = rf"{IMPORTED}|^[ \t]+WORD(?: as \w+)?,"
    for module in index.modules(index.matching(name.rpartition(".")[2], on_any_line)):
        for item in imports_of(module):
            if f"{item.absolute(module)}.{item.name}.".startswith(f"{name}."):
                yield module, item


@memoized
def libraries(source: Source) -> frozenset[str]:
    """Return the top-level names that a file imports, anywhere in it."""
    return _imported_in(source.nodes(ast.Import, ast.ImportFrom))


def uses_library(source: Source, *names: str) -> bool:
    return bool(libraries_among(source, frozenset(names)))


@memoized
def libraries_among(source: Source, names: frozenset[str]) -> frozenset[str]:
    """Far less is parsed for this than for all of its `libraries`."""
    return names & _imported_in(source.nodes_near(ast.Import, ast.ImportFrom, words=names))


def _imported_in(statements: Sequence[ast.stmt]) -> frozenset[str]:
    names = [alias.name for x in statements if isinstance(x, ast.Import) for alias in x.names]
    names += [x.module or "" for x in statements if isinstance(x, ast.ImportFrom) and not x.level]
    return frozenset(name.partition(".")[0] for name in names)
