"""Where a value comes from, and what it is when that is always the same."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from rubric.typescript.semantic.queries import query
from rubric.typescript.semantic.resolution import (
    called_name,
    declaration,
    library_name,
    sole_value,
    values_of,
)
from rubric.typescript.syntax.nodes import ACCESSES, STRINGS, Node

Constant = str | float | bool
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_INFINITE = ("Infinity", "Number.POSITIVE_INFINITY")


def origins(node: Node) -> list[Node]:
    """Return the expressions that a value may come from, past variables, `?:`, `??` and `||`.

    A name stands for itself where it can hold something that is out of sight, as a parameter can.
    """
    found, pending, seen = [], [node], set()
    while pending:
        if (node := pending.pop().bare) in seen:
            continue
        seen.add(node)
        if node.kind == "ConditionalExpression":
            pending += node.when_false, node.when_true
        elif node.operator in ("??", "||"):
            pending += node.right, node.left
        else:
            values = _given(node)
            pending += filter(None, reversed(values))
            found += [node] if None in values or not values else []
    return found


def origin(node: Node) -> Node:
    """Return the one expression that a value comes from, or else the expression itself."""
    found = origins(node)
    return found[0] if len(found) == 1 else node.bare


@query
def constant(node: Node) -> Constant | None:
    """Return the one value that an expression always has. Every number is a float."""
    node = origin(node)
    if node.kind in STRINGS:
        return node.text
    if node.kind == "NumericLiteral":
        return float(node.text)
    if node.kind in ("TrueKeyword", "FalseKeyword"):
        return node.kind == "TrueKeyword"
    if node.kind == "TemplateExpression":
        parts = [constant(x) if isinstance(x, Node) else x for x in template_parts(node)]
        return "".join(map(str, parts)) if all(isinstance(x, str) for x in parts) else None
    if node.kind == "PrefixUnaryExpression" and (value := constant(node.operand)) is not None:
        if node.operator == "-" and isinstance(value, float):
            return -value
        return not value if node.operator == "!" else None
    if node.kind == "BinaryExpression" and node.operator in _ARITHMETIC:
        left, right = constant(node.left), constant(node.right)
        are_numbers = type(left) is type(right) is float and (node.operator != "/" or right)
        are_texts = type(left) is type(right) is str and node.operator == "+"
        return _ARITHMETIC[node.operator](left, right) if are_numbers or are_texts else None
    is_infinite = node.label.lower().endswith("infinity") and library_name(node) in _INFINITE
    return float("inf") if is_infinite else None


def option(node: Node | None, name: str) -> Node | None:
    """Return what an object gives for a property, through variables and spreads."""
    return properties_of(node).get(name) if node else None


def properties_of(node: Node) -> dict[str, Node]:
    """Map the keys of an object to their values. The key "" stands for a part that is unknown."""
    return _properties_of(node) or {}


def template_parts(template: Node) -> Iterator[str | Node]:
    """Yield the texts of a template, and the expressions between them."""
    yield (template.head or template).text
    for span in template.template_spans:
        yield span.expression
        yield span.literal.text


@query
def _properties_of(node: Node) -> dict[str, Node]:
    node = origin(node)
    if node.kind == "CallExpression" and node.arguments and called_name(node) == "Object.freeze":
        return properties_of(node.arguments[0])
    if node.kind != "ObjectLiteralExpression":
        return {"": node}
    found: dict[str, Node] = {}
    for entry in node.properties:
        if entry.kind == "SpreadAssignment":
            found |= properties_of(entry.expression)
        else:
            found[entry.label] = entry.entry_value
    return found


def _given(node: Node) -> list[Node | None]:
    if node.kind in ACCESSES and node.expression.bare.kind != "ThisKeyword":
        if node.label and (value := option(node.expression, node.label)):
            return [value]
        owner = declaration(node.expression)
        is_namespace = owner and owner.kind in ("EnumDeclaration", "SourceFile", "ClassDeclaration")
        declared = declaration(node) if is_namespace else None
        return [sole_value(declared)] if declared else []
    declared = declaration(node)
    if declared and declared.kind == "BindingElement" and declared.holder.holder.initializer:
        key, whole = declared.taken.label, declared.holder.holder
        if whole.kind == "VariableDeclaration" and (value := option(whole.initializer, key)):
            return [value, *values_of(declared)[1:]]
    return values_of(declared) if declared else []
