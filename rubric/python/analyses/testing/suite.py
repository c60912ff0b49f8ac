"""The tests in a module, as pytest and unittest would collect them."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.assertions import Literals
from rubric.model.context import memoized
from rubric.python.semantic.bindings import bindings, lookup
from rubric.python.semantic.project import Module, holds_tests
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    Function,
    dotted,
    last_word,
    lines_of,
    parameters,
    walk,
    walk_body,
)

_LONGEST_TRAIL = 200
_TAKES_PROSE = ("assert", "skip", "print", "fail")


class Test(NamedTuple):
    """A test, or a helper function beside the tests."""

    module: Module
    node: Function
    classes: tuple[ast.ClassDef, ...]
    is_collected: bool

    @property
    def name(self) -> str:
        return ".".join((*(kind.name for kind in self.classes), self.node.name))

    @property
    def lines(self) -> range:
        return lines_of(self.node)

    @property
    def text(self) -> list[str]:
        return self.module.source.lines[self.lines.start - 1 : self.lines.stop - 1]


def is_collected_path(path: str) -> bool:
    stem = path.rpartition("/")[2].removesuffix(".py")
    return path.endswith(".py") and (stem.startswith("test") or stem.endswith(("_test", "_tests")))


@memoized
def functions_in(module: Module) -> dict[str, Test]:
    """Return tests and helpers by name. A later definition of a name replaces an earlier one."""
    if not holds_tests(module):
        return {}
    collected = is_collected_path(module.path) or not module.is_test
    return {test.name: test for test in _functions(module, module.source.tree, (), collected)}


def _functions(
    module: Module, scope: ast.AST, classes: tuple[ast.ClassDef, ...], collected: bool
) -> Iterator[Test]:
    for name, places in bindings(module.source, scope).items():
        node = places[-1].node
        if isinstance(node, FUNCTIONS):
            is_fixture = any(last_word(d) == "fixture" for d in node.decorator_list)
            is_test = collected and name.startswith("test") and not is_fixture
            yield Test(module, node, classes, is_test)
        elif isinstance(node, ast.ClassDef):
            yield from _functions(module, node, (*classes, node), collected and _runs(module, node))


@memoized
def shadowed_in(module: Module) -> list[tuple[ast.stmt, ast.stmt]]:
    """Return each test or class of tests that a later one replaces, and that later one."""
    running = [test for test in functions_in(module).values() if test.is_collected]
    kept = dict.fromkeys(node for test in running for node in (*test.classes, test.node))
    found: list[tuple[ast.stmt, ast.stmt]] = []
    for last in kept:
        scope = module.source.parent(last) or last
        block = getattr(scope, "body", ())
        places = bindings(module.source, scope).get(last.name, ()) if last in block else ()
        for earlier in (place.node for place in places[:-1]):
            if isinstance(earlier, DEFINITIONS) and earlier in block:
                found.append((earlier, last))
    return found


def _runs(module: Module, kind: ast.ClassDef) -> bool:
    """A mixin's tests run in the classes that inherit them."""
    if kind.name.startswith("Test") or any(dotted(base) != "object" for base in kind.bases):
        return True
    heirs = module.source.nodes_near(ast.ClassDef, sign=re.compile(rf"class [^:]*\b{kind.name}\b"))
    inherited = any(dotted(base) == kind.name for heir in heirs for base in heir.bases)
    return inherited or kind.name.endswith(("Mixin", "Base"))


def value_of(module: Module, node: ast.expr) -> ast.expr:
    """Return what a variable was given, if it was given one thing only."""
    for _ in range(4):
        found = lookup(module.source, node.id, node) if isinstance(node, ast.Name) else ()
        if len(found) != 1 or found[0].value is None:
            break
        node = found[0].value
    return node


def trail(module: Module, *nodes: ast.AST) -> list[ast.AST]:
    """Return the nodes in these, and in the values of the variables and fixtures that they read."""
    return [node for inner in _trail(module, nodes) for node in inner]


def trail_heads(module: Module, node: ast.AST) -> list[ast.AST]:
    """Return the outermost nodes of a trail."""
    return [inner[0] for inner in _trail(module, (node,))]


