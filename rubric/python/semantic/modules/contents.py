"""The names that a module makes at run time, beyond those that its statements bind."""

import ast
import builtins
import re
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding, bindings, lookup
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import exports
from rubric.python.syntax.nodes import dotted, parameters, walk, walk_body
from rubric.python.syntax.source import Source

Namespace = frozenset[str] | None
"""None stands for any name at all."""

_MAY_WRITE = regex(r"(?:globals|locals|vars)\(\)|__name__\s*[\])]")
_READING_METHODS = ("get", "keys", "values", "items", "copy", "pop", "index", "count")
_READING_CALLS = frozenset(
    {
        *("list", "set", "tuple", "sorted", "dict", "len", "iter", "print", "eval", "__import__"),
        *("format", "format_map", "get_type_hints", "getattr", "hasattr", "dir", "getmembers"),
        *("getLogger", "get_logger", "filterwarnings", "testmod", "frozenset", "join"),
    }
)


@memoized
def written_names(source: Source) -> Namespace:
    """Return the names that a module gives itself through `globals()` and its like."""
    statements = [x for x in walk_body(source.tree) if isinstance(x, ast.Expr | ast.ClassDef)]
    if any(map(_fills_module, statements)):
        return None
    names = {name for statement in statements for name in _announced(statement)}
    for handle in _handles(source) if _MAY_WRITE.search(source.text) else ():
        # A `__getattr__` that stores what it has served adds nothing to what it serves.
        if source.definition_name(handle) != "__getattr__":
            if (written := _written_through(source, handle, follow=True)) is None:
                return None
            names |= written
    return frozenset(names)


@memoized
def served_names(module: Module) -> Namespace:
    """Return the names that a module's `__getattr__` answers to."""
    found = module.globals.get("__getattr__", ())
    names: set[str] = set()
    for binding in found:
        function = binding.node
        if _is_made_for_module(binding.value) and exports(module):
            continue
        if not isinstance(function, ast.FunctionDef) or not parameters(function):
            return None
        returns = [x for x in walk_body(*function.body) if isinstance(x, ast.Return)]
        raises = any(isinstance(x, ast.Raise) for x in walk_body(*function.body))
        if function.decorator_list or not (returns or raises):
            return None
        for statement in returns:
            if (keys := _keys_for(module, function, statement)) is None:
                return None
            names |= keys
    return frozenset(names)


def delegates(source: Source) -> bool:
    """Tell whether a module's `__getattr__` leaves some names to a helper."""
    found = bindings(source, source.tree).get("__getattr__", ())
    return any(binding.value for binding in found) or any(
        isinstance(node, ast.Return) and _is_delegation(node, parameters(binding.node)[0].arg)
        for binding in found
        if isinstance(binding.node, ast.FunctionDef)
        for node in walk_body(*binding.node.body)
    )


@memoized
def refused_texts(source: Source) -> frozenset[str]:
    """Return the strings that a module tests for only to raise, as it does for retired names."""
    texts: set[str] = set()
    for branch in source.nodes(ast.If):
        match branch:
            case ast.If(ast.Compare(_, [ast.Eq() | ast.In()], [choices]), [ast.Raise()]):
                texts |= _choices(source, choices) or set()
    return frozenset(texts)


def _is_made_for_module(value: ast.expr | None) -> bool:
    """A helper that is told only the module's name must itself spell the names that it serves."""
    return isinstance(value, ast.Call) and [*map(dotted, value.args), *value.keywords] == [
        "__name__"
    ]


def _is_delegation(statement: ast.Return, asked: str) -> bool:
    return isinstance(call := statement.value, ast.Call) and [*map(dotted, call.args)] == [asked]


def _handles(source: Source) -> Iterator[ast.AST]:
    """Yield the expressions that give the module's own namespace, or the module itself."""
    for call in source.nodes(ast.Call):
        match call:
            case ast.Call(ast.Name("globals"), []):
                yield call
            case ast.Call(ast.Name("locals" | "vars"), []) if not source.definition_name(call):
                yield call
            case ast.Call(ast.Attribute(attr="get" | "import_module"), [ast.Name("__name__")]):
                yield call
    for item in source.nodes(ast.Subscript):
        if dotted(item.slice) == "__name__" and (dotted(item.value) or "").endswith("modules"):
            yield item


def _written_through(source: Source, handle: ast.AST, *, follow: bool) -> Namespace:
    nothing: Namespace = frozenset()
    if isinstance(getattr(handle, "ctx", None), ast.Store):
        return None
    match use := source.parent(handle):
        case ast.Subscript(slice=key, ctx=ast.Store()) if key is not handle:
            return _strings(key)
        case ast.Call(ast.Name("setattr"), [owner, key, _]) if owner is handle:
            return _strings(key)
        case ast.Attribute(attr=name, ctx=ast.Store()):
            return None if name in ("__class__", "__getattr__") else frozenset({name})
        case ast.Attribute(attr=name):
            return None if name in ("update", "setdefault", "__dict__", "__setitem__") else nothing
        case ast.Call(ast.Name(name), [given]) if given is handle and _ignores_argument(
            source, name
        ):
            return nothing
        case ast.Call(func):
            return nothing if (dotted(func) or "format").split(".")[-1] in _READING_CALLS else None
        case ast.keyword(arg=None) | ast.Subscript() | ast.Compare() | ast.BinOp() | ast.Dict():
            return nothing
        case ast.comprehension() | ast.For() | ast.Starred():
            return nothing
        case ast.Assign([ast.Name(alias)]) if follow:
            reads = (x for x in source.named([alias], ast.Name) if x not in use.targets)
            return _union([_written_through(source, read, follow=False) for read in reads])
    return None


