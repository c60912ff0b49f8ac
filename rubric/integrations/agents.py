"""The stop-hook protocols of coding agents. An agent is sent back to work at most once a turn."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rubric.model.errors import RubricError
from rubric.model.finding import Finding
from rubric.model.report import Report
from rubric.render.wording import printable, remarks

_MOST_FINDINGS = 15
_LONGEST_LINE = 500


def answer_stop(
    agent: str, payload: bytes, scorer: Callable[[Path], Report], *, fail_on: str
) -> tuple[dict[str, str], str]:
    """Return the JSON answer for the agent, and a notice for its user. This never raises."""
    try:
        event = json.loads(payload.strip() or b"{}")
        if event.get("status") in ("aborted", "error"):
            return {}, ""
        reports, failures = _score_each(_folders(event), scorer)
    except Exception as error:
        cause = error if isinstance(error, RubricError) else f"{type(error).__name__}: {error}"
        return _notice(agent, f"rubric could not check this work: {cause}")

    # With nothing changed, the agent may only have answered a question.
    reports = {folder: report for folder, report in reports.items() if report.files}
    blocking = () if fail_on == "never" else ("error", fail_on)
    findings = [f for report in reports.values() for f in report.findings]
    lines = _listing(reports, failures)
    is_repeat = event.get("stop_hook_active") or event.get("loop_count")
    if is_repeat or not any(finding.severity in blocking for finding in findings):
        return _notice(agent, "\n".join(["rubric, on the uncommitted work:", *lines]) * bool(lines))
    request = "\n".join(
        [
            "rubric found problems in the uncommitted work. Mend each one, or tell the user why "
            "it is intended. Do not suppress a finding or change rubric's settings.",
            *lines,
        ]
    )
    if agent == "cursor":
        return {"followup_message": request}, ""
    return {"decision": "block", "reason": request}, ""


def _folders(event: dict[str, Any]) -> list[Path]:
    roots = event.get("workspace_roots") or [event.get("cwd") or "."]
    return [Path(root) for root in roots]


def _score_each(
    folders: Sequence[Path], scorer: Callable[[Path], Report]
) -> tuple[dict[Path, Report], list[RubricError]]:
    """One folder of a workspace that is no repository must not hide the findings in the others."""
    reports, failures = {}, []
    for folder in folders:
        try:
            reports[folder] = scorer(folder)
        except RubricError as error:
            failures.append(error)
    if not reports:
        raise failures[0]
    return reports, failures


def _notice(agent: str, text: str) -> tuple[dict[str, str], str]:
    # Cursor has no field that reaches the user without starting another turn.
    return ({"systemMessage": text} if text and agent != "cursor" else {}), text


def _listing(reports: dict[Path, Report], failures: Sequence[RubricError]) -> list[str]:
    lines = [f"- not checked: {failure}" for failure in failures]
    for folder, report in reports.items():
        prefix = f"{folder}/" if len(reports) > 1 or failures else ""
        lines += _findings([f for f in report.findings if f.severity != "note"], prefix)
        if any(gap.blocking for gap in report.unchecked):
            lines += [f"- not checked: {gap}" for gap in remarks(report)["unchecked"][:3]]
    return [printable(line)[:_LONGEST_LINE] for line in lines]


def _findings(findings: Sequence[Finding], prefix: str) -> list[str]:
    lines = []
    for finding in findings[:_MOST_FINDINGS]:
        place = f"{prefix}{finding.path}:{finding.line}"
        lines.append(f"- {place}: {finding.severity} [{finding.rule}] {finding.message}")
        lines += [f"  {prefix}{at.path}:{at.line}: {at.message}" for at in finding.related[:3]]
        lines += [f"  {finding.hint}"] if finding.hint else []
    if (more := len(findings) - _MOST_FINDINGS) > 0:
        lines.append(f"- and {more} more: run `rubric score` to see them")
    return lines
