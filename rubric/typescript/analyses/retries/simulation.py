"""Plays a cycle in which one call always ends the same way."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from rubric.facts.retries import SUCCESS
from rubric.model.patterns import regex
from rubric.typescript.analyses.retries import http, libraries
from rubric.typescript.analyses.retries.scenario import Attempted, Called, Scenario, Waited
from rubric.typescript.analyses.retries.tracing import SLEEP, CutShort, Tracer
from rubric.typescript.analyses.retries.values import (
    Closure,
    Promise,
    Record,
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
from rubric.typescript.syntax.nodes import ACCESSES, CLASSES, FUNCTIONS, PROMISE_METHODS, Node

_RANDOM = regex(r"(?i)random|uuid|nanoid|jitter|^(?:v[47]|ulid|cuid)$")
_CHANGING = ("now", "Date", "shift", "pop", "next", "read", "take", "dequeue")
_BOOKKEEPING = regex(r"(?i)attempt|retr|tries|signal|token|timeout|controller")
_SHORT_HELPER = 12
_RELEVANT = regex(
    r"(?i)fetch\(|axios|\.(?:get|post|put|patch|request)[(<]|sleep|timeout|status|retr"
)


def play(scenario: Scenario) -> Iterator["Run"]:
    """Yield a run for each way of deciding the tests that are not known."""
    return explore(scenario, Run.play)


def explore(scenario: Scenario, start: Callable[["Run"], Value]) -> Iterator["Run"]:
    pending: list[Sequence[bool]] = [()]
    while pending:
        run = Run(scenario, choices := pending.pop(0))
        with suppress(CutShort):
            run.result = run.settled(partial(start, run))
        yield run
        made = [x.taken for x in run.decisions.values()]
        pending += [(*made[:i], not made[i]) for i in range(len(choices), len(made))]


class Run(Tracer):
    """Knows what each call does: a request, a library's wrapper, or code that is out of sight."""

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

    def call(self, call: Node) -> Value:
        if is_log_call(call):
            return None
        named = call.expression.bare
        if call.kind == "NewExpression":
            return self._construct(call, self.values(call.arguments))
        if named.kind not in ACCESSES:
            return self._invoke(call, None, self.value(named))
        with self.guarding(named.label in PROMISE_METHODS and self.cycle.holds(call)):
            owner = self.value(named.expression)
        if named.label in PROMISE_METHODS:
            return self.chained(call, owner, self.values(call.arguments))
        if isinstance(owner, Promise):
            return owner if owner.is_rejected else Promise(derived(named.label, owner))
        return self._invoke(call, owner, self.access(named, owner))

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
        if SLEEP.fullmatch(label) and given:
            self.record(Waited(call, given[0]))
            return Promise(None)
        self.record(Called(call, self.guards > 0))
        if call is self.scenario.target and not self.aside:
            work = [x for x, node in zip(given, call.arguments, strict=False) if _is_work(node)]
            self.record(Attempted(self.passes, term_of([function, *work])))
            if self.scenario.outcome != SUCCESS:
                failure = Promise(http.FAILURE, True)
                is_plain = self.cycle.holds(call) and call.holder.label not in PROMISE_METHODS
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
            return self.set_timeout(call, given[0], given[1] if given[1:] else 0.0, given[2:])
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
        self.record(sent)
        is_target = call is self.scenario.target and not self.aside
        outcome = self.scenario.outcome if is_target else SUCCESS
        if is_target:
            self.record(Attempted(self.passes, term_of(sent.url)))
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
            with self.guarding(call is self.cycle):
                result = self.settled(partial(self.apply, work, arguments))
            if bailed or not result.is_rejected or call is not self.cycle:
                return Promise(bailed[0], True) if bailed else result
            if attempt >= policy.attempts or not self._goes_on(call, kind, given, result.value):
                return result
            self.assumes_limit |= policy.is_assumed
            self.tested[call].add(attempt if policy.is_bounded else 0)
            self.record(Waited(call, policy.wait(attempt)))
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

    def _construct(self, call: Node, given: list[Value]) -> Value:
        label = call.expression.bare.label
        if label == "Promise" and given:
            return self.promise_of(given[0])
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


def _is_work(argument: Node) -> bool:
    return not _BOOKKEEPING.search(argument.code)


def _ancestry(name: Node, depth: int = 6) -> Iterator[str]:
    """Yield the names of a class and of those that it extends."""
    yield name.bare.label
    declared = declaration(name) if depth else None
    clauses = declared.heritage_clauses if declared and declared.kind in CLASSES else ()
    for clause in (x for x in clauses if x.code.startswith("extends")):
        yield from _ancestry(clause.types[0].expression, depth - 1)
