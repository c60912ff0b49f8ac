"""What a stage says about a patch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

StageStatus = Literal["passed", "failed", "incomplete"]


@dataclass(frozen=True)
class StageResult:
    status: StageStatus
    summary: str = ""
    """One line. For an incomplete stage, why it could not run."""
    share: float | None = None
    """How much passed, from 0 to 1. Left out, it is 1 if the stage passed and 0 if it failed."""
    details: tuple[str, ...] = ()
    """Lines that every report shows under the summary, such as the tests that failed."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """Anything else for the JSON report. It must be JSON data."""
    name: str = ""
    """Left out, it is taken from the stage."""

    def __post_init__(self) -> None:
        if self.status not in get_args(StageStatus):
            raise ValueError(f"a stage is passed, failed or incomplete, not {self.status!r}")
        if self.share is not None and not 0 <= self.share <= 1:
            raise ValueError(f"a stage's share is between 0 and 1, not {self.share!r}")
