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
from collections.abc import Iterable, Iterator
from itertools import takewhile

from rubric.change import Edit, by_file, edits_of, named
from rubric.facts import Definition
from rubric.model import Context, Hit, regex
from rubric.scope import DIRECTIVE, remit_of, restates

SEVERITY = "warning"
_EXPLANATION = 25
_COMPOUND = regex(r"\w+_\w+|\b[a-z]+[A-Z]\w+")
_DISPOSABLE = regex(
    r"\W*(?:$|(?i:todo|fixme|xxx|hack)\b)"
    r"|[\w.\[\]]+ [-+]?= |[\w.]+\(.*\)$|(?:import|from) [\w.]+(?:$| import)|return \S+$"
    r"|(?:if|for|def|class|else|elif|while|try|except)\b.*:$"
    r"|(?:const|let|var) \w+ = |(?:[\w.]+ ?\(|import |export |return |await |\}).*[;{]$"
)


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    edits = edits_of(context)
    if request.permits("removing comments"):
        return
    if not (request.is_users_own or any(edit.changes_meaning for edit in edits)):
        return
    written = {_said(e.new, line) for e in edits if e.new for line in e.added_lines}
    for path, in_file in by_file(edits).items():
        reworded = _reworded(in_file)
        found = {edit: _docstring(edit) + _comments(edit, written, reworded) for edit in in_file}
        lost = {edit: lines for edit, lines in found.items() if lines}
        # One short comment that goes from a function being changed has most likely gone stale.
        if _explained(lost) or any(
            not e.changes_meaning or len(lost[e]) > 1 or _docstring(e) for e in lost
        ):
            first = next(iter(lost))
            what = "comments or docstrings" if path.endswith(".py") else "comments"
            yield Hit(
                path=(first.old_file or first.file).old_path or path,
                line=lost[first][0],
                removed=True,
                subject=path,
                message=f"{what} are removed from {named(list(lost))}, "
                "though the code that they describe is unchanged",
                hint="Put them back.",
                severity=None if request.is_users_own else "note",
            )


def _explained(lost: dict[Edit, list[int]]) -> bool:
    """Tell whether one of the lost comments is long enough to have given a reason."""
    return any(
        len(_words_from(edit.old, line)) >= _EXPLANATION
        for edit, lines in lost.items()
        for line in lines
        if edit.old
    )


def _docstring(edit: Edit) -> list[int]:
    old, new = edit.old, edit.new
    if not old or (new and new.docstring_line) or edit.file.status == "deleted":
        return []
    mostly_kept = 2 * len(edit.erased) < len(old.statements) or not old.statements
    return [old.docstring_line] if mostly_kept and old.docstring_line else []


def _reworded(edits: list[Edit]) -> set[int]:
    """Return the removed lines of a file in whose place a comment is written."""
    new = next((edit.new for edit in edits if edit.new), None)
    return {
        line
        for hunk in edits[0].file.hunks
        if new and hunk.removed and any(new.split(x)[1] is not None for x in hunk.added)
        for line in hunk.removed
    }


def _comments(edit: Edit, written: set[str], reworded: set[int]) -> list[int]:
    """Return the first line of each lost comment."""
    if not ((old := edit.old) and edit.new):
        return []
    is_in_place = not edit.old_file or (edit.how == "moved" and edit.old_file is edit.file)
    lines = edit.removed_lines - reworded if is_in_place else edit.removed_lines
    gone = {x for x in lines if (said := _said(old, x)) not in written and not _is_idle(said)}
    if not gone:
        return []
    erased = {line for statement in edit.erased for line in statement.lines}
    # The cheap test comes first: most removed comments go with the code below them.
    gone = {line for line in gone if erased.isdisjoint(_paragraph(old, line))}
    kept = {
        c.line
        for c in old.comments_at(gone)
        if c.about not in erased and not _is_idle(c.text)
        if not restates(c.text, _code_on(old, _paragraph(old, c.line)))
    }
    firsts = sorted(line for line in kept if line - 1 not in kept)
    # A comment that names what the patch takes out of the file goes with it.
    now = "\n".join(edit.new.file_lines)
    code = _code_on(old, (edit.old_file or edit.file).removed_lines)
    taken_out = {word for word in _COMPOUND.findall(code) if word not in now}
    return [line for line in firsts if taken_out.isdisjoint(_words_from(old, line))]


def _said(definition: Definition, line: int) -> str:
    return (definition.split(line)[1] or "").strip("# ")


def _words_from(definition: Definition, first: int) -> list[str]:
    """Return the words of the block of comments that starts on a line."""
    lines = map(definition.split, range(first, len(definition.file_lines) + 1))
    block = takewhile(lambda x: x[1] is not None and not x[0].strip(), lines)
    return re.findall(r"\w+", " ".join(comment or "" for _, comment in block))


def _code_on(definition: Definition, lines: Iterable[int]) -> str:
    return " ".join(definition.split(line)[0] for line in lines)


def _is_idle(comment: str) -> bool:
    return bool(DIRECTIVE.match(comment) or _DISPOSABLE.match(comment))


def _paragraph(definition: Definition, comment: int) -> Iterator[int]:
    """Yield the lines of code from a comment to the next comment or blank line."""
    in_code = False
    for number in range(comment, min(comment + 30, len(definition.file_lines) + 1)):
        is_code = bool(definition.split(number)[0].strip())
        if in_code and not is_code:
            return
        if in_code := is_code:
            yield number
            if number == comment:
                return
