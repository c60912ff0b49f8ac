"""Where a value comes from: local assignments, constants in other modules, `self` and helpers."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import partial
from http import HTTPStatus
from itertools import takewhile
from typing import Any

from rubric.model.context import memoized
from rubric.python.semantic.bindings import Binding, lookup, owner_of, receiver_class
from rubric.python.semantic.calls import callee, resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.inference import type_of
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name, sole_definition
from rubric.python.semantic.types import ClassObject
from rubric.python.syntax.nodes import dotted, last_word, parameters, returned_values

Given = Mapping[ast.AST, Located]
"""Values for parameters, by their `ast.arg`, when a function is read for one particular call."""

MUTATORS = ("pop", "popleft", "append", "add", "remove", "extend", "update", "insert", "clear")
"""The methods that change a collection in place."""

_MOST_HOPS_TO_ORIGIN = 12
_MOST_ORIGINS = 32
_LARGEST = 10_000


class Unknown(Enum):
    UNKNOWN = "unknown"


UNKNOWN = Unknown.UNKNOWN


def origins(module: Module, node: ast.AST, given: Given | None = None) -> list[Located]:
    """Return the expressions that a node's value may be, as far back as they can be followed.

    The trail ends at a literal, an operation, an external name or call, a definition, or the
    node that binds a name in some other way: a parameter, a loop's target, `x += 1`.
    A `with` target is taken to be its context expression.
    """
    return list(dict.fromkeys(found for found, _ in traced(module, node, given or {})))


def traced(module: Module, node: ast.AST, given: Given) -> list[tuple[Located, Given]]:
    """Like `origins`, with the parameter values under which each origin is to be read."""
    free = _traced_freely(module, node)
    if not given:
        return free
    if any(known or place.node in given for place, known in free):
        return list(_trace(module, node, given))
    return [(place, given) for place, _ in free]


@memoized
def _traced_freely(module: Module, node: ast.AST) -> list[tuple[Located, Given]]:
    return list(_trace(module, node, {}))


def _trace(module: Module, node: ast.AST, given: Given) -> Iterator[tuple[Located, Given]]:
    pending = [(Located(module, node), given, _MOST_HOPS_TO_ORIGIN)]
    seen: dict[tuple[Located, int], Given] = {}
    while pending:
        here, known, steps = pending.pop()
        if (visit := (here, id(known))) in seen:
            continue
        # Holding on to the mapping keeps its id from being used again.
        seen[visit] = known
        further, known = _step(here, known) if steps and len(seen) < _MOST_ORIGINS else ([], known)
        pending += [(place, known, steps - 1) for place in reversed(further)]
        if not further:
            yield here, known


def _step(here: Located, given: Given) -> tuple[list[Located], Given]:
    module, node = here
    match node:
        case ast.arg() if node in given:
            return [given[node]], given
        case ast.IfExp(body=one, orelse=other):
            return [Located(module, one), Located(module, other)], given
        case ast.BoolOp(op=ast.Or(), values=choices):
            return [Located(module, choice) for choice in choices], given
        case ast.Await(value=value) | ast.NamedExpr(value=value):
            return [Located(module, value)], given
        case ast.Call() if (called := callee(module, node)) and called.function.name != "__init__":
            values = returned_values(called.function)
            return [Located(called.module, x) for x in values], given_by(module, node, given)
        case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            return [], given
        case ast.Name(ctx=ast.Load()):
            found = reaching(module, node)
            if found and not any(isinstance(binding.node, ast.alias) for binding in found):
                return [Located(module, _bound_value(binding)) for binding in found], given
        case ast.Attribute() if _may_be_set_elsewhere(module, node):
            return [], given
        case ast.Attribute() if held := _held_by(module, node):
            return held, given
    target = resolve(module, node) if isinstance(node, ast.Name | ast.Attribute) else None
    return ([target] if isinstance(target, Located) and target != here else []), given


def given_by(module: Module, call: ast.Call, outer: Given | None = None) -> Given:
    """Return the parameter values for reading a project function as this call runs it."""
    called = callee(module, call)
    if called is None:
        return outer or {}
    passed = {p: called.arguments.get(p.arg) for p in parameters(called.function)}
    return {**(outer or {}), **{parameter: value for parameter, value in passed.items() if value}}


def _bound_value(binding: Binding) -> ast.AST:
    if isinstance(binding.origin, ast.withitem) and binding.origin.optional_vars is binding.node:
        return binding.origin.context_expr
    return binding.value or binding.node


def _may_be_set_elsewhere(module: Module, node: ast.Attribute) -> bool:
    """The class of an object that is handed in does not say what its attribute holds by now."""
    if sole_definition(module, node) or _own_classes(module, node):
        return False
    return not all(
        isinstance(x, ClassObject) or getattr(x, "exact", False)
        for x in type_of(module, node.value)
    )


@memoized
def _held_by(module: Module, node: ast.Attribute) -> list[Located]:
    """Return what an object's attribute may hold, if that is more than its class says."""
    assigned, default = assigned_to_attribute(module, node), resolve(module, node)
    if not isinstance(default, Located) or not isinstance(default.node, ast.expr):
        return assigned
    # A field of a dataclass or a model holds its default, or whatever its maker passed.
    home = default.module
    declaration = home.source.parent(default.node)
    owner = declaration and home.source.parent(declaration)
    if isinstance(declaration, ast.AnnAssign) and isinstance(owner, ast.ClassDef):
        is_constant = (dotted(declaration.target) or "").isupper()
        if (owner.decorator_list or owner.bases) and not is_constant:
            return [default, Located(home, declaration.target), *assigned]
    # Until a method sets it, the attribute has the class's value.
    makers = {getattr(x.module.source.enclosing_function(x.node), "name", "") for x in assigned}
    return [default, *assigned] if assigned and "__init__" not in makers else assigned


