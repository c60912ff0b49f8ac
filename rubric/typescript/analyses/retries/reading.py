"""What the runs of one scenario show of a cycle: whether it retries, and by what policy."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rubric.facts.phrases import snake_case
from rubric.facts.retries import BUG, NETWORK_FAILURES, STATUSES, Outcome, any_of
from rubric.model.patterns import regex
from rubric.task import task_of
from rubric.typescript.analyses.retries.description import (
    IDIOM,
    Request,
    Retry,
    Wait,
    name_at,
    request_of,
    wait_of,
)
from rubric.typescript.analyses.retries.http import Sent
from rubric.typescript.analyses.retries.libraries import WRAPPERS
from rubric.typescript.analyses.retries.runs import (
    UNSURE,
    after_last_attempt,
    agree,
    ends_quietly,
    gaps_of,
    logs_in_again,
    pauses_in,
    repeats,
    sure_run,
)
from rubric.typescript.analyses.retries.scenario import (
    Attempted,
    Called,
    Caught,
    Scenario,
    Waited,
    of_kind,
)
from rubric.typescript.analyses.retries.simulation import Run, play
from rubric.typescript.analyses.retries.values import traits_of
from rubric.typescript.semantic.resolution import called_name
from rubric.typescript.syntax.bindings import uses
from rubric.typescript.syntax.flow import is_endless
from rubric.typescript.syntax.nodes import FUNCTIONS, JUMPS, LOOPS, Node

COUNTER = regex(r"(?i)attempt|retr(?:y|ies)|tries")
_POLLER = regex(r"(?:^|[._])(?:wait|poll(?:ing)?|until|ready|watch|healthy?)(?:$|_)")
_SERVING = regex(r"(?i)reconnect|keep_?alive|subscribe|listen|daemon|heartbeat|supervis|forever")
_ENDING = regex(r"(?i)throw|assert|^check|ensure|exit")
_NETWORK_WORDS = frozenset(
    {"network", "connection", "connections", "socket", "dns", "offline", "timeout", "timeouts"}
)
_MOST_PASSES = 12


class Reading:
    def __init__(self, scenario: Scenario, first: Run) -> None:
        self.scenario, self.first = scenario, first
        self.entry, self.cycle = scenario.entry, scenario.cycle
        self.name = name_at(self.entry)
        self.sends = bool(of_kind(Sent, first.events))
        self.style = "recursion" if self.cycle.kind in FUNCTIONS else "loop"
        if self.cycle.kind == "CallExpression":
            self.style = WRAPPERS[called_name(self.cycle) or ""].style

    def describe(self) -> Retry | None:
        if self._polls():
            return None
        played = self._play_each()
        again = {x: kept for x, runs in played.items() if (kept := list(filter(repeats, runs)))}
        if not again:
            return self._never_again(played)
        failures = {x: runs for x, runs in again.items() if not logs_in_again(x, runs)}
        sure = {x: run for x in failures if (run := sure_run(failures[x], played[x]))}
        waits = self._waits([run for runs in failures.values() for run in runs])
        is_counted = self.style != "loop" or COUNTER.search(self.cycle.code)
        if not (self.sends or waits or is_counted):
            return None
        if _POLLER.search(snake_case(self.name)) and not any(x.grows for x in waits):
            return None
        # What only some unknown failure repeats, with no pause, may be a step such as a login.
        is_plain = self.sends or sure or any(of_kind(Waited, x.events) for x in again[BUG])
        endless = next((x for x in again if is_plain and self._is_endless(played[x])), None)
        skipped = self._stuck_counter(again[endless]) if endless else ""
        attempts, swallowed, last_wait = self._exhaust(next(iter(sure or again)))
        is_service = attempts is None and not skipped and self._is_service()
        # A stuck counter's wait is mended along with it, and one daemon is no crowd.
        waits = [x._replace(grows=None) if skipped else x for x in waits]
        waits = [x._replace(jittered=x.jittered or None) if is_service else x for x in waits]
        eager = (x for x in sure if not any(pauses_in(gaps_of(run)[0]) for run in again[x]))
        immediate = next((self._cause(sure[x]) for x in eager), None)
        return Retry(
            place=self.entry,
            name=self.name,
            style=self.style,
            idiom=IDIOM,
            retried={outcome: self._cause(run) for outcome, run in sure.items()},
            attempts=None if endless else attempts,
            unbounded=endless and self._endless_place(again[endless][0], skipped),
            skipped_counter=skipped,
            waits=tuple(waits),
            immediate=immediate,
            last_wait=next((x.place for x in waits if x.grows and last_wait), None),
            unused_jitter=self._unused_jitter(),
            reads_retry_after=self._reads_retry_after(again),
            swallowed=None if endless else swallowed,
            requests=tuple(self._requests(failures)),
            entered=frozenset(self.first.entered - {self.cycle}),
            is_service=is_service,
            futile=self._blind_to_statuses(played, again),
            passed_over=frozenset(played.keys() - again.keys() if self.sends else ()),
        )

    def _polls(self) -> bool:
        """Tell whether it asks the same again after an attempt that went well."""
        runs = (
            x for x in play(replace(self.scenario, most_passes=2)) if of_kind(Attempted, x.events)
        )
        polling = (repeats(x) and not of_kind(Caught, gaps_of(x)[0]) for x in runs)
        return all(polling) if "retr" in self.name.lower() else any(polling)

    def _play_each(self) -> dict[Outcome, list[Run]]:
        """Code that never looks at the status treats them all alike, so one is played for all."""
        played, shared = {}, None
        for outcome in (*NETWORK_FAILURES, *STATUSES) if self.sends else (BUG,):
            runs: list[Run] = shared or list(play(replace(self.scenario, outcome=outcome)))
            played[outcome] = [run for run in runs if of_kind(Attempted, run.events)]
            if outcome == STATUSES[0] and self.style == "loop":
                shared = None if any(x.reads_status for x in runs) else runs
        return played

    def _never_again(self, played: dict[Outcome, list[Run]]) -> Retry | None:
        """Describe what is plainly meant as a retry, if no failure of its request gets to it."""
        runs = [run for each in played.values() for run in each]
        is_meant = self.style in {x.style for x in WRAPPERS.values()} or (
            COUNTER.search(self.cycle.code) and any(self.cycle.walk("CatchClause"))
        )
        is_noticed = any(
            self.cycle.holds(x.handler) for r in runs for x in of_kind(Caught, r.events)
        )
        if not (self.sends and is_meant and runs) or any(x.passes > 1 for x in runs):
            return None
        if self.cycle.kind == "CallExpression":
            if any(x.result and x.result.is_rejected for x in runs):
                return None
        elif is_noticed:
            return None
        reason = "no failure of its request reaches the code that would try again"
        return Retry(place=self.entry, name=self.name, style=self.style, retried={}, futile=reason)

    def _blind_to_statuses(
        self, played: dict[Outcome, list[Run]], again: dict[Outcome, list[Run]]
    ) -> str:
        """fetch fulfils its promise on a 503, so a handler alone never learns of one."""
        runs = played.get(STATUSES[-1], [])
        libraries = {x.library for x in of_kind(Sent, self.first.events)}
        if libraries != {"fetch"} or any(x.status for x in again):
            return ""
        if any(x.reads_status or not x.result or x.result.is_rejected for x in runs):
            return ""
        tests = (
            x for handler in self.cycle.walk("CatchClause") for x in handler.walk("Identifier")
        )
        asked = {x.lower() for x in task_of(self.entry.source.side.context).words}
        is_asked = any(map(COUNTER.match, asked)) and asked.isdisjoint(_NETWORK_WORDS)
        is_expected = is_asked or any(x.text in ("status", "statusCode") for x in tests)
        return "fetch does not throw on a status, so a 503 gets no second attempt" * is_expected

    def _cause(self, run: Run) -> Node:
        handlers = (x.handler for x in of_kind(Caught, gaps_of(run)[0]))
        return next((x for x in handlers if self.cycle.holds(x)), self.cycle)

    def _waits(self, runs: list[Run]) -> list[Wait]:
        found: dict[Node, list[Wait]] = defaultdict(list)
        for gaps in map(gaps_of, runs):
            for pause in pauses_in(gaps[0]):
                same = [x for gap in gaps for x in of_kind(Waited, gap) if x.call is pause.call]
                place = pause.call if self.cycle.holds(pause.call) else self._sleep() or self.cycle
                wait = wait_of(place, [x.length for x in same]) if same else Wait(place, None, None)
                found[pause.call].append(wait)
        return [
            Wait(each[0].place, any_of([x.grows for x in each]), any_of([x.jittered for x in each]))
            for each in found.values()
        ]

    def _sleep(self) -> Node | None:
        """Return the cycle's call of a helper that pauses."""
        calls = (x for x in self.cycle.walk("CallExpression") if x.holder.kind == "AwaitExpression")
        names = ("sleep", "delay", "wait", "pause", "backoff")
        return next((x for x in calls if any(y in x.expression.label.lower() for y in names)), None)

    def _is_endless(self, runs: list[Run]) -> bool:
        """Only the kind of failure may decide whether it goes on, and nothing that changes."""
        if any(self.cycle.holds(x) and self._may_end_it(x) for x in self.scenario.settled):
            return False
        for run in (x for x in runs if x.result is None and repeats(x)):
            changing = run.changing_tests
            may_end = any(
                _ENDING.search(x.call.expression.label) for x in of_kind(Called, run.events)
            )
            alike = (x for x in runs if agree(run, x, about_failure=True))
            if not (
                may_end or any(map(self._may_end_it, changing)) or any(x.result for x in alike)
            ):
                return True
        return False

    def _may_end_it(self, test: Node) -> bool:
        branch = test.enclosing("IfStatement", "Block")
        is_branch = branch and branch.kind == "IfStatement" and self.style == "loop"
        if not (branch and is_branch and self.cycle.holds(branch)):
            return True
        return any(branch.walk(*JUMPS, "TrueKeyword", "FalseKeyword"))

    def _stuck_counter(self, runs: list[Run]) -> str:
        tests = (x for run in runs for x, terms in run.tested.items() if 0 not in terms)
        compared = (x.left.bare for x in tests if x.left and self._may_end_it(x))
        return next((x.code for x in compared if COUNTER.search(x.label)), "")

    def _endless_place(self, run: Run, skipped: str) -> Node:
        if self.cycle.kind == "CallExpression":
            return self.cycle.children[-1]
        return self._cause(run) if skipped else self.cycle

    def _exhaust(self, failure: Outcome) -> tuple[int | None, Node | None, bool]:
        """Let every attempt fail.

        Return their number, where the last failure is dropped, and whether a pause follows it.
        """
        scenario = replace(self.scenario, outcome=failure, most_passes=_MOST_PASSES)
        runs = list(filter(repeats, play(scenario)))
        # A loop that begins by testing an answer has had an attempt made before it.
        is_whole = not any(self.cycle.expression in x.decisions for x in runs)
        counts = {x.passes if x.result and is_whole and not x.assumes_limit else None for x in runs}
        is_dropped = runs and all(map(ends_quietly, runs))
        place = None
        if is_dropped and not self._declares_none():
            explicit = runs[0].last_return
            is_own = self.cycle.shares_function_with(explicit)
            place = (
                explicit if explicit and is_own and not self.cycle.holds(explicit) else self.cycle
            )
        waits_last = bool(runs) and all(
            x.result and of_kind(Waited, after_last_attempt(x)) for x in runs
        )
        return counts.pop() if len(counts) == 1 else None, place, waits_last

    def _declares_none(self) -> bool:
        function = self.cycle if self.style == "recursion" else self.cycle.enclosing(*FUNCTIONS)
        if function is None or function.asterisk_token:
            return True
        header = function.source.text[function.full_start : function.body.start].lower()
        words = ("null", "undefined", "empty", "best-effort", "best effort", "never throws")
        declared = header.rpartition(")")[2] + header.partition("*/")[0] * ("*/" in header)
        return any(x in declared for x in words)

    def _unused_jitter(self) -> Node | None:
        for declared in self.cycle.walk("VariableDeclaration"):
            if "Math.random" in declared.code and declared.label and not uses(declared):
                return declared
        return None

    def _reads_retry_after(self, again: dict[Outcome, list[Run]]) -> bool:
        runs = (run for x in again if x.status == 429 for run in again[x])
        pauses = [x for run in runs for x in pauses_in(gaps_of(run)[0])]
        return any(isinstance(x, Called) or traits_of(x.length) & UNSURE for x in pauses)

    def _requests(self, failures: dict[Outcome, list[Run]]) -> Iterator[Request]:
        for run in [run for runs in failures.values() for run in runs][:1]:
            code = [*(x.enclosing(*FUNCTIONS) or x for x in (self.entry, self.cycle)), *run.entered]
            for sent in {x.call: x for x in of_kind(Sent, self.first.events)}.values():
                request = request_of(sent, self.name, code)
                yield request._replace(has_timeout=run.is_timed or request.has_timeout)

    def _is_service(self) -> bool:
        """Tell whether it keeps a connection up, and no caller waits for an answer."""
        target = self.scenario.target
        label = target.expression.label if target else ""
        if _SERVING.search(f"{self.name} {label}"):
            return True
        loops = (x for x in self.cycle.ancestors() if x.kind in LOOPS)
        is_open = self.cycle.kind == "WhileStatement" and not is_endless(self.cycle)
        return "connect" in label.lower() and (is_open or any(map(is_endless, loops)))
