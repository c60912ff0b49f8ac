"""The values that a patch stops escaping, in text that is otherwise as it was."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.python.analyses.security.flows import flows
from rubric.python.analyses.security.logged_secrets import secrets_in_logs
from rubric.python.semantic.edits import edits_in, functions_of, is_written, module_edits
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import Function, last_word, walk

_ESCAPING = regex(r"escape(?!d)|quote_(?:ident|name)|saniti[sz]e|secure_filename")
_MASKING = regex(r"redact|mask|scrub")
_HARMLESS = ("re.escape", "glob.escape", "rich.markup.escape")


class LostEscape(NamedTuple):
    name: str
    """The function that is no longer called."""
    place: Located
    """The line that has the bare value now."""
    function: Function


def removed_escapes(context: Context) -> Iterator[LostEscape]:
    """An escape that the patch adds anywhere may be the same one, moved."""
    edits = [x for x in module_edits(context) if not x.after.is_test]
    found = [
        lost
        for before, after, _, removed in edits
        if before and any(_may_protect(before.source.lines[n - 1]) for n in removed)
        for edit in edits_in(after)
        for old, new in zip(functions_of(edit.old), functions_of(edit.new), strict=False)
        for lost in _lost_in(before, old, after, new)
    ]
    added = (x.after.source.lines[n - 1] for x in edits for n in x.added_lines)
    if not found or any(_may_protect(line) and "import " not in line for line in added):
        return
    known = (*(flow.weakness for flow in flows(context.after)), *secrets_in_logs(context.after))
    reported = {x.module.source.enclosing_function(x.node) for x in known}
    yield from (lost for lost in found if lost.function not in reported)


def _may_protect(line: str) -> bool:
    return bool(_ESCAPING.search(line) or _MASKING.search(line) or "quote(" in line)


def _lost_in(before: Module, old: Function, after: Module, new: Function) -> Iterator[LostEscape]:
    written = (x for x in walk(new) if isinstance(x, ast.stmt) and is_written(after, x))
    statements = {ast.unparse(x): x for x in written if not hasattr(x, "body")}
    for statement in (x for x in walk(old) if isinstance(x, ast.stmt)):
        if hasattr(statement, "body") or not is_written(before, statement):
            continue
        calls = [x for x in walk(statement) if isinstance(x, ast.Call) and _protects(before, x)]
        text = ast.unparse(statement)
        for call in calls:
            text = text.replace(ast.unparse(call), ast.unparse(call.args[0]))
        if calls and text != ast.unparse(statement) and text in statements:
            yield LostEscape(last_word(calls[0]), Located(after, statements[text]), new)
        elif calls and (read := _bare_read(statement, after, new)):
            yield LostEscape(last_word(calls[0]), Located(after, read), new)


def _bare_read(statement: ast.stmt, after: Module, new: Function) -> ast.Name | None:
    """For a lost `x = escape(x)`, return the last read of `x` that the patch leaves as it was."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Name(given), *_])) if name == given:
            uses = [x for x in walk(new) if isinstance(x, ast.Name) and x.id == name]
            reads = (x for x in uses if isinstance(x.ctx, ast.Load))
            if not any(is_written(after, x) for x in uses):
                return max(reads, key=lambda x: x.lineno, default=None)
    return None


def _protects(module: Module, call: ast.Call) -> bool:
    name, word = called_name(module, call), last_word(call)
    if not call.args or name in _HARMLESS or "unescape" in word:
        return False
    if _MASKING.search(word):
        around = module.source.ancestors(call)
        return any(isinstance(x, ast.Call) and is_log_call(module, x) for x in around)
    return name == "shlex.quote" or bool(_ESCAPING.search(word))
