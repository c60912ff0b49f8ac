"""The patch removes comments or docstrings from code that it does not change.

They often hold the only record of why the code is as it is. Models drop them when they write a
file out again.

Flagged, for the task "parse_line should strip the reference.":

```diff
 def parse_amount(text):
-    # The bank writes debits with a trailing minus.
     return -int(text[:-1]) if text.endswith("-") else int(text)

 def parse_line(line):
-    return line[:8]
+    return line[:8].strip()
```

Accepted, for the task "parse_line should strip the reference.":

```diff
 def parse_line(line):
-    # The reference keeps its padding.
-    return line[:8]
+    return line[:8].strip()
```

Limits: comments that are reworded or moved, or that only restate their code, may go. So may to-do
notes, tool directives and code that was commented out. Without a task from the user it is a note,
and a patch that does nothing else is taken to mean it.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from rubric.change import Edit, by_file, edits_of, named
from rubric.model import Context, FileChange, Hit, regex
from rubric.python import syntax_of
from rubric.python.analyses.scope import DIRECTIVE, comments_at, remit_of, restates

SEVERITY = "warning"
_EXPLANATION = 25
_DISPOSABLE = regex(
    r"#\W*(?:$|(?i:todo|fixme|xxx|hack)\b)"
    r"|#\s*(?:[\w.\[\]]+ [-+]?= |[\w.]+\(.*\)$|(?:import|from) [\w.]+(?:$| import)|return \S+$"
    r"|(?:if|for|def|class|else|elif|while|try|except)\b.*:$)"
)


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    edits = edits_of(context)
    if request.permits("removing comments"):
        return
    if not (request.is_users_own or any(edit.changes_meaning for edit in edits)):
        return
    added = (syntax_of(e.new).source.lines[n - 1] for e in edits if e.new for n in e.added_lines)
    written = {line.partition("#")[2].strip("# ") for line in added}
    for path, in_file in by_file(edits).items():
        reworded = _reworded(context, context.change.by_path[path])
        found = {edit: _docstring(edit) + _comments(edit, written, reworded) for edit in in_file}
        lost = {edit: lines for edit, lines in found.items() if lines}
        # One short comment that goes from a function being changed has most likely gone stale.
        if _explained(lost) or any(
            not e.changes_meaning or len(lost[e]) > 1 or _docstring(e) for e in lost
        ):
            first = next(iter(lost))
            yield Hit(
                path=(first.old_file or first.file).old_path or path,
                line=lost[first][0],
                removed=True,
                subject=path,
                message=f"comments or docstrings are removed from {named(list(lost))}, "
                "though the code that they describe is unchanged",
                hint="Put them back.",
                severity=None if request.is_users_own else "note",
            )


def _explained(lost: dict[Edit, list[int]]) -> bool:
    """Tell whether one of the lost comments is long enough to have given a reason."""
    return any(
        len(_words_from(syntax_of(edit.old).source.lines, line)) >= _EXPLANATION
        for edit, lines in lost.items()
        for line in lines
        if edit.old
    )


def _docstring(edit: Edit) -> list[int]:
    old, new = edit.old, edit.new
    if (
        not (old and syntax_of(old).docstring)
        or (new and syntax_of(new).docstring)
        or edit.file.status == "deleted"
    ):
        return []
    mostly_kept = 2 * len(edit.erased) < len(old.statements) or not old.statements
    return [text.lineno] if mostly_kept and (text := syntax_of(old).docstring) else []


def _reworded(context: Context, file: FileChange) -> set[int]:
    """Return the removed lines in whose place a comment is written."""
    new = context.change.after.lines(file.path) if file.removed_lines else []
    hunks = (hunk for hunk in file.hunks if hunk.removed)
    return {x for hunk in hunks if any("#" in new[n - 1] for n in hunk.added) for x in hunk.removed}


def _comments(edit: Edit, written: set[str], reworded: set[int]) -> list[int]:
    """Return the first line of each lost comment."""
    if not (edit.old and edit.new):
        return []
    old = syntax_of(edit.old).source.lines
    lines = edit.removed_lines if edit.old_file else edit.removed_lines - reworded
    tails = {line: old[line - 1].partition("#")[2] for line in lines}
    gone = {n for n, x in tails.items() if x.strip("# ") not in written and not _is_idle(f"#{x}")}
    if not gone:
        return []
    erased = {line for statement in edit.erased for line in statement.lines}
    # The cheap test comes first: most removed comments go with the code below them.
    gone = {line for line in gone if erased.isdisjoint(_paragraph(old, line))}
    comments = [c for c in comments_at(syntax_of(edit.old), gone) if c.about not in erased]
    kept = {
        c.line
        for c in comments
        if not _is_idle(c.text) and not restates(c.text, _code_under(old, c.line))
    }
    firsts = sorted(line for line in kept if line - 1 not in kept)
    # A comment that names what the patch takes out of the file goes with it.
    now = syntax_of(edit.new).source.text
    code = " ".join(
        old[n - 1].partition("#")[0] for n in (edit.old_file or edit.file).removed_lines
    )
    taken_out = {word for word in re.findall(r"\w+_\w+", code) if word not in now}
    return [line for line in firsts if taken_out.isdisjoint(_words_from(old, line))]


def _words_from(lines: list[str], first: int) -> list[str]:
    """Return the words of the block of comments that starts on a line."""
    block = takewhile(lambda text: text.lstrip()[:1] == "#", lines[first - 1 :])
    return re.findall(r"\w+", " ".join(block))


def _code_under(lines: list[str], comment: int) -> str:
    return " ".join(lines[number - 1].partition("#")[0] for number in _paragraph(lines, comment))


def _is_idle(comment: str) -> bool:
    return bool(DIRECTIVE.match(comment) or _DISPOSABLE.match(comment))


def _paragraph(lines: list[str], comment: int) -> Iterator[int]:
    """Yield the lines of code from a comment to the next comment or blank line."""
    in_code = False
    for number in range(comment, min(comment + 30, len(lines) + 1)):
        is_code = lines[number - 1].strip()[:1] not in ("", "#")
        if in_code and not is_code:
            return
        if in_code := is_code:
            yield number
            if number == comment:
                return
