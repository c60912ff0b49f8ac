"""Turns a report into a pull-request review. No input or output."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from rubric.model.finding import Finding
from rubric.model.report import Report
from rubric.render import markdown

MOST_COMMENTS = 10
_SUMMARY_MARKER = "<!-- rubric:summary -->\n"
_COMMENT_MARKER = re.compile(r"<!-- rubric:finding (\w+) -->\n")
_ROOM_FOR_BOT = 20_000


@dataclass(frozen=True)
class InlineComment:
    """A comment on a line that the patch added. In GitHub's terms, its side is RIGHT."""

    path: str
    line: int
    body: str
    fingerprint: str


@dataclass(frozen=True)
class Review:
    summary: str
    comments: tuple[InlineComment, ...]


def to_review(
    report: Report,
    *,
    link_base: str = "",
    posted: Collection[str] = (),
    most_comments: int = MOST_COMMENTS,
) -> Review:
    """Return a summary of everything, and inline comments for the gravest findings in the diff.

    Args:
        link_base: What goes before a path to link to it, such as `.../blob/COMMIT/`.
        posted: Bodies of the bot's earlier inline comments. Their findings are not repeated.
        most_comments: The cap. Earlier comments on these findings count towards it.
    """
    limit = markdown.GITHUB_COMMENT_LIMIT - _ROOM_FOR_BOT
    summary = _SUMMARY_MARKER + markdown.render(report, link_base=link_base, limit=limit)
    added = {file.path: file.added_ranges for file in report.files}
    in_diff = [
        finding
        for finding in report.findings
        if finding.severity != "note"
        and not finding.removed
        and any(first <= finding.line <= last for first, last in added.get(finding.path, ()))
    ]
    known = {marker[1] for body in posted if (marker := _COMMENT_MARKER.match(body))}
    comments = map(_comment, in_diff[:most_comments])
    return Review(summary, tuple(each for each in comments if each.fingerprint not in known))


def is_summary(body: str) -> bool:
    """Tell whether a comment is a summary. Anyone can write one, so check its author too."""
    return body.replace("\r\n", "\n").startswith(_SUMMARY_MARKER)


def _comment(finding: Finding) -> InlineComment:
    fingerprint = re.sub(r"\W", "", finding.fingerprint)[:64]
    body = f"<!-- rubric:finding {fingerprint} -->\n{markdown.finding_body(finding)}"
    return InlineComment(finding.path, finding.line, body, fingerprint)
