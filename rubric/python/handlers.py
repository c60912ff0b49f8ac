"""What a handler for every exception does with the failure that it catches."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.python.calls import last_word
from rubric.python.logs import is_log_call
from rubric.python.names import called_name, external_name
from rubric.python.project import Module
from rubric.python.source import FUNCTIONS, dotted, walk_body

_BROAD = ("builtins.Exception", "builtins.BaseException")
# These must not raise, and have nobody to tell.
_BEST_EFFORT = re.compile(
    r"^__(?:del|repr|str|a?exit)__$|^_*(?:safe|try|maybe)_|_(?:safe|quiet)(?:ly)?$"
)
_CLEANUP = re.compile(
    r"^_*(?:a?close|clean_?up|shutdown|disconnect|dispose|terminate|kill|cancel|release|rollback"
    r"|unlink|rmtree|quit|stop|teardown|unregister|abort|isawaitable|result|shield)$"
)
_LOUD_LEVELS = ("warning", "warn", "error", "exception", "critical", "fatal", "log", "print_exc")
_TELEMETRY = re.compile(
    r"metric|telemetry|observab|analytics|tracing|statsd|instrument|sentry|otel"
)
_WRITING = re.compile(
    r"_*(?:save|store|insert|commit|execute(?:many)?|write(?:lines)?|dump|send(?:mail)?|post|patch"
    r"|publish|upload|charge|refund|transfer|persist|deliver|enqueue)(?:$|_)"
)
_READING = re.compile(r"_*(?:open|urlopen|loads?|read|fetch(?:all|one)?|query|request|json)(?:$|_)")
_CONTAINERS = ("list", "dict", "set", "Decimal", "DataFrame")
_FAILURE_WORDS = re.compile(r"err|fail|invalid|unknown|unavailable|unhealthy|down", re.IGNORECASE)


class Hidden(NamedTuple):
    node: ast.AST
    how: str
    """The code that hides the failure, for a message."""
    guarded: list[ast.stmt]
    misleads: bool
    """It loses a write, makes a result up, or catches even an interrupt."""


def hidden_failures(module: Module) -> Iterator[Hidden]:
    source = module.source
    for statement in (*source.nodes(ast.Try), *source.nodes(ast.TryStar)):
        for handler in statement.handlers:
            catches_all = handler.type is None or _is_broad(module, handler.type)
            if catches_all and _hides(module, statement, handler):
                caught = f"except {ast.unparse(handler.type)}" if handler.type else "a bare except"
                yield Hidden(handler, caught, statement.body, _misleads(statement, handler))
        if not statement.handlers:
            returns = (x for x in statement.finalbody if isinstance(x, ast.Return))
            yield from (
                Hidden(node, "a return in finally", statement.body, True) for node in returns
            )
    for block in source.nodes(ast.With) if "suppress" in source.text else ():
        for call in (item.context_expr for item in block.items):
            if isinstance(call, ast.Call) and called_name(module, call) == "contextlib.suppress":
                broad = any(_is_broad(module, node) for node in call.args)
                if broad and not _may_fail_quietly(module, block, block.body):
                    yield Hidden(call, "suppress", block.body, _calls(block.body, _WRITING))


def _is_cleanup(name: str) -> bool:
    return name.strip("_") in ("close", "aclose", "cleanup", "shutdown", "teardown", "disconnect")


def _misleads(statement: ast.Try | ast.TryStar, handler: ast.ExceptHandler) -> bool:
    # An empty result passes for real data, where data was read or the failure was worth a log.
    matters = len(handler.body) > 1 or _calls(statement.body, _READING)
    invents = _claims_success(statement, handler.body) or (
        matters and _invents_value(handler.body[-1])
    )
    return invents or not handler.type or _calls(statement.body, _WRITING)


def _calls(body: list[ast.stmt], verbs: re.Pattern[str]) -> bool:
    return any(isinstance(x, ast.Call) and verbs.match(last_word(x)) for x in walk_body(*body))


def _is_broad(module: Module, node: ast.expr) -> bool:
    classes = node.elts if isinstance(node, ast.Tuple) else [node]
    return any(external_name(module, item) in _BROAD for item in classes)


def _hides(module: Module, statement: ast.Try | ast.TryStar, handler: ast.ExceptHandler) -> bool:
    logs, rest = [], []
    for step in handler.body:
        call = step.value if isinstance(step, ast.Expr) else None
        if isinstance(call, ast.Call) and is_log_call(module, call):
            logs.append(call)
        elif not (isinstance(call, ast.Call) and last_word(call) == "rollback"):
            rest.append(step)
    if not all(map(_is_inert, rest)) or _may_fail_quietly(module, statement, statement.body):
        return False
    results = [x.value for x in rest if isinstance(x, ast.Return | ast.Assign) and x.value]

    constants = [x.value for x in walk_body(*results) if isinstance(x, ast.Constant)]
    if any(x is False or (isinstance(x, str) and _FAILURE_WORDS.search(x)) for x in constants):
        return False
    # Whatever is logged, the caller takes such a value for the real one.
    if _claims_success(statement, rest) or (logs and any(map(_invents_value, rest))):
        return True
    if any(last_word(call) in _LOUD_LEVELS or call.keywords for call in logs):
        return False
    if any(isinstance(x, ast.Name) and x.id == handler.name for x in walk_body(*logs)):
        return False
    return True not in constants and not _has_alternative(module, statement, rest)


def _is_inert(step: ast.stmt) -> bool:
    """Tell whether a statement at most makes a value up."""
    match step:
        case ast.Pass() | ast.Continue() | ast.Break() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=value) | ast.Assign(value=value):
            return value is None or _is_made_up(value)
    return False


def _is_made_up(value: ast.expr) -> bool:
    """A value that is read or computed is a fallback, and a literal or a constant is not."""
    if isinstance(value, ast.Call):
        return last_word(value) in _CONTAINERS and all(map(_is_made_up, value.args))
    parts = walk_body(value)
    return all(part.id.isupper() for part in parts if isinstance(part, ast.Name))


def _invents_value(step: ast.stmt) -> bool:
    match step.value if isinstance(step, ast.Return) else None:
        case ast.List(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Constant(value=value):
            return type(value) in (int, float) and value == 0
    return False


def _claims_success(statement: ast.Try | ast.TryStar, steps: list[ast.stmt]) -> bool:
    def returns_true(body: list[ast.stmt]) -> bool:
        last = body[-1] if body else None
        return isinstance(last, ast.Return) and getattr(last.value, "value", None) is True

    return returns_true(steps) and returns_true(statement.orelse or statement.body)


def _has_alternative(
    module: Module, statement: ast.Try | ast.TryStar, steps: list[ast.stmt]
) -> bool:
    """Tell whether the attempt would have returned, so that what follows deals with its failure."""
    succeeds = (statement.orelse or statement.body)[-1]
    if isinstance(succeeds, ast.If):
        succeeds = succeeds.body[-1]
    falls_through = not any(isinstance(step, ast.Return) for step in steps)
    function = module.source.enclosing_function(statement)
    if not (isinstance(succeeds, ast.Return | ast.Break) and falls_through and function):
        return False
    later = (
        x for x in walk_body(*function.body) if isinstance(x, ast.Raise | ast.Call | ast.Return)
    )
    return any(
        node.lineno > (statement.end_lineno or 0)
        and (not isinstance(node, ast.Return) or getattr(node.value, "value", None) is False)
        for node in later
    )


def _may_fail_quietly(module: Module, statement: ast.stmt, body: list[ast.stmt]) -> bool:
    """Optional imports, clean-up, and work done while another failure is on its way out."""
    source = module.source
    inner: ast.AST = statement
    for outer in source.ancestors(statement):
        if isinstance(outer, FUNCTIONS):
            if _BEST_EFFORT.search(outer.name) or _is_cleanup(outer.name):
                return True
            break
        if isinstance(outer, ast.ExceptHandler) or inner in getattr(outer, "finalbody", ()):
            return True
        inner = outer
    nodes = list(walk_body(*body))
    if any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        return True
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if _TELEMETRY.search(module.path):
        return True
    optional = (
        _CLEANUP.search(last_word(x))
        or _TELEMETRY.search(dotted(x.func) or "")
        or is_log_call(module, x)
        for x in calls
    )
    # The error of a task that is only awaited stays in the task.
    only_awaits = any(isinstance(node, ast.Await) for node in nodes)
    return bool(calls or only_awaits) and all(optional)
