"""Questions that one node answers by itself, as it is spelled."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
TRIES = (ast.Try, ast.TryStar)
NOT_IMPLEMENTED = ("NotImplementedError", "NotImplemented")
_OWN_SCOPES = (*DEFINITIONS, ast.Lambda)
_OPERATORS = (ast.operator, ast.cmpop, ast.boolop, ast.unaryop)
_LEAVES = {
    ast.Name,
    ast.Constant,
    ast.alias,
    *(x for sign in _OPERATORS for x in sign.__subclasses__()),
}
# Nearly all of the other nodes are of these types.
_CHILDREN: dict[type, Callable[[Any], list[ast.AST]]] = {
    **dict.fromkeys((ast.Attribute, ast.keyword, ast.Expr, ast.Await), lambda x: [x.value]),
    **dict.fromkeys((ast.Tuple, ast.List), lambda x: [*x.elts]),
    ast.Call: lambda x: [x.func, *x.args, *x.keywords],
    ast.Assign: lambda x: [*x.targets, x.value],
    ast.Subscript: lambda x: [x.value, x.slice],
    ast.Compare: lambda x: [x.left, *x.ops, *x.comparators],
    ast.BinOp: lambda x: [x.left, x.op, x.right],
    ast.If: lambda x: [x.test, *x.body, *x.orelse],
    ast.Dict: lambda x: [*filter(None, x.keys), *x.values],
    ast.BoolOp: lambda x: [x.op, *x.values],
    ast.UnaryOp: lambda x: [x.op, x.operand],
    ast.JoinedStr: lambda x: [*x.values],
    ast.Return: lambda x: [x.value] if x.value else [],
    ast.ImportFrom: lambda x: [*x.names],
    ast.arg: lambda x: [x.annotation] if x.annotation else [],
}


def children(node: ast.AST) -> list[ast.AST]:
    """Like `ast.iter_child_nodes`, but faster, and without the shared Load and Store markers."""
    if (kind := type(node)) in _LEAVES:
        return []
    if known := _CHILDREN.get(kind):
        return known(node)
    found: list[ast.AST] = []
    for name in node._fields:
        value = getattr(node, name, None)
        if isinstance(value, list):
            found += [item for item in value if isinstance(item, ast.AST)] if value else ()
        elif name != "ctx" and isinstance(value, ast.AST):
            found.append(value)
    return found


def header_of(node: ast.AST) -> list[ast.AST]:
    """Return the `children` that are no statements. A definition's body is not parsed for it."""
    if not isinstance(node, DEFINITIONS):
        return [part for part in children(node) if not isinstance(part, ast.stmt)]
    values = (getattr(node, name, None) for name in node._fields if name != "body")
    parts = (x for value in values for x in (value if isinstance(value, list) else [value]))
    return [part for part in parts if isinstance(part, ast.AST)]


def walk(node: ast.AST) -> list[ast.AST]:
    """Like `ast.walk`, but several times as fast, and without the Load and Store markers."""
    found = [node]
    for each in found:
        if type(each) not in _LEAVES:
            found += children(each)
    return found


def walk_in_order(node: ast.AST) -> Iterator[ast.AST]:
    """Like `walk`, but a node's parts come before the next node."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += children(node)[::-1]


def walk_body(*nodes: ast.AST) -> Iterator[ast.AST]:
    """Walk these nodes in source order. Functions and classes are yielded, but not entered."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        if type(node) not in _LEAVES and not isinstance(node, _OWN_SCOPES):
            pending += children(node)[::-1]


def start_of(node: ast.AST) -> tuple[int, int]:
    """Return a key that orders nodes as they stand in the file."""
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def dotted(node: ast.AST) -> str | None:
    """Return `a.b.c` as it is spelled, for messages. To match a name, resolve it instead."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


def last_word(node: ast.AST) -> str:
    """Return `get` for `get`, `a.b.get` or a call of either, and "" for anything else."""
    if type(node) is ast.Call:
        node = node.func
    return node.id if type(node) is ast.Name else node.attr if type(node) is ast.Attribute else ""


def own_name(node: Any) -> str:
    """Return the `last_word`, or the name of a definition, a parameter, a keyword or an import."""
    return last_word(node) or getattr(node, "name", None) or getattr(node, "arg", None) or ""


def lines_of(node: Any) -> range:
    """A definition's lines start at its decorators."""
    decorators = getattr(node, "decorator_list", None)
    first = min(node.lineno, decorators[0].lineno) if decorators else node.lineno
    return range(first, (node.end_lineno or node.lineno) + 1)


def without_call(node: ast.AST) -> ast.AST:
    """Return `retry` for `retry(3)`, and any other node as it is."""
    return node.func if isinstance(node, ast.Call) else node


def is_generator(function: Function) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_body(*function.body))


def parameters(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.arg]:
    spec = function.args
    every = (*spec.posonlyargs, *spec.args, spec.vararg, *spec.kwonlyargs, spec.kwarg)
    return [parameter for parameter in every if parameter]


def defaults(function: Function) -> dict[str, ast.expr]:
    spec = function.args
    positional = zip(
        reversed([*spec.posonlyargs, *spec.args]), reversed(spec.defaults), strict=False
    )
    by_keyword = zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
    return {parameter.arg: value for parameter, value in (*positional, *by_keyword) if value}


def argument(call: ast.Call, position: int | None, keyword: str | None = None) -> ast.expr | None:
    """Return the argument given at this position or by this keyword."""
    for given in call.keywords:
        if keyword and given.arg == keyword:
            return given.value
    if position is None or position >= len(call.args):
        return None
    unpacked = any(isinstance(given, ast.Starred) for given in call.args[: position + 1])
    return None if unpacked else call.args[position]


def unpacks_arguments(call: ast.Call) -> bool:
    starred = any(isinstance(given, ast.Starred) for given in call.args)
    return starred or any(given.arg is None for given in call.keywords)


def given_values(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq() | ast.In()])):
            return True
    return False


def returned_values(function: Function) -> list[ast.expr]:
    returns = (x for x in statements_in(function.body) if isinstance(x, ast.Return))
    return [statement.value for statement in returns if statement.value]


def statements_in(body: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    """Yield the statements of a block and of the blocks in it, but not of its definitions."""
    for node in body:
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, DEFINITIONS):
            for field in ("body", "handlers", "cases", "orelse", "finalbody"):
                yield from statements_in(getattr(node, field, ()))


def raises_not_implemented(statement: ast.stmt) -> bool:
    raised = statement.exc if isinstance(statement, ast.Raise) else None
    name = last_word(raised) if isinstance(raised, ast.Call) else raised and dotted(raised)
    return name in NOT_IMPLEMENTED


def is_lazy(statement: ast.AST) -> bool:
    """Tell whether an import is put off until the first use of its name."""
    return bool(getattr(statement, "is_lazy", False))
