"""Which statements bind a name, by Python's scoping rules."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, cast

from rubric.model.context import memoized
from rubric.python.syntax.nodes import (
    COMPREHENSIONS,
    DEFINITIONS,
    FUNCTIONS,
    Function,
    children,
    dotted,
    parameters,
    walk_in_order,
)
from rubric.python.syntax.source import Source, TypeScope

_CALLABLES = (*FUNCTIONS, ast.Lambda)
_SCOPES = (*DEFINITIONS, ast.Lambda)
_BINDING_NOTHING = (ast.Name, ast.Constant, ast.Lambda)
_DECLARATIONS = (ast.Global, ast.Nonlocal)


@dataclass(eq=False, slots=True)
class Binding:
    """One place that gives a name a value."""

    name: str
    node: ast.AST
    """A Name, an import's alias, a parameter, a definition, a handler or a pattern."""
    origin: ast.AST
    """What holds `node`: the import, the assignment, the loop, the function of a parameter."""
    value: ast.expr | None = None
    """The expression that the name takes whole, as in `x = value` or `x, y = value, other`."""

    @property
    def is_declaration(self) -> bool:
        """`x: int` makes a variable, and gives it no value."""
        return isinstance(self.origin, ast.AnnAssign) and self.value is None


def scope_of(source: Source, node: ast.AST) -> ast.AST:
    """Return the module, class, function or comprehension in which a node is evaluated."""
    trail, inner, parents = [node], node, source.parents
    while outer := parents.get(inner):
        if isinstance(inner, ast.stmt):
            return _statement_scope(source, inner)
        if isinstance(outer, _SCOPES):
            is_parameter = isinstance(node, ast.arg) and len(trail) == 2
            # Decorators, bases, defaults and annotations belong to the scope outside.
            if inner is outer.body or is_parameter:
                return outer
        elif isinstance(outer, COMPREHENSIONS) and outer.generators[0].iter not in trail:
            return outer
        trail.append(inner := outer)
    return source.tree


@memoized
def _statement_scope(source: Source, statement: ast.stmt) -> ast.AST:
    # Memoized, since a long chain of `elif`s is as deep as it is long.
    return next((x for x in source.ancestors(statement) if isinstance(x, DEFINITIONS)), source.tree)


def lookup(source: Source, name: str, at: ast.AST) -> Sequence[Binding]:
    """Return every binding of the variable that `name` means at a node, in source order.

    The result is empty for a builtin, a name from a star import, and an undefined name.
    """
    scope = owner_of(source, name, at)
    return bindings(source, scope).get(name, ())


def owner_of(source: Source, name: str, at: ast.AST) -> ast.AST:
    """Return the scope whose variable `name` is at a node. The module is the last resort."""
    owner = _variable_owner(source, name, scope_of(source, at))
    if source.has_newer_syntax:
        for outer in takewhile(lambda outer: outer is not owner, source.ancestors(at)):
            for type_scope in getattr(outer, "type_params", ()):
                if name in bindings(source, type_scope):
                    return cast(TypeScope, type_scope)
    return owner


@memoized
def _variable_owner(source: Source, name: str, scope: ast.AST) -> ast.AST:
    first = scope
    if isinstance(first, TypeScope):
        first = scope_of(source, first)
    while scope is not source.tree:
        # A class body is not visible from the functions in it.
        if scope is first or not isinstance(scope, ast.ClassDef):
            if _own(source, scope)[1].get(name) is ast.Global:
                break
            if name in bindings(source, scope):
                return scope
        scope = scope_of(source, scope)
    return source.tree


@memoized
def bindings(source: Source, scope: ast.AST) -> Mapping[str, Sequence[Binding]]:
    """Return a scope's variables. Star imports are under the name `*`."""
    own, declared = _own(source, scope)
    found = {name: list(places) for name, places in own.items() if name not in declared}
    rebound = _made_global(source) if scope is source.tree else _made_nonlocal(source, scope)
    for inner, name in rebound:
        found.setdefault(name, []).extend(_own(source, inner)[0].get(name, ()))
    return {name: places for name, places in found.items() if places}


def _made_global(source: Source) -> Iterator[tuple[ast.AST, str]]:
    """Yield the inner scopes that declare a name global, each with that name."""
    for statement in source.nodes(ast.Global):
        if (inner := scope_of(source, statement)) is not source.tree:
            yield from ((inner, name) for name in statement.names)


