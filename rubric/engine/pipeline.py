"""`score()`: reads the input, runs the rules and the stages, and makes the report."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from rubric import task as tasks
from rubric.change.globs import path_matcher
from rubric.engine.assembly import assemble_report
from rubric.engine.catalog import rule_files
from rubric.engine.checking import Progress, run_rules
from rubric.environments.environment import environment_of
from rubric.host.cache import cache_folder
from rubric.host.collector import collect_if_due
from rubric.model.change import Change, Patch
from rubric.model.context import Context
from rubric.model.deadline import Deadline
from rubric.model.errors import PatchError, RubricError
from rubric.model.finding import Unchecked
from rubric.model.report import Report
from rubric.model.settings import PROFILES, Settings
from rubric.model.task import Task, Usage
from rubric.secrets.masking import masked_errors
from rubric.sources.compare import without
from rubric.sources.inputs import Input, read_change
from rubric.sources.settings import checked_allowances, checked_weights, one_of, settings_for
from rubric.stages.protocol import Stage, Workspace, run_stage
from rubric.task.reading import read_reference, read_tasks
from rubric.task.reply import measure_reply

Location = str | os.PathLike[str]
_LONG_TASK = "the task is too long to read whole, so an order in it may have been missed"


def score(
    original: Input,
    modified: Input | Patch,
    *,
    task: str | Task | None = None,
    stages: Sequence[Stage] = (),
    python: Location | None = None,
    profile: str | None = None,
    weights: Mapping[str, float] | None = None,
    allow: Sequence[str] = (),
    api_snapshot: Location | None = None,
    reply: str | None = None,
    usage: Usage | None = None,
    timeout: float | None = None,
    cache: bool = True,
    progress: Progress = lambda done, total: None,
) -> Report:
    """Say what a careful reviewer would about the change from `original` to `modified`.

    Each side is source text, a mapping of paths to text, the `Path` of a file or folder, or a
    `Revision`. The modified side may also be a `Patch`, `Staged` or `WorkingTree`.

    Args:
        task: What the model was asked to do.
        stages: Checks that run code, such as `Tests("pytest -q")`. Without one, nothing is run.
        python: The project's interpreter or virtual environment.
        profile: A named set of weights, in place of the one in the settings.
        weights: Weights by category, laid over the profile's.
        allow: Findings to accept, each as `RULE` or `RULE:SUBJECT`.
        api_snapshot: A file from `rubric snapshot` to hold the modified code to.
        reply: What the model said, when that is not part of a `Patch`.
        usage: What the answer took, to measure against the task's budget.
        timeout: Seconds after which to give up with `TimeLimitError`.
        cache: Whether to use the cache folder. The report is the same either way.
        progress: Told how many of the rules have run, and of how many.

    Raises:
        RubricError: The input cannot be scored.
    """
    collect_if_due()
    deadline = Deadline(timeout)
    if not isinstance(stages, Sequence) or not all(map(callable, stages)):
        raise RubricError("`stages` is a list of callables, such as [Tests('pytest -q')]")
    allowances = checked_allowances((allow,) if isinstance(allow, str) else (*allow,), rule_files())
    with masked_errors(), deadline.in_force(), ExitStack() as cleanup:
        change = _read(original, modified, cleanup, has_task=task not in (None, "", Task()))
        settings = _overridden(settings_for(change, rule_files()), profile, weights, allowances)
        is_excluded = path_matcher(settings.exclude)
        folder = cache_folder() if cache else None
        stated_task, trusted_task = read_tasks(task, settings, change.before, change.after, folder)
        context = Context(
            change=replace(without(change, is_excluded), prose=_prose(change, reply)),
            task=trusted_task,
            stated_task=stated_task,
            reference=read_reference(stated_task, change),
            settings=settings,
            is_excluded=is_excluded,
            python=_existing(python, "the Python interpreter or environment"),
            api_snapshot=_existing(api_snapshot, "the API snapshot"),
            cache=folder,
            deadline=deadline,
            cleanup=cleanup,
        )
        if python is not None:
            # Refuse a bad one even when no rule turns out to need it.
            environment_of(context)
        checked = run_rules(context, progress)
        if task and not tasks.task_of(context).is_read_whole:
            checked.unchecked.append(Unchecked(None, _LONG_TASK, blocking=False))
        prose, has_code = context.change.prose, bool(change.files)
        checked.measures |= measure_reply(trusted_task, prose, usage, has_code=has_code)
        results = [run_stage(stage, Workspace(context, change)) for stage in stages]
        deadline.check()
        return assemble_report(context, change, checked, results)


def _read(
    original: Input, modified: Input | Patch, cleanup: ExitStack, *, has_task: bool
) -> Change:
    """A reply with no edit is bad input, unless there is a task to which it is the answer."""
    try:
        return read_change(original, modified, cleanup)
    except PatchError as error:
        from rubric.sources.patches import NoEditsError

        if has_task and isinstance(error, NoEditsError):
            return replace(read_change(original, original, cleanup), prose=error.prose)
        raise


def _prose(change: Change, reply: str | None) -> str | None:
    if reply is None:
        return change.prose
    from rubric.sources.patches import without_reasoning

    return without_reasoning(reply)


def _overridden(
    settings: Settings,
    profile: str | None,
    weights: Mapping[str, float] | None,
    allow: tuple[str, ...],
) -> Settings:
    """Lay the caller's choices over the project's. A profile replaces the project's weights."""
    name = one_of(profile or settings.profile, PROFILES, "profile")
    own = {} if profile else settings.weights
    chosen = {**PROFILES[name], **own, **checked_weights(dict(weights or {}))}
    if not any(chosen.values()):
        raise RubricError("every weight is 0, so nothing would count")
    return replace(settings, profile=name, weights=chosen, allow=settings.allow + allow)


def _existing(location: Location | None, what: str) -> Path | None:
    if location is None:
        return None
    if not os.path.exists(location):
        raise RubricError(f"{what} {os.fspath(location)} does not exist")
    # Not resolved: a virtual environment's interpreter is a link out of the environment.
    return Path(os.path.abspath(location))
