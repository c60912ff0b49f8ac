"""Cuts a project down to what some statements need, so that a tool's cost follows the patch.

Whatever stays keeps its line and column.
"""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rubric.model.patterns import regex
from rubric.python.semantic.classes import Class, class_named
from rubric.python.semantic.library import is_standard_name
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.types import Instance, Types
from rubric.python.semantic.writes import may_assign
from rubric.python.syntax.newer.features import plus_signs_in_patterns
from rubric.python.syntax.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    Function,
    children,
    last_word,
    lines_of,
    walk,
    walk_body,
)
from rubric.python.syntax.source import Source
from rubric.python.tools.child import Json
from rubric.python.tools.needs import Needs

# Tools give these a meaning of their own, and load them in any case.
_ALWAYS_IMPORTED = ("__future__", "abc", "sys", "typing", "typing_extensions")
_DIRECTIVE = regex(r"(#[ \t]*)(?:type(?=:\s*ignore)|mypy(?=:))")
_UNCHECKED = regex(r"@(?:typing\.)?no_type_check\b")
# mypy compares each overload with every other, which takes minutes for a generated family.
_MOST_OVERLOADS = 16


@dataclass(frozen=True)
class Excerpt:
    project: Project
    modules: dict[str, Module]
    """By the name under which the tool knows them."""
    files: list[Json]

    def kinds(self, names: Sequence[Sequence[str] | None]) -> Types:
        """Turn a tool's pairs of module and class name into instances."""
        classes = (name and self._class(*name) for name in names)
        return tuple(Instance(cls) if cls else None for cls in classes)

    def _class(self, home: str, name: str) -> Class | None:
        if (module := self.modules.get(home)) is None:
            return class_named(self.project, f"{home}.{name}")
        source = module.source
        found = [x for x in source.nodes(ast.ClassDef) if source.definition_name(x) == name]
        return Class(module, found[0]) if len(found) == 1 else None


class _Cut(NamedTuple):
    start: tuple[int, int]
    last: ast.stmt
    """It ends with this statement."""
    replacement: str


def excerpt(wanted: Sequence[tuple[Module, ast.AST]], *, for_inference: bool = False) -> Excerpt:
    """For inference, functions keep their bodies, and newer syntax gives way to its stand-ins."""
    needs = Needs(wanted, bodies=for_inference)
    asked = {module for module, _ in wanted}
    modules: dict[str, Module] = {}
    for module in needs.kept:
        # A dot in a folder's name, as in `.github`, would leave an empty part in the module's.
        name = ".".join(x or "_" for x in (needs.imported_as.get(module) or module.name).split("."))
        while name in modules or is_standard_name(name.partition(".")[0]):
            name = f"{name}_" if name in modules else f"_local_{name}"
        modules[name] = module
    files = {
        name: {
            "name": name,
            "path": module.path,
            "text": _text(module, needs, for_inference),
            "asked": module in asked,
        }
        for name, module in modules.items()
    }
    for name in modules:
        while name := name.rpartition(".")[0]:
            path = f"(packages)/{name}/__init__.py"
            files.setdefault(name, {"name": name, "path": path, "text": "", "asked": False})
    return Excerpt(wanted[0][0].project, modules, [files[name] for name in sorted(files)])


def _text(module: Module, needs: Needs, plain: bool) -> str:
    source = module.source
    lines = (source.plain_text if plain else source.text).encode().split(b"\n")
    # mypy refuses this one piece of Python 3.15.
    for sign in plus_signs_in_patterns(source):
        line = lines[sign.lineno - 1]
        lines[sign.lineno - 1] = line[: sign.col_offset] + b" " + line[sign.col_offset + 1 :]
    for (first_line, column), last, replacement in reversed(
        list(_cuts(module, source.tree, needs))
    ):
        start, end = first_line - 1, (last.end_lineno or last.lineno) - 1
        width = (last.end_col_offset or 0) - column if start == end else 0
        rest = lines[end][last.end_col_offset :]
        head = lines[start][:column] + replacement.encode().ljust(width) + rest
        lines[start : end + 1] = [head, *[b""] * (end - start)]
    text = b"\n".join(lines).decode()
    # What a comment or a decorator would hide is reported, and weighed by the rules.
    text = _UNCHECKED.sub(lambda found: "#" * len(found[0]), text)
    return _DIRECTIVE.sub(r"\1----", text)


