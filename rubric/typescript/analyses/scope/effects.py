"""Edits that do nothing, and things that an edited function has stopped doing."""

from collections.abc import Iterator

from rubric.change.edits import Edit
from rubric.model.context import Context
from rubric.scope.analysis import Step
from rubric.typescript.semantic.logs import is_log_call
from rubric.typescript.semantic.resolution import callee
from rubric.typescript.syntax.bindings import binding, uses
from rubric.typescript.syntax.definitions import node_of
from rubric.typescript.syntax.flow import completes
from rubric.typescript.syntax.nodes import (
    ACCESSES,
    FUNCTIONS,
    LITERALS,
    PROMISE_METHODS,
    STRINGS,
    Node,
)

_BUILDS = ("push", "unshift", "add", "set", "delete", "sort", "reverse", "splice", "append")


def is_inert(context: Context, edit: Edit) -> bool:
    if not (edit.old and edit.new) or (edit.how, edit.kind) != ("changed", "function"):
        return False
    idle = [x for x in edit.written if _does_nothing(node_of(x))]
    rest = [(x.tokens, x.nesting) for x in edit.new.statements if x not in idle]
    return rest == [(x.tokens, x.nesting) for x in edit.old.statements]


def _does_nothing(node: Node) -> bool:
    if node.kind == "VariableStatement":
        declared = node.declaration_list.declarations
        return all(x.label and _is_literal(x.initializer) and not uses(x) for x in declared)
    step = node.expression if node.kind == "ExpressionStatement" else node
    if (
        step.operator == "="
        and step.left.kind == "Identifier"
        and step.left.code == step.right.code
    ):
        return True
    # A function is hoisted, wherever it stands.
    earlier = node.parent.statements if node.parent and node.kind not in FUNCTIONS else ()
    return node in earlier and not all(map(completes, earlier[: earlier.index(node)]))


def _is_literal(value: Node | None) -> bool:
    return value is None or value.kind in LITERALS


def dropped_steps(context: Context, edit: Edit) -> Iterator[Step]:
    kept = edit.new.words if edit.new else ()
    steps = (Step(x, *_known_by(edit, node_of(x))) for x in edit.erased)
    if not (lost := [x for x in steps if x.word and x.word not in kept]):
        return
    calls = (x for s in edit.written if s.nesting[0] for x in node_of(s).walk("CallExpression"))
    helpers = filter(None, map(callee, calls))
    reached = {x.text for helper in helpers for x in helper.walk("Identifier", *STRINGS)}
    yield from (step for step in lost if step.word not in reached)


def _known_by(edit: Edit, node: Node) -> tuple[str, str]:
    if node.kind == "CaseClause":
        return "handles", _case(node.expression)
    if node.kind == "IfStatement":
        first, *others = node.then_statement.statements or [node.then_statement]
        if first.kind == "ThrowStatement" and not others:
            throws_anew = any(node_of(x).kind == "ThrowStatement" for x in edit.written)
            error = first.expression.expression or first.expression
            return "throws", "" if throws_anew else error.label
        test = node.expression.bare
        return "handles", _case(test.right) if test.operator in ("==", "===") else ""
    step = node.expression.bare if node.kind == "ExpressionStatement" else node
    if step.kind in ("AwaitExpression", "VoidExpression"):
        step = step.expression.bare
    if step.kind == "CallExpression" and not (is_log_call(step) or _is_on_own_value(step)):
        return "calls", step.expression.label.lstrip("#")
    is_store = step.operator == "=" and step.left.kind == "PropertyAccessExpression"
    return "sets", step.left.label.lstrip("#") if is_store else ""


def _case(value: Node) -> str:
    return value.text if value.kind in STRINGS and value.text.isidentifier() else ""


def _is_on_own_value(call: Node) -> bool:
    """`found.push(x)` and `items.forEach(...)` only build a result, which has many ways."""
    root = call.expression
    while root.kind in ACCESSES:
        root = root.expression
    if call.expression.label in ("forEach", *PROMISE_METHODS):
        return True
    declared = binding(root)
    if not (declared and declared.kind != "Parameter" and declared.enclosing(*FUNCTIONS)):
        return False
    return declared.kind in FUNCTIONS or call.expression.label in _BUILDS
