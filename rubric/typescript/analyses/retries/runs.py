"""What the trace of a run shows."""

from itertools import pairwise

from rubric.facts.retries import Outcome
from rubric.model.patterns import regex
from rubric.typescript.analyses.retries.scenario import Attempted, Called, Event, Waited, of_kind
from rubric.typescript.analyses.retries.simulation import Run
from rubric.typescript.analyses.retries.values import Record, Trait, parts_of

_LOGGING_IN = regex(r"(?i)token|auth|login|refresh|credential|session")
_BODY = ("json", "text", "arrayBuffer", "blob", "cancel", "dump")
UNSURE = Trait.FAILURE | Trait.FOREIGN


def repeats(run: Run) -> bool:
    """Tell whether a later pass tried the same thing as the first."""
    attempts = of_kind(Attempted, run.events)
    again = next((x for x in attempts if x.passes > attempts[0].passes), None)
    return bool(again and again.work == attempts[0].work)


def gaps_of(run: Run) -> list[list[Event]]:
    """Return what happens between the attempts of each pass and those of the next."""
    marks = [(i, x.passes) for i, x in enumerate(run.events) if isinstance(x, Attempted)]
    return [run.events[a + 1 : b] for (a, one), (b, other) in pairwise(marks) if one != other]


def pauses_in(gap: list[Event]) -> list[Waited | Called]:
    """What is awaited and out of sight may pause, unless it is a step of the next attempt."""
    calls = (x for x in of_kind(Called, gap) if x.call.holder.kind == "AwaitExpression")
    foreign = [x for x in calls if not x.is_guarded and x.call.expression.label not in _BODY]
    return [*([x for x in of_kind(Waited, gap) if x.length not in (0, None)] or foreign)]


def agree(one: Run, other: Run, *, about_failure: bool) -> bool:
    """Tell whether two runs decide alike on the failure, or else on all other things."""
    traits = Trait.FAILURE if about_failure else UNSURE
    return all(
        other.decisions.get(test, made).taken == made.taken
        for test, made in one.decisions.items()
        if bool(made.traits & traits) == about_failure
    )


def sure_run(repeating: list[Run], runs: list[Run]) -> Run | None:
    """Return a run that goes round whatever unknown code makes of the failure."""
    ending = [x for x in runs if x not in repeating]
    sure = (x for x in repeating if not any(agree(x, y, about_failure=False) for y in ending))
    return next(sure, None)


def logs_in_again(outcome: Outcome, runs: list[Run]) -> bool:
    def does(run: Run) -> bool:
        calls = [x.call for x in of_kind(Called, gaps_of(run)[0]) if not x.is_guarded]
        labels = [*(x.expression.label for x in calls), *(x.label for x in run.entered)]
        return any(map(_LOGGING_IN.search, labels))

    return outcome.status in (401, 403) and all(map(does, runs))


def ends_quietly(run: Run) -> bool:
    """It gives nothing or an empty result, and tells nobody that the attempts ran out."""
    if not run.result or run.result.is_rejected:
        return False
    value = run.result.value
    is_empty = value is None or (isinstance(value, list | Record) and not any(parts_of(value)))
    usual = {x.call for x in of_kind(Called, gaps_of(run)[0])}
    return is_empty and all(x.call in usual for x in of_kind(Called, after_last_attempt(run)))


def after_last_attempt(run: Run) -> list[Event]:
    last = max(index for index, x in enumerate(run.events) if isinstance(x, Attempted))
    return run.events[last + 1 :]
