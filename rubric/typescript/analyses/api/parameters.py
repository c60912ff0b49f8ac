"""What a function's declaration says of its parameters."""

from collections.abc import Iterator

from rubric.facts.symbols import Parameter
from rubric.typescript.semantic.values import constant
from rubric.typescript.syntax.bindings import assignment_to, declaring_statement, uses
from rubric.typescript.syntax.nodes import ACCESSES, CALLS, Node

UNKNOWN_DEFAULT = "?"
_ARITHMETIC = ("+", "-", "*", "/", "%", "**")
_TAKE_APART = (*ACCESSES, *CALLS, "TemplateSpan", "ForOfStatement")
_TESTS = ("||", "??", "&&", "!", "==", "===", "!=", "!==")
_ASKS = ("IfStatement", "ConditionalExpression", "TypeOfExpression")


def parameters_of(function: Node) -> tuple[Parameter, ...]:
    """The keys of a destructured object that have defaults follow, as keywords."""
    declared = [x for x in function.parameters if x.label != "this"]
    return (*map(_parameter, declared), *(x for each in declared for x in _keys(each)))


def needed(function: Node) -> list[Parameter]:
    """Return the parameters up to the last that a call must pass."""
    listed = [x for x in parameters_of(function) if x.by_position]
    return listed[: max((n for n, x in enumerate(listed, 1) if not x.optional), default=0)]


def is_hidden(declared: Node) -> bool:
    return declared.has("private") or "@internal" in comment_on(declared)


def comment_on(declared: Node) -> str:
    statement = declaring_statement(declared)
    return statement.source.text[statement.full_start : statement.start]


def _parameter(declared: Node) -> Parameter:
    is_optional = declared.question_token or declared.initializer or declared.dot_dot_dot_token
    if declared.source.is_javascript:
        is_optional = is_optional or not _fails_without(declared)
    return Parameter(
        declared.label or "options",
        "variadic positional" if declared.dot_dot_dot_token else "positional-only",
        optional=bool(is_optional),
        default=_default(declared),
    )


def _keys(declared: Node) -> Iterator[Parameter]:
    for key in declared.name.elements if declared.name.kind == "ObjectBindingPattern" else ():
        if key.initializer:
            name = key.taken.label
            yield Parameter(name, "keyword-only", optional=True, default=_default(key))


def _default(declared: Node) -> str:
    value = constant(declared.initializer) if declared.initializer else None
    if value is None:
        return UNKNOWN_DEFAULT if declared.initializer else ""
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if isinstance(value, str) else f"{value:.12g}"


def _fails_without(parameter: Node) -> bool:
    """JavaScript lets any argument be left out, so the body must show that one is needed."""
    if not parameter.label:
        return True
    reads = uses(parameter)
    if any(
        x.holder.kind in _ASKS or x.holder.operator in _TESTS or assignment_to(x) for x in reads
    ):
        return False
    return any(
        (
            x.holder.expression is x
            and not x.holder.question_dot_token
            and x.holder.kind in _TAKE_APART
        )
        or x.holder.operator in _ARITHMETIC
        for x in reads
    )
