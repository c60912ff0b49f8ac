"""Turns hits into the report's findings: one for each cause, in order, with credentials masked."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from rubric.engine.checking import line_text
from rubric.engine.planning import configured_severity
from rubric.model.context import Context, memoized
from rubric.model.finding import SEVERITIES, Finding, Hit, Related, Severity
from rubric.model.patterns import regex
from rubric.model.tree import Tree
from rubric.secrets.masking import Mask, file_masker, hider
from rubric.sources.private import PrivateFiles

_LONGEST_SOURCE = 1000
# Enough to see the whole of a credential that starts in the part of a line that is shown.
_LONGEST_READ = 5 * _LONGEST_SOURCE
_LINE_NUMBER = regex(r"(?<=\bline )\d{1,9}\b")
_STRING = regex(r"""(["'])(.{4,}?)\1""")


def to_findings(
    context: Context, hits: Sequence[tuple[str, Hit]], mask: Mask, *, in_original: bool = False
) -> list[Finding]:
    ranked = sorted(
        ((_finding(context, rule, hit, mask, in_original), hit) for rule, hit in hits),
        key=lambda entry: _rank(entry[0]),
    )
    findings: list[Finding] = []
    explained = {
        cause
        for finding, hit in ranked
        if finding.severity == "error" and not is_allowed(finding, context.settings.allow)
        for cause in hit.explains
    }
    repeats: Counter[str] = Counter()
    first_with: dict[str, int] = {}
    for finding, hit in ranked:
        if hit.cause in explained:
            continue
        if hit.cause and (first := first_with.setdefault(hit.cause, len(findings))) < len(findings):
            findings[first] = _with_place_of(finding, findings[first])
            continue
        code = "".join(finding.source.split())
        identity = "\0".join((finding.rule, finding.path, finding.subject, code))
        repeats[identity] += 1
        digest = hashlib.sha256(f"{identity}\0{repeats[identity]}".encode(errors="replace"))
        findings.append(replace(finding, fingerprint=digest.hexdigest()[:32]))
    return findings


def _with_place_of(other: Finding, kept: Finding) -> Finding:
    """List under a finding another place at which its rule met the same cause."""
    listed = {(place.path, place.line) for place in kept.related} | {(kept.path, kept.line)}
    if other.rule != kept.rule or other.removed or (other.path, other.line) in listed:
        return kept
    message = "also here" if other.message == kept.message else other.message
    return replace(kept, related=(*kept.related, Related(other.path, other.line, message)))


def is_allowed(finding: Finding, allowances: Iterable[str]) -> bool:
    """An allowance is a rule or family, then optionally `:` and a subject, a path or a glob."""
    for allowance in allowances:
        rule, _, wanted = allowance.partition(":")
        if rule in (finding.rule, finding.family) and (
            wanted in ("", finding.subject, finding.path)
            or finding.subject.endswith(f".{wanted}")
            or any(fnmatchcase(name, wanted) for name in (finding.subject, finding.path))
        ):
            return True
    return False


def _rank(finding: Finding) -> tuple[int, str, int, int, str, str]:
    place = finding.path, finding.line, finding.column or 0
    return SEVERITIES.index(finding.severity), *place, finding.rule, finding.message


def _finding(context: Context, rule: str, hit: Hit, mask: Mask, in_original: bool) -> Finding:
    side = context.before if in_original or hit.removed else context.after
    above, shown = (line_text(side, hit.path, hit.line + n)[:_LONGEST_READ] for n in (-1, 0))
    mask = _with_secrets_of(f"{above}\n{shown}", side.tree.is_code(hit.path), mask)
    source, details = mask(shown)[:_LONGEST_SOURCE], hit.details
    if shown and _is_private(context, hit.path):
        source, details = "", ("git ignores this file, so its text is not shown",)
        mask = _without_text_of(shown, mask)
    tree, path, line = side.tree, hit.path, hit.line
    file = context.change.by_old_path.get(path) if hit.removed else None
    if file and file.status != "deleted":
        tree, path = context.after.tree, file.path
        line = max(1, min(file.new_line(line), len(tree.lines(path))))
    after = context.after.tree
    if notebook := side.tree.notebook(hit.path):
        mask = _with_saved_lines(notebook.saved_line, mask)
    return Finding(
        rule=rule,
        severity=_severity(configured_severity(context, rule) or hit.severity),
        path=path,
        line=tree.saved_line(path, line),
        message=mask(hit.message),
        hint=mask(hit.hint),
        subject=mask(hit.subject),
        column=hit.span[0] + 1 if hit.span else None,
        end_column=hit.span[1] + 1 if hit.span else None,
        source=source,
        removed=hit.removed,
        details=(*_cell_of(tree, path, line), *map(mask, details)),
        related=tuple(
            Related(r.path, after.saved_line(r.path, r.line), mask(r.message)) for r in hit.related
        ),
        forfeits=hit.forfeits,
        intent=hit.intent,
    )


def _cell_of(tree: Tree, path: str, line: int) -> list[str]:
    notebook = tree.notebook(path)
    origin = notebook.origin(line) if notebook else None
    return [f"in cell {origin.cell}, line {origin.line}"] if origin else []


def _with_saved_lines(saved_line: Callable[[int], int], mask: Mask) -> Mask:
    """A message may name another line of a notebook's code, which the reader has to find."""
    return lambda text: _LINE_NUMBER.sub(lambda found: str(saved_line(int(found[0]))), mask(text))


def _with_secrets_of(lines: str, is_code: bool, mask: Mask) -> Mask:
    """No rule may have read these lines, and a message may quote a value without its name."""
    own = file_masker(lines, is_code=is_code)
    return lambda text: own(mask(text))


def _without_text_of(line: str, mask: Mask) -> Mask:
    hide = hider((line, *(text for _, text in _STRING.findall(line))))
    return lambda text: mask(hide(text))


def _is_private(context: Context, path: str) -> bool:
    file, private = context.change.by_path.get(path), _private_files(context)
    return path in private or bool(file and file.old_path and file.old_path in private)


@memoized
def _private_files(context: Context) -> PrivateFiles:
    return PrivateFiles(context.change.before, context.change.after, context.change.root)


def _severity(name: str | None) -> Severity:
    return next(severity for severity in SEVERITIES if severity == name)
