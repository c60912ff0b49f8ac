"""What a handler does with the failure that it catches."""

import ast
import re
from collections.abc import Iterator, Set
from itertools import takewhile
from typing import NamedTuple

from rubric.facts.phrases import GATE, tells_of_failure
from rubric.model.patterns import regex
from rubric.python.analyses.errors.best_effort import (
    is_cleanup,
    is_promised,
    may_fail_quietly,
    stores,
)
from rubric.python.analyses.errors.made_up import is_empty, is_made_up
from rubric.python.semantic.exceptions import catches_everything, catches_outage, exception_classes
from rubric.python.semantic.flow.exits import never_returns
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    LOOPS,
    Function,
    last_word,
    returned_values,
    statements_in,
    walk_body,
)
from rubric.task import Manner

_Try = ast.Try | ast.TryStar
_READING = re.compile(r"_*(?:open|urlopen|loads?|read|fetch(?:all|one)?|query|request|get)(?:$|_)")
_PRINTING = re.compile(r"print(?:_exc)?$")
_INTROSPECTING = regex(r"builtins\.(?:\w+attr|str|repr|type|is\w+)$|(?:inspect|importlib)\.")


class Hidden(NamedTuple):
    node: ast.AST
    how: str
    """The code that hides the failure, for a message."""
    guarded: list[ast.stmt]
    manner: Manner
    is_logged: bool = False
    is_broad: bool = True
    """It takes every exception."""


def hidden_failures(module: Module, lines: Set[int], *, strict: bool = False) -> list[Hidden]:
    """Read the statements that start on these lines.

    With `strict`, nothing may fail quietly: not even clean-up or telemetry.
    """
    source = module.source
    tries: list[_Try] = [
        *source.starting_on(lines, ast.Try),
        *source.starting_on(lines, ast.TryStar),
    ]
    found: list[Hidden | None] = []
    for statement in tries:
        found += [_handled(module, statement, handler, strict) for handler in statement.handlers]
        for jump in list(_jumps_out(module, statement))[:1]:
            how = f"a {type(jump).__name__.lower()} in finally"
            found.append(Hidden(jump, how, statement.body, "jump"))
    for block in source.starting_on(lines, ast.With) if "suppress" in source.text else ():
        for call in (item.context_expr for item in block.items):
            if isinstance(call, ast.Call) and called_name(module, call) == "contextlib.suppress":
                broad = any(catches_everything(module, node) for node in call.args)
                if broad and (strict or not may_fail_quietly(module, block, block.body)):
                    found.append(Hidden(call, "suppress", block.body, _unlogged(module, block, [])))
    return [hidden for hidden in found if hidden]


def _jumps_out(module: Module, statement: _Try) -> Iterator[ast.stmt]:
    """Yield what leaves a `finally`, and so drops the exception that is on its way."""
    inside = list(statements_in(statement.finalbody))
    for step in inside:
        if isinstance(step, ast.Break | ast.Continue):
            loops = (x for x in module.source.ancestors(step) if isinstance(x, LOOPS))
            yield from [] if next(loops, None) in inside else [step]
        elif isinstance(step, ast.Return):
            yield step


def _handled(
    module: Module, statement: _Try, handler: ast.ExceptHandler, strict: bool
) -> Hidden | None:
    logs = [step for step in handler.body if (x := _call_in(step)) and is_log_call(module, x)]
    rest = [x for x in handler.body if x not in logs and not _cleans_up(module, x, handler)]
    if not all(map(_is_inert, rest)):
        return None
    manner: Manner | None = None
    if is_broad := catches_everything(module, handler.type):
        is_optional = (logs or not strict) and may_fail_quietly(module, statement, statement.body)
        manner = None if is_optional else _manner(module, statement, handler, logs, rest)
    elif rest and isinstance(rest[-1], ast.Return) and is_empty(rest[-1].value):
        is_hidden = catches_outage(module, handler.type) and not is_promised(module, statement)
        manner = "empty result" if is_hidden else None
    how = f"except {ast.unparse(handler.type)}" if handler.type else "a bare except"
    return manner and Hidden(handler, how, statement.body, manner, bool(logs), is_broad)


def _manner(
    module: Module,
    statement: _Try,
    handler: ast.ExceptHandler,
    logs: list[ast.stmt],
    rest: list[ast.stmt],
) -> Manner | None:
    function = module.source.enclosing_function(statement)
    if _claims_success(function, statement, rest):
        return "false success"
    if _reports_failure(function, rest) or _has_alternative(function, statement, rest):
        return None
    if not logs:
        caught = {kind[0] for kind in exception_classes(module, handler.type)}
        return (
            "interrupt"
            if "builtins.BaseException" in caught
            else _unlogged(module, statement, rest)
        )
    result = rest[-1] if rest and isinstance(rest[-1], ast.Return) else None
    is_told = is_promised(module, statement)
    if result and is_empty(result.value) and not is_told:
        return "empty result"
    if _is_one_of_many(module, statement):
        return None
    if is_told:
        return "promised"
    # With a result that differs from the usual one, the caller can at least tell.
    if result and _other_results(function, rest):
        return "no result"
    if stores(module, statement.body):
        return "lost write"
    return (
        "skipped work"
        if _calls(logs, _PRINTING) and _is_most_of(module, statement)
        else "side step"
    )


