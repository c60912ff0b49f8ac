"""Loops and recursive functions that may be retries, and how to play one pass of each."""

import ast
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from rubric.facts.retries import Outcome
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.abstract_values import Abstract, Frame, Trait, Variables, blend
from rubric.python.analyses.retries.arguments import Entry, configured, entered_by
from rubric.python.analyses.retries.candidates import LoopNode, calls_to_itself, own_nodes
from rubric.python.analyses.retries.evaluation import value_of
from rubric.python.analyses.retries.paths import Path
from rubric.python.analyses.retries.simulation import ITEM, Attempt, Simulation, changed_by
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.calls import callee
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import UNKNOWN, Given, constant, origins
from rubric.python.syntax.nodes import (
    Function,
    defaults,
    dotted,
    last_word,
    parameters,
    walk,
    walk_body,
)


class Cycle(ABC):
    style: str

    def __init__(self, module: Module, node: LoopNode | Function, given: Given) -> None:
        self.frame = Frame(module, given)
        self.node = node
        self.place = Located(module, node)
        self.start: dict[str | ast.AST, Any] = self._variables()
        """The variables that differ between passes, as a pass finds them."""

    @abstractmethod
    def _variables(self) -> dict[str | ast.AST, Any]: ...

    @abstractmethod
    def initial(self, name: str) -> Any:
        """Return the constant that a variable holds in the first pass, or UNKNOWN."""

    @abstractmethod
    def play(self, outcome: Outcome, attempt: Attempt, start: Variables) -> list[Path]:
        """Return every path through a pass. Those that lead to another end in `again`."""

    @property
    def is_finite(self) -> bool:
        """Whether it ends whatever its body does."""
        return self._has_deadline

    @cached_property
    def _has_deadline(self) -> bool:
        """It is cancelled in time, by a scope around it or by a caller in its module."""
        module, source = self.frame.module, self.frame.module.source
        holder = (self.node, *source.ancestors(self.node))
        name = next((x.name for x in holder if isinstance(x, ast.AsyncFunctionDef)), None)
        callers = source.named([name], ast.Call) if name else []
        for outer in (x for node in (self.node, *callers) for x in source.ancestors(node)):
            setters = [x.context_expr for x in getattr(outer, "items", ())] or [outer]
            calls = (x for x in setters if isinstance(x, ast.Call))
            if any(called_name(module, x) in libraries.DEADLINES for x in calls):
                return True
        return False

    def changed(self, path: Path) -> set[str]:
        now = path.variables
        return {ITEM, *(str(k) for k, value in self.start.items() if now.get(k) is not value)}


