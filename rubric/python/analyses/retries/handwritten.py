"""Decides whether a loop or a recursion is a retry, and describes it from its paths."""

import ast
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from rubric.facts.retries import BUG, NETWORK_FAILURES, STATUSES, SUCCESS, Outcome, raising
from rubric.model.patterns import regex
from rubric.python.analyses.retries import exceptions, libraries
from rubric.python.analyses.retries.abstract_values import Abstract, Trait, Variables, blend
from rubric.python.analyses.retries.bounds import endless_path
from rubric.python.analyses.retries.candidates import own_nodes
from rubric.python.analyses.retries.cycles import Cycle, Loop
from rubric.python.analyses.retries.description import Request, Retry, name_at
from rubric.python.analyses.retries.evaluation import tells_statuses_apart
from rubric.python.analyses.retries.exhaustion import exhaust
from rubric.python.analyses.retries.futility import never_raised, spent_body
from rubric.python.analyses.retries.http import imported_library
from rubric.python.analyses.retries.paths import Path, certain, requests_of
from rubric.python.analyses.retries.services import is_service, only_asks_if_up
from rubric.python.analyses.retries.simulation import ITEM, Attempt, is_sleep
from rubric.python.analyses.retries.waits import (
    describe_waits,
    last_wait,
    reads_retry_after,
    unused_jitter,
)
from rubric.python.analyses.retries.walk import TooIntricate
from rubric.python.semantic.exceptions import (
    UNRESOLVED,
    ExceptionClass,
    exception_classes,
    is_broad,
    suppressed_by,
)
from rubric.python.semantic.known_exceptions import package_of
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import dotted, last_word, lines_of, walk_body

_BOOKKEEPING = regex(
    r"(?:^|[._])(?:attempts?|(?:re)?tr(?:y|ies|ied)|delay|wait|timeout|back_?off|token|err(?:or)?s?|exc(?:eption)?)(?:$|[._])"
)
_COUNTER = regex(r"(?:attempts?|retry|retries|tries)(?:_(?:count|number|num))?")
_COUNTING = regex(r"(?i)(?<![a-z])(?:attempts?|retry|(?:re)?tries)(?![a-z])")
_POLLER = regex(r"(?:^|[._])a?(?:wait|poll(?:ing)?|until|ready|watch)(?:$|_)")
_MOST_ATTEMPT_CALLS = 4
_LONGEST_CYCLE = 300
_NO_EXIT = "nothing ends it after a success, so work that is done is done again"
_SPENT = "its body can be read only once, and the first attempt has done so"


def describe(cycle: Cycle) -> Retry | None:
    try:
        if len(lines_of(cycle.node)) > _LONGEST_CYCLE:
            raise TooIntricate
        return _Reading(cycle).describe()
    except TooIntricate:
        module, node = cycle.place
        reason = f"line {module.source.place(node)[0]} has too many paths to judge as a retry"
        if module.path in module.project.side.changed and _sleeps(cycle):
            module.project.side.cannot_check(module.path, reason, blocking=False)
        return None


def _sleeps(cycle: Cycle) -> bool:
    calls = (node for node in own_nodes(cycle.node) if isinstance(node, ast.Call))
    return any(is_sleep(cycle.frame, call) for call in calls)


