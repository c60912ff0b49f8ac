"""Names a library's value by the way to it, so that the library need not be installed."""

import ast

from rubric.python.semantic.annotations import NONE, annotation
from rubric.python.semantic.decorators import is_property
from rubric.python.semantic.project import Module
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import returned_values


@query([""])
def library_paths(module: Module, node: ast.AST) -> list[str]:
    """Return `httpx.Client.get` for `client.get`, where `client` is made by or declared as one.

    Calls and `await` are left out of a path. There is one for each thing that the value may be,
    which is "" for what is unknown or the project's own. None is not counted.
    """
    found = (path for origin in origins(module, node) for path in _paths_of(*origin))
    return list(dict.fromkeys(found))


def _paths_of(module: Module, node: ast.AST) -> list[str]:
    if name := external_name(module, node):
        return [name]
    match node, module.source.parent(node):
        case ast.Constant(None), _:
            return []
        case ast.Call(called), _:
            return library_paths(module, called)
        case ast.Attribute(owner, name, ast.Load()), _:
            return [path and f"{path}.{name}" for path in library_paths(module, owner)]
        case ast.FunctionDef() as getter, _ if is_property(module, getter):
            return [x for value in returned_values(getter) for x in library_paths(module, value)]
        case (ast.arg(annotation=ast.expr() as declared), _) | (_, ast.AnnAssign(_, declared)):
            forms = (form for form in annotation(module, declared) if form.name != NONE)
            return [(form.head and external_name(*form.head)) or "" for form in forms]
    return [""]
