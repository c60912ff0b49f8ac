"""Follows a value back, through assignments, formatting, containers and helpers."""

import ast
from collections.abc import Hashable, Iterable
from typing import TypeGuard

from rubric.model.context import memoized
from rubric.model.limits import TRACE_STEPS
from rubric.model.steps import Steps
from rubric.python.analyses.security.formatting import Slot, pieces, placed
from rubric.python.analyses.security.library import through_library
from rubric.python.analyses.security.sanitisers import SAFE_JOINS
from rubric.python.analyses.security.senders import in_http_handler
from rubric.python.analyses.security.sources import (
    HANDLER_METHODS,
    OUTSIDE_VALUES,
    RECEIVERS,
    is_from_request,
    is_from_self,
    may_read_outside,
)
from rubric.python.analyses.security.taint import (
    ANY_ITEM,
    EACH,
    KEY,
    Mark,
    Taint,
    Taints,
    added,
    composed,
    distinct,
    held_in,
    joined_path,
    listed,
    marked,
    passed_as,
    pasted,
    taken,
)
from rubric.python.analyses.security.variables import captured, insertions, results_of, unpacking
from rubric.python.analyses.security.vetting import vetting_of
from rubric.python.semantic.bindings import Binding, lookup
from rubric.python.semantic.calls import callee, resolve
from rubric.python.semantic.flow.reaching import contributing, reaching
from rubric.python.semantic.project import Located, Module, Project
from rubric.python.semantic.queries import ran_out
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.routes import web_frameworks
from rubric.python.semantic.values import assigned_to_attribute
from rubric.python.syntax.nodes import given_values, parameters

_DEEPEST = 120
_MOST_HELPERS = 3
_MOST_CHANGES = 40


def traced(module: Module, node: ast.AST) -> Taints:
    """Return the values in an expression, heeding no tests. That is cheap, so ask it first."""
    return _tracer(module.project, False).trace(module, node)


def arriving(module: Module, node: ast.AST) -> Taints:
    """Return the values in an expression, with what the tests on their way have proven."""
    return traced(module, node) and _tracer(module.project, True).arriving(module, node)


def given_to(module: Module, call: ast.Call, parameter: ast.arg) -> Taints:
    """Like `arriving`, for what a call to a project function gives to one of its parameters."""
    return _tracer(module.project, True).argument(module, call, parameter)


@memoized
def _tracer(project: Project, vets: bool) -> "_Tracer":
    return _Tracer(vets)