def _ignores_argument(source: Source, name: str) -> bool:
    match bindings(source, source.tree).get(name):
        case [Binding(node=ast.FunctionDef(args=ast.arguments(args=[parameter])) as function)]:
            return all(getattr(x, "id", None) != parameter.arg for x in walk(function))
    return False


def _announced(statement: ast.AST) -> Iterator[str]:
    """Yield the names given to a helper that may reach into its caller, as sympy's `var` does."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(helper) | ast.Attribute(attr="var" as helper), args)):
            for given in args if not hasattr(builtins, helper) else ():
                for text in _strings(given) or ():
                    yield from re.findall(r"\w+", text) if helper == "var" else [text]


def _fills_module(node: ast.AST) -> bool:
    """Recognise `exec(code)`, `install(__name__)` and `@global_enum` at the top level."""
    match node:
        case ast.Expr(ast.Call(ast.Name("exec" | "execfile"), [_])):
            return True
        case ast.Expr(ast.Call(func, args, keywords)):
            given = (*args, *(keyword.value for keyword in keywords))
            reads = (dotted(func) or "print").split(".")[-1] in _READING_CALLS
            return not reads and any(dotted(value) == "__name__" for value in given)
        case ast.ClassDef(decorator_list=decorators):
            return any((dotted(x) or "").endswith("global_enum") for x in decorators)
    return False


def _keys_for(module: Module, function: ast.FunctionDef, statement: ast.Return) -> Namespace:
    """Return the names for which a `return` in `__getattr__` can be reached."""
    source, asked = module.source, parameters(function)[0].arg
    inner: ast.AST = statement
    for outer in source.ancestors(statement):
        test = outer.test if isinstance(outer, ast.If) and inner in outer.body else None
        if keys := _accepted_by(source, test, asked):
            return keys
        inner = outer
    # Otherwise it must have looked the name up in a table, and not pass it on to another module.
    tables = []
    for node in walk_body(*function.body):
        match node:
            case (
                ast.Subscript(table, ast.Name(name), ast.Load())
                | ast.Call(ast.Attribute(table, "get"), [ast.Name(name), *_])
                | ast.Compare(ast.Name(name), [ast.NotIn() | ast.NotEq()], [table])
            ) if name == asked and node.lineno <= (statement.end_lineno or 0):
                tables.append(_choices(source, table))
    return _union(tables) if tables and not _passes_on(module, statement, asked) else None


def _accepted_by(source: Source, test: ast.expr | None, asked: str) -> Namespace:
    match test:
        case ast.Compare(ast.Name(name), [ast.Eq() | ast.In()], [choices]) if name == asked:
            return _choices(source, choices)
        case ast.BoolOp(ast.And(), parts):
            return next(filter(None, (_accepted_by(source, x, asked) for x in parts)), None)
        case ast.BoolOp(ast.Or(), parts):
            return _union([_accepted_by(source, part, asked) for part in parts])
    return None


def _union(parts: list[Namespace]) -> Namespace:
    return None if None in parts else frozenset().union(*filter(None, parts))


def _passes_on(module: Module, statement: ast.Return, asked: str) -> bool:
    match statement.value:
        case ast.Call(ast.Name("getattr"), [ast.Name(owner) as node, ast.Name(name), *_]):
            return name == asked and not any(b.value for b in lookup(module.source, owner, node))
    # Beside a table and an `__all__`, a helper is there only for names that have been retired.
    return _is_delegation(statement, asked) and exports(module) is None


def _choices(source: Source, node: ast.expr) -> Namespace:
    return _table(source, node.id) if isinstance(node, ast.Name) else _strings(node)


def _table(source: Source, name: str) -> Namespace:
    """Return the strings in a top-level collection that is written once and never added to."""
    found = bindings(source, source.tree).get(name, ())
    grows = rf"{name}(?:\.(?!{'|'.join(_READING_METHODS)})\w+\(|\[[^\]\n]*\]\s*=[^=])"
    if len(found) != 1 or found[0].value is None or re.search(grows, source.text):
        return None
    # One that starts empty is filled from elsewhere.
    return _strings(found[0].value) or None


def _strings(node: ast.expr | None) -> Namespace:
    match node:
        case ast.Constant(str(text)):
            return frozenset({text})
        case ast.Call(ast.Name("frozenset" | "set" | "tuple" | "sorted"), [inner], []):
            return _strings(inner)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(items):
            texts = [getattr(item, "value", None) for item in items]
            if all(isinstance(text, str) for text in texts):
                return frozenset(map(str, texts))
    return None