def _trail(module: Module, nodes: tuple[ast.AST, ...]) -> Iterator[list[ast.AST]]:
    pending, seen = list(nodes), set(nodes)
    while pending:
        yield (inner := walk(pending.pop()))
        for node in inner if len(seen) < _LONGEST_TRAIL else ():
            for origin in _origins(module, node):
                if origin not in seen:
                    seen.add(origin)
                    pending.append(origin)


def _origins(module: Module, node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        for binding in lookup(module.source, node.id, node):
            if binding.value:
                yield binding.value
            elif isinstance(binding.node, FUNCTIONS):
                yield binding.node
            elif isinstance(binding.node, ast.arg) and (
                fixture := functions_in(module).get(node.id)
            ):
                yield fixture.node


def literals(nodes: list[ast.AST]) -> Literals:
    """Return the constants that are data: not docstrings, messages or the names of cases."""
    prose: set[ast.AST | None] = set()
    for node in nodes:
        match node:
            case ast.Expr(value=ast.Constant() as text) | ast.Assert(msg=ast.expr() as text):
                prose.update(walk(text))
            case ast.keyword(arg="msg" | "reason" | "id" | "ids", value=text):
                prose.update(walk(text))
            case ast.Call(args=[ast.Constant() as text, *_]) if last_word(node) == "parametrize":
                prose.add(text)
            case ast.Call(args=given) if (name := last_word(node)).startswith(_TAKES_PROSE):
                data = 1 if name.endswith(("True", "False", "None")) else 2 * ("assert" in name)
                if "Raises" not in name and "_" not in name:
                    prose.update(n for text in given[data:] for n in walk(text))
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in prose)
    return frozenset(_spelled(node.value) for node in constants)


def _spelled(value: object) -> str:
    return hex(value) if type(value) is int and value.bit_length() > 512 else repr(value)


class Row(NamedTuple):
    """One case of a parametrised test, or of a table that a test loops over."""

    node: ast.expr
    cells: tuple[ast.expr, ...]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(map(ast.unparse, self.cells))


def rows_of(test: Test) -> list[Row]:
    module, tables = test.module, []
    for owner in (*test.classes, test.node):
        for decorator in owner.decorator_list:
            mark = value_of(module, decorator)
            if isinstance(mark, ast.Call) and last_word(mark) in (
                "parametrize",
                "expand",
                "fixture",
            ):
                named = (k.value for k in mark.keywords if k.arg in ("argvalues", "params"))
                tables += [*mark.args[last_word(mark) == "parametrize" :][:1], *named]
    may_loop = test.is_collected and any(line.lstrip().startswith("for") for line in test.text)
    body = walk_body(*test.node.body) if may_loop else ()
    tables += (node.iter for node in body if isinstance(node, ast.For))
    return [row for table in tables for row in _rows(module, table)]


def _rows(module: Module, table: ast.expr) -> Iterator[Row]:
    match value_of(module, table):
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            for item in items:
                cells = (
                    item.args if last_word(item) == "param" and isinstance(item, ast.Call) else None
                )
                yield Row(item, tuple(cells or getattr(item, "elts", [item])))
        case ast.Subscript(value=ast.Name() as inner, slice=ast.Slice(lower, upper, None)):
            start, stop = (constant(module, bound) if bound else None for bound in (lower, upper))
            whole = value_of(module, inner)
            if isinstance(whole, ast.List | ast.Tuple) and {type(start), type(stop)} <= {
                int,
                type(None),
            }:
                yield from list(_rows(module, whole))[start:stop]
        case ast.Dict(keys=keys, values=values):
            for key, value in zip(keys, values, strict=True):
                if key:
                    yield Row(key, (key, value))
        case ast.Call(func=ast.Attribute(value=inner, attr="items")):
            if isinstance(value_of(module, inner), ast.Dict):
                yield from _rows(module, inner)


def fixtures_of(test: Test) -> set[str]:
    return {parameter.arg for parameter in parameters(test.node)} - {"self", "cls"}
