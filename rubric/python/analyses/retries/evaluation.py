"""The value of an expression in one pass of a retry, as far as it can be told without running."""

import ast
import operator
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, NamedTuple

from rubric.model.context import memoized
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.abstract_values import (
    Abstract,
    Error,
    Frame,
    Response,
    Trait,
    Variables,
    are_known,
    arithmetic,
    blend,
    either,
    truth,
)
from rubric.python.analyses.retries.arguments import GivenPairs, is_of_an_object
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.exceptions import UNRESOLVED, exception_classes, is_caught
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.known_exceptions import package_of
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.values import UNKNOWN, Given, constant, is_changed_in_place, traced
from rubric.python.syntax.nodes import children, dotted, walk

_MOST_NODES = 120
_LONGEST_RANGE = 1000
_UNREAD = Abstract(Trait.FOREIGN | Trait.FAILURE)
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda member, group: member in group,
    ast.NotIn: lambda member, group: member not in group,
}
_PURE_PACKAGES = ("builtins", "math", "datetime", "email", "os", "json", "itertools")
_PURE_METHODS = ("get", "total_seconds", "strip", "lower", "upper", "isdigit", "pop", "popleft")


def value_of(frame: Frame, node: ast.AST, variables: Variables) -> Any:
    return _Evaluation(frame, variables, [_MOST_NODES]).value(node)


@memoized
def tells_statuses_apart(module: Module, code: ast.AST) -> bool:
    members = (*libraries.STATUS_ATTRIBUTES, *libraries.STATUS_FLAGS)
    named = (
        x.attr if isinstance(x, ast.Attribute) else getattr(x, "value", "") for x in walk(code)
    )
    return any(name in members for name in named)


@memoized
def _outside_value(module: Module, node: ast.AST, given: GivenPairs) -> Any:
    return _Evaluation(Frame(module, dict(given)), {}, [_MOST_NODES], False).traced_value(node)


