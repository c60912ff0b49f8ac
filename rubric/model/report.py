"""The answer to one call of `score()`, and its stored form."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeVar

from rubric.model.change import Status
from rubric.model.errors import RubricError
from rubric.model.finding import Finding, Related, Unchecked
from rubric.model.stage import StageResult

SCHEMA = 1
Verdict = Literal["pass", "fail", "incomplete"]
_Record = TypeVar("_Record", bound=Any)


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

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON data that docs/report.schema.json describes."""
        return {"schema": SCHEMA, **_retyped(asdict(self), tuple, list)}

    @classmethod
    def from_dict(cls, data: object) -> "Report":
        """Read what `to_dict` wrote. Keys that this release does not know are passed over."""
        if not isinstance(data, dict) or "schema" not in data:
            raise RubricError("this is not a rubric report: it has no `schema` key")
        if data["schema"] != SCHEMA:
            raise RubricError(f"this report has schema {data['schema']!r}; rubric reads {SCHEMA}")
        try:
            lists = {key: tuple(map(read, data.get(key, ()))) for key, read in _READERS.items()}
            return _build(cls, data, **lists)
        except (TypeError, ValueError, AttributeError) as error:
            raise RubricError(f"this report is damaged: {error}") from error


def _retyped(value: Any, old: type, new: type) -> Any:
    if isinstance(value, dict):
        return {key: _retyped(item, old, new) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_retyped(item, old, new) for item in value]
        return new(items) if isinstance(value, old) else type(value)(items)
    return value


def _build(kind: type[_Record], data: Mapping[str, Any], **parts: object) -> _Record:
    known = {each.name: data[each.name] for each in fields(kind) if each.name in data}
    frozen = {
        name: _retyped(value, list, tuple) if isinstance(value, list) else value
        for name, value in known.items()
    }
    record: _Record = kind(**frozen | parts)
    return record


def _finding(data: Mapping[str, Any]) -> Finding:
    related = tuple(_build(Related, place) for place in data.get("related", ()))
    return _build(Finding, data, related=related)


_READERS: dict[str, Any] = {
    "findings": _finding,
    "fixed": _finding,
    "allowed": _finding,
    "unchecked": lambda data: _build(Unchecked, data),
    "stages": lambda data: _build(StageResult, data),
    "files": lambda data: _build(ChangedFile, data),
}
