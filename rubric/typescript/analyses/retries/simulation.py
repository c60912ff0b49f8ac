"""Plays a cycle in which one call always ends the same way, and keeps a trace of what happens."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import NamedTuple

from rubric.facts.retries import SUCCESS, Outcome
from rubric.model.patterns import regex
from rubric.typescript.analyses.retries import http, libraries
from rubric.typescript.analyses.retries.evaluation import Budget, Interpreter, Jump, Thrown
from rubric.typescript.analyses.retries.values import (
    Closure,
    Promise,
    Record,
    Scope,
    Status,
    Trait,
    Unknown,
    Value,
    built_in,
    derived,
    member,
    merged,
    method_result,
    term_of,
)
from rubric.typescript.semantic.logs import is_log_call
from rubric.typescript.semantic.resolution import called_name, callee, declaration
from rubric.typescript.syntax.nodes import ACCESSES, CLASSES, FUNCTIONS, Node

_SLEEP = regex(r"(?i)_?(?:sleep|delay|wait|pause|setTimeout(?:Promise|Async)?)(?:For)?(?:Ms)?")
_RANDOM = regex(r"(?i)random|uuid|nanoid|jitter|^(?:v[47]|ulid|cuid)$")
_CHANGING = ("now", "Date", "shift", "pop", "next", "read", "take", "dequeue")
_BOOKKEEPING = regex(r"(?i)attempt|retr|tries|signal|token|timeout|controller")
_CHAINS = ("then", "catch", "finally")
_DEEPEST_CALL = 6
_SHORT_HELPER = 12
_RELEVANT = regex(
    r"(?i)fetch\(|axios|\.(?:get|post|put|patch|request)[(<]|sleep|timeout|status|retr"
)


class Attempted(NamedTuple):
    passes: int
    work: int
    """Equal for two attempts at the same thing."""


class Waited(NamedTuple):
    call: Node
    length: Value


class Called(NamedTuple):
    """A call of code that is out of sight."""

    call: Node
    is_guarded: bool


class Caught(NamedTuple):
    handler: Node


Event = Attempted | Waited | Called | Caught | http.Sent


@dataclass(frozen=True)
class Scenario:
    entry: Node
    """The cycle itself, or a call of the helper that holds it."""
    cycle: Node
    """A loop, a function that calls itself, or a call of a library's wrapper."""
    target: Node | None = None
    """The call that fails."""
    outcome: Outcome = SUCCESS
    most_passes: int = 3
    longest_helper: int = 60
    budget: Budget = field(default_factory=Budget)
    settled: Mapping[Node, bool] = field(default_factory=dict)
    """Tests on the way to the target, which need not be tried both ways again."""


class _Stopped(Exception):
    pass


def play(scenario: Scenario) -> Iterator["Run"]:
    """Yield a run for each way of deciding the tests that are not known."""
    return explore(scenario, Run.play)


def explore(scenario: Scenario, start: Callable[["Run"], Value]) -> Iterator["Run"]:
    pending: list[Sequence[bool]] = [()]
    while pending:
        run = Run(scenario, choices := pending.pop(0))
        with suppress(_Stopped):
            run.result = run.settled(partial(start, run))
        yield run
        made = [x.taken for x in run.decisions.values()]
        pending += [(*made[:i], not made[i]) for i in range(len(choices), len(made))]