class _Reading:
    def __init__(self, cycle: Cycle) -> None:
        self.cycle = cycle
        self.module, self.given, _ = cycle.frame
        self.caught: list[ExceptionClass] = []
        self.attempts: list[ast.Call] = []
        """The calls that may fail, where no HTTP request is in sight."""
        self.library = imported_library(self.module)
        self.requests: tuple[Request, ...] = ()
        self.final: Collection[ast.AST] = ()

    def play(self, outcome: Outcome, start: Variables | None = None) -> list[Path]:
        self.module.project.context.deadline.check()
        attempt = Attempt(self.attempts, self.library, self.final)
        paths = self.cycle.play(outcome, attempt, start or self.cycle.start)
        return [path for path in paths if path.failed or outcome == SUCCESS]

    def describe(self) -> Retry | None:
        guarded = list(self._guarded_calls())
        if self.caught and all(map(exceptions.is_local, self.caught)) and not self._reads_status:
            return None
        calls = (called_name(self.module, node) for node in walk_body(*self.cycle.node.body))
        if any(name in libraries.PROMPTS for name in calls):
            return None
        succeeded = self.play(SUCCESS)
        self.requests = requests_of(succeeded)
        if not self.requests:
            self.attempts = guarded[:_MOST_ATTEMPT_CALLS]
            succeeded = self.play(SUCCESS) if self.attempts else []
        if succeeded and self._lacks_exit(succeeded):
            return self._in_vain(_NO_EXIT)
        if not succeeded or self._goes_on_after_success(succeeded):
            return None
        followed = {x.place.node for path in succeeded for x in path.requests[:-1]}
        self.final = {x.place.node for x in self.requests} - followed or self.attempts[-1:]
        played = self._play_each(self._outcomes())
        if self._carry(path for paths in played.values() for path in paths):
            played = self._play_each(played)
        again = {outcome: self._repeating(paths) for outcome, paths in played.items()}
        again = {outcome: paths for outcome, paths in again.items() if paths}
        if not again:
            return self._futile(succeeded)
        if not self._is_remote(again):
            return None
        sure = {outcome: kept for outcome, paths in again.items() if (kept := certain(paths))}
        refreshes = _refreshes(again)
        failures = {outcome: paths for outcome, paths in again.items() if outcome not in refreshes}
        waits, immediate = describe_waits(self.cycle, failures)
        name = name_at(*self.cycle.place)
        signs = (
            _POLLER.search(name),
            waits and only_asks_if_up(self.cycle.place, self.requests, succeeded),
        )
        asks_again = any(path.ending == "again" for path in succeeded)
        if all(signs) or (any(signs) and (asks_again or not any(wait.grows for wait in waits))):
            return None
        unbounded, skipped = endless_path(self.cycle, played, sure)
        first = next((outcome for outcome in failures if outcome in sure), None)
        count, swallowed = exhaust(self.cycle, first, self.play) if first else (None, None)
        if count == 1 or not (failures or unbounded):
            return None
        return Retry(
            place=self.cycle.place,
            name=name,
            style=self.cycle.style,
            retried={x: sure[x][0].cause or self.cycle.place for x in sure if x in failures},
            attempts=count,
            unbounded=unbounded,
            skipped_counter=skipped,
            # A wait that is computed from a stuck counter is mended along with it.
            waits=tuple(x._replace(grows=None) for x in waits) if skipped else waits,
            immediate=immediate,
            last_wait=None if unbounded else last_wait(self.cycle, failures, waits),
            unused_jitter=unused_jitter(self.cycle),
            reads_retry_after=reads_retry_after(failures),
            swallowed=None if unbounded else swallowed,
            requests=self.requests if failures else (),
            entered=frozenset(place for path in succeeded for place in path.entered),
            is_service=bool(unbounded and not skipped) and is_service(*self.cycle.place),
            futile=_SPENT if spent_body(self.cycle.place, self.requests, self.given) else "",
            passed_over=frozenset(
                outcome
                for outcome, paths in played.items()
                if self.requests and paths and not any(x.ending == "again" for x in paths)
            ),
        )

    def _futile(self, succeeded: list[Path]) -> Retry | None:
        """Describe a cycle that would go round on a class which its request never raises."""
        code = {self.cycle.place, *(place for path in succeeded for place in path.entered)}
        retried = [
            x for x in self.caught if self.requests and self._repeating(self.play(raising(x)))
        ]
        reason = never_raised(retried, self.requests, code)
        return self._in_vain(reason) if reason else None

    def _in_vain(self, reason: str) -> Retry:
        name, style = name_at(*self.cycle.place), self.cycle.style
        return Retry(place=self.cycle.place, name=name, style=style, retried={}, futile=reason)

    def _play_each(self, outcomes: Iterable[Outcome]) -> dict[Outcome, list[Path]]:
        """Code that never looks at the status treats them all alike, so one is played for all."""
        played, shared = {}, None
        for outcome in outcomes:
            played[outcome] = shared if outcome.status and shared else self.play(outcome)
            if outcome == STATUSES[0]:
                ran = {self.cycle.place, *(x for path in played[outcome] for x in path.entered)}
                by_class = exceptions.sdk_of(self.caught)
                is_told = by_class or any(tells_statuses_apart(*x) for x in ran)
                shared = None if is_told else played[outcome]
        return played

    @cached_property
    def _reads_status(self) -> bool:
        names = (x.attr for x in own_nodes(self.cycle.node) if isinstance(x, ast.Attribute))
        return any(name in ("status_code", "status", "ok") for name in names)

    def _guarded_calls(self) -> Iterator[ast.Call]:
        """Yield the calls whose failure is caught, and take note of the classes."""
        frame = self.cycle.frame
        for node in own_nodes(self.cycle.node):
            types: list[ast.expr | None] = []
            if isinstance(node, ast.Try | ast.TryStar):
                types += [handler.type for handler in node.handlers]
            elif isinstance(node, ast.With | ast.AsyncWith):
                types += suppressed_by(frame.module, node)
            self.caught += [k for x in types for k in exception_classes(self.module, x, self.given)]
            for call in walk_body(*getattr(node, "body", ())) if types else ():
                if isinstance(call, ast.Call) and self._may_be_remote(call):
                    yield call

    def _may_be_remote(self, call: ast.Call) -> bool:
        package = package_of(called_name(self.module, call))
        if package in (*libraries.LOCAL_PACKAGES, "time") or is_log_call(self.module, call):
            return False
        is_raised = isinstance(self.module.source.parent(call), ast.Raise)
        return not (
            is_raised
            or last_word(call) in libraries.WAITING_CALLS
            or is_sleep(self.cycle.frame, call)
        )

    def _outcomes(self) -> list[Outcome]:
        named = [kind for kind in self.caught if not is_broad(kind)]
        if self.requests:
            # A client of unknown make raises classes of its own.
            is_open = all(request.library is None for request in self.requests)
            unknown = [
                kind
                for kind in named
                if kind[0].startswith(UNRESOLVED) or (is_open and exceptions.is_transient(kind))
            ]
            further = (*map(raising, unknown), *exceptions.after_sending(named))
            return [*NETWORK_FAILURES, *STATUSES, BUG, *further]
        if sdk := exceptions.sdk_of(named):
            self.library = sdk
            return [*map(raising, named), *STATUSES, BUG]
        for name, library in libraries.HTTP_LIBRARIES.items():
            if any(kind[0] == library.status_error for kind in named):
                self.library = name
                named = [kind for kind in named if kind[0] != library.status_error]
                return [*map(raising, named), *STATUSES, BUG]
        return [*(raising(kind) for kind in named if not exceptions.is_local(kind)), BUG]

    def _carry(self, paths: Iterable[Path]) -> bool:
        """Let each variable start with what an earlier pass may have left in it."""
        start, carried = self.cycle.start, False
        for path in paths:
            for name, value in start.items() if path.ending == "again" else ():
                left = blend([path.variables.get(name)]).traits
                if (
                    more := left
                    & ~value.traits
                    & (Trait.RANDOM | Trait.RETRY_AFTER | Trait.FOREIGN)
                ):
                    start[name], carried = Abstract(value.traits | more, value.variables), True
        return carried

    def _repeating(self, paths: list[Path]) -> list[Path]:
        again = (path for path in paths if path.ending == "again")
        return [path for path in again if not (self._moves_on(path) or self._jumps_to_limit(path))]

    def _jumps_to_limit(self, path: Path) -> bool:
        """`tries = limit` is a way to leave a loop."""
        values = ((str(name), path.variables.get(name)) for name in self.cycle.start)
        return isinstance(self.cycle.node, ast.While) and any(
            isinstance(value, Abstract) and not value.variables and _COUNTER.fullmatch(name)
            for name, value in values
        )

    def _moves_on(self, path: Path) -> bool:
        """Tell whether the next pass works on something else."""
        names = path.inputs.variables & self.cycle.changed(path)
        if ITEM in names and isinstance(loop := self.cycle.node, ast.For):
            names = (names - {ITEM}) | {
                x.id for x in walk_body(loop.target) if isinstance(x, ast.Name)
            }
        return any(not _BOOKKEEPING.search(name) for name in names)

    def _lacks_exit(self, succeeded: list[Path]) -> bool:
        """Tell whether a loop that counts attempts does the same work again after a success."""
        loop = self.cycle.node
        if not isinstance(loop, ast.For) or last_word(loop.iter) != "range" or not self.caught:
            return False
        if not _COUNTING.search(f"{ast.unparse(loop.target)} {ast.unparse(loop.iter)}"):
            return False
        # With another way out, or with a pause after a success, it is polling or measuring.
        if any(isinstance(x, ast.Break | ast.Return | ast.Yield) for x in walk_body(*loop.body)):
            return False
        reaction = walk_body(*(x for x in own_nodes(loop) if isinstance(x, ast.ExceptHandler)))
        gives_up_or_waits = any(
            isinstance(x, ast.Raise) or (isinstance(x, ast.Call) and is_sleep(self.cycle.frame, x))
            for x in reaction
        )
        return gives_up_or_waits and all(
            x.ending == "again" and not x.waits and not self._moves_on(x) for x in succeeded
        )

    def _goes_on_after_success(self, succeeded: list[Path]) -> bool:
        """Polling and worker loops do. Paging does too, but it retries the page that failed."""
        again = certain(path for path in succeeded if path.ending == "again")
        if isinstance(self.cycle.node, ast.While) and all(x.ending == "again" for x in succeeded):
            return True
        if self.requests:
            again = [path for path in again if path.requests]
            return not all(map(self._moves_on, again))
        return bool(again) and not (self._ends_on_result and not any(x.waits for x in again))

    @property
    def _ends_on_result(self) -> bool:
        """As in `while connection is None`, where the attempt gives the connection."""
        match getattr(self.cycle.node, "test", None):
            case (
                ast.UnaryOp(op=ast.Not(), operand=awaited)
                | ast.Compare(left=awaited, ops=[ast.Is()])
            ):
                steps = (x for x in own_nodes(self.cycle.node) if isinstance(x, ast.Assign))
                return any(
                    dotted(x.targets[0]) == dotted(awaited)
                    and getattr(x.value, "value", x.value) in self.attempts
                    for x in steps
                )
        return False

    def _is_remote(self, again: dict[Outcome, list[Path]]) -> bool:
        """With no request in sight, there must be another sign that a service is being called."""
        paths = [path for paths in again.values() for path in paths]
        if self.requests:
            return True
        # To wait again after a timeout, with no pause, is only to go on waiting.
        if all("Timeout" in "".join(x.kind[:1]) for x in again) and not any(p.waits for p in paths):
            return not any(last_word(call) in libraries.RECEIVING_CALLS for call in self.attempts)
        if any(outcome.status or exceptions.is_transient(outcome.kind) for outcome in again):
            return True
        if all(outcome.kind[0] == "builtins.OSError" for outcome in again):
            return any(
                last_word(x) in ("connect", "create_connection", "sendall") for x in self.attempts
            )
        if any(path.waits for path in paths):
            return True
        counters = [name for path in paths for name in self.cycle.changed(path) if name != ITEM]
        header = (
            self.module.source.lines[self.cycle.node.lineno - 1]
            if isinstance(self.cycle, Loop)
            else ""
        )
        is_open = any(x == BUG or x.kind[0].startswith(UNRESOLVED) for x in again)
        return is_open and bool(_COUNTING.search(" ".join([header.partition("#")[0], *counters])))


def _refreshes(again: dict[Outcome, list[Path]]) -> set[Outcome]:
    """Return the 401 and 403 answers that lead to work of their own, such as a new token."""
    denied = {outcome for outcome in again if outcome.status in libraries.CREDENTIAL_STATUSES}
    usual = {call for x in again.keys() - denied for path in again[x] for call in path.recovery}
    return {outcome for outcome in denied if all(path.recovery - usual for path in again[outcome])}
