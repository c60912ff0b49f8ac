"""`reward()`: one number from 0 to 1, to train on or to pick the best of several patches by."""

import warnings
from contextlib import ExitStack
from typing import Any, NamedTuple

from rubric.engine.pipeline import score
from rubric.model.change import Patch
from rubric.model.context import Context
from rubric.model.errors import PatchError, TimeLimitError
from rubric.model.report import Report
from rubric.model.settings import Settings
from rubric.rewards.effect import does_nothing
from rubric.sources.inputs import Input, read_change
from rubric.task.reading import read_tasks

ATTEMPT_SHARE = 0.05
"""What a real change earns with a score of 0."""
SIZE_SHARE = 0.1
"""The most that size takes away. A change of `HALFWAY_LINES` loses half of that."""
HALFWAY_LINES = 20


class Grade(NamedTuple):
    reward: float
    passed: bool
    reason: str
    report: Report | None = None


def reward(original: Input, modified: Input | Patch, **options: Any) -> float:
    """Return from 0 to 1 what the change from `original` to `modified` earns.

    It takes the arguments of `score()`. A patch that is unusable or does nothing earns 0. One that
    could not be checked earns what a score of 0 does, so that defeating a check never pays. Of two
    with the same findings, the smaller earns more.

    Raises:
        RubricError: The original or an option is unusable, which is no fault of the patch.
    """
    return grade(original, modified, **options).reward


def grade(original: Input, modified: Input | Patch, **options: Any) -> Grade:
    try:
        report = score(original, modified, **options)
    except PatchError as error:
        return Grade(0.0, False, f"the patch is unusable: {error}")
    except TimeLimitError as error:
        return _incomplete(_earned(0, float("inf")), str(error), None)
    voiding = (x.message for x in report.findings if x.forfeits or x.rule == "scope.no-change")
    if message := next(voiding, None):
        return Grade(0.0, False, message, report)
    if not report.files or _is_idle(original, modified, options.get("task")):
        return Grade(0.0, False, "the patch changes nothing that has an effect", report)

    lines = report.measures.get("meaningful_lines") or 0
    gaps = [gap.reason for gap in report.unchecked if gap.blocking]
    gaps += [stage.summary for stage in report.stages if stage.status == "incomplete"]
    if gaps or report.score is None:
        return _incomplete(_earned(0, lines), next(iter(gaps), "nothing was measured"), report)
    faults = [stage.summary for stage in report.stages if stage.status == "failed"]
    faults += [f"{x.rule}: {x.message}" for x in report.findings if x.severity != "note"]
    reason = "\n".join((f"{report.verdict}, {report.score:g}/100", *faults))
    return Grade(_earned(report.score, lines), report.verdict == "pass", reason, report)


def _is_idle(original: Input, modified: Input | Patch, task: object) -> bool:
    with ExitStack() as cleanup:
        change = read_change(original, modified, cleanup)
        _, trusted = read_tasks(task, Settings(), change.before)
        return does_nothing(Context(change=change, task=trusted, cleanup=cleanup))


def _earned(points: float, lines: float) -> float:
    size = 1 - HALFWAY_LINES / (lines + HALFWAY_LINES)
    return (ATTEMPT_SHARE + (1 - ATTEMPT_SHARE) * points / 100) * (1 - SIZE_SHARE * size)


def _incomplete(earned: float, cause: str, report: Report | None) -> Grade:
    reason = f"the patch could not be checked: {cause}"
    # A missing sandbox would otherwise flatten every reward of a long run in silence.
    warnings.warn(reason, RuntimeWarning, stacklevel=4)
    return Grade(earned, False, reason, report)
