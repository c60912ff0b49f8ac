"""The report for a pull request: the verdict, what needs action, and then the categories."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from rubric.model.finding import SEVERITIES, Finding
from rubric.model.report import Report
from rubric.model.tree import has_typescript_suffix
from rubric.render import api_changes
from rubric.render.markdown_text import code, code_block, prose
from rubric.render.wording import counted, explained, figure, remarks, totals

GITHUB_COMMENT_LIMIT = 65_536
_UNFOLDED = 5
_LONGEST_LINE = 400
_MOST_LINES = 30
_ROOM_FOR_NOTICES = 1000


def render(report: Report, *, link_base: str = "", limit: int = GITHUB_COMMENT_LIMIT) -> str:
    """`link_base` goes before each path in a link. The result is at most `limit` bytes."""
    head = "\n\n".join(_head(report))
    categories = _categories(report)
    room = limit - len(f"{head}{categories}".encode()) - _ROOM_FOR_NOTICES
    # Gaps and stages are brief and must be seen, so they are given their room first.
    tail, _ = _fitting([*_tail(report), *api_changes.as_markdown(report)], room // 2)
    room -= sum(len(block.encode()) + 2 for block in tail)

    ranked = sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    sections = []
    left_out = 0
    for severity, group in groupby(ranked, key=lambda finding: finding.severity):
        entries = [_entry(finding, link_base) for finding in group]
        shown, room = _fitting(entries, 0 if left_out else room)
        left_out += len(entries) - len(shown)
        if shown:
            unfolded = 0 if severity == "note" else _UNFOLDED
            sections += [f"### {counted(len(entries), severity)}", *shown[:unfolded]]
            if folded := shown[unfolded:]:
                sections.append(_folded(f"Show {len(folded)}{' more' * bool(unfolded)}", folded))
    if left_out:
        sections.append(f"{counted(left_out, 'more finding')} did not fit. Run rubric to see all.")
    return "\n\n".join((head, *sections, *tail, categories))


def finding_body(finding: Finding) -> str:
    """Return a finding for a comment that already stands at its line."""
    title = f"**{finding.severity}** {code(finding.rule[:_LONGEST_LINE])}"
    return "\n\n".join((f"{title}: {_prose(finding.message)}", *_explanation(finding, "")))


def _head(report: Report) -> Iterator[str]:
    score = "" if report.score is None else f", {figure(report.score)}/100"
    yield f"## rubric: {report.verdict}{score}"
    measured = f"{figure(report.measured_weight)}% of the weight was measured"
    yield f"{totals(report).capitalize()}. {measured}."


def _categories(report: Report) -> str:
    rows = ["| Category | Score | Weight | |", "|---|--:|--:|---|"]
    for name, value in report.categories.items():
        cells = (
            name.replace("_", " "),
            "-" if value is None else figure(value),
            figure(report.weights[name]),
            explained(report, name),
        )
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def _entry(finding: Finding, link_base: str) -> str:
    place = _link(finding.path, finding.line, link_base)
    parts = [f"{place}: {_prose(finding.message)} ({code(finding.rule[:_LONGEST_LINE])})"]
    if source := finding.source.strip():
        gutter = f"{finding.line} {'-' if finding.removed else '|'}"
        language = "tsx" if has_typescript_suffix(finding.path) else "python"
        parts.append(code_block([f"{gutter} {source[:_LONGEST_LINE]}"], language))
    return "\n\n".join((*parts, *_explanation(finding, link_base)))


def _explanation(finding: Finding, link_base: str) -> Iterator[str]:
    if finding.details:
        yield _quoted(finding.details)
    if finding.related:
        places = [
            f"{_link(place.path, place.line, link_base)}: {_prose(place.message)}"
            if link_base
            else f"{code(f'{place.path[:_LONGEST_LINE]}:{place.line}')}: {_prose(place.message)}"
            for place in finding.related[:_MOST_LINES]
        ]
        yield _bullets(places, len(finding.related))
    if finding.hint:
        yield f"> Hint: {_prose(finding.hint)}"


def _tail(report: Report) -> Iterator[str]:
    for stage in report.stages:
        yield f"**Stage {_prose(stage.name)} {stage.status}**. {_prose(stage.summary)}".strip()
        if stage.details:
            yield _folded("Details", [_quoted(stage.details)])
    for label, lines in reversed(remarks(report).items()):
        title = label.capitalize()
        if len(lines) == 1:
            yield f"**{title}**: {_prose(lines[0])}"
            continue
        listing = _bullets([_prose(line) for line in lines[:_MOST_LINES]], len(lines))
        is_long = len(lines) > _UNFOLDED
        yield (
            _folded(f"{title} ({len(lines)})", [listing])
            if is_long
            else f"**{title}**\n\n{listing}"
        )


def _fitting(blocks: Sequence[str], room: int) -> tuple[list[str], int]:
    """Return the leading blocks that fit, and the room that is left."""
    kept = []
    for block in blocks:
        size = len(block.encode()) + 2
        if size > room:
            break
        kept.append(block)
        room -= size
    return kept, room


def _prose(text: str) -> str:
    return prose(text[:_LONGEST_LINE])


def _link(path: str, line: int, link_base: str) -> str:
    target = quote(path.lstrip("/"), errors="replace")
    return f"[{code(f'{path[:_LONGEST_LINE]}:{line}')}]({link_base}{target}#L{line})"


def _quoted(texts: Sequence[str]) -> str:
    lines = [line for text in texts for line in text.splitlines()]
    return code_block(f"| {line[:_LONGEST_LINE]}" for line in lines[:_MOST_LINES])


def _bullets(items: Sequence[str], total: int) -> str:
    more = [f"and {total - len(items)} more"] if total > len(items) else []
    return "\n".join(f"- {item}" for item in (*items, *more))


def _folded(title: str, blocks: Sequence[str]) -> str:
    return "\n\n".join((f"<details><summary>{title}</summary>", *blocks, "</details>"))
