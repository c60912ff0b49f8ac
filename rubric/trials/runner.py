"""Runs tasks against a model, several times each, into a file that a later run resumes."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rubric.engine.pipeline import Location
from rubric.engine.stored import convert
from rubric.model.change import Patch
from rubric.model.errors import RubricError
from rubric.model.task import Usage
from rubric.model.tree import Tree
from rubric.secrets.masking import Mask, mask, masked_errors, masker
from rubric.stages.sandbox import NoSandbox, Sandbox
from rubric.trials.agent import Agent
from rubric.trials.answers import change_of, missing_runner, score_answer, started_sandbox
from rubric.trials.edits import Edits
from rubric.trials.endpoint import Endpoint
from rubric.trials.hiding import giveaways
from rubric.trials.journal import open_journal
from rubric.trials.models import Answer, EndpointError, Model, Prices
from rubric.trials.options import worker_options
from rubric.trials.prompts import agent_prompt, chat_prompt
from rubric.trials.proof import passes_unanswered
from rubric.trials.records import Trial, setup_of
from rubric.trials.resuming import TrialFile
from rubric.trials.sequences.progress import OwnCode, measured
from rubric.trials.task_files import diff_of
from rubric.trials.tasks import TrialTask

_SHORTEST_KEY = 12


def run_tasks(
    tasks: Sequence[TrialTask],
    model: Model | Agent,
    output: Location,
    *,
    name: str,
    harness: str | None = None,
    tries: int = 3,
    prices: Prices | None = None,
    python: Location | None = None,
    sandbox: Sandbox | str = "bubblewrap",
    on_trial: Callable[[Trial], object] = lambda trial: None,
) -> list[Trial]:
    """Append each trial that `output` lacks, or has only as a mishap, and return them all.

    Raises:
        RubricError: A task cannot fail, or `output` has this model's trials under other options.
    """
    sandbox = started_sandbox(sandbox)
    options = {"python": worker_options(python, None)["python"], "sandbox": sandbox}
    setup = _setup(model, prices, **options)
    if isinstance(model, Agent) and model.unreadable is not None:
        private = (place for task in tasks for place in task.private)
        hidden = () if isinstance(sandbox, NoSandbox) else giveaways(private, Path(output))
        model = replace(model, unreadable=(*model.unreadable, *hidden))
    blanks = [
        (task, _blank_trial(task, model, name, harness, attempt, setup))
        for attempt in range(1, tries + 1)
        for task in tasks
    ]
    trials = []
    own_code = OwnCode()
    with masked_errors(), open_journal(Path(output)) as journal:
        file = TrialFile(journal, _masker(model))
        for _, blank in blanks[:1]:
            file.refuse_other_setup(blank)
        pending = {task.version: task for task, blank in blanks if not file.settled(blank)}
        missing = {version: _vetted(task, options) for version, task in pending.items()}
        for task, blank in blanks:
            if trial := file.settled(blank):
                own_code.advance(task, trial)
            else:
                trial = replace(blank, started=datetime.now(UTC).isoformat(timespec="milliseconds"))
                if problem := missing[task.version] or own_code.obstacle(task, blank.attempt):
                    trial = replace(trial, status="not_run", error=problem)
                else:
                    task = own_code.placed(task, blank.attempt)
                    trial = measured(
                        _tried(trial, task, model, file, prices, options), task, options
                    )
                    own_code.advance(task, trial)
                trial = file.append(trial)
            trials.append(trial)
            on_trial(trial)
        file.tidy()
    return trials


def _setup(
    model: Model | Agent, prices: Prices | None, python: Path | None, sandbox: Sandbox
) -> dict[str, str]:
    """Return what the trials depend on besides their task, and the names that they are given."""
    answerer: dict[str, object] = {}
    if isinstance(model, Agent):
        answerer = {"agent": model.command.strip(), "timeout": float(model.timeout)}
    elif isinstance(model, Endpoint):
        address = model.address and model.address.rstrip("/")
        answerer = {"endpoint": address, "model": model.model}
    costs = prices and [x if x is None else float(x) for x in asdict(prices).values()]
    return setup_of(**answerer, prices=costs, python=python, sandbox=type(sandbox).__name__)


def _masker(model: Model | Agent) -> Mask:
    """Endpoints quote a key that they reject, and its variable may have any name."""
    key = os.environ.get(model.key_variable, "") if isinstance(model, Endpoint) else ""
    return masker([key] if len(key) >= _SHORTEST_KEY else [])


def _vetted(task: TrialTask, options: dict[str, Any]) -> str | None:
    """Refuse a task that cannot fail, and say what this machine lacks for one that can."""
    problem = missing_runner(task, **options)
    # A later step starts from the model's own code. `check_tasks` proves it on the chains.
    is_later_step = task.place and task.place.number > 1
    if not (problem or is_later_step) and (fault := passes_unanswered(task, **options)):
        raise RubricError(f"the task {task.id} cannot fail: {fault}")
    return problem


def _blank_trial(
    task: TrialTask,
    model: Model | Agent,
    name: str,
    harness: str | None,
    attempt: int,
    setup: Mapping[str, str],
) -> Trial:
    sampling, settings = {}, []
    for key, value in sorted(model.sampling.items()) if isinstance(model, Endpoint) else ():
        settings.append(shown := mask(f"{key}={value}"))
        sampling[key] = value if shown == f"{key}={value}" else shown.partition("=")[2]
    kind = {Agent: "agent", Endpoint: "chat"}.get(type(model), "callable")
    return Trial(
        task=task.id,
        suite=task.suite,
        task_version=task.version,
        model=name,
        # Trials with other settings must not pass for further tries of these.
        harness=" ".join((harness or kind, *settings)),
        attempt=attempt,
        step=task.blank_step,
        sampling=sampling,
        setup=setup,
        status="endpoint_failed",
    )


def _tried(
    trial: Trial,
    task: TrialTask,
    model: Model | Agent,
    file: TrialFile,
    prices: Prices | None,
    options: dict[str, Any],
) -> Trial:
    prompt = agent_prompt(task) if isinstance(model, Agent) else chat_prompt(task)
    trial = replace(trial, prompt=prompt)
    if not (answer := file.answer(trial)):
        try:
            answer = _ask(model, task, trial.prompt)
        except EndpointError as error:
            return replace(trial, error=str(error))
        file.keep(trial, answer)
    return _answered(trial, task, answer, prices, options)


def _ask(model: Model | Agent, task: TrialTask, prompt: str) -> Answer:
    started = time.monotonic()
    try:
        given = model.work(prompt, task.files) if isinstance(model, Agent) else model(prompt)
    except (RubricError, EndpointError):
        raise
    except Exception as error:
        raise EndpointError(f"{type(error).__name__}: {error}") from error
    answer = Answer(given) if isinstance(given, str) else given
    if not isinstance(answer, Answer):
        raise RubricError(f"a model returns a str or an Answer, not a {type(given).__name__}")
    if answer.latency is None:
        answer = replace(answer, latency=time.monotonic() - started)
    return convert(asdict(answer), Answer, "the model's answer")


def _answered(
    trial: Trial, task: TrialTask, answer: Answer, prices: Prices | None, options: dict[str, Any]
) -> Trial:
    priced = prices.cost(answer.tokens) if prices else None
    trial = replace(
        trial,
        reply=answer.text,
        reported_model=answer.reported_model,
        provider=answer.provider,
        latency=answer.latency and round(answer.latency, 3),
        tokens=answer.tokens,
        cost=answer.cost if priced is None else priced,
        cut_off=answer.cut_off,
    )
    if answer.refused:
        return replace(trial, status="refused", error="the model refused")
    if answer.problem:
        return replace(trial, status="unusable", error=answer.problem)
    if answer.files is None:
        return judged(trial, task, Patch(answer.text), None, options)
    left = Edits(answer.files, answer.modes).applied_to(task.files)
    return judged(trial, task, left, answer.text, options)


def judged(
    trial: Trial, task: TrialTask, answer: Tree | Patch, prose: str | None, options: dict[str, Any]
) -> Trial:
    """Return the trial with its diff and report. `options` are those of `score_answer`."""
    try:
        modified = change_of(task, answer).after
        usage = Usage(trial.latency, trial.cost)
        report = score_answer(task, answer, reply=prose, usage=usage, **options)
    except RubricError as error:
        # The task and the options have been checked by now, which leaves the answer.
        return replace(trial, status="unusable", error=str(error))
    except Exception as error:
        return replace(trial, status="crashed", error=f"{type(error).__name__}: {error}")
    if not report.files and not report.measures.get("clarification"):
        return replace(trial, status="empty", error="the answer changes nothing and asks nothing")
    step = trial.step and replace(trial.step, edits=Edits.between(task.files, modified))
    diff = diff_of(task.files, modified)
    return replace(trial, status="scored", report=report, diff=diff, step=step)
