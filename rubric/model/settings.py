"""A project's `[tool.rubric]` table, already checked, and the weights that it can choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

ProjectType = Literal["library", "application"]
LANGUAGES = ("python", "typescript")
"""TypeScript stands for JavaScript too."""
CATEGORIES = ("correctness", "constraints", "safety", "review_cost", "clarification", "cost")
FINDING_CATEGORIES = ("constraints", "safety", "review_cost")
"""Those that findings count against."""
PROFILES: Mapping[str, Mapping[str, float]] = {
    name: dict(zip(CATEGORIES, weights, strict=True))
    for name, weights in {
        "default": (35, 25, 15, 10, 10, 5),
        "greenfield": (40, 15, 15, 5, 20, 5),
        "large-repo": (30, 35, 10, 17, 5, 3),
        "critical": (30, 20, 35, 7, 6, 2),
        "agent-ci": (40, 18, 20, 15, 2, 5),
    }.items()
}


@dataclass(frozen=True)
class Settings:
    profile: str = "default"
    weights: Mapping[str, float] = field(default_factory=dict)
    severity: Mapping[str, str] = field(default_factory=dict)
    """By rule or family: `error`, `warning`, `note` or `off`."""
    exclude: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    """Dotted names, or globs of them, that are public API."""
    project_type: ProjectType | None = None
    """Overrules what the tree says of itself."""
    allowed_paths: tuple[str, ...] = ()
    allowed_symbols: tuple[str, ...] = ()
    forbidden_imports: tuple[str, ...] = ()
    line_budget: int | None = None
    languages: tuple[str, ...] = LANGUAGES
