"""The comments and decorators that silence a type checker, and which of them a patch adds."""

import ast
import re
from collections import Counter
from typing import NamedTuple

from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.python.semantic.edits import ModuleEdit, module_edits
from rubric.python.semantic.project import Module
from rubric.python.syntax.comments import comments_in
from rubric.python.syntax.nodes import lines_of
from rubric.python.syntax.source import Source

_DIRECTIVE = regex(
    r"#\s*(?:(?:type|pyright|ty|pyrefly):\s*ignore(?!\w)(?P<codes>\s*\[)?"
    r"|(?P<file>mypy:.*(?:ignore.errors|disable.error.code)))"
    r"|^\s*@(?:typing\.)?(?P<decorator>no_type_check)\b"
)


class Suppression(NamedTuple):
    line: int
    span: tuple[int, int]
    text: str
    lines: range
    """Where it silences errors."""
    is_blanket: bool
    """It silences every kind of error, or a whole file."""


@memoized
def suppressions(source: Source) -> list[Suppression]:
    if not any(word in source.text for word in ("ignore", "mypy:", "no_type_check")):
        return []
    found = []
    starts = {comment.line: comment.column for comment in comments_in(source).values()}
    starts |= {x.lineno: 0 for x in source.named(["no_type_check"], ast.Name, ast.Attribute)}
    for number, start in sorted(starts.items()):
        if match := _DIRECTIVE.search(source.lines[number - 1], start):
            span = (match.end() - len(match[0].lstrip()), match.end())
            lines = _reach(source, number, match)
            found.append(Suppression(number, span, match[0].strip(), lines, not match["codes"]))
    return found


def _reach(source: Source, line: int, match: re.Match[str]) -> range:
    body = source.tree.body
    if match["file"] or not body or line < lines_of(body[0]).start:
        return range(1, len(source.lines) + 1)
    if match["decorator"]:
        decorated = (*source.functions(), *source.nodes(ast.ClassDef))
        around = (lines_of(x) for x in decorated if lines_of(x).start <= line < x.lineno)
        return next(around, range(0))
    return range(line, line + 1)


@memoized
def added_suppressions(context: Context, edit: ModuleEdit) -> list[Suppression]:
    """Return those that are neither moved from elsewhere nor kept on a line that was edited."""
    new = [x for x in suppressions(edit.after.source) if x.line in edit.added_lines]
    if not new:
        return []
    moved = _removed_lines(context).copy()
    old = suppressions(edit.before.source) if edit.before else []
    hunks = context.change.by_path[edit.after.path].hunks
    spare = Counter(
        (hunk, x.is_blanket, len(x.lines) > 1)
        for x in old
        for hunk in hunks
        if x.line in hunk.removed
    )
    found = []
    for suppression in new:
        hunk = next(hunk for hunk in hunks if suppression.line in hunk.added)
        kind = (hunk, suppression.is_blanket, len(suppression.lines) > 1)
        if spare[kind]:
            spare[kind] -= 1
        elif moved[text := edit.after.source.lines[suppression.line - 1].strip()]:
            moved[text] -= 1
        # To name the error that a bare ignore hid is to narrow it.
        elif suppression.is_blanket or not spare[hunk, True, kind[2]]:
            found.append(suppression)
    return found


@memoized
def _removed_lines(context: Context) -> Counter[str]:
    found: Counter[str] = Counter()
    for file in context.change.files:
        lines = context.change.before.lines(file.old_path) if file.old_path else []
        found.update(lines[n - 1].strip() for n in file.removed_lines if n <= len(lines))
    return found


@memoized
def inherited_suppressions(context: Context, module: Module) -> list[Suppression]:
    """Return those of a modified module that the original had too. They are obeyed."""
    edit = next((edit for edit in module_edits(context) if edit.after is module), None)
    added = added_suppressions(context, edit) if edit else []
    return [x for x in suppressions(module.source) if x not in added]


def is_unchecked(context: Context, module: Module, unit: ast.stmt) -> bool:
    """Tell whether the original had already taken all of this code out of type checking."""
    lines = lines_of(unit)
    kept = inherited_suppressions(context, module)
    return any(
        lines[0] in x.lines and lines[-1] in x.lines and "disable" not in x.text for x in kept
    )