def _unlogged(module: Module, statement: _Try | ast.With, rest: list[ast.stmt]) -> Manner:
    if stores(module, statement.body):
        return "lost write"
    if is_promised(module, statement):
        return "promised"
    calls = [x for x in walk_body(*statement.body) if isinstance(x, ast.Call)]
    probes = calls and all(_INTROSPECTING.match(called_name(module, x) or "") for x in calls)
    name = getattr(module.source.enclosing_function(statement), "name", "")
    # A private helper that reads no data is taken for a step on the side.
    if probes or (re.match("_[^_]", name) and not reads_data([statement])):
        return "side step"
    match rest[-1] if rest else None:
        case ast.Return(value) | ast.Assign(_, value) if is_empty(value):
            return "empty result"
        case ast.Return(value) if value:
            return "no result"
        case ast.Return() | ast.Continue():
            return "skipped work"
        case ast.Pass() | None if _ends_with_result(module, statement):
            return "empty result"
    return "skipped work" if _is_most_of(module, statement) else "side step"


def _ends_with_result(module: Module, statement: ast.stmt) -> bool:
    """After such a `try` the function falls off its end, and so answers None."""
    function = module.source.parent(statement)
    last = getattr(statement, "body", [None])[-1]
    is_last = isinstance(function, FUNCTIONS) and function.body[-1] is statement
    return is_last and isinstance(last, ast.Return) and last.value is not None


def reads_data(body: list[ast.stmt]) -> bool:
    return _calls(body, _READING)


def _is_most_of(module: Module, statement: ast.stmt) -> bool:
    """Tell whether a statement is more than half of its function or loop."""
    holders = (*FUNCTIONS, *LOOPS, ast.Module)
    holder = next(x for x in module.source.ancestors(statement) if isinstance(x, holders))
    return 2 * len([*statements_in([statement])]) > len([*statements_in(holder.body)])


def _is_one_of_many(module: Module, statement: ast.stmt) -> bool:
    """A loop that logs one item's failure goes on to the next on purpose."""
    around = takewhile(lambda x: not isinstance(x, FUNCTIONS), module.source.ancestors(statement))
    return any(isinstance(outer, LOOPS) for outer in around)


def _call_in(step: ast.stmt) -> ast.Call | None:
    match step:
        case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
            return call
    return None


def _cleans_up(module: Module, step: ast.stmt, handler: ast.ExceptHandler) -> bool:
    """It only closes, stops or undoes something, and tells nobody why."""
    if isinstance(step, ast.If) and not step.orelse:
        return all(_cleans_up(module, inner, handler) for inner in step.body)
    if not (call := _call_in(step)):
        return False
    hands_on = any(isinstance(x, ast.Name) and x.id == handler.name for x in walk_body(call))
    has_code = any(x.arg in ("code", "reason", "status") for x in call.keywords)
    undoes = is_cleanup(call) or called_name(module, call) in ("os.remove", "os.rmdir")
    return undoes and not (hands_on or has_code or never_returns(module, call))


def _calls(body: list[ast.stmt], verbs: re.Pattern[str]) -> bool:
    return any(isinstance(x, ast.Call) and verbs.match(last_word(x)) for x in walk_body(*body))


def _reports_failure(function: Function | None, steps: list[ast.stmt]) -> bool:
    """It sets a flag, or gives a value that the caller can tell from success."""
    results = [x.value for x in steps if isinstance(x, ast.Return | ast.Assign) and x.value]
    constants = [x.value for x in walk_body(*results) if isinstance(x, ast.Constant)]
    if any(map(tells_of_failure, constants)):
        return True
    returned = returned_values(function) if function else []
    gives_codes = all(type(getattr(x, "value", None)) is int for x in returned)
    is_exit_status = function and (function.name == "main" or gives_codes) and any(constants)
    is_exit_status = is_exit_status and isinstance(steps[-1], ast.Return)
    if any(isinstance(x, bool) for x in constants):
        return not isinstance(steps[-1], ast.Return) or _other_results(function, steps)
    return bool(is_exit_status)


def _other_results(function: Function | None, steps: list[ast.stmt]) -> bool:
    returns = (
        (x for x in walk_body(*function.body) if isinstance(x, ast.Return)) if function else ()
    )
    return any(node.value and node not in steps for node in returns)


def _is_inert(step: ast.stmt) -> bool:
    """Tell whether a statement at most makes a value up."""
    match step:
        case ast.Pass() | ast.Continue() | ast.Break() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=value) | ast.Assign(value=value):
            return value is None or is_made_up(value)
    return False


def _claims_success(function: Function | None, statement: _Try, steps: list[ast.stmt]) -> bool:
    """It answers True as success does, or lets a check pass that could not be made."""

    def returns_true(body: list[ast.stmt]) -> bool:
        last = body[-1] if body else None
        return isinstance(last, ast.Return) and getattr(last.value, "value", None) is True

    is_gate = function is not None and bool(GATE.search(function.name))
    return returns_true(steps) and (is_gate or returns_true(statement.orelse or statement.body))


def _has_alternative(function: Function | None, statement: _Try, steps: list[ast.stmt]) -> bool:
    """Tell whether the attempt would have returned, so that what follows deals with its failure."""
    succeeds = (statement.orelse or statement.body)[-1]
    while isinstance(succeeds, ast.If | ast.With | ast.AsyncWith):
        succeeds = succeeds.body[-1]
    falls_through = not any(isinstance(step, ast.Return) for step in steps)
    if not (isinstance(succeeds, ast.Return | ast.Break) and falls_through and function):
        return False
    later = (
        x for x in walk_body(*function.body) if isinstance(x, ast.Raise | ast.Call | ast.Return)
    )
    return any(
        node.lineno > (statement.end_lineno or 0)
        and (not isinstance(node, ast.Return) or _is_fallback(node.value))
        for node in later
    )


def _is_fallback(result: ast.expr | None) -> bool:
    return result is not None and (
        getattr(result, "value", None) is False or not is_made_up(result)
    )
