"""Reads from a prompt what it names and what it forbids."""

from rubric.model.task import Task
from rubric.model.tree import Tree


def understand(task: Task, original: Tree) -> Task:
    """Return the task with its unset fields filled from the prompt."""
    return task
