"""A report boiled down to the questions that a comparison of models asks."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ModelTrial:
    """One model's answer to one task. What was not measured is None."""

    model: str
    task: str
    passed_tests: bool | None = None
    made_unnecessary_changes: bool | None = None
    hallucinated_api: bool | None = None
    asked_clarifying_questions: bool | None = None
    stated_assumptions: bool | None = None
    preserved_public_api: bool | None = None
    introduced_security_issue: bool | None = None
    test_quality: int | None = None
    notes: str = ""
