"""A file stops in the middle, as when a model runs out of room.

Everything after that point is lost, whether or not what is left still parses.

Flagged:

```diff
 def total(prices):
     subtotal = sum(prices)
-    return round(subtotal * 1.2, 2)
-
-
-def count(prices):
-    return len(prices)
+    ret
```

Accepted:

```diff
 def total(prices):
     subtotal = sum(prices)
     return round(subtotal * 1.2, 2)
-
-
-def count(prices):
-    return len(prices)
```

Limits: a file that ends after a whole function looks like a deliberate removal, and is left to the
`api` and `scope` rules.
"""

import ast
from collections.abc import Iterator

from rubric.model import Context, FileChange, Hit, regex
from rubric.python import Module, Unparsed, project_of, walk_body

SEVERITY = "error"

_LEFT_OPEN = regex(r"never closed|unterminated triple|unexpected EOF")
_HINT = "Write the rest of the file, or send a diff in place of the whole file."


def check_change(context: Context) -> Iterator[Hit]:
    before, after = project_of(context.before), project_of(context.after)
    for path in filter(after.tree.is_python, context.after.changed):
        file = context.change.by_path[path]
        old, new = before.module(file.old_path or ""), after.module(path)
        lines = new.source.lines if new else context.after.tree.lines(path)
        ends_there = file.hunks and file.hunks[-1].added.stop > len(lines)
        if not (lines and ends_there) or (file.old_path and not old):
            continue
        if new:
            line, harm = _unfinished(old, new, file), "the code after it is lost"
        else:
            line, harm = _left_open(context, file, lines), "Python cannot import it"
        if line:
            yield Hit(
                path=path,
                line=line,
                subject=path,
                message=f"{path} stops in the middle, so {harm}",
                hint=_HINT,
                cause=f"syntax:{path}",
                forfeits=not new,
            )


def _left_open(context: Context, file: FileChange, lines: list[str]) -> int | None:
    """Tell an end that is missing from a slip in the last line, which is a plain syntax error."""
    failure = project_of(context.after).parsed(file.path)
    if not isinstance(failure, Unparsed) or not failure.invalid:
        return None
    last = file.hunks[-1]
    in_last_hunk = _LEFT_OPEN.search(failure.reason) and failure.line >= last.added.start
    tail_lost = len(last.removed) > len(last.added) + 1
    stops_short = not context.after.tree.searchable(file.path).endswith((b"\n", b"\r"))
    follows_on = any(line.startswith(("def ", "class ")) for line in lines[failure.line :])
    at_end = (in_last_hunk or failure.line >= len(lines)) and not follows_on
    return failure.line if at_end and (tail_lost or stops_short) else None


def _unfinished(old: Module | None, new: Module, file: FileChange) -> int | None:
    """Return the last line, if the function that holds it was cut short."""
    last: ast.AST = new.source.tree
    while body := getattr(last, "body", None):
        last = (getattr(last, "finalbody", None) or getattr(last, "orelse", None) or body)[-1]
    function = new.source.enclosing_function(last)
    if old is None or function is None or not isinstance(last, ast.stmt):
        return None
    removed = file.hunks[-1].removed
    later = [
        x
        for x in old.source.functions_on(set(removed))
        if x.lineno in removed and x.name != function.name
    ]
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Name | ast.Attribute):
        was = (old.source.lines[number - 1] for number in removed)
        begun = new.source.lines[last.lineno - 1].rstrip()
        return last.lineno if any(line.startswith(begun) for line in was) else None
    name = new.source.definition_name(function)
    earlier = [
        x
        for x in old.source.functions_named(function.name)
        if old.source.definition_name(x) == name
    ]
    returned = any(isinstance(x.body[-1], ast.Return) and x.body[-1].value for x in earlier)
    still_ends = any(
        isinstance(x, ast.Return | ast.Raise | ast.Yield) for x in walk_body(function.body[-1])
    )
    only_removes = not any(new.source.lines[number - 1].strip() for number in file.hunks[-1].added)
    return last.lineno if later and returned and only_removes and not still_ends else None
