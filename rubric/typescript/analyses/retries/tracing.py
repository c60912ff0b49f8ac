"""Runs functions, promises and timers, and keeps a trace of what happens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rubric.model.patterns import regex
from rubric.typescript.analyses.retries import http
from rubric.typescript.analyses.retries.evaluation import Thrown
from rubric.typescript.analyses.retries.scenario import Called, Caught, Event, Scenario, Waited
from rubric.typescript.analyses.retries.statements import Interpreter, Jump
from rubric.typescript.analyses.retries.values import (
    Closure,
    Promise,
    Record,
    Scope,
    Trait,
    Unknown,
    Value,
    derived,
)
from rubric.typescript.syntax.nodes import Node

SLEEP = regex(r"(?i)_?(?:sleep|delay|wait|pause|setTimeout(?:Promise|Async)?)(?:For)?(?:Ms)?")
_DEEPEST_CALL = 6


class CutShort(Exception):
    """The cycle has made as many passes as its scenario allows."""


class Tracer(Interpreter):
    def __init__(self, scenario: Scenario, choices: Sequence[bool]) -> None:
        super().__init__(scenario.cycle, choices, scenario.budget)
        self.scenario = scenario
        self.events: list[Event] = []
        self.entered: set[Node] = set()
        self.decided_before: dict[Node, int] = {}
        """How many tests had been decided when each call was first made."""
        self.passes = 0
        self.result: Promise | None = None
        """How the function around the cycle ended, unless the run was cut short."""
        self.last_return: Node | None = None
        self.is_timed = False
        """A timer ends the attempt, whatever the request's own options say."""
        self.reads_status = False
        self.guards = 0
        """How many of the cycle's handlers would catch a failure here."""
        self._depth = 0
        self._timer: Waited | None = None

    def settled(self, work: Callable[[], Value]) -> Promise:
        try:
            try:
                value = work()
            except Jump as jump:
                self.last_return = jump.statement
                value = jump.value if jump.statement.kind == "ReturnStatement" else Unknown(jump)
            return Promise(self.awaited(value))
        except Thrown as failure:
            return Promise(failure.value, True)

    def holds(self, test: Node, value: Value) -> bool:
        if isinstance(value, Unknown) and test in self.scenario.settled:
            return self.scenario.settled[test]
        return super().holds(test, value)

    def begin_pass(self, loop: Node) -> None:
        self.entered.add(loop)
        if loop is self.cycle and not self.aside:
            if self.passes == self.scenario.most_passes:
                raise CutShort
            self.passes += 1
            self._wake()

    def run(self, node: Node) -> None:
        if node.kind == "ExpressionStatement":
            mark, passes = len(self.events), self.passes
            is_dropped = isinstance(self.value(node.expression), Promise)
            # Nothing waits for a pause whose promise is dropped.
            if is_dropped and passes == self.passes and SLEEP.search(node.code.partition("(")[0]):
                del self.events[mark:]
        else:
            with self.guarding(bool(node.catch_clause) and self.cycle.holds(node)):
                super().run(node)

    def catch(self, handler: Node, error: Value) -> None:
        self.events.append(Caught(handler))
        with self.guarding(-self.cycle.holds(handler)):
            super().catch(handler, error)

    def access(self, node: Node, owner: Value) -> Value:
        self.reads_status |= node.label in ("status", "statusCode", "code")
        return super().access(node, owner)

    def apply(
        self, function: Value, given: list[Value] | None, this: Record | None = None
    ) -> Value:
        """Call a value. With no list of arguments, they are unknown."""
        if callable(function):
            return function(*given or ())
        if not isinstance(function, Closure) or self._depth > _DEEPEST_CALL + 4 * self.passes:
            return derived("()", function, given, traits=Trait.FOREIGN)
        node, outer = function.function, self.scope
        self.begin_pass(node)
        self.scope = Scope(function.scope, this or function.scope.this)
        self._depth += 1
        try:
            for index, parameter in enumerate(node.parameters):
                rest = [Unknown(parameter)] if given is None else given[index:]
                self.bind(
                    parameter, rest if parameter.dot_dot_dot_token else next(iter(rest), None)
                )
                if this and parameter.modifiers:
                    this.members[parameter.label] = self.scope.variables[parameter]
            body = partial(self._body, node.body)
            return self.settled(body) if node.has("async") else body()
        finally:
            self.scope = outer
            self._depth -= 1

    def _body(self, body: Node) -> Value:
        if body.kind != "Block":
            return self.value(body)
        try:
            self.run(body)
        except Jump as jump:
            self.last_return = jump.statement
            return jump.value
        return None

    def chained(self, call: Node, owner: Value, given: list[Value]) -> Value:
        promise = owner if isinstance(owner, Promise) else Promise(owner)
        label = call.expression.bare.label
        on_value, on_failure = [*[None] * (label == "catch"), *given, None, None][:2]
        handler = on_failure if promise.is_rejected else on_value
        if label == "finally" or handler is None:
            return promise
        if promise.is_rejected:
            self.record(Caught(call))
        return self.settled(partial(self.apply, handler, [promise.value]))

    def promise_of(self, executor: Value) -> Value:
        results: list[Promise] = []

        def settle(is_rejected: bool, value: Value = None, *_: Value) -> None:
            if self._timer and (is_rejected or isinstance(value, str | Record)):
                self.is_timed = True
            else:
                self._wake()
                results.append(value if isinstance(value, Promise) else Promise(value, is_rejected))

        self.apply(executor, [partial(settle, False), partial(settle, True)])
        return results[0] if results else Promise(derived("new", executor, traits=Trait.FOREIGN))

    def set_timeout(self, call: Node, work: Value, length: Value, given: list[Value]) -> Value:
        """It is a pause if its callback fulfils a promise or begins the next pass."""
        self._timer, mark = Waited(call, length), len(self.events)
        self.settled(partial(self.apply, work, given))
        if self._timer:
            self._timer = None
            del self.events[mark:]
        return Unknown(call)

    def _wake(self) -> None:
        if self._timer:
            self.record(self._timer)
        self._timer = None

    def record(self, event: Event) -> None:
        if self.passes and not self.aside:
            self.events.append(event)
            if isinstance(event, Called | http.Sent):
                self.decided_before.setdefault(event.call, len(self.decisions))

    @contextmanager
    def guarding(self, more: int) -> Iterator[None]:
        self.guards += more
        try:
            yield
        finally:
            self.guards -= more
