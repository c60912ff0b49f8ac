"""The statements that add to a variable's value, or to a function's result."""

import ast

from rubric.model.context import remembered
from rubric.python.project import Module
from rubric.python.scopes import Binding
from rubric.python.security.taint import ANY_ITEM
from rubric.python.source import Function, Source, walk_body
from rubric.python.values import reaching


def contributing(module: Module, name: ast.Name) -> list[Binding]:
    """Return the bindings that a name may hold, and those that a `+=` among them adds to."""
    found = {binding.node: binding for binding in reaching(module, name)}
    latest = list(found.values())
    while latest and isinstance(first := latest[0].node, ast.Name):
        if not isinstance(latest[0].origin, ast.AugAssign):
            break
        latest = [binding for binding in reaching(module, first) if binding.node not in found]
        found |= {binding.node: binding for binding in latest}
    return list(found.values())


@remembered
def results_of(module: Module, function: Function) -> list[tuple[ast.expr, tuple[str, ...]]]:
    """Return what a function returns or yields, and where its caller finds each."""
    return [
        (node.value, (ANY_ITEM,) if isinstance(node, ast.Yield) else ())
        for node in walk_body(*function.body)
        if isinstance(node, ast.Return | ast.Yield) and node.value
    ]


def unpacking(source: Source, target: ast.AST) -> list[str]:
    """Return the steps from a value to one name in the pattern that unpacks it."""
    steps = []
    while isinstance(outer := source.parent(target), ast.Tuple | ast.List):
        steps += [f"[{index}]" for index, item in enumerate(outer.elts) if item is target]
        target = outer
    return steps[::-1]


@remembered
def insertions(source: Source) -> dict[str, list[tuple[ast.Name, ast.AST]]]:
    """Return, by variable, the calls and assignments that put something into it."""
    found: dict[str, list[tuple[ast.Name, ast.AST]]] = {}
    for change in (*source.nodes(ast.Call), *source.nodes(ast.Assign)):
        match change:
            case (
                ast.Assign(targets=[ast.Subscript(value=ast.Name() as use)])
                | ast.Call(
                    func=ast.Attribute(
                        value=ast.Name() as use,
                        attr="append" | "insert" | "add" | "extend" | "update",
                    )
                )
            ):
                found.setdefault(use.id, []).append((use, change))
    return found
