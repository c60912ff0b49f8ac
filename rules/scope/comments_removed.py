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

Limits: comments that are reworded or moved, to-do notes, tool directives and code that was
commented out may go. With no task, a patch that does nothing else is taken to mean it.
"""

import re
from collections.abc import Iterator

from rubric.model.context import Context
from rubric.model.finding import Hit
from rubric.python.scope.comments import DIRECTIVE, comments_at
from rubric.python.scope.edits import Edit, by_file, edits_of, named
from rubric.python.scope.request import request_of

SEVERITY = "warning"
_DISCARD = "remove|delete|strip|drop|clean|tidy|prune|trim|update|rewrite|translate|convert|replace"
_DISPOSABLE = re.compile(
    r"#\W*(?:$|(?i:todo|fixme|xxx|hack)\b)"
    r"|#\s*(?:[\w.\[\]]+ [-+]?= |[\w.]+\(.*\)$|(?:import|from) [\w.]+(?:$| import)|return \S+$"
    r"|(?:if|for|def|class|else|elif|while|try|except)\b.*:$)"
)


def check_change(context: Context) -> Iterator[Hit]:
    request = request_of(context)
    edits = edits_of(context)
    if request.orders(_DISCARD, "comment|docstring"):
        return
    if not (request.exists or any(edit.changes_meaning for edit in edits)):
        return
    written = "\n".join(e.new.source.lines[n - 1] for e in edits if e.new for n in e.added_lines)
    for path, in_file in by_file(edits).items():
        lost = {e: lines for e in in_file if (lines := [*_docstring(e), *_comments(e, written)])}
        # One comment that goes from a function being changed has most likely gone stale.
        if any(not e.changes_meaning or len(lost[e]) > 1 or _docstring(e) for e in lost):
            first = next(iter(lost))
            yield Hit(
                path=(first.old_file or first.file).old_path or path,
                line=lost[first][0],
                removed=True,
                subject=path,
                message=f"comments or docstrings are removed from {named(list(lost))}, "
                "though the code that they describe is unchanged",
                hint="Put them back.",
            )


def _docstring(edit: Edit) -> list[int]:
    old, new = edit.old, edit.new
    if not (old and old.docstring) or (new and new.docstring) or edit.file.status == "deleted":
        return []
    mostly_kept = 2 * len(edit.erased) < len(old.statements) or not old.statements
    return [old.docstring.lineno] if mostly_kept else []


def _comments(edit: Edit, written: str) -> list[int]:
    """Return the first line of each lost comment."""
    if not (edit.old and edit.new):
        return []
    old, new = edit.old.source.lines, edit.new.source.lines
    tails = {n: old[n - 1][old[n - 1].find("#") :] for n in edit.removed_lines if "#" in old[n - 1]}
    gone = {n for n, x in tails.items() if x.strip("# ") not in written and not _is_idle(x)}
    if not gone:
        return []
    for hunk in edit.file.hunks:
        if not edit.old_file and any("#" in new[n - 1] for n in hunk.added):
            gone.difference_update(hunk.removed)
    erased = {line for statement in edit.erased for line in statement.lines}
    # The cheap test comes first: most removed comments go with the code below them.
    gone = {line for line in gone if erased.isdisjoint(_paragraph(old, line))}
    comments = [c for c in comments_at(edit.old, gone) if c.about not in erased]
    kept = {c.line for c in comments if not _is_idle(c.text)}
    return sorted(line for line in kept if line - 1 not in kept)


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
