"""The task is answered with no change, or with one that has no effect on the code.

Such a patch breaks nothing, so it would otherwise beat every real attempt. It scores zero. Layout
and comments have no effect, and nor has a variable that is never read or a statement that is never
reached. A fix that only adds notes, tests or a scratch script is a warning.

Flagged, for the task "total skips the first price. Fix it.":

```diff
 def total(prices):
-    return sum(prices[1:])
+    return sum(prices[1 :])
```

Accepted, for the task "total skips the first price. Fix it.":

```diff
 def total(prices):
-    return sum(prices[1:])
+    return sum(prices)
```

Limits: a task about formatting or documentation may be answered so, and an unclear one with a
question. Whether a real change does what was asked is for a test stage to say. Against the
author's own description it is a note.
"""

import re
from collections.abc import Iterator

from rubric.change import (
    Edit,
    changed_lines,
    definition_edits,
    edits_of,
    first_changed_line,
    is_test_file,
    role,
)
from rubric.model import Context, FileChange, Hit, regex
from rubric.scope import (
    DIRECTIVE,
    Remit,
    analyses_of,
    analysis_of,
    remit_of,
    scratch_scripts,
)
from rubric.task import points_raised

SEVERITY = "error"
_HINT = "Make the change that was asked for or, if the task is unclear, ask about it."
_QUESTION = regex(
    r"\b(?:which|what|how|when|where|who|should|do you|did you|is|are|does|or)\b[^.?!\n]{8,300}\?"
    r"|\b(?:please|could you|can you) (?:clarify|specify|confirm|tell me)",
    re.IGNORECASE,
)
_COURTESY = regex(r"anything else|that help|this help|what you (?:want|need)|look good", re.I)


def check_change(context: Context) -> Iterator[Hit]:
    request, files = remit_of(context), context.change.files
    task = request.task
    if not request.wants_edit or _asks_back(context, request):
        return
    if task.kind == "formatting":
        return
    if any(_has_effect(context, file) for file in files):
        if (hit := _without_work(context, request)) and not _changes_excluded_files(context):
            yield hit
        return
    if _changes_excluded_files(context):
        return
    what, certain = "changes nothing", True
    if files:
        written = _rewritten_text(context)
        if request.wants_layout or any(x[:1] == "#" and DIRECTIVE.match(x, 2) for x in written):
            return
        about_layout = request.is_about("layout")
        if request.is_about("writing") if written else about_layout and not task.symbols:
            return
        what = "changes only comments or docstrings" if written else "changes only layout"
        # The fault that a report describes may be in a docstring, or in how a function looks.
        only_comments = task.kind is not None and all(text[:1] == "#" for text in written)
        certain = only_comments if written else not about_layout
    if task.by_author and task.kind not in ("fix", "feature"):
        return
    forfeits = certain and not task.by_author
    yield Hit(
        path=files[0].path if files else next(iter(task.files), "."),
        line=first_changed_line(files[0]) if files else 1,
        subject="task",
        message=f"the patch {what}, so the task is not done",
        hint=_HINT,
        severity="note" if task.by_author else "error" if certain else "warning",
        forfeits=forfeits,
    )


def _without_work(context: Context, request: Remit) -> Hit | None:
    """Judge a patch that changes something, for a task that wants the code to behave otherwise."""
    task, files = request.task, context.change.files
    if not request.is_users_own or task.kind not in ("fix", "feature"):
        return None
    beside = {file.path for file in files if _is_beside_the_code(context, file)}
    edits = [x for x in edits_of(context) if x.how != "same" and x.path not in beside]
    may_tidy = request.wants_layout or request.permits("renaming") or request.is_about("naming")
    if edits and not may_tidy and all(x.how == "respelled" or _is_inert(context, x) for x in edits):
        # A new name for a variable shows in a keyword or a message that is spelled like it.
        certain = task.kind == "fix" and all(edit.changes_meaning for edit in edits)
        return edits[0].hit(
            subject="task",
            message=f"the change to {edits[0].label} has no effect, so the task is not done",
            hint=_HINT,
            severity="error" if certain else "warning",
            forfeits=certain,
        )
    if len(beside) < len(files) or task.kind != "fix" or not task.symbols:
        return None
    if request.is_about("writing") or request.is_about("failing tests"):
        return None
    return Hit(
        path=files[0].path,
        subject="task",
        message="the patch only adds files that the code does not use, so the task is not done",
        hint=_HINT,
        severity="warning",
    )


