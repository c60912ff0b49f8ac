"""Calls that only tell a person what happened."""

from rubric.model.patterns import regex
from rubric.typescript.syntax.nodes import CALLS, Node

_LEVELS = (
    *("trace", "debug", "verbose", "info", "notice", "log", "success"),
    *("warn", "warning", "error", "fatal"),
)
_LOGGER = regex(r"(?i:(?<![a-z])log(?:ging|s)?$|logger|consol[ea]|^core$|^pino$|^winston$)|Log$")
_LOGGING = regex(r"(?:log|debug|warn)(?:Log|Debug|Info|Warn(?:ing)?|Error|Verbose)?|debugLog")


def is_log_call(call: Node) -> bool:
    """A logger is told by its name, since it mostly comes from elsewhere."""
    function = call.expression.bare
    if not (owner := function.expression and function.expression.bare):
        return bool(_LOGGING.fullmatch(function.text))
    name = (owner.expression if owner.kind == "CallExpression" else owner).label
    if function.label == "write":
        return name in ("stderr", "stdout")
    if function.label in _LEVELS and _LOGGER.search(name):
        return True
    return name != "Math" and bool(_LOGGING.fullmatch(function.label))


def working_steps(body: Node) -> list[Node]:
    """Return the statements that do more than log. An arrow's expression is its one step."""
    steps = body.statements if body.kind == "Block" else [body]
    return [x for x in steps if not _is_idle(x)]


def _is_idle(step: Node) -> bool:
    value = step.expression if step.kind == "ExpressionStatement" else step
    if value.kind == "VoidExpression":
        # `void error` only quiets a linter, but `void report(error)` does the work.
        return all(map(is_log_call, value.walk(*CALLS)))
    return value.kind == "EmptyStatement" or (value.kind == "CallExpression" and is_log_call(value))
