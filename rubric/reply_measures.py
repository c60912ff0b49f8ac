"""Measures a model's answer rather than its code: what it clarified, and what it cost."""

from rubric.model.task import Task, Usage


def measure_reply(task: Task, prose: str | None, usage: Usage | None) -> dict[str, float]:
    """Return what can be measured. `clarification` and `cost` run from 0 to 1."""
    return {}