def _cuts(module: Module, outer: ast.AST, needs: Needs) -> Iterator[_Cut]:
    kept = needs.kept[module]
    overloads = [x for x in children(outer) if isinstance(x, FUNCTIONS) and _is_overload(x)]
    counts = Counter(x.name for x in overloads)
    too_many = {x for x in overloads if counts[x.name] > _MOST_OVERLOADS}
    # To mypy, a string between two overloads ends the series, and only the first would count.
    remarks = {x for last, x in pairwise(children(outer)) if last in overloads and _is_remark(x)}
    for node in children(outer):
        if isinstance(node, ast.Expr) and node in remarks:
            yield _cut(node, "")
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if (shorter := _needed_import(node, kept)) is not None:
                yield _cut(node, shorter)
        elif isinstance(node, DEFINITIONS) and isinstance(outer, ast.Module) and node not in kept:
            yield _cut(node, "pass")
        elif isinstance(node, FUNCTIONS) and node in too_many:
            # In a method, mypy gives the first parameter the class's type, even if it is starred.
            yield _cut(node, f"def {node.name}(first=..., /, *given, **named): ...")
        elif isinstance(node, FUNCTIONS) and node not in needs.whole:
            yield _without_body(module.source, node)
        elif not isinstance(node, ast.expr) and node not in needs.whole:
            yield from _cuts(module, node, needs)
        elif isinstance(node, FUNCTIONS):
            inner = (x for x in walk(node) if type(x) is ast.Import or type(x) is ast.ImportFrom)
            for statement in sorted(inner, key=lambda x: (x.lineno, x.col_offset)):
                if (shorter := _needed_import(statement, kept)) is not None:
                    yield _cut(statement, shorter)


def _cut(statement: ast.stmt, replacement: str) -> _Cut:
    return _Cut((lines_of(statement).start, statement.col_offset), statement, replacement)


def _without_body(source: Source, function: Function) -> _Cut:
    """Keep what the body tells callers: the attributes that it sets, and whether it yields."""
    folded = source.folded_lines(function)
    if folded and not may_assign(source, function) and "yield" not in source.text_of(function):
        indent = source.lines[function.lineno - 1][: function.col_offset]
        return _Cut((folded.start, 0), function, f"{indent} left_out")
    nodes = list(walk_body(*function.body))
    stores = (x for x in nodes if type(x) is ast.Attribute and type(x.ctx) is ast.Store)
    targets = {f"{x.value.id}.{x.attr} = " for x in stores if isinstance(x.value, ast.Name)}
    yields = any(type(node) in (ast.Yield, ast.YieldFrom) for node in nodes)
    stand_in = "".join(sorted(targets)) + "left_out" + "; yield" * yields
    return _cut(function.body[0], stand_in)._replace(last=function.body[-1])


def _is_remark(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_overload(function: Function) -> bool:
    return any(last_word(decorator) == "overload" for decorator in function.decorator_list)


def _needed_import(statement: ast.Import | ast.ImportFrom, kept: set[ast.AST]) -> str | None:
    """Return an import without the names that are not needed, or None if all are."""
    if isinstance(statement, ast.Import):
        names = [x for x in statement.names if x in kept or x.name in _ALWAYS_IMPORTED]
        shorter: ast.stmt = ast.Import(names)
    else:
        always = statement.module in _ALWAYS_IMPORTED and not statement.level
        names = [x for x in statement.names if x in kept or always]
        shorter = ast.ImportFrom(statement.module, names, statement.level)
    if names == statement.names:
        return None
    return ast.unparse(shorter) if names else "pass"
