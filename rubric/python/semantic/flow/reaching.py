"""Which bindings a variable may hold where it is read."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from rubric.model.context import memoized
from rubric.python.semantic.bindings import Binding, bindings, lookup, owner_of, scope_of
from rubric.python.semantic.flow.graph import (
    Graph,
    Step,
    flow_graph,
    reachable_from,
    step_at,
    step_in,
)
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, Function, start_of, walk
from rubric.python.syntax.source import Source

_SKIPPABLE = (ast.IfExp, ast.BoolOp, ast.ListComp, ast.SetComp, ast.DictComp)
_MOST_BINDINGS = 20_000
"""The table takes memory by the square of this."""


@memoized
def reaching(module: Module, name: ast.Name) -> Sequence[Binding]:
    """Return the bindings whose value a name may hold where it is read, in source order."""
    every = lookup(module.source, name.id, name)
    return (len(every) > 1 and _arriving(module.source, name)) or every


def reads_of(module: Module, target: ast.Name | ast.arg) -> list[ast.Name] | None:
    """Return the names that may read what a function's variable is given here.

    None means that code out of sight may: it is no local variable, or `locals()` is called.
    """
    source, name = module.source, target.id if isinstance(target, ast.Name) else target.arg
    scope = owner_of(source, name, target)
    if not isinstance(scope, FUNCTIONS) or scope is not scope_of(source, target):
        return None
    names = _names_in(source, scope)
    if not names.keys().isdisjoint(("locals", "vars", "eval", "exec")):
        return None
    used = (
        node
        for node in names.get(name, ())
        if not isinstance(node.ctx, ast.Store) or isinstance(source.parent(node), ast.AugAssign)
    )
    return [node for node in used if any(x.node is target for x in reaching(module, node))]


@memoized
def _names_in(source: Source, function: Function) -> dict[str, list[ast.Name]]:
    found = defaultdict(list)
    for node in walk(function):
        if isinstance(node, ast.Name):
            found[node.id].append(node)
    return found


def contributing(module: Module, name: ast.Name) -> list[Binding]:
    """Return the bindings that a name may hold, and those that a `+=` among them adds to."""
    found = dict.fromkeys(reaching(module, name))
    pending = list(found)
    while pending:
        binding = pending.pop()
        if isinstance(binding.origin, ast.AugAssign) and isinstance(binding.node, ast.Name):
            fresh = [x for x in reaching(module, binding.node) if x not in found]
            found |= dict.fromkeys(fresh)
            pending += fresh
    return list(found)


def is_unbound(module: Module, read: ast.Name) -> bool:
    """Tell whether a scope's own variable has no value when a read of it first runs."""
    source = module.source
    if (found := _arriving(source, read)) is None:
        return False
    scope = owner_of(source, read.id, read)
    step, table = step_in(source, scope, read), _table(source, scope)
    if any(table.step_of[x].index < step.index or _precedes(source, x, read) for x in found):
        return False
    # What is left comes round in a loop, which cannot help a read that its first pass must make.
    plain = (x for x in contributing(module, read) if not isinstance(x.origin, ast.AugAssign))
    later = {table.step_of[x] for x in plain if found and x in table.step_of}
    if later and _may_be_skipped(source, read):
        return False
    return not later or (later - {step}).isdisjoint(
        reachable_from(flow_graph(source, scope).entry, avoiding=step)
    )


def binding_steps(source: Source, read: ast.Name) -> set[Step]:
    """Return the steps that bind the variable. There are none if flow says nothing of the read."""
    if _arriving(source, read) is None:
        return set()
    table = _table(source, owner_of(source, read.id, read))
    return {table.step_of[x] for x in lookup(source, read.id, read) if x in table.step_of}


def _arriving(source: Source, read: ast.Name) -> list[Binding] | None:
    """None means that the read runs at some other time than its scope's statements, or never."""
    scope = owner_of(source, read.id, read)
    if not isinstance(scope, (*DEFINITIONS, ast.Module)) or not _runs_with(source, read, scope):
        return None
    step, table = step_in(source, scope, read), _table(source, scope)
    if (state := table.before.get(step)) is None or read.id not in table.masks:
        return None
    return [
        binding
        for binding in bindings(source, scope)[read.id]
        if state & table.bits.get(binding, 0)
        or (table.step_of.get(binding) is step and _precedes(source, binding, read))
    ]


