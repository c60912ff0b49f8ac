"""Where a value comes from, and what it is when that is always the same."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rubric.typescript.semantic.queries import query
from rubric.typescript.semantic.resolution import (
    called_name,
    declaration,
    library_name,
    sole_value,
    values_of,
)
from rubric.typescript.syntax.bindings import changed_properties
from rubric.typescript.syntax.flow import may_precede, precedes
from rubric.typescript.syntax.nodes import ACCESSES, STRINGS, Node

Constant = str | float | bool
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_INFINITE = ("Infinity", "Number.POSITIVE_INFINITY")


class _Property(NamedTuple):
    place: Node
    values: list[Node | None]
    """None is a value that is not in sight."""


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
    """Map the keys of an object to their values. The key "" stands for a part that is unknown.

    Where an assignment may have changed a value, its target stands for all that it may be.
    """
    return {
        name: values[0] if len(values) == 1 and values[0] else target
        for name, (target, values) in (_properties_of(node) or {}).items()
    }


def template_parts(template: Node) -> Iterator[str | Node]:
    """Yield the texts of a template, and the expressions between them."""
    yield (template.head or template).text
    for span in template.template_spans:
        yield span.expression
        yield span.literal.text


@query
def _properties_of(read: Node) -> dict[str, _Property]:
    node = origin(read)
    if node.kind == "CallExpression" and node.arguments and called_name(node) == "Object.freeze":
        return _properties_of(node.arguments[0]) or {}
    if node.kind != "ObjectLiteralExpression":
        return {"": _Property(node, [node])}
    found: dict[str, _Property] = {}
    for entry in node.properties:
        if entry.kind == "SpreadAssignment":
            found |= _properties_of(entry.expression) or {}
        else:
            found[entry.label] = _Property(entry.entry_value, [entry.entry_value])
    for target in _changed_in(node, read) if node is not read.bare else ():
        store, name = target.holder, target.label
        if may_precede(store, read):
            value = store.right if store.operator == "=" else None
            earlier = found[name].values if name in found else [None]
            found[name] = _Property(target, [value, *(() if precedes(store, read) else earlier)])
    return found


def _changed_in(literal: Node, read: Node) -> Iterator[Node]:
    """Yield an object's properties that are set or deleted, where it is made or is read."""
    names = {(literal.holder.left or literal.holder).label, read.bare.label}
    for source in dict.fromkeys((literal.source, read.source)):
        for target in changed_properties(source):
            if target.expression.bare.label in names and origin(target.expression) is literal:
                yield target


def _held(owner: Node, name: str) -> list[Node | None]:
    found = (_properties_of(owner) or {}).get(name) if name else None
    return found.values if found else []


def _given(node: Node) -> list[Node | None]:
    if node.kind in ACCESSES and node.expression.bare.kind != "ThisKeyword":
        if values := _held(node.expression, node.label):
            # Seen from its target, an assignment has not happened yet.
            return [*values, None] if node in changed_properties(node.source) else values
        owner = declaration(node.expression)
        is_namespace = owner and owner.kind in ("EnumDeclaration", "SourceFile", "ClassDeclaration")
        declared = declaration(node) if is_namespace else None
        return [sole_value(declared)] if declared else []
    declared = declaration(node)
    if declared and declared.kind == "BindingElement" and declared.holder.holder.initializer:
        key, whole = declared.taken.label, declared.holder.holder
        if whole.kind == "VariableDeclaration" and (values := _held(whole.initializer, key)):
            return [*values, *values_of(declared)[1:]]
    return values_of(declared) if declared else []
