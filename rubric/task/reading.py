"""Settles the task from what the caller gave, the settings, and the prompt, in that order."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from rubric.model.change import Change
from rubric.model.errors import PatchError, RubricError
from rubric.model.patterns import regex
from rubric.model.settings import Settings
from rubric.model.task import Kind, Task
from rubric.model.tree import Tree
from rubric.sources.settings import one_of

# Text that was copied from a terminal has these.
_COLOUR_CODE = regex(r"\x1b\[[\d;]*m")


def read_tasks(
    given: object,
    settings: Settings,
    original: Tree,
    modified: Tree | None = None,
    cache: Path | None = None,
) -> tuple[Task, Task]:
    """Return the task as stated, and the part of it that the patch's author did not write."""
    task = Task(given or "") if isinstance(given, str | None) else given
    if not isinstance(task, Task):
        raise RubricError(f"`task` is a str or a Task, not a {type(task).__name__}")
    _check(task)
    task = replace(
        task,
        prompt=_COLOUR_CODE.sub("", task.prompt)
        .removeprefix("\ufeff")
        .replace("\r\n", "\n")
        .strip(),
        orders=(),
        allowed_paths=task.allowed_paths or settings.allowed_paths,
        allowed_symbols=task.allowed_symbols or settings.allowed_symbols,
        line_budget=settings.line_budget if task.line_budget is None else task.line_budget,
    )
    stated = _understood(task, original, modified or original, cache)
    trusted = replace(task, prompt="", by_author=False) if task.by_author else stated

    def with_standing_bans(task: Task) -> Task:
        bans = dict.fromkeys((*settings.forbidden_imports, *task.forbidden_imports))
        return replace(task, forbidden_imports=tuple(bans))

    return with_standing_bans(stated), with_standing_bans(trusted)


def _check(task: Task) -> None:
    if not isinstance(task.prompt, str):
        raise RubricError(f"a Task's prompt is a str, not a {type(task.prompt).__name__}")
    if task.kind is not None:
        one_of(task.kind, get_args(Kind), "kind of task")
    budget = task.line_budget
    if budget is not None and (type(budget) is not int or budget < 1):
        raise RubricError(f"a Task's line_budget is a whole number above 0, not {budget!r}")


def _understood(task: Task, original: Tree, modified: Tree, cache: Path | None) -> Task:
    if not task.prompt:
        return task
    from rubric.task.understanding import understand

    return understand(task, original, modified, cache)


def read_reference(task: Task, change: Change) -> Change | None:
    if not task.reference:
        return None
    from rubric.sources.patches import read_reply

    try:
        return read_reply(task.reference).apply(change.before, single_file=change.single_file)
    except PatchError as error:
        # Not a PatchError, which would put the blame on the patch being scored.
        raise RubricError(f"the reference patch is unusable: {error}") from error