def _runs_with(source: Source, node: ast.AST, scope: ast.AST) -> bool:
    for inner, outer in source.steps_out(node):
        if outer is scope:
            return True
        match outer:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if isinstance(inner, ast.stmt):
                return False
            case ast.Lambda() if inner is outer.body:
                return False
            case ast.GeneratorExp() if scope_of(source, node) is not scope:
                return False
    return False


def _precedes(source: Source, binding: Binding, read: ast.Name) -> bool:
    """Tell whether a binding can come before a read within one step."""
    origin, around = binding.origin, {read, *source.ancestors(read)}
    if isinstance(origin, ast.NamedExpr):
        return origin not in around and step_at(source, origin)[1] is step_at(source, read)[1]
    if isinstance(origin, ast.pattern):
        return step_at(source, origin)[1] is step_at(source, read)[1]
    is_target = isinstance(origin, ast.Assign | ast.AnnAssign) and origin.value not in around
    return is_target and origin in around and start_of(binding.node) < start_of(read)


def _may_be_skipped(source: Source, node: ast.AST) -> bool:
    expressions = takewhile(lambda outer: not isinstance(outer, ast.stmt), source.ancestors(node))
    return any(isinstance(outer, (*_SKIPPABLE, ast.GeneratorExp)) for outer in expressions)


class _Table:
    """Reaching definitions for all of a scope's variables at once, with a bit for each binding."""

    def __init__(self, source: Source, scope: ast.AST) -> None:
        self.bits: dict[Binding, int] = {}
        self.masks: dict[str, int] = {}
        self.step_of: dict[Binding, Step] = {}
        self.before: dict[Step, int] = {}
        """Steps that nothing reaches are left out."""
        self._gives: dict[Step, int] = defaultdict(int)
        self._ends: dict[Step, list[str]] = defaultdict(list)
        self._partway: set[Step] = set()
        graph, variables = flow_graph(source, scope), bindings(source, scope)
        if sum(map(len, variables.values())) <= _MOST_BINDINGS:
            for name, places in variables.items():
                self._enter(source, graph, name, [x for x in places if not x.is_declaration])
            for step in graph.steps:
                self._ends[step] += _deleted_by(step)
            self._solve(graph)

    def _enter(self, source: Source, graph: Graph, name: str, places: list[Binding]) -> None:
        found = [
            (graph, graph.entry) if isinstance(x.node, ast.arg) else step_at(source, x.node)
            for x in places
        ]
        # Any call may run a function that binds the name through `global` or `nonlocal`.
        if any(home is not graph for home, _ in found):
            return
        self.masks[name] = 0
        for binding, (_, step) in zip(places, found, strict=True):
            bit = self.bits[binding] = 1 << len(self.bits)
            self.masks[name] |= bit
            self.step_of[binding] = step
            is_early = isinstance(binding.origin, ast.NamedExpr | ast.pattern)
            if is_early or self._gives[step]:
                self._partway.add(step)
            self._gives[step] |= bit
            if not isinstance(binding.origin, ast.pattern) and not (
                is_early and _may_be_skipped(source, binding.origin)
            ):
                self._ends[step].append(name)

    def _solve(self, graph: Graph) -> None:
        self.before[graph.entry] = 0
        again = True
        while again:
            again = False
            for step in graph.steps:
                if (state := self.before.get(step)) is None:
                    continue
                after = state
                for name in self._ends[step]:
                    after &= ~self.masks.get(name, 0)
                after = after | gives if (gives := self._gives.get(step)) else after
                for target in step.next:
                    if not target.gate or target.gate in self.before:
                        again |= self._flow(after, target) and target.index <= step.index
                if step.raises_to:
                    self._flow(state | after if step in self._partway else state, step.raises_to)

    def _flow(self, state: int, target: Step) -> bool:
        """Tell whether the target has learned something."""
        known = self.before.get(target)
        self.before[target] = state if known is None else known | state
        return self.before[target] != known


def _deleted_by(step: Step) -> list[str]:
    match step.kind, step.node:
        case "handled", ast.ExceptHandler(name=str(name)):
            return [name]
        case "run", ast.Delete(targets):
            parts = (part for target in targets for part in getattr(target, "elts", [target]))
            return [part.id for part in parts if isinstance(part, ast.Name)]
    return []


@memoized
def _table(source: Source, scope: ast.AST) -> _Table:
    return _Table(source, scope)
