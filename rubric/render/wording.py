"""Words and figures that every format shows alike."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rubric.engine.catalog import family_of
from rubric.model.finding import SEVERITIES, Finding, Unchecked
from rubric.model.report import Report
from rubric.model.settings import FINDING_CATEGORIES

_FEW_GAPS = 3
_WHY_NOT_MEASURED = {
    "correctness": "no tests were run",
    "constraints": "no Python or TypeScript was read",
    "safety": "no Python or TypeScript was read",
    "clarification": "needs a reply and a task with open points",
    "cost": "needs usage and a budget",
}
_TASK_FLAGS = {
    "smallest_change": "smallest change",
    "keep_api": "keep the public API",
    "no_new_dependencies": "no new dependencies",
    "by_author": "the author's own description",
}
_TASK_LISTS = {
    "symbols": "about",
    "files": "names",
    "allowed_paths": "only touch",
    "allowed_symbols": "only change",
    "forbidden_imports": "do not import",
    "frozen_signatures": "keep the signature of",
}
_MOST_NAMES = 4
_MOST_QUOTED = 160


def printable(text: str) -> str:
    """Spell out whatever could move a terminal's cursor, start a line or reorder text."""
    # GitHub Actions obeys this form of command anywhere in a line of the log.
    text = text.replace("##[", "##\\[")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def cells(text: str) -> int:
    """Return how many columns of a terminal the text fills."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def figure(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def totals(report: Report) -> str:
    """Return, for example, `2 errors, 1 warning in 3 files`."""
    count = Counter(finding.severity for finding in report.findings)
    parts = [counted(count[severity], severity) for severity in SEVERITIES if count[severity]]
    if not report.files:
        return ", ".join(parts) or (
            "nothing was checked" if report.unchecked else "nothing changed"
        )
    return f"{', '.join(parts) or 'no findings'} in {counted(len(report.files), 'changed file')}"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)
    shown = ("everything" if name == "*" else name for name in names[:_MOST_NAMES])
    return f"{', '.join(shown)}{more}"


def _told(order: Mapping[str, Any]) -> str:
    meaning = f"{order['stance']} {order['act']} {_listed(order['names'])}".strip()
    return f'{meaning}: "{textwrap.shorten(order["words"], _MOST_QUOTED, placeholder=" ...")}"'


def _understood(report: Report) -> Iterator[str]:
    """Yield what was understood of the task, a phrase at a time."""
    task = report.task or {}
    if kind := task.get("kind"):
        yield kind
    for key, lead in _TASK_LISTS.items():
        if names := task.get(key):
            yield f"{lead} {_listed(names)}"
    if budget := task.get("line_budget"):
        yield f"at most {counted(budget, 'line')}"
    yield from (phrase for key, phrase in _TASK_FLAGS.items() if task.get(key))


def explained(report: Report, category: str) -> str:
    """Say where a category's points went, or why it was not measured."""
    if report.categories[category] is None:
        if category in FINDING_CATEGORIES and any(gap.blocking for gap in report.unchecked):
            return "not measured: some code could not be checked"
        ran = category == "correctness" and report.stages
        return f"not measured: {'no stage finished' if ran else _WHY_NOT_MEASURED[category]}"
    costly = [finding for finding in report.findings if finding.severity != "note"]
    if any(finding.forfeits for finding in costly) and not report.categories[category]:
        return "forfeited"
    own = sum(family_of(finding.rule).category == category for finding in costly)
    causes = [counted(own, "finding")] if own else []
    if category == "review_cost":
        causes.append(
            counted(round(report.measures.get("meaningful_lines") or 0), "line") + " to read"
        )
    if category in FINDING_CATEGORIES and (unread := report.measures.get("unread_files")):
        causes.append(f"{counted(round(unread), 'file')} in another language")
    return ", ".join(causes)


def one_line(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}: {finding.message} [{finding.rule}]"


def gap_line(gap: Unchecked) -> str:
    return ": ".join(filter(None, (gap.path, gap.reason)))


def _gap_lines(gaps: Sequence[Unchecked]) -> Iterator[str]:
    """Many files with one reason take one line, unless they make the report incomplete."""
    alike = Counter(gap.reason for gap in gaps if gap.path and not gap.blocking)
    told = set()
    for gap in gaps:
        if gap.blocking or not gap.path or alike[gap.reason] <= _FEW_GAPS:
            yield gap_line(gap)
        elif gap.reason not in told:
            told.add(gap.reason)
            yield f"{gap.path} and {alike[gap.reason] - 1} other files: {gap.reason}"


def remarks(report: Report) -> dict[str, list[str]]:
    """Return what a report says besides findings and stages, as lines under a label."""
    labelled = {
        "task": ["; ".join(_understood(report))],
        "orders": [_told(order) for order in (report.task or {}).get("orders", ())],
        "repaired": list(report.repairs),
        "fixed": [one_line(finding) for finding in report.fixed],
        "allowed": [one_line(finding) for finding in report.allowed],
        "excluded": list(report.excluded),
        "unchecked": list(_gap_lines(report.unchecked)),
    }
    return {label: lines for label, lines in labelled.items() if any(lines)}