@memoized
def assigned_to_attribute(module: Module, node: ast.Attribute) -> list[Located]:
    """Return what the methods of a class and its bases assign to this `self.name`."""

    return [
        Located(cls.module, store.value or store.origin)
        for owner in _own_classes(module, node)
        for cls in owner.project_mro
        for store in (*cls.stores.get(node.attr, ()), *cls.updates.get(node.attr, ()))
    ]


def _own_classes(module: Module, node: ast.Attribute) -> list[Class]:
    """Return the class of the method whose `self` or `cls` an attribute is read on."""
    found = lookup(module.source, node.value.id, node) if isinstance(node.value, ast.Name) else ()
    owners = (receiver_class(module.source, binding) for binding in found)
    return [Class(module, owner) for owner in owners if owner]


def constant(module: Module, node: ast.AST, given: Given | None = None) -> Any:
    """Return the one value that a node always has, or UNKNOWN. Lists and sets come as tuples."""
    return _constant(module, node, given or {}, [_MOST_ORIGINS * _MOST_HOPS_TO_ORIGIN])


def _constant(module: Module, node: ast.AST, given: Given, fuel: list[int]) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    fuel[0] -= 4
    if fuel[0] < 0:
        return UNKNOWN
    values = (_evaluate(*place, known, fuel) for place, known in traced(module, node, given))
    first = next(values, UNKNOWN)
    return first if first is UNKNOWN or all(_is_same(x, first) for x in values) else UNKNOWN


def _is_same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and bool(one == other)


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: lambda base, exponent: float(base) ** exponent,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
_CONVERSIONS: dict[str | None, Callable[..., Any]] = {
    "builtins.int": int,
    "builtins.float": float,
    "builtins.bool": bool,
    "builtins.range": lambda *ends: tuple(x) if len(x := range(*ends)) <= _LARGEST else UNKNOWN,
    **{f"builtins.{name}": tuple for name in ("tuple", "list", "set", "frozenset")},
}


def _evaluate(module: Module, node: ast.AST, given: Given, fuel: list[int]) -> Any:
    def apply(function: Callable[..., Any], operands: Sequence[ast.AST]) -> Any:
        each = (_constant(module, operand, given, fuel) for operand in operands)
        values = list(takewhile(lambda value: value is not UNKNOWN, each))
        repeats = function is operator.mul and not all(isinstance(x, int | float) for x in values)
        if repeats or len(values) < len(operands):
            return UNKNOWN
        try:
            return function(*values)
        except (ArithmeticError, TypeError, ValueError):
            return UNKNOWN

    match node:
        case ast.Constant(value=value):
            return value
        case ast.List() | ast.Set() if is_changed_in_place(module, node):
            return UNKNOWN
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return apply(lambda *values: values, items)
        case ast.JoinedStr(values=parts):
            return apply(lambda *values: "".join(map(str, values)), parts)
        case ast.FormattedValue(value=inner, format_spec=None, conversion=-1):
            return apply(str, [inner])
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return apply(OPERATORS[type(op)], [operand])
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return apply(OPERATORS[type(op)], [left, right])
        case ast.Call(args=args, keywords=[]) if called_name(module, node) in _CONVERSIONS:
            return apply(_CONVERSIONS[called_name(module, node)], args)
    owner, _, member = (external_name(module, node) or "").rpartition(".")
    if owner == "http.HTTPStatus" and member in HTTPStatus.__members__:
        return HTTPStatus[member].value
    return float("inf") if (owner, member) == ("math", "inf") else UNKNOWN


def is_changed_in_place(module: Module, collection: ast.AST) -> bool:
    match module.source.parent(collection):
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return _variable(module, target) in _changed_in_place(module, last_word(target))
    return False


@memoized
def _changed_in_place(module: Module, name: str) -> set[tuple[ast.AST | None, str | None]]:
    near = partial(module.source.nodes_near, words=[name])
    changed = [x.value for x in near(ast.Attribute) if x.attr in MUTATORS]
    changed += [x.value for x in near(ast.Subscript) if not isinstance(x.ctx, ast.Load)]
    return {_variable(module, node) for node in changed if last_word(node) == name}


def _variable(module: Module, node: ast.expr) -> tuple[ast.AST | None, str | None]:
    scope = owner_of(module.source, node.id, node) if isinstance(node, ast.Name) else None
    return scope, dotted(node)
