"""The answer to one call of `score()`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from rubric.model.change import Status
from rubric.model.finding import Finding, Unchecked
from rubric.model.stage import StageResult

SCHEMA = 1
Verdict = Literal["pass", "fail", "incomplete"]


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    path: str
    status: Status
    old_path: str | None = None
    added: int
    removed: int
    sha256: str | None
    """Of the modified bytes. None if the file was deleted."""
    added_ranges: tuple[tuple[int, int], ...] = ()
    """The first and last line of each run of added lines."""


@dataclass(frozen=True, kw_only=True)
class Report:
    verdict: Verdict
    score: float | None
    """From 0 to 100, over the measured categories. None if the report is incomplete."""
    measured_weight: float
    """The share of the total weight, out of 100, that was measured."""
    categories: Mapping[str, float | None]
    findings: tuple[Finding, ...] = ()
    """What counts against the patch, gravest first."""
    unchecked: tuple[Unchecked, ...] = ()
    stages: tuple[StageResult, ...] = ()
    files: tuple[ChangedFile, ...] = ()
    fixed: tuple[Finding, ...] = ()
    """Safety faults of the original that are gone. They point into the original."""
    allowed: tuple[Finding, ...] = ()
    excluded: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    measures: Mapping[str, float | None] = field(default_factory=dict)
    task: Mapping[str, Any] | None = None
    """What was understood of the task, or None if there was none."""
    profile: str = "default"
    weights: Mapping[str, float] = field(default_factory=dict)
    head: str | None = None
    """The commit that was scored, in a report of a pull request."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON data that docs/report.schema.json describes."""
        return {"schema": SCHEMA, **_with_lists(asdict(self))}


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_lists(item) for item in value]
    return value
