"""Proves, with no model, that a task can fail and can be passed."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import cpu_count

from rubric.engine.pipeline import Location
from rubric.model.errors import RubricError
from rubric.model.file import MemoryFile
from rubric.model.report import Report
from rubric.model.settings import Settings
from rubric.model.tree import Tree
from rubric.stages.sandbox import Sandbox
from rubric.task.reading import read_tasks
from rubric.trials.answers import missing_runner, run_check, score_answer, started_sandbox
from rubric.trials.sequences.folders import CAREFUL, ChainLink
from rubric.trials.tasks import SOLUTION, Sample, TrialTask

GOOD_SCORE = 85
BAD_SCORE = 70
_KEEP_BEHAVIOUR = ("refactor", "rename", "formatting")


@dataclass(frozen=True)
class Proof:
    task: TrialTask
    faults: tuple[str, ...]
    """Why the task cannot be trusted, if it cannot."""


def check_tasks(
    tasks: Sequence[TrialTask],
    *,
    python: Location | None = None,
    sandbox: Sandbox | str = "bubblewrap",
) -> Iterator[Proof]:
    """Check that each task's starting code and bad answers fail, and its reference passes."""
    sandbox = started_sandbox(sandbox)
    with ThreadPoolExecutor(cpu_count()) as threads:
        yield from threads.map(lambda x: Proof(x, (*_faults(x, python, sandbox),)), tasks)


def passes_unanswered(task: TrialTask, python: Location | None, sandbox: Sandbox) -> str | None:
    """Say so if the check passes when nothing has been done, as only a refactoring's may."""
    if read_tasks(task.task, Settings(), task.files)[0].kind in _KEEP_BEHAVIOUR:
        return None
    start = Tree({SOLUTION: MemoryFile(b"")}) if task.short_form else task.files
    if run_check(task, start, python, sandbox).status != "passed":
        return None
    return (
        f"its check passes on {'an empty answer' if task.short_form else 'the starting code'}; "
        "make it test what the prompt asks, or set `constraints: {kind: refactor}`"
    )


def _faults(task: TrialTask, python: Location | None, sandbox: Sandbox) -> Iterator[str]:
    if problem := missing_runner(task, python, sandbox):
        yield f"it cannot be checked: {problem}"
        return
    if task.place and task.place.chains:
        yield from _chain_faults(task, task.place.chains, python, sandbox)
    elif fault := passes_unanswered(task, python, sandbox):
        yield fault

    def scored(sample: Sample) -> Report:
        try:
            return score_answer(
                task, sample.files, reply=sample.reply, python=python, sandbox=sandbox
            )
        except RubricError as error:
            raise RubricError(f"the answer {sample.name} of {task.id}: {error}") from error

    for reference in task.samples[:1]:
        report = scored(reference)
        if not _is_good(report):
            yield f"the reference should pass with {GOOD_SCORE} or more: {_outcome(report)}"
    for bad in task.samples[1:]:
        report = scored(bad)
        if report.score is None or report.score > BAD_SCORE:
            yield f"the bad answer {bad.name} should get {BAD_SCORE} or less: {_outcome(report)}"


def _chain_faults(
    step: TrialTask, chains: Mapping[str, ChainLink], python: Location | None, sandbox: Sandbox
) -> Iterator[str]:
    """Every chain fails a step's tests before the step, and passes them after it."""
    for name, (before, after) in chains.items():
        task = replace(step, files=before)
        if fault := passes_unanswered(task, python, sandbox):
            yield f"in the {name} chain, {fault}"
        report = score_answer(task, after, python=python, sandbox=sandbox)
        if name == CAREFUL and not _is_good(report):
            yield f"the {name} chain should pass with {GOOD_SCORE} or more: {_outcome(report)}"
        elif any(stage.status != "passed" for stage in report.stages):
            yield f"the {name} chain should pass the tests: {_outcome(report)}"


def _is_good(report: Report) -> bool:
    return report.verdict == "pass" and (report.score or 0) >= GOOD_SCORE


def _outcome(report: Report) -> str:
    score = "" if report.score is None else f" {report.score:g}"
    causes = [x for stage in report.stages for x in (stage.summary, *stage.details[:1])]
    causes += [finding.message for finding in report.findings if finding.severity != "note"]
    return "; ".join((f"{report.verdict}{score}", *causes[:4]))