class _Evaluation(NamedTuple):
    frame: Frame
    variables: Variables
    fuel: list[int]
    in_pass: bool = True

    def value(self, node: ast.AST) -> Any:
        self.fuel[0] -= 1
        if self.fuel[0] < 0:
            return _UNREAD
        match node:
            case _ if node in self.variables:
                return self.variables[node]
            case ast.Constant(value=value):
                return value
            case ast.Name() | ast.Attribute() if (name := dotted(node)) in self.variables:
                return self.variables[name or ""]
            case ast.Attribute(value=owner, attr=name) if self._is_local(owner):
                return self._member(self.value(owner), name, node)
            case ast.Name() | ast.Attribute():
                return self._from_outside(node)
            case ast.Await(value=inner) | ast.NamedExpr(value=inner):
                return self.value(inner)
            case ast.Call():
                return self._call(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.BoolOp():
                return self._choice(node)
            case ast.IfExp(test=test, body=one, orelse=other):
                if (holds := truth(condition := self.value(test))) is not None:
                    return self.value(one if holds else other)
                return blend([condition, self.value(one), self.value(other)])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                holds = truth(inner_value := self.value(operand))
                return inner_value if holds is None else not holds
            case ast.BinOp(left=left, op=op, right=right):
                return arithmetic(op, self.value(left), self.value(right))
            case ast.Lambda():
                return Abstract(Trait.FOREIGN)
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                return self._collection(items)
        parts = [self.value(child) for child in children(node)]
        if isinstance(node, ast.Dict) and not parts:
            return ()
        return blend(parts)

    def _collection(self, items: list[ast.expr]) -> Any:
        parts: list[Any] = []
        for item in items:
            if isinstance(item, ast.Starred):
                spread = self.value(item.value)
                parts += spread if isinstance(spread, tuple) else [blend([spread])]
            else:
                parts.append(self.value(item))
        return (
            tuple(parts)
            if are_known(parts) or any(isinstance(x, Response | Error) for x in parts)
            else blend(parts)
        )

    def _is_local(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute) and dotted(node) not in self.variables:
            node = node.value
        return dotted(node) is None or dotted(node) in self.variables

    def _member(self, owner: Any, name: str, node: ast.AST | None = None) -> Any:
        reply = owner.reply if isinstance(owner, Error) else owner
        if isinstance(reply, Response):
            if name in libraries.STATUS_ATTRIBUTES:
                return reply.status
            if name in libraries.STATUS_FLAGS:
                return reply.status in libraries.STATUS_FLAGS[name]
            if name == "response":
                return reply
            # To go round on the body of a good answer is polling. On a header, it need not be.
            if reply.status < 400 and name != "headers":
                return Abstract()
        if isinstance(owner, Error) and name == "response" and owner.kind[0].startswith("requests"):
            return Abstract(Trait.FAILURE) if "requests.HTTPError" in owner.kind else None
        if node and isinstance(owner, Abstract) and not (owner.traits or owner.variables):
            return self._from_outside(node)
        return blend([owner, name], Trait.STATE)

    def _from_outside(self, node: ast.AST) -> Any:
        """Return the value of a name that this pass has not set. Every path finds the same."""
        if not self.in_pass:
            return self.traced_value(node)
        return _outside_value(self.frame.module, node, tuple(self.frame.given.items()))

    def traced_value(self, node: ast.AST) -> Any:
        module, given, _ = self.frame
        found = reaching(module, node) if isinstance(node, ast.Name) else ()
        # `origins` would give both arms of a conditional.
        if len(found) == 1 and isinstance(found[0].value, ast.IfExp):
            return self._elsewhere(Located(module, found[0].value), given)
        values = [self._origin(place, known) for place, known in traced(module, node, given)]
        value = either(values, Trait.STATE)
        # An empty collection gets filled, and an object's switches get set from outside.
        is_switch = (value in (None, 0) or value is True) and is_of_an_object(module, node)
        return Abstract(Trait.STATE) if value == () or is_switch else value

    def _origin(self, place: Located, given: Given) -> Any:
        module, node = place
        self.fuel[0] -= 1
        if self.fuel[0] < 0:
            return _UNREAD
        if (known := constant(module, node, given)) is not UNKNOWN:
            return known
        match node, module.source.parent(node):
            case ast.Name(ctx=ast.Store()), ast.AugAssign(value=step):
                earlier = [b.value for b in lookup(module.source, node.id, node) if b.value]
                parts = [self._elsewhere(Located(module, x), given) for x in (step, *earlier)]
                return blend(parts, Trait.STATE)
            case ast.Name(ctx=ast.Store()), ast.For(iter=items) | ast.comprehension(iter=items):
                return blend([self._elsewhere(Located(module, items), given)])
            case ((ast.List() | ast.Set()), _) if is_changed_in_place(module, node):
                return blend([self._elsewhere(place, given)], Trait.STATE)
            case ast.arg(), _:
                return Abstract()
            case ast.Name() | ast.Attribute() | ast.stmt(), _:
                return _named_status(external_name(module, node) or "") or Abstract(Trait.STATE)
        return self._elsewhere(place, given)

    def _elsewhere(self, place: Located, given: Given) -> Any:
        return _Evaluation(Frame(place.module, given), {}, self.fuel, False).value(place.node)

    def _call(self, call: ast.Call) -> Any:
        module, given, _ = self.frame
        name = external_name(module, call.func) or ""
        values = [self.value(x) for x in (*call.args, *(k.value for k in call.keywords))]
        fresh = Trait.FRESH if self.in_pass else Trait.NONE
        match name.removeprefix("builtins."), values:
            case "isinstance", [Error(kind=kind), _]:
                wanted = exception_classes(module, call.args[1], given)
                unsure = any(other[0].startswith(UNRESOLVED) for other in wanted)
                return is_caught(kind, wanted) or (unsure and Abstract(Trait.FAILURE))
            case "getattr", [Error() | Response() as owner, str(member), *fallback]:
                return self._member(owner, member)
            case "getattr", [None, _, fallback]:
                return fallback
            case "hasattr", [Error(reply=Response()), "response"]:
                return True
            case "int" | "float", [int() | float() as number]:
                return number
            case "min", [_, _, *_] if _is_capped_by_clock(values):
                return blend(values, Trait.CAPPED)
            case "str", [int() as number]:
                return str(number)
            case "bool", [only] if truth(only) is not None:
                return truth(only)
            case "tuple" | "list" | "set" | "frozenset", [tuple() as items]:
                return items
            case "range", [*bounds] if 0 < len(bounds) < 3 and all(type(x) is int for x in bounds):
                return (
                    tuple(span) if (span := range(*bounds))[:_LONGEST_RANGE] == span else Abstract()
                )
            case "random.uniform" | "random.randint", [low, high] if are_known(values):
                if low == high:
                    return low
        if name.startswith(libraries.RANDOM_SOURCES):
            return blend(values, Trait.RANDOM | fresh)
        if name.startswith(libraries.CLOCKS):
            return blend(values, Trait.FOREIGN | fresh)
        if package_of(name) in _PURE_PACKAGES and name != "builtins.next":
            return blend(values)
        if isinstance(call.func, ast.Attribute) and not name:
            owner = self.value(call.func.value)
            if call.func.attr in ("getcode", "json", "read", "text"):
                return self._member(owner, call.func.attr)
            match owner, call.func.attr, values:
                case str(), "upper" | "lower" as method, []:
                    return getattr(owner, method)()
                case str(), "startswith", [str(prefix)]:
                    return owner.startswith(prefix)
            if call.func.attr in _PURE_METHODS:
                return blend([owner, *values], Trait.STATE)
            values.append(owner)
        return blend(values, Trait.FOREIGN)

    def _comparison(self, node: ast.Compare) -> Any:
        values = [self.value(operand) for operand in (node.left, *node.comparators)]
        steps = zip(node.ops, values, values[1:], strict=False)
        if any(isinstance(value, Abstract) for value in values):
            # A status that is looked up in an unknown collection leaves the answer open.
            is_status = any(type(value) is int and 200 <= value < 600 for value in values[:1])
            return blend(values, Trait.FAILURE if is_status else Trait.NONE)
        try:
            return all(_COMPARISONS[type(op)](left, right) for op, left, right in steps)
        except TypeError:
            return blend(values, Trait.FOREIGN)

    def _choice(self, node: ast.BoolOp) -> Any:
        decisive, undecided = isinstance(node.op, ast.Or), []
        for operand in node.values:
            holds = truth(value := self.value(operand))
            if holds is None:
                undecided.append(value)
            elif holds is decisive:
                return value if isinstance(value, bool) or not undecided else blend(undecided)
        return blend(undecided) if undecided else value


def _is_capped_by_clock(values: list[Any]) -> bool:
    unread = [x.traits for x in values if isinstance(x, Abstract) and Trait.FOREIGN in x.traits]
    return len(unread) == 1 and Trait.FRESH in unread[0]


def _named_status(name: str) -> int | None:
    """Read `requests.codes.not_found`, `httpx.codes.OK` and `status.HTTP_404_NOT_FOUND`."""
    owner, _, member = name.rpartition(".")
    if numbered := re.match(r"HTTP_(\d{3})_", member):
        return int(numbered[1])
    status = HTTPStatus.__members__.get(member.upper())
    return status.value if status and owner.endswith((".codes", "http.client")) else None
