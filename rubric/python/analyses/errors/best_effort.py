"""Work whose failure nobody needs to hear of, and work that must not be lost."""

import ast

from rubric.facts.phrases import CLEANUP, LAST_RITES, NOT_RAISING, STORING, TENTATIVE_NAME
from rubric.model.patterns import regex
from rubric.python.semantic.logs import is_log_call, is_telemetry_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import FUNCTIONS, dotted, last_word, statements_in, walk_body

_CACHE = regex(r"(?i)(?:^|[._])cached?(?:$|[._])")
_LOG = regex(r"(?:^|[._])log(?:$|[._])")
_CHANGES_ROWS = regex(r"(?i)\b(?:insert|update|delete|replace|merge|create|alter|drop)\b")
_STEPS_BESIDE_AN_IMPORT = 3


def may_fail_quietly(module: Module, statement: ast.stmt, body: list[ast.stmt]) -> bool:
    """Optional imports, clean-up, and work done while another failure is on its way out."""
    inner: ast.AST = statement
    function = module.source.enclosing_function(statement)
    for outer in module.source.ancestors(statement):
        if isinstance(outer, FUNCTIONS):
            break
        if isinstance(outer, ast.ExceptHandler) or inner in getattr(outer, "finalbody", ()):
            return True
        inner = outer
    if stores(module, body):
        return False
    steps = list(statements_in(body))
    others = [x for x in steps if not isinstance(x, ast.Import | ast.ImportFrom)]
    if len(others) < len(steps) and (not function or len(others) <= _STEPS_BESIDE_AN_IMPORT):
        return True
    if function and LAST_RITES.fullmatch(function.name):
        return True
    nodes = list(walk_body(*body))
    held = {node.context_expr for node in nodes if isinstance(node, ast.withitem)}
    calls = [node for node in nodes if isinstance(node, ast.Call) and node not in held]
    calls = [x for x in calls if last_word(x) not in ("hasattr", "isinstance")]
    optional = (
        is_cleanup(x) or is_log_call(module, x) or is_telemetry_call(module, x) for x in calls
    )
    # The error of a task that is only awaited stays in the task.
    only_awaits = any(isinstance(node, ast.Await) for node in nodes)
    return bool(calls or only_awaits) and all(optional)


def is_cleanup(call: ast.Call) -> bool:
    """`pool.close_all()` is, and `cancel_order(order)` is not."""
    name = last_word(call).strip("_")
    return bool(CLEANUP.search(name) if not call.args else CLEANUP.fullmatch(name))


def is_promised(module: Module, statement: ast.stmt) -> bool:
    """The function's name or docstring tells its callers that a failure is not raised.

    A comment does not count, since no caller sees it.
    """
    function = module.source.enclosing_function(statement)
    if function is None:
        return False
    docstring = (ast.get_docstring(function) or "").partition("Raises")[0]
    return bool(TENTATIVE_NAME.search(function.name) or NOT_RAISING.search(docstring))


def stores(module: Module, body: list[ast.stmt]) -> bool:
    return any(isinstance(x, ast.Call) and _is_write(module, x) for x in walk_body(*body))


def _is_write(module: Module, call: ast.Call) -> bool:
    """A write to a cache or a log loses nothing, and `insert(0, item)` is a list's."""
    name = last_word(call)
    if not STORING.match(name) or is_log_call(module, call):
        return False
    named = f"{dotted(call.func)}.{module.source.definition_name(call)}"
    if _CACHE.search(named):
        return False
    if name == "write" and _LOG.search(named):
        return False
    if not name.lstrip("_").startswith("execute"):
        return not (call.args and isinstance(getattr(call.args[0], "value", None), int))
    parts = (
        x for arg in call.args[:1] for _, origin in origins(module, arg) for x in walk_body(origin)
    )
    if texts := [
        x.value for x in parts if isinstance(x, ast.Constant) and isinstance(x.value, str)
    ]:
        return any(map(_CHANGES_ROWS.search, texts))
    holder = next(x for x in module.source.ancestors(call) if not isinstance(x, ast.Await))
    return isinstance(holder, ast.Expr)
