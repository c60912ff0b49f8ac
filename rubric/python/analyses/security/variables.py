"""The statements that add to a variable's value, or to a function's result."""

import ast

from rubric.model.context import memoized
from rubric.python.analyses.security.taint import ANY_ITEM
from rubric.python.semantic.bindings import owner_of
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import Function, defaults, last_word, walk_body, walk_in_order
from rubric.python.syntax.source import Source

_INSERTERS = ("append", "insert", "add", "extend", "update")
Insertion = ast.Call | ast.Assign


@memoized
def results_of(module: Module, function: Function) -> list[tuple[ast.expr, tuple[str, ...]]]:
    """Return what a function returns or yields, and where its caller finds each."""
    return [
        (node.value, (ANY_ITEM,) if isinstance(node, ast.Yield) else ())
        for node in walk_body(*function.body)
        if isinstance(node, ast.Return | ast.Yield) and node.value
    ]


def captured(source: Source, parameter: ast.arg) -> ast.expr | None:
    """Return `x` for the `item` in a callback's `def run(item=x)`, which only keeps a local."""
    function = source.enclosing_function(parameter)
    if function is None or (outer := source.enclosing_function(function)) is None:
        return None
    value = defaults(function).get(parameter.arg)
    is_local = isinstance(value, ast.Name) and owner_of(source, value.id, value) is outer
    return value if is_local else None


def unpacking(source: Source, target: ast.AST) -> list[str]:
    """Return the steps from a value to one name in the pattern that unpacks it."""
    steps = []
    while isinstance(outer := source.parent(target), ast.Tuple | ast.List):
        steps += [f"[{index}]" for index, item in enumerate(outer.elts) if item is target]
        target = outer
    return steps[::-1]


def insertions(source: Source, name: ast.Name) -> list[Insertion]:
    """Return the calls and assignments that put something into a variable's container."""
    return _insertions(source, name.id, owner_of(source, name.id, name))


@memoized
def _insertions(source: Source, name: str, scope: ast.AST) -> list[Insertion]:
    is_global = scope is source.tree
    found = _by_spelling(source, scope, name if is_global else None).get(name, ())
    return [change for use, change in found if owner_of(source, name, use) is scope]


@memoized
def _by_spelling(
    source: Source, scope: ast.AST, name: str | None
) -> dict[str, list[tuple[ast.Name, Insertion]]]:
    """Look in a scope or, for a global, wherever its name is."""
    found: dict[str, list[tuple[ast.Name, Insertion]]] = {}
    nodes = source.nodes_near(ast.Call, ast.Assign, words=[name]) if name else walk_in_order(scope)
    changes = (x for x in nodes if isinstance(x, ast.Call | ast.Assign))
    for change in sorted(changes, key=lambda x: isinstance(x, ast.Assign)):
        match change:
            case (
                ast.Assign(targets=[ast.Subscript(value=ast.Name() as use)])
                | ast.Call(func=ast.Attribute(value=ast.Name() as use))
            ) if isinstance(change, ast.Assign) or last_word(change) in _INSERTERS:
                found.setdefault(use.id, []).append((use, change))
    return found
