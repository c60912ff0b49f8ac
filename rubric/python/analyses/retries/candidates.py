"""The loops and recursive functions that look enough like a retry to be worth playing."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.analyses.retries.arguments import configured
from rubric.python.analyses.retries.http import imported_library
from rubric.python.semantic.calls import callee
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    LOOPS,
    Function,
    children,
    dotted,
    last_word,
    walk_body,
)

LoopNode = ast.For | ast.While
_SCHEDULE = regex(r"^(?:attempt|retry|_?retries)$|back_?off|delay|pause", re.IGNORECASE)
_SIGN = regex(
    r"(?i:sleep|wait|pause|back_?off|delay|retr[yi](?!ev)|attempt|\btries|status)|connect\("
    r"|Connect|Timeout|Transient|Temporar|Unavailable|RateLimit|Throttl|Network|Operational|socket"
)
_DEFINED = regex(r"def +(\w+)")
_LOOP = regex(r"\n[ \t]*(?:while|for)\b")
_STATUSES = ("status_code", "status", "ok")
_STEPS = ("sleep", "suppress")
_PAUSE = regex(r"sleep|wait|pause|back_?off|delay|retry")


def own_nodes(node: LoopNode | Function) -> Iterator[ast.AST]:
    """Walk a cycle, but not the loops and definitions inside it."""
    pending: list[ast.AST] = [*reversed(node.body)]
    pending += [node.test] if isinstance(node, ast.While) else []
    while pending:
        yield (inner := pending.pop())
        if not isinstance(inner, (*LOOPS, *DEFINITIONS)):
            pending += children(inner)[::-1]


def calls_to_itself(module: Module, function: Function) -> list[ast.Call]:
    calls = (x for x in walk_body(*function.body) if isinstance(x, ast.Call))
    named = [call for call in calls if last_word(call) == function.name]
    return [x for x in named if (called := callee(module, x)) and called.function is function]


@memoized
def candidates(module: Module) -> list[LoopNode | Function]:
    """Return the loops and recursive functions that are worth playing. This must be cheap."""
    source = module.source
    functions = (x for x in source.outside_functions(*FUNCTIONS) if _may_repeat(module, x))
    near = partial(source.nodes_near, lines={x.end_lineno or 0 for x in functions})
    signs: list[ast.AST] = [*near(ast.Try), *near(ast.TryStar)]
    signs += [x for x in near(ast.Attribute) if x.attr in _STATUSES]
    signs += [x for x in near(ast.Call) if last_word(x) in _STEPS]
    holders = (
        next((x for x in source.ancestors(sign) if isinstance(x, (*LOOPS, *DEFINITIONS))), None)
        for sign in signs
    )
    found: list[LoopNode | Function] = []
    for holder in dict.fromkeys(holders):
        if isinstance(holder, LOOPS) and not _has_signs(module, holder):
            continue
        if (
            isinstance(holder, ast.While)
            or (isinstance(holder, ast.For) and _counts(module, holder))
            or (isinstance(holder, Function) and _recurses(module, holder))
        ):
            found.append(holder)
    return found


def _may_repeat(module: Module, function: ast.stmt) -> bool:
    """Go by the text, so that few functions are parsed."""
    text = module.source.text_of(function)
    if not any(word in text for word in ("try:", *(f".{x}" for x in _STATUSES), *_STEPS)):
        return False
    recurses = (text.count(f"{name}(") > 1 for name in _DEFINED.findall(text))
    return bool(_LOOP.search(text) or any(recurses)) and _has_signs(module, function)


def _recurses(module: Module, function: Function) -> bool:
    body = module.source.lines[function.lineno : function.end_lineno]
    is_named = any(f"{function.name}(" in line for line in body)
    return is_named and _has_signs(module, function) and bool(calls_to_itself(module, function))


def _has_signs(module: Module, cycle: ast.stmt) -> bool:
    """Playing a pass reads other modules, so a cycle must first look as if it might retry."""
    lines = module.source.lines[cycle.lineno - 1 : cycle.end_lineno]
    code = " ".join(line.partition("#")[0] for line in lines)
    return bool(_SIGN.search(code) or imported_library(module))


def _counts(module: Module, loop: ast.For) -> bool:
    """Tell a loop over attempts or delays from a loop over different items."""
    items = loop.iter
    if isinstance(items, ast.Call) and last_word(items) in ("range", "count", "xrange"):
        return True
    targets = {x.id for x in walk_body(loop.target) if isinstance(x, ast.Name)}
    pauses = [x for x in own_nodes(loop) if isinstance(x, ast.Call) and _PAUSE.search(last_word(x))]
    if any(isinstance(x, ast.Name) and x.id in targets for x in walk_body(*pauses)):
        return True
    if isinstance(items, ast.Call) and last_word(items) == "enumerate":
        return any(_PAUSE.search(name) for name in targets)
    made = configured(module, items, {}) if isinstance(items, ast.Name) else []
    names = (*targets, dotted(items) or "", *(last_word(x.call) for x in made))
    return any(name in ("range", "count") or _SCHEDULE.search(name) for name in names)