def _made_nonlocal(source: Source, scope: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """The same, for the names of a function that are declared nonlocal."""
    if not isinstance(scope, FUNCTIONS) or "nonlocal" not in source.text_of(scope):
        return
    for statement in (x for x in walk_in_order(scope) if isinstance(x, ast.Nonlocal)):
        inner = scope_of(source, statement)
        for name in statement.names:
            if _nonlocal_owner(source, inner, name) is scope:
                yield inner, name


def _nonlocal_owner(source: Source, inner: ast.AST, name: str) -> ast.AST | None:
    for outer in (x for x in source.ancestors(inner) if isinstance(x, FUNCTIONS)):
        own, declared = _own(source, outer)
        if name in own and name not in declared:
            return outer
    return None


@memoized
def _own(source: Source, scope: ast.AST) -> tuple[dict[str, list[Binding]], dict[str, type]]:
    """Return what a scope's own statements bind, and what they declare global or nonlocal."""
    found: dict[str, list[Binding]] = defaultdict(list)
    declared: dict[str, type] = {}
    for item in _scan(scope, _has_walrus(source, scope)):
        if isinstance(item, Binding):
            found[item.name].append(item)
        elif scope is not source.tree:
            declared |= dict.fromkeys(item.names, type(item))
    return dict(found), declared


def _has_walrus(source: Source, scope: Any) -> bool:
    if not hasattr(scope, "end_lineno") or isinstance(scope, TypeScope):
        return ":=" in source.text
    return ":=" in "".join(source.lines[scope.lineno - 1 : scope.end_lineno])


def _scan(scope: ast.AST, has_walrus: bool) -> Iterator[Binding | ast.Global | ast.Nonlocal]:
    if isinstance(scope, COMPREHENSIONS):
        for generator in scope.generators:
            yield from _targets(generator.target, generator, None)
        return
    if isinstance(scope, _CALLABLES):
        yield from (Binding(parameter.arg, parameter, scope) for parameter in parameters(scope))
    body = getattr(scope, "body", [])
    pending: list[ast.AST] = body[::-1] if isinstance(body, list) else [body]
    while pending:
        node = pending.pop()
        if isinstance(node, _BINDING_NOTHING):
            continue
        if isinstance(node, DEFINITIONS):
            yield Binding(node.name, node, node)
        elif isinstance(node, _DECLARATIONS):
            yield node
        else:
            if isinstance(node, _BINDERS):
                yield from (x for x in _bound_by(node) if not isinstance(x.node, ast.Attribute))
            # An expression binds a name only with `:=`.
            if has_walrus or not isinstance(node, ast.expr):
                pending += children(node)[::-1]


_BINDERS = (ast.stmt, ast.NamedExpr, ast.withitem, ast.ExceptHandler, ast.pattern)


def _bound_by(node: ast.AST) -> Iterator[Binding]:
    match node:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from _targets(target, node, value)
        case ast.AnnAssign() | ast.NamedExpr():
            yield from _targets(node.target, node, node.value)
        case ast.AugAssign() | ast.For() | ast.AsyncFor():
            yield from _targets(node.target, node, None)
        case ast.withitem(optional_vars=ast.expr() as target):
            yield from _targets(target, node, None)
        case ast.Import() | ast.ImportFrom():
            for alias in node.names:
                yield Binding(alias.asname or alias.name.partition(".")[0], alias, node)
        case (
            ast.ExceptHandler(name=str(name))
            | ast.MatchAs(name=str(name))
            | ast.MatchStar(name=str(name))
            | ast.MatchMapping(rest=str(name))
        ):
            yield Binding(name, node, node)


def _targets(target: ast.expr, origin: ast.AST, value: ast.expr | None) -> Iterator[Binding]:
    match target:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            yield Binding(name, target, origin, value)
        case ast.Starred(value=inner):
            yield from _targets(inner, origin, None)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
            starred = any(isinstance(item, ast.Starred) for item in (*parts, *values))
            lined_up = len(values) == len(parts) and not starred
            for index, part in enumerate(parts):
                yield from _targets(part, origin, values[index] if lined_up else None)


def attribute_bindings(function: Function) -> Iterator[Binding]:
    """Yield the assignments to attributes in a function and in the functions inside it."""
    pending: list[ast.AST] = [*reversed(function.body)]
    while pending:
        node = pending.pop()
        if isinstance(node, _BINDERS):
            yield from (x for x in _bound_by(node) if isinstance(x.node, ast.Attribute))
        if not isinstance(node, ast.expr | ast.ClassDef):
            pending += children(node)[::-1]


def receiver_of(method: Function) -> ast.arg | None:
    """Return a method's `self` or `cls`."""
    is_static = any(dotted(x) == "staticmethod" for x in method.decorator_list)
    return None if is_static else next(iter((*method.args.posonlyargs, *method.args.args)), None)


def receiver_class(source: Source, binding: Binding) -> ast.ClassDef | None:
    """Return the class of a method, if this binding is the method's `self` or `cls`."""
    method = binding.origin
    if not isinstance(method, FUNCTIONS) or receiver_of(method) is not binding.node:
        return None
    return owner if isinstance(owner := source.parent(method), ast.ClassDef) else None
