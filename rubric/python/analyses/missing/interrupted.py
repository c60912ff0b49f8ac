"""Reads, in a handler or a `finally`, of a variable that the failure may have left unbound."""

import ast
from itertools import takewhile

from rubric.python.semantic.bindings import lookup, owner_of, scope_of
from rubric.python.semantic.calls import callees
from rubric.python.semantic.exceptions import (
    catches_everything,
    exception_classes,
    exception_named,
    is_caught,
    suppressed_by,
)
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.flow.graph import step_at
from rubric.python.semantic.flow.reaching import binding_steps
from rubric.python.semantic.known_exceptions import OUTAGES
from rubric.python.semantic.library import is_standard_name
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.types import EVERYDAY_NAMES
from rubric.python.syntax.nodes import FUNCTIONS, TRIES, last_word, walk, walk_body

_OUTSIDE_WORLD = (
    *("builtins.open", "subprocess.", "socket.", "sqlite3.", "urllib.request.", "smtplib."),
    *("ftplib.", "http.client.", "json.load", "tomllib.", "zipfile.", "tarfile.", "os.open"),
)
_LOST_CONNECTIONS = (
    *("builtins.FileNotFoundError", "builtins.TimeoutError"),
    *("requests.ConnectTimeout", "requests.ProxyError", "requests.SSLError", "requests.RetryError"),
    *("httpx.ConnectTimeout", "httpx.PoolTimeout", "aiohttp.ServerDisconnectedError"),
    *("builtins.ConnectionRefusedError", "builtins.PermissionError", "socket.gaierror"),
    *("subprocess.TimeoutExpired", *OUTAGES),
)


def interrupted_binding(module: Module, read: ast.Name) -> ast.AST | None:
    """Return a call whose failure leads to a read before anything has bound its variable."""
    source = module.source
    function = scope_of(source, read)
    inside = takewhile(lambda step: step[0] is not function, source.steps_out(read))
    for inner, outer in inside if isinstance(function, FUNCTIONS) else ():
        if isinstance(outer, TRIES) and inner in (*outer.handlers, *outer.finalbody):
            is_own = owner_of(source, read.id, read) is function
            return _failing_call(module, read, outer, inner) if is_own else None
        if _takes_any_failure(module, outer):
            break
    return None


def _takes_any_failure(module: Module, node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any(catches_everything(module, x) for x in suppressed_by(module, node))
    return any(catches_everything(module, x.type) for x in getattr(node, "handlers", ()))


def _failing_call(
    module: Module, read: ast.Name, statement: ast.Try | ast.TryStar, part: ast.AST
) -> ast.AST | None:
    source = module.source
    graph, last = step_at(source, read)
    binders = [x for x in binding_steps(source, read) if x.index <= last.index]
    body = range(graph.spans[statement].start, graph.spans[statement.body[-1]].stop)
    if not binders or not all(x.index in body for x in binders):
        return None
    if isinstance(part, ast.ExceptHandler) and not _is_for_any_call(module, part, statement):
        return None
    if _is_vouched_for(module, read, statement):
        return None
    first = min(x.index for x in binders)
    steps = (x for x in graph.steps[body.start : first + 1] if x.kind == "run")
    tried = (x for x in steps if x.raises_to and x.raises_to.node is statement)
    nodes = (node for step in tried for node in walk_body(step.node))
    return next((x for x in nodes if _may_well_fail(module, x)), None)


def _is_for_any_call(module: Module, handler: ast.ExceptHandler, statement: ast.AST) -> bool:
    """A handler for a bad status or a bad value mostly runs once the reply is there."""
    handlers = getattr(statement, "handlers", [])
    own = exception_classes(module, handler.type)
    earlier = [
        c for x in handlers[: handlers.index(handler)] for c in exception_classes(module, x.type)
    ]
    raised = map(exception_named, _LOST_CONNECTIONS)
    return any(is_caught(x, own) and not is_caught(x, earlier) for x in raised)


def _is_vouched_for(module: Module, read: ast.Name, statement: ast.AST) -> bool:
    """Tell whether the read waits on a flag that the `try` sets, or on what was raised."""
    source = module.source
    tests = (x.test for x in conditions(module, read) if statement in source.ancestors(x.test))
    names = (x for test in tests for x in walk(test) if isinstance(x, ast.Name))
    return any(
        statement in source.ancestors(binding.node)
        for name in names
        for binding in lookup(source, name.id, name)
    )


def _may_well_fail(module: Module, node: ast.AST) -> bool:
    """Nearly anything can raise. This is for what does so in the ordinary course of things."""
    if not isinstance(node, ast.Call) or is_log_call(module, node):
        return False
    if name := called_name(module, node):
        is_made = last_word(node)[:1].isupper()
        is_remote = not is_standard_name(name.partition(".")[0]) and not is_made
        return is_remote or name.startswith(_OUTSIDE_WORLD)
    if isinstance(module.source.parent(node), ast.Await):
        return True
    if found := callees(module, node):
        inner = (x for called in found for x in walk_body(*called.function.body))
        return any(isinstance(x, ast.Raise | ast.With | ast.Await) for x in inner)
    return isinstance(node.func, ast.Attribute) and node.func.attr not in EVERYDAY_NAMES
