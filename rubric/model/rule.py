"""A rule, as the catalog loads it from its file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rubric.model.context import Context, Side
from rubric.model.finding import Hit, Measure, Severity


@dataclass(frozen=True, kw_only=True)
class Family:
    """A folder of rules, as its family.toml declares it. Each list holds globs of rule names."""

    category: str
    failure: str = ""
    """What a comparison of models calls a try that has one of its errors."""
    shares_types: bool = False
    """Its rules ask mostly for types, so they stay with mypy's answers when the work is split."""
    for_any_file: Sequence[str] = ()
    """Run whatever has changed. Other rules are not even loaded unless code that they read has."""
    for_any_language: Sequence[str] = ()
    """Read a language's facts, and not its syntax. Other rules' own files read Python."""
    for_manifests: Sequence[str] = ()
    """Run when a file that declares dependencies has changed, too."""
    for_typescript_settings: Sequence[str] = ()
    """Their parts for TypeScript run when a package.json or a tsconfig has changed, too."""
    per_environment: Sequence[str] = ()
    """Run once for each environment, since their findings depend on what is installed."""
    crashes: Sequence[str] = ()
    """Their errors prove that the code fails when it runs, which nobody intends."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """A rule's file, or its part for another language. It has one of the two functions."""

    id: str
    doc: str
    check_state: Callable[[Side], Iterable[Hit]] | None = None
    check_change: Callable[[Context], Iterable[Hit | Measure]] | None = None
    prepare: Callable[[Context], object] | None = None
    """Starts slow work in the background. Checks that have it are run last."""

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]


@dataclass(frozen=True, kw_only=True)
class Rule(Check):
    severity: Severity

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]
