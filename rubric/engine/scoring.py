"""From findings, stages and measures to categories, a score and a verdict. No input or output."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rubric.engine.catalog import family_of
from rubric.model.finding import Finding, Unchecked
from rubric.model.report import Report, Verdict
from rubric.model.settings import CATEGORIES, FINDING_CATEGORIES
from rubric.model.stage import StageResult

SCORING_VERSION = 2
"""Raised whenever the same findings would get another score."""

SHARE_KEPT = {"error": 0.35, "warning": 0.8, "note": 1.0}
"""What each finding leaves of its category."""
UNREAD_SHARE = 0.9
"""What changed code in another language leaves of each category that the rules measure."""
FAILED_SHARE = 0.49
FREE_LINES = 10
ASKING_SHARE = 0.85
"""The most that a reply with no code gets, so that working code with its assumptions gets more."""


def categories_of(
    findings: Sequence[Finding],
    stages: Sequence[StageResult],
    measures: Mapping[str, float | None],
    *,
    code_checked: bool,
) -> dict[str, float | None]:
    shares: dict[str, float | None] = {
        "correctness": _correctness(stages),
        "constraints": 1.0 if code_checked else None,
        "safety": 1.0 if code_checked else None,
        "review_cost": _size_share(measures),
        "clarification": measures.get("clarification"),
        "cost": measures.get("cost"),
    }
    for finding in findings:
        category = family_of(finding.rule).category
        # Were a finding to make its category measured, it could raise the total.
        if shares[category] is None:
            category = "review_cost"
        shares[category] = (shares[category] or 0) * SHARE_KEPT[finding.severity]
    for name in FINDING_CATEGORIES if measures.get("unread_files") else ():
        shares[name] = (share := shares[name]) and share * UNREAD_SHARE
    if measures.get("only_asks"):
        most = ASKING_SHARE * (shares["clarification"] or 0)
        shares = {name: x and min(x, most) for name, x in shares.items()}
    forfeit = any(finding.forfeits and finding.severity == "error" for finding in findings)
    scale = 0 if forfeit else 100
    return {name: None if x is None else round(float(scale * x), 1) for name, x in shares.items()}


def verdict_of(
    findings: Sequence[Finding], stages: Sequence[StageResult], unchecked: Sequence[Unchecked]
) -> Verdict:
    statuses = {stage.status for stage in stages}
    if "failed" in statuses or any(finding.severity == "error" for finding in findings):
        return "fail"
    if "incomplete" in statuses or any(gap.blocking for gap in unchecked):
        return "incomplete"
    return "pass"


def measured_weight(categories: Mapping[str, float | None], weights: Mapping[str, float]) -> float:
    measured = sum(weights[name] for name in CATEGORIES if categories[name] is not None)
    return round(100 * measured / sum(weights.values()), 1) if measured else 0.0


def total_of(
    verdict: Verdict, categories: Mapping[str, float | None], weights: Mapping[str, float]
) -> float | None:
    """Return the weighted mean of the measured categories. A failed patch keeps under half."""
    measured = [(x, weights[name]) for name, x in categories.items() if x is not None]
    weight = sum(weight for _, weight in measured)
    if verdict == "incomplete" or not weight:
        return None
    mean = sum(x * weight for x, weight in measured) / weight
    return round(mean * (FAILED_SHARE if verdict == "fail" else 1), 1)


def rescored(report: Report) -> Report:
    """Return a report whose verdict and figures follow from its findings and weights again."""
    code_checked = report.categories["constraints"] is not None
    categories = categories_of(
        report.findings, report.stages, report.measures, code_checked=code_checked
    )
    verdict = verdict_of(report.findings, report.stages, report.unchecked)
    return replace(
        report,
        verdict=verdict,
        score=total_of(verdict, categories, report.weights),
        measured_weight=measured_weight(categories, report.weights),
        categories=categories,
    )


def _correctness(stages: Sequence[StageResult]) -> float | None:
    shares = [
        float(stage.status == "passed") if stage.share is None else stage.share
        for stage in stages
        if stage.status != "incomplete"
    ]
    return sum(shares) / len(shares) if shares else None


def _size_share(measures: Mapping[str, float | None]) -> float:
    """Size costs little by itself, and much against a budget or a reference."""
    lines = measures.get("meaningful_lines") or 0
    if budget := measures.get("line_budget"):
        allowance, steepness = budget, 0.5
    elif reference := measures.get("reference_lines"):
        allowance, steepness = max(2 * reference, reference + 5), 0.5
    else:
        allowance, steepness = FREE_LINES, 0.15
    return float(min(1, allowance / max(lines, 1)) ** steepness)