class _Tracer:
    """Answers are in terms of the parameters around a node, so each holds for every caller."""

    def __init__(self, vets: bool) -> None:
        self._vets = vets
        self._known: dict[ast.AST, Taints] = {}
        self._arrived: dict[ast.AST, Taints] = {}
        self._merged: dict[Hashable, Taints] = {}
        self._steps = Steps(TRACE_STEPS)
        self._helpers = 0

    def arriving(self, module: Module, node: ast.AST) -> Taints:
        taints = self.trace(module, node)
        if not (taints and self._vets):
            return taints
        if node not in self._arrived:
            module.project.context.deadline.check()
            proven = (vetting_of(module, taint, traced).at(node) for taint in taints)
            self._arrived[node] = [
                x._replace(marks=x.marks | more) for x, more in zip(taints, proven, strict=True)
            ]
        return self._arrived[node]

    def trace(self, module: Module, node: ast.AST) -> Taints:
        if isinstance(node, ast.Constant):
            return []
        if node in self._known:
            return self._known[node]
        if self._steps.depth >= _DEEPEST:
            reason = f"a value takes over {_DEEPEST} steps, and was not followed to its source"
            module.project.side.cannot_check(module.path, reason, blocking=False)
            return []
        if not self._steps.take():
            return []
        module.project.context.deadline.check()
        # A value that depends on itself adds nothing the second time round.
        self._known[node] = []
        self._steps.depth += 1
        try:
            self._known[node] = distinct(self._expression(module, node))
        finally:
            self._steps.depth -= 1
        if self._steps.ran_out and not self._steps.depth:
            ran_out(module, [node], "where a value comes from")
        return self._known[node]

    def _expression(self, module: Module, node: ast.AST) -> Taints:
        def trace(inner: ast.AST) -> Taints:
            return self.trace(module, inner)

        def arriving(inner: ast.AST) -> Taints:
            return self.arriving(module, inner)

        if (row := pieces(module, node)) is not None:
            return [
                taint for slot in placed(module, row) for taint in self._filled(module, node, slot)
            ]
        match node:
            case ast.Name() | ast.Attribute() if name := _outside(module, node):
                return [Taint(Located(module, node), name)]
            case ast.Name():
                return self._variable(module, node)
            case ast.Attribute():
                return self._attribute(module, node)
            case ast.Call():
                return self._call(module, node)
            case ast.Subscript(value=whole, slice=ast.Slice()):
                return [x if x.held else taken([x], "slice()")[0] for x in trace(whole)]
            case ast.Subscript(value=whole, slice=index):
                return taken(trace(whole), f"[{_key(index)}]")
            case ast.BinOp(op=ast.Div(), left=left, right=right):
                return joined_path([trace(left), trace(right)], Mark.PATHLIKE)
            case ast.BinOp(op=ast.Sub() | ast.BitOr(), left=left, right=right):
                return trace(left) + (trace(right) if isinstance(node.op, ast.BitOr) else [])
            case ast.IfExp(body=one, orelse=other):
                return arriving(one) + arriving(other)
            case ast.BoolOp(op=op, values=values):
                choices = values if isinstance(op, ast.Or) else values[-1:]
                return [taint for choice in choices for taint in trace(choice)]
            case ast.Await(value=inner) | ast.NamedExpr(value=inner) | ast.Starred(value=inner):
                return trace(inner)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return [
                    taint
                    for index, item in enumerate(items)
                    for taint in (
                        listed(trace(item))
                        if isinstance(item, ast.Starred)
                        else held_in(trace(item), f"[{index}]")
                    )
                ]
            case ast.Dict(keys=keys, values=values):
                return [
                    taint
                    for key, value in zip(keys, values, strict=True)
                    for taint in (self._entry(module, key, value) if key else trace(value))
                ]
            case ast.ListComp(elt=item) | ast.SetComp(elt=item) | ast.GeneratorExp(elt=item):
                return held_in(arriving(item), ANY_ITEM)
            case ast.DictComp(key=key, value=value):
                return self._entry(module, key, value)
        return []

    def _filled(self, module: Module, node: ast.AST, slot: Slot) -> Taints:
        found = self.trace(module, slot.value)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return added(found, slot.marks, slot.site)
        found = taken(found, slot.step) if slot.step else found
        return pasted(composed(found, slot.marks), slot.site)

    def _entry(self, module: Module, key: ast.expr, value: ast.expr) -> Taints:
        values = held_in(self.arriving(module, value), f"{{{_key(key)}}}")
        return held_in(self.arriving(module, key), KEY) + values

    def _variable(self, module: Module, name: ast.Name) -> Taints:
        found: Taints = []
        every = lookup(module.source, name.id, name)
        if len(every) > _MOST_CHANGES:
            return self._shared(every[0].node, (x for b in every for x in self._bound(module, b)))
        bindings = contributing(module, name)
        for binding in bindings:
            for taint in self._bound(module, binding):
                if self._vets and len(bindings) > 1:
                    kept = vetting_of(module, taint, traced).kept(binding, name)
                    taint = taint._replace(marks=taint.marks | kept)
                found.append(taint)
        if any(isinstance(binding.origin, ast.AugAssign) for binding in bindings):
            found = added(found, Mark.NONE)
        return found + self._put_in(module, name)

    def _shared(self, key: Hashable, taints: Iterable[Taint]) -> Taints:
        """Give one answer for every read of a variable that changes too often to tell apart."""
        if key not in self._merged:
            self._merged[key] = []
            self._merged[key] = marked(distinct(taints), Mark.MERGED)
        return self._merged[key]

    def _bound(self, module: Module, binding: Binding) -> Taints:
        match binding:
            case Binding(node=ast.arg() as parameter) if value := captured(
                module.source, parameter
            ):
                return self.arriving(module, value)
            case Binding(node=ast.arg() as parameter):
                return [] if parameter.arg in RECEIVERS else [Taint(Located(module, parameter))]
            case Binding(value=ast.expr() as value):
                return self.arriving(module, value)
            case Binding(origin=ast.AugAssign(op=ast.Div(), value=value)):
                return joined_path([[], self.arriving(module, value)], Mark.PATHLIKE)
            case Binding(origin=ast.AugAssign(value=value)):
                return added(
                    self.arriving(module, value), Mark.FOLLOWS | Mark.NO_ROOT | Mark.URL_SAFE
                )
            case Binding(origin=ast.Assign(value=value) | ast.withitem(context_expr=value)):
                found = self.arriving(module, value)
            case Binding(
                origin=ast.For(iter=value)
                | ast.AsyncFor(iter=value)
                | ast.comprehension(iter=value)
            ):
                found = taken(self.trace(module, value), EACH)
            case _:
                return []
        for step in unpacking(module.source, binding.node):
            found = taken(found, step)
        return found

    def _put_in(self, module: Module, name: ast.Name) -> Taints:
        """Return what `append`, `update` and the like have put into a local container."""
        changes = insertions(module.source, name)
        if len(changes) > _MOST_CHANGES:
            return self._shared(changes[0], (x for c in changes for x in self._inserted(module, c)))
        earlier = (change for change in changes if change.lineno <= name.lineno)
        return [taint for change in earlier for taint in self._inserted(module, change)]

    def _inserted(self, module: Module, change: ast.AST) -> Taints:
        match change:
            case ast.Assign(targets=[ast.Subscript(slice=key)], value=value):
                return self._entry(module, key, value)
            case ast.Call(func=ast.Attribute(attr="extend"), args=[values]):
                return listed(self.arriving(module, values))
            case ast.Call(func=ast.Attribute(attr="update"), args=[values]):
                return self.arriving(module, values)
            case ast.Call(args=[*_, value]):
                return held_in(self.arriving(module, value), ANY_ITEM)
        return []

    def _attribute(self, module: Module, node: ast.Attribute) -> Taints:
        if _is_receiver(node.value):
            if node.attr == "request":
                return taken(self._receiver(module, node.value), ".request")
            if node.attr in ("path", "headers") and in_http_handler(module, node):
                return taken(taken(self._receiver(module, node.value), ".request"), f".{node.attr}")
            # What a constructor was given is configuration, but a handler may keep a request's.
            is_web = web_frameworks(module) and "request" in module.source.text
            stored = assigned_to_attribute(module, node) if is_web else []
            return [x for value in stored for x in self.arriving(*value) if is_from_request(x)]
        found = taken(self.trace(module, node.value), f".{node.attr}")
        if node.attr in ("name", "stem", "suffix"):
            return [
                marked([x], Mark.PATH_SAFE)[0] if Mark.PATHLIKE in x.marks else x for x in found
            ]
        return found

    def _receiver(self, module: Module, name: ast.Name) -> Taints:
        return [Taint(Located(module, x.node)) for x in reaching(module, name)]

    def _call(self, module: Module, call: ast.Call) -> Taints:
        match call.func:
            case ast.Attribute(value=owner, attr=name) if name in HANDLER_METHODS:
                if _is_receiver(owner):
                    key = f"[{_key(call.args[0])}]" if call.args else ANY_ITEM
                    return taken(taken(self._receiver(module, owner), f".{name}"), key)
        called = callee(module, call)
        match resolve(module, call.func):
            case Located(_, ast.ClassDef()):
                given = {x.arg: Located(module, x.value) for x in call.keywords if x.arg}
                fields = (called.arguments if called else given).items()
                return [x for name, at in fields for x in held_in(self.trace(*at), f".{name}")]
        if called is None:
            return through_library(module, call, lambda node: self.trace(module, node))
        home, function, _ = called
        # The project may be the very library that has the sanitiser.
        if f"{home.name}.{function.name}" in SAFE_JOINS:
            return []
        is_given = any(traced(module, value) for value in given_values(call))
        if self._helpers >= _MOST_HELPERS or not (is_given or may_read_outside(home, function)):
            return []
        self._helpers += 1
        results = [
            taint._replace(through=taint.through | {Located(home, function)})
            for value, slots in results_of(home, function)
            for taint in held_in(self.arriving(home, value), *slots)
        ]
        self._helpers -= 1
        own = parameters(function)
        found = []
        for result in results:
            origin = result.origin.node
            if isinstance(origin, ast.arg) and origin in own and not is_from_self(result):
                found += passed_as(result, self.argument(module, call, origin))
            else:
                found.append(result)
        return found

    def argument(self, module: Module, call: ast.Call, parameter: ast.arg) -> Taints:
        called = callee(module, call)
        assert called
        if given := called.arguments.get(parameter.arg):
            return self.arriving(*given)
        named = {value.node for value in called.arguments.values()}
        if parameter is called.function.args.vararg:
            extra = (value for value in call.args if value not in named)
            return [x for value in extra for x in held_in(self.arriving(module, value), ANY_ITEM)]
        found = []
        for keyword in call.keywords:
            if keyword.value in named:
                continue
            values = self.arriving(module, keyword.value)
            if parameter is called.function.args.kwarg:
                found += held_in(values, f"{{{keyword.arg}}}") if keyword.arg else values
            elif keyword.arg is None:
                found += taken(values, f"[{parameter.arg}]")
        return found


def _is_receiver(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and node.id in RECEIVERS


def _outside(module: Module, node: ast.AST) -> str | None:
    name = external_name(module, node)
    return name if name in OUTSIDE_VALUES else None


def _key(node: ast.AST) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ""