class Run(Interpreter):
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
        self._depth = self._guards = 0
        self._timer: Waited | None = None

    def play(self) -> Value:
        entry = self.scenario.entry
        if http.is_interceptor(entry):
            return self._intercepted(Record({"method": "get", "url": "", "headers": Record()}))
        if entry.kind in FUNCTIONS:
            return self.apply(Closure(entry, self.top), None)
        if entry.kind == "CallExpression":
            return self.value(entry)
        siblings = entry.holder.statements
        if not (entry.holder.holder.kind in FUNCTIONS and entry in siblings):
            self.run(entry)
            return Unknown(entry)
        for statement in siblings[siblings.index(entry) :]:
            self.run(statement)
        return None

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
                raise _Stopped
            self.passes += 1
            self._wake()

    def run(self, node: Node) -> None:
        if node.kind == "ExpressionStatement":
            mark, passes = len(self.events), self.passes
            is_dropped = isinstance(self.value(node.expression), Promise)
            # Nothing waits for a pause whose promise is dropped.
            if is_dropped and passes == self.passes and _SLEEP.search(node.code.partition("(")[0]):
                del self.events[mark:]
        else:
            with self._guarding(bool(node.catch_clause) and self.cycle.holds(node)):
                super().run(node)

    def catch(self, handler: Node, error: Value) -> None:
        self.events.append(Caught(handler))
        with self._guarding(-self.cycle.holds(handler)):
            super().catch(handler, error)

    def access(self, node: Node, owner: Value) -> Value:
        self.reads_status |= node.label in ("status", "statusCode", "code")
        return super().access(node, owner)

    def call(self, call: Node) -> Value:
        if is_log_call(call):
            return None
        named = call.expression.bare
        if call.kind == "NewExpression":
            return self._construct(call, self.values(call.arguments))
        if named.kind not in ACCESSES:
            return self._invoke(call, None, self.value(named))
        with self._guarding(named.label in _CHAINS and self.cycle.holds(call)):
            owner = self.value(named.expression)
        if named.label in _CHAINS:
            return self._chained(call, owner, self.values(call.arguments))
        if isinstance(owner, Promise):
            return owner if owner.is_rejected else Promise(derived(named.label, owner))
        return self._invoke(call, owner, self.access(named, owner))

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

    def _invoke(self, call: Node, owner: Value, function: Value) -> Value:
        label, given = call.expression.bare.label, self.values(call.arguments)
        if isinstance(function, Unknown):
            if (result := method_result(owner, label, given)) is not NotImplemented:
                return result
            if (result := self._library_call(call, given)) is not NotImplemented:
                return result
            function = Closure(found, self.top) if (found := callee(call)) else function
        if callable(function) or (isinstance(function, Closure) and self._follows(function)):
            return self.apply(function, given)
        if function is None:
            return None
        if _SLEEP.fullmatch(label) and given:
            self._record(Waited(call, given[0]))
            return Promise(None)
        self._record(Called(call, self._guards > 0))
        if call is self.scenario.target and not self.aside:
            work = [x for x, node in zip(given, call.arguments, strict=False) if _is_work(node)]
            self._record(Attempted(self.passes, term_of([function, *work])))
            if self.scenario.outcome != SUCCESS:
                failure = Promise(http.FAILURE, True)
                is_plain = self.cycle.holds(call) and call.holder.label not in _CHAINS
                return self.awaited(failure) if is_plain else failure
        return self._unknown_result(label, function, given)

    def _follows(self, closure: Closure) -> bool:
        function = closure.function
        lines = len(function.lines)
        is_short = lines <= self.scenario.longest_helper and (
            lines <= _SHORT_HELPER or bool(_RELEVANT.search(function.code))
        )
        is_own = function.holds(self.cycle) or self.scenario.entry.holds(function)
        return (is_short or is_own) and not function.asterisk_token

    def _unknown_result(self, label: str, function: Value, given: list[Value]) -> Unknown:
        traits = Trait.RANDOM if _RANDOM.search(label) else Trait.FOREIGN
        if (traits == Trait.RANDOM or label in _CHANGING) and not self.aside:
            traits |= Trait.FRESH
        moment = self.passes if label in _CHANGING else 0
        return derived(moment, function, *given, traits=traits)

    def _library_call(self, call: Node, given: list[Value]) -> Value:
        name = called_name(call) or ""
        if (result := built_in(name, given)) is not NotImplemented:
            return result
        if client := http.client_of(call):
            return self._send(call, client, given)
        if name == "setTimeout" and given:
            return self._set_timeout(call, given[0], given[1] if given[1:] else 0.0, given[2:])
        if name == "Promise.race" and given and isinstance(given[0], list):
            self.is_timed = True
            return next(iter(given[0]), None)
        if name in libraries.WRAPPERS and given:
            return self._wrapper(call, libraries.WRAPPERS[name], given[0], merged(*given[1:2]))
        return libraries.result_of(name, given)

    def _send(self, call: Node, client: http.Client, given: list[Value]) -> Promise:
        makers = () if client.library == "fetch" else http.makers_of(http.receiver_of(call))
        defaults = [self._defaults(made, client) for made in makers][::-1]
        sent = http.sent_by(call, client, given, defaults)
        self._record(sent)
        is_target = call is self.scenario.target and not self.aside
        outcome = self.scenario.outcome if is_target else SUCCESS
        if is_target:
            self._record(Attempted(self.passes, term_of(sent.url)))
        if outcome != SUCCESS and http.is_interceptor(self.cycle, of=http.receiver_of(call)):
            return self.settled(partial(self._intercepted, sent.options))
        # A loop's first test may be of an answer from before the loop.
        if self.aside and not self.passes and self.cycle.kind == "WhileStatement":
            return Promise(http.FAILURE)
        raises = sent.raises(outcome.status or 0)
        if raises is None:
            status = [Status(outcome.status or 0)]
            validate = member(sent.options, "validateStatus")
            raises = bool(validate) and not self.holds(call, self.apply(validate, status))
        return http.answer(sent, outcome, raises=raises)

    def _intercepted(self, config: Record) -> Value:
        """Hand an interceptor the failure of the request that has this config."""
        outcome, error = self.scenario.outcome, Record(rest=http.FAILURE)
        if outcome != SUCCESS:
            error = http.answer(
                http.Sent(self.cycle, "axios", "", config), outcome, raises=True
            ).value
        error.members["config"] = config
        return self.apply(Closure(self.cycle, self.top), [error])

    def _defaults(self, made: Node, client: http.Client) -> Value:
        if http.is_maker(made):
            return merged(*self.values(made.arguments))
        is_bare = made.label == client.library and ".defaults." not in made.source.text
        return None if is_bare else Unknown(made)

    def _wrapper(self, call: Node, kind: libraries.Wrapper, work: Value, given: Record) -> Promise:
        """Play a library's loop. One that is not the cycle makes a single attempt."""
        policy = libraries.policy_of(kind, given)
        for attempt in count(1):
            self.begin_pass(call)
            bailed: list[Value] = []
            arguments = [bailed.append] * kind.bails + [float(attempt)]
            with self._guarding(call is self.cycle):
                result = self.settled(partial(self.apply, work, arguments))
            if bailed or not result.is_rejected or call is not self.cycle:
                return Promise(bailed[0], True) if bailed else result
            if attempt >= policy.attempts or not self._goes_on(call, kind, given, result.value):
                return result
            self.assumes_limit |= policy.is_assumed
            self.tested[call].add(attempt if policy.is_bounded else 0)
            self._record(Waited(call, policy.wait(attempt)))
        raise AssertionError

    def _goes_on(self, call: Node, kind: libraries.Wrapper, options: Record, error: Value) -> bool:
        if "AbortError" in getattr(error, "classes", ()) or getattr(error, "members", {}).get(
            "bail"
        ):
            return False
        # Older versions pass the error, and newer ones an object that holds it.
        context = merged(error, Record({"error": error}))
        context.classes = getattr(error, "classes", ())
        seen = error if isinstance(error, Unknown) else context
        self.awaited(self.apply(options.members.get(kind.observer), [seen]))
        judge = member(options, kind.judge) if kind.judge else None
        return judge is None or self.holds(call, self.awaited(self.apply(judge, [seen])))

    def _chained(self, call: Node, owner: Value, given: list[Value]) -> Value:
        promise = owner if isinstance(owner, Promise) else Promise(owner)
        label = call.expression.bare.label
        on_value, on_failure = [*[None] * (label == "catch"), *given, None, None][:2]
        handler = on_failure if promise.is_rejected else on_value
        if label == "finally" or handler is None:
            return promise
        if promise.is_rejected:
            self._record(Caught(call))
        return self.settled(partial(self.apply, handler, [promise.value]))

    def _construct(self, call: Node, given: list[Value]) -> Value:
        label = call.expression.bare.label
        if label == "Promise" and given:
            return self._promise(given[0])
        if label == "Request" and given:
            return merged(Record({"url": given[0]}), *given[1:])
        if (result := built_in(label, given)) is not NotImplemented:
            return result
        classes = tuple(_ancestry(call.expression))
        if not any(x.endswith(("Error", "Exception")) for x in classes):
            return self._unknown_result(label, label, given)
        constructor = callee(call)
        # A bare error has nothing but its message. Any other may have members that tell more.
        error = Record({}, Unknown(call, Trait.FAILURE), (*classes, "Error"))
        if label == "Error":
            known = {"name": label, "message": given[0] if given else "", "cause": error.rest}
            error.members, error.rest = known, None
        elif constructor:
            self.apply(Closure(constructor, self.top), given, error)
        return error

    def _promise(self, executor: Value) -> Value:
        results: list[Promise] = []

        def settle(is_rejected: bool, value: Value = None, *_: Value) -> None:
            if self._timer and (is_rejected or isinstance(value, str | Record)):
                self.is_timed = True
            else:
                self._wake()
                results.append(value if isinstance(value, Promise) else Promise(value, is_rejected))

        self.apply(executor, [partial(settle, False), partial(settle, True)])
        return results[0] if results else Promise(derived("new", executor, traits=Trait.FOREIGN))

    def _set_timeout(self, call: Node, work: Value, length: Value, given: list[Value]) -> Value:
        """It is a pause if its callback fulfils a promise or begins the next pass."""
        self._timer, mark = Waited(call, length), len(self.events)
        self.settled(partial(self.apply, work, given))
        if self._timer:
            self._timer = None
            del self.events[mark:]
        return Unknown(call)

    def _wake(self) -> None:
        if self._timer:
            self._record(self._timer)
        self._timer = None

    def _record(self, event: Event) -> None:
        if self.passes and not self.aside:
            self.events.append(event)
            if isinstance(event, Called | http.Sent):
                self.decided_before.setdefault(event.call, len(self.decisions))

    @contextmanager
    def _guarding(self, more: int) -> Iterator[None]:
        self._guards += more
        try:
            yield
        finally:
            self._guards -= more


def _is_work(argument: Node) -> bool:
    return not _BOOKKEEPING.search(argument.code)


def _ancestry(name: Node, depth: int = 6) -> Iterator[str]:
    """Yield the names of a class and of those that it extends."""
    yield name.bare.label
    declared = declaration(name) if depth else None
    clauses = declared.heritage_clauses if declared and declared.kind in CLASSES else ()
    for clause in (x for x in clauses if x.code.startswith("extends")):
        yield from _ancestry(clause.types[0].expression, depth - 1)
