"""What code does with the value of a call. Only syntax is read."""

from collections.abc import Iterator

from rubric.typescript.syntax.bindings import assignment_to, uses
from rubric.typescript.syntax.nodes import ACCESSES, LITERALS, PROMISE_METHODS, Node

_OF_A_PROMISE = (*PROMISE_METHODS, "constructor", "toString", "cancel", "abort", "")
_TESTING = ("IfStatement", "WhileStatement", "DoStatement")
_COMPUTING = ("+", "-", "*", "/", "%", "<", "<=", ">", ">=", "+=", "-=")
_COMPARING = ("==", "===", "!=", "!==")
_READING = (
    *("JSON.stringify", "JSON.parse", "Object.keys", "Object.entries", "Number", "String"),
    *("res.json", "res.send", "Response.json", "NextResponse.json"),
)


def is_dropped(node: Node) -> bool:
    """Tell whether an expression is a statement, or the last part of one."""
    holder = node.holder
    is_arm = holder.kind == "ConditionalExpression" and holder.condition.bare is not node
    if is_arm or (holder.operator in ("&&", "||", "??") and holder.right.bare is node):
        return is_dropped(holder)
    return holder.kind == "ExpressionStatement"


def places_of(call: Node) -> Iterator[Node]:
    """Yield a call, or the reads of the constant that holds its value."""
    holder = call.holder
    is_kept = holder.kind == "VariableDeclaration" and holder.name.kind == "Identifier"
    yield from uses(holder) if is_kept and holder.holder.is_const else [call]


def misuse_of(node: Node) -> str:
    """Say how an expression is used, if that makes no sense for a promise."""
    holder = node.holder
    if node.parent is not holder and node.parent and node.parent.type:
        return ""
    if _is_tested(node):
        return "tested, and is always true"
    if holder.kind in ACCESSES and holder.expression.bare is node:
        is_fine = holder.label in _OF_A_PROMISE or assignment_to(holder)
        return "" if is_fine else f"asked for its `{holder.label}`"
    if holder.kind == "VariableDeclaration" and holder.name.elements:
        names = ((x.property_name or x.name or x).label for x in holder.name.elements)
        return "" if "then" in names else "taken apart"
    if holder.kind in ("SpreadElement", "SpreadAssignment", "ForOfStatement"):
        return "gone through"
    if holder.operator in _COMPARING:
        return "compared" * any(x.bare.kind in LITERALS for x in (holder.left, holder.right))
    is_sent = holder.kind == "CallExpression" and holder.expression.code in _READING
    is_text = holder.kind == "TemplateSpan" and not holder.holder.holder.tag
    return "used as a value" * (is_sent or is_text or holder.operator in _COMPUTING)


def _is_tested(node: Node) -> bool:
    holder = node.holder
    if holder.operator in ("&&", "||"):
        return holder.left.bare is node or _is_tested(holder)
    test = holder.expression if holder.kind in _TESTING else holder.condition
    # `!async function () {}()` only makes an expression of the function.
    is_negated = holder.operator == "!" and not is_dropped(holder)
    return is_negated or (test is not None and test.bare is node)
