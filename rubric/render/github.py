"""The report as GitHub Actions workflow commands, which show as annotations."""

from rubric.model.report import Report
from rubric.render.wording import figure, printable, totals

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(report: Report) -> str:
    lines = []
    for finding in report.findings:
        place: dict[str, object] = {"file": finding.path, "line": finding.line}
        if finding.column and finding.end_column and not finding.removed:
            place |= {"col": finding.column, "endColumn": finding.end_column}
        text = finding.message, *finding.details, finding.hint
        lines.append(_command(_COMMANDS[finding.severity], text, **place, title=finding.rule))
    for gap in report.unchecked:
        place = {"file": gap.path} if gap.path else {}
        level = "error" if gap.blocking else "notice"
        lines.append(_command(level, (gap.reason,), **place, title="not checked"))
    for stage in report.stages:
        if stage.status != "passed":
            title = f"{stage.name} {stage.status}"
            lines.append(_command("error", (stage.summary or title, *stage.details), title=title))
    score = "" if report.score is None else f", {figure(report.score)}/100"
    return "\n".join([*lines, f"rubric: {report.verdict}{score}; {totals(report)}"])


def _command(name: str, text: tuple[str, ...], **properties: object) -> str:
    settings = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {settings}::{'%0A'.join(_escaped(line) for line in text if line)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