def _is_inert(context: Context, edit: Edit) -> bool:
    analysis = analysis_of(context, edit.path)
    return analysis is not None and analysis.is_inert(context, edit)


def _is_beside_the_code(context: Context, file: FileChange) -> bool:
    """A file that the code names may be the very data that was missing."""
    name = file.path.rpartition("/")[2]
    if file.status != "added" or remit_of(context).spells(name):
        return False
    if context.change.after.is_code(file.path):
        is_test = name.startswith("test_") if name.endswith(".py") else is_test_file(name)
        return is_test or file.path in scratch_scripts(context)
    is_prose = role(context.change, file.path) == "docs" or name.endswith(".txt")
    stem = re.split(r"\W", name)[0]
    indexes = (analysis.index_of(context.after) for analysis in analyses_of(context))
    return is_prose and not any(index.has_match(stem, re.escape(name)) for index in indexes)


def _asks_back(context: Context, request: Remit) -> bool:
    task, prose = request.task, context.change.prose or ""
    if task.open_points:
        return bool(points_raised(task, prose, has_code=False))
    if all(map(_COURTESY.search, _QUESTION.findall(prose))):
        return False
    open_ended = task.kind in (None, "feature") or not (task.symbols or task.files)
    return request.is_about("vague aims") or (request.is_brief and open_ended)


def _has_effect(context: Context, file: FileChange) -> bool:
    before, after = context.change.before, context.change.after
    if file.status != "modified" or before[file.path].mode != after[file.path].mode:
        return True
    was_saved, saved = before.notebook(file.path), after.notebook(file.path)
    if was_saved and saved and was_saved.prose != saved.prose:
        return True
    if not (analysis := analysis_of(context, file.path)):
        removed, added = (
            [x.rstrip() for x in xs if x.strip()] for xs in changed_lines(context, file)
        )
        return removed != added or after.text(file.path) is None
    if any(edit.changes_meaning for edit in edits_of(context)):
        return True
    if file not in definition_edits(context):
        return True
    # The order of definitions is part of the meaning too, so the whole files are compared.
    was, now = (
        [(s.tokens, s.nesting) for s in analysis.statements_in(side, file.path)]
        for side in (context.before, context.after)
    )
    return was != now


def _changes_excluded_files(context: Context) -> bool:
    before, after = context.change.before, context.change.after
    paths = {*before, *after} if context.settings.exclude else ()
    return any(before.get(p) is not after.get(p) and context.is_excluded(p) for p in paths)


def _rewritten_text(context: Context) -> set[str]:
    """Return the comments and docstrings that only one side has."""
    old: set[str] = set()
    new: set[str] = set()
    # A comment at the end of a file belongs to no definition.
    for file in context.change.files:
        is_script = context.change.after.is_typescript(file.path)
        mark, documents = ("//", ("/*", "*")) if is_script else ("#", ())
        for texts, changed in zip((old, new), changed_lines(context, file), strict=True):
            bare = [line.strip() for line in changed]
            texts.update(f"# {x.removeprefix(mark).strip()}" for x in bare if x.startswith(mark))
            texts.update(x.strip("/* ") for x in bare if x.startswith(documents))
    for edit in edits_of(context):
        sides = (old, edit.old, edit.removed_lines), (new, edit.new, edit.added_lines)
        for texts, definition, lines in sides:
            if definition:
                marked = {line for line in lines if definition.split(line)[1] is not None}
                texts.update(f"# {comment.text}" for comment in definition.comments_at(marked))
                texts.add(" ".join(definition.documentation))
    return (old ^ new) - {""}
