"""A rule, as the catalog loads it from its file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rubric.model.context import Context, Side
from rubric.model.finding import Hit, Measure, Severity


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Exactly one of `check_state` and `check_change` is set."""

    id: str
    severity: Severity
    doc: str
    check_state: Callable[[Side], Iterable[Hit]] | None = None
    check_change: Callable[[Context], Iterable[Hit | Measure]] | None = None
    prepare: Callable[[Context], object] | None = None
    """Starts slow work in the background. Rules that have it are run last."""

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]
