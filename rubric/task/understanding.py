"""Fills a task in from its prompt."""

from dataclasses import replace
from pathlib import Path

from rubric.model.task import Task
from rubric.model.tree import Tree, has_python_suffix
from rubric.task.kind import kind_of
from rubric.task.limits import TaskLimits
from rubric.task.mentions import Mentions
from rubric.task.names import Names
from rubric.task.questions import Reading
from rubric.task.sentences import MOST_CHARACTERS
from rubric.task.statements import statements_in

_PLACES = ("allowed_paths", "allowed_symbols", "protected_paths", "protected_symbols")


def understand(task: Task, original: Tree, modified: Tree, cache: Path | None = None) -> Task:
    """Return the task with its orders, and with its unset fields filled in."""
    prompt, reading = task.prompt[:MOST_CHARACTERS], Reading(task)
    own = [sentence.text for sentence in reading.sentences if sentence.is_own]
    scripts = _is_on_scripts(original, modified)
    mentions = Mentions(prompt, own[0] if own else "", original, scripts=scripts, cache=cache)
    limits = TaskLimits(statements_in(reading.sentences, Names(mentions, modified)), mentions)
    read = limits.values()
    read |= {"kind": kind_of(own, prompt), "files": mentions.files, "symbols": mentions.symbols}
    given = {field for field in read if getattr(task, field) not in (None, ())}
    if task.allowed_paths or task.allowed_symbols:
        # Where the caller has said what may change, the prompt does not narrow it.
        given.update(_PLACES)
    unset = {field: value for field, value in read.items() if field not in given}
    orders = () if task.by_author else reading.orders()
    return replace(task, **unset, orders=(*limits.orders(given), *orders))


def _is_on_scripts(original: Tree, modified: Tree) -> bool:
    """Names in a Python project's JavaScript are not meant, unless the patch changes some."""
    scripts = filter(modified.is_typescript, modified)
    is_changed = any(modified[path] is not original.get(path) for path in scripts)
    return is_changed or not any(map(has_python_suffix, original))
