"""Cycles that keep a long-running program going, or wait for one to start."""

import ast
from collections.abc import Sequence

from rubric.model.patterns import regex
from rubric.python.analyses.retries.description import Request
from rubric.python.analyses.retries.libraries import BODY_MEMBERS, STATUS_ATTRIBUTES, STATUS_FLAGS
from rubric.python.analyses.retries.paths import Path
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    dotted,
    last_word,
    parameters,
    returned_values,
    walk,
    walk_body,
)

_CONNECTING = regex(r"(?i)(?:^|_)(?:re)?(?:connect|subscribe)(?:$|_)|connection$")
_SERVING = (
    "run_forever",
    "serve_forever",
    "loop_forever",
    "start_consuming",
    "run_until_disconnected",
)
_SPAWNERS = ("Thread", "Process", "create_task", "ensure_future", "start_soon", "spawn")
_MOST_CALLERS = 2


def is_service(module: Module, cycle: ast.AST) -> bool:
    """Tell whether a retry holds a connection open, or regains one for an endless loop."""
    source = module.source
    function = cycle if isinstance(cycle, FUNCTIONS) else source.enclosing_function(cycle)
    gives_result = function is not None and not all(
        isinstance(x, ast.Constant) for x in returned_values(function)
    )
    nodes = list(walk_body(*getattr(cycle, "body", ())))
    connects = any(isinstance(x, ast.Call) and _CONNECTING.search(last_word(x)) for x in nodes)
    if not gives_result and any(_serves(module, x, connects) for x in nodes):
        return True
    if connects:
        return _in_endless_loop(module, cycle) or bool(function and _runs_on(module, function))
    # A retry of one job's work holds up all the others, however long the worker lives.
    takes_job = function is None or any(x.arg != "self" for x in parameters(function))
    if takes_job or function is None or _in_endless_loop(module, cycle):
        return False
    return _runs_on(module, function)


def _serves(module: Module, node: ast.AST, connects: bool) -> bool:
    if isinstance(node, ast.Call):
        return last_word(node) in _SERVING
    return _is_endless(module, node) or (connects and isinstance(node, ast.For | ast.AsyncFor))


def _is_endless(module: Module, node: ast.AST) -> bool:
    """It goes on until something outside it says to stop."""
    match node:
        case ast.While(test=ast.Attribute() | ast.UnaryOp(ast.Not(), ast.Attribute() | ast.Call())):
            return True
        case ast.While(test=test, body=body) if constant(module, test) in (True, 1):
            return not any(isinstance(x, ast.Return | ast.Break) for x in walk_body(*body))
    return False


def _in_endless_loop(module: Module, node: ast.AST) -> bool:
    return any(_is_endless(module, outer) for outer in module.source.ancestors(node))


def _runs_on(module: Module, function: Function, callers: int = _MOST_CALLERS) -> bool:
    """Tell whether its module starts a function in the background, or for an endless loop."""
    source = module.source
    named: list[ast.expr] = [*source.nodes(ast.Name), *source.nodes(ast.Attribute)]
    for use in (x for x in named if last_word(x) == function.name):
        user = source.enclosing_function(use)
        if user is function:
            continue
        is_spawned = any(last_word(outer) in _SPAWNERS for outer in source.ancestors(use))
        beside = walk_body(*user.body) if user else source.tree.body
        if is_spawned or any(_serves(module, x, False) for x in beside):
            return True
        if user and callers > 1 and _runs_on(module, user, callers - 1):
            return True
    return False


def only_asks_if_up(cycle: Located, requests: Sequence[Request], succeeded: list[Path]) -> bool:
    """Tell whether a cycle waits for a server to start: it wants nothing of the answer."""
    module, node = cycle
    members = {
        x.attr for x in walk_body(*getattr(node, "body", ())) if isinstance(x, ast.Attribute)
    }
    if {x.method for x in requests} not in ({"GET"}, {"HEAD"}) or members & {*BODY_MEMBERS}:
        return False
    if results := {
        path.result is True
        for path in succeeded
        if path.ending == "return" and path.result is not None
    }:
        return results == {True}
    holders = [module.source.parent(request.place.node) for request in requests]
    replies = {dotted(x.targets[0]) for x in holders if isinstance(x, ast.Assign)}
    replies |= {dotted(name) for x in holders if (name := getattr(x, "optional_vars", None))}
    scope = module.source.enclosing_function(node) or module.source.tree
    reads = [x for x in walk(scope) if isinstance(x, ast.Name) and x.id in replies]
    uses = {
        getattr(module.source.parent(x), "attr", "") for x in reads if isinstance(x.ctx, ast.Load)
    }
    return bool(uses) and uses <= {*STATUS_ATTRIBUTES, *STATUS_FLAGS}
