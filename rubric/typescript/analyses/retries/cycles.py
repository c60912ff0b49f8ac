"""Finds the call that a loop, a recursion or a library's wrapper may retry, and has that read."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from rubric.model.patterns import regex
from rubric.typescript.analyses.retries.budget import TooIntricate
from rubric.typescript.analyses.retries.description import (
    Retry,
)
from rubric.typescript.analyses.retries.http import Sent
from rubric.typescript.analyses.retries.reading import COUNTER, Reading
from rubric.typescript.analyses.retries.scenario import (
    Called,
    Scenario,
    of_kind,
)
from rubric.typescript.analyses.retries.simulation import Run, play
from rubric.typescript.analyses.retries.values import Trait
from rubric.typescript.semantic.resolution import called_name
from rubric.typescript.syntax.nodes import LOOPS, Node

_LOCAL = regex(r"(?:fs|fs-extra|graceful-fs|JSON|readline|process|Promise|Deno|Bun)\b")
_LOCAL_WORK = regex(r"(?i)question|prompt|^ask|confirm|lock|^(?:json|text|parse|listen)$")
_SHORT_HELPER = 6
_MOST_RUNS_TO_AIM = 10


def describe(entry: Node, cycle: Node) -> Retry | None:
    """`entry` is the cycle itself, or a call of the function that holds it."""
    entry.source.side.context.deadline.check()
    for scenario in Scenario(entry, cycle), Scenario(entry, cycle, longest_helper=_SHORT_HELPER):
        try:
            return next(filter(None, (Reading(*x).describe() for x in _aimed(scenario))), None)
        except (TooIntricate, RecursionError):
            continue
    if COUNTER.search(cycle.code) and cycle.kind in LOOPS and entry.source.is_written(entry):
        reason = f"line {entry.line} has too many paths to judge as a retry"
        entry.source.side.cannot_check(entry.path, reason, blocking=False)
    return None


def _aimed(scenario: Scenario) -> Iterator[tuple[Scenario, Run]]:
    """Yield the scenario for each call that may be the attempt, and a run that makes it."""
    runs = islice(play(replace(scenario, most_passes=1)), _MOST_RUNS_TO_AIM)
    run = max(runs, key=lambda x: (len(of_kind(Sent, x.events)), len(of_kind(Called, x.events))))
    calls = [x.call for x in of_kind(Sent, run.events)] or [
        x.call for x in of_kind(Called, run.events) if x.is_guarded and _may_be_remote(x.call)
    ]
    for target in dict.fromkeys(calls[-1:] + calls[:1]):
        earlier = islice(run.decisions.items(), run.decided_before[target])
        settled = {test: x.taken for test, x in earlier if Trait.FAILURE not in x.traits}
        yield replace(scenario, target=target, settled=settled), run


def _may_be_remote(call: Node) -> bool:
    holder = call.holder
    is_awaited = holder.kind in ("AwaitExpression", "ReturnStatement", "ArrowFunction")
    if not (is_awaited or holder.label in ("then", "catch")):
        return False
    label = call.expression.bare.label
    return not (_LOCAL_WORK.search(label) or _LOCAL.match(called_name(call) or ""))