class Loop(Cycle):
    style = "loop"
    node: LoopNode

    def _variables(self) -> dict[str | ast.AST, Any]:
        found: dict[str | ast.AST, Any] = {}
        header = [self.node.test] if isinstance(self.node, ast.While) else []
        for node in walk_body(*header, *self.node.body):
            if (holder := _written(node)) and (name := dotted(holder)):
                counted = isinstance(self.frame.module.source.parent(node), ast.AugAssign)
                # Another thread or a signal handler may set an attribute.
                traits = Trait.FOREIGN if "." in name and not counted else Trait.NONE
                earlier = [value_of(self.frame, x, {}) for x in self._set_before(name)]
                random = blend(earlier).traits & Trait.RANDOM
                found[name] = Abstract(traits | random, frozenset({name}))
        for name in self._compared() - found.keys():
            # It looks like a counter, though nothing advances it.
            if any(getattr(x, "value", None) in (0, 1) for x in self._set_before(name)):
                found[name] = Abstract(variables=frozenset({name}))
        if isinstance(self.node, ast.For):
            item = blend([*self._items(), Abstract(variables=frozenset({ITEM}))])
            found |= {x.id: item for x in walk_body(self.node.target) if isinstance(x, ast.Name)}
        return found

    def _compared(self) -> set[str]:
        tests = (x for x in own_nodes(self.node) if isinstance(x, ast.Compare))
        return {x.left.id for x in tests if isinstance(x.left, ast.Name) and x.left.id.islower()}

    def _set_before(self, name: str) -> list[ast.expr]:
        found = lookup(self.frame.module.source, name, self.node)
        return [b.value for b in found if b.value and b.value.lineno < self.node.lineno][-1:]

    def initial(self, name: str) -> Any:
        module, given, _ = self.frame
        nodes = [*self._set_before(name), *(b.node for b in lookup(module.source, name, self.node))]
        if nodes and isinstance(nodes[0], ast.Dict) and not nodes[0].keys:
            return ()
        return constant(module, nodes[0], given) if nodes else UNKNOWN

    @cached_property
    def generator(self) -> Entry | None:
        """The project's generator function that a `for` loop takes its items from."""
        module, given, _ = self.frame
        items = self.node.iter if isinstance(self.node, ast.For) else None
        if isinstance(items, ast.Call) and called_name(module, items) == "builtins.enumerate":
            items = items.args[0] if items.args else None
        made = configured(module, items, given) if items else []
        return entered_by(*made[0]) if len(made) == 1 else None

    @property
    def iterator_may_wait(self) -> bool:
        if isinstance(self.node, ast.While):
            return False
        is_plain = (
            last_word(self.node.iter) in ("range", "count")
            if isinstance(self.node.iter, ast.Call)
            else False
        )
        items = value_of(self.frame, self.node.iter, {})
        return not is_plain and isinstance(items, Abstract)

    def _items(self) -> list[Any]:
        assert isinstance(self.node, ast.For)
        if entry := self.generator:
            nodes = walk(entry.function)
            yielded = [x.value for x in nodes if isinstance(x, ast.Yield) and x.value]
            return [value_of(Frame(entry.module, entry.given), x, {}) for x in yielded]
        if called_name(self.frame.module, self.node.iter) in libraries.ENDLESS_ITERATORS:
            return []
        return [value_of(self.frame, self.node.iter, {})]

    @cached_property
    def is_finite(self) -> bool:
        module, given, _ = self.frame
        if self._has_deadline or isinstance(self.node, ast.While):
            return self._has_deadline
        if entry := self.generator:
            nodes = walk(entry.function)
            endless = any(
                isinstance(x, ast.While) and constant(module, x.test) is True for x in nodes
            )
            return not endless or any(
                isinstance(x, ast.Return | ast.Break | ast.Raise) for x in nodes
            )
        made = configured(module, self.node.iter, given)
        only = len(made) == 1 == len(origins(module, self.node.iter, given))
        return not (only and called_name(*made[0].place) in libraries.ENDLESS_ITERATORS)

    def play(self, outcome: Outcome, attempt: Attempt, start: Variables) -> list[Path]:
        simulation = Simulation(outcome, attempt)
        paths = []
        for path in simulation.block(self.frame, self.node.body, [Path(start)]):
            if path.ending not in ("", "continue"):
                paths.append(path)
            elif isinstance(self.node, ast.For):
                paths.append(path._replace(ending="again"))
            else:
                tested = simulation.branch(self.frame, self.node.test, path._replace(ending=""))
                paths += [p._replace(ending=p.ending or "again") if x else p for x, p in tested]
        return paths


class Recursion(Cycle):
    style = "recursion"
    node: Function

    def _variables(self) -> dict[str | ast.AST, Any]:
        module = self.frame.module
        names = {x.arg for x in parameters(self.node)}
        written = {dotted(holder) for x in walk_body(*self.node.body) if (holder := _written(x))}
        varying = {name for name in written if name and (name in names or "." in name)}
        for call in calls_to_itself(module, self.node):
            passed = called.arguments if (called := callee(module, call)) else {}
            varying |= {name for name, (_, node) in passed.items() if dotted(node) != name}
        return {name: Abstract(variables=frozenset({name})) for name in varying}

    def initial(self, name: str) -> Any:
        default = defaults(self.node).get(name)
        return constant(self.frame.module, default) if default else UNKNOWN

    def play(self, outcome: Outcome, attempt: Attempt, start: Variables) -> list[Path]:
        entry = Entry(self.frame.module, self.node, self.frame.given)
        return Simulation(outcome, attempt, self._repeats).enter(entry, dict(start), Path({}))

    def _repeats(self, frame: Frame, call: ast.Call, path: Path) -> Path | None:
        called = callee(frame.module, call) if last_word(call) == self.node.name else None
        if called is None or called.function is not self.node:
            return None
        written = {*call.args, *(keyword.value for keyword in call.keywords)}
        passed = {
            name: value_of(frame, node, path.variables)
            for name, (_, node) in called.arguments.items()
            if node in written and name in self.start
        }
        # A counter that is not passed on starts again from its default.
        restarted = {x.arg: self.start[x.arg] for x in parameters(self.node) if x.arg in self.start}
        hidden = path.delegated or (self.start and not called.arguments.keys() >= restarted.keys())
        variables = dict(path.variables)
        variables.update((restarted | passed).items())
        return path._replace(variables=variables, delegated=bool(hidden))


def cycle_at(module: Module, node: LoopNode | Function, given: Given) -> Cycle:
    return (Loop if isinstance(node, ast.For | ast.While) else Recursion)(module, node, given)


def _written(node: ast.AST) -> ast.expr | None:
    """Return the variable that a node assigns to or changes."""
    match node:
        case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            return node
        case ast.Subscript(ctx=ast.Store(), value=holder):
            return holder
    return changed_by(node) if isinstance(node, ast.Call) else None
