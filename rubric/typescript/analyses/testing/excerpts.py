"""A test's expressions, as the facts that rubric.suite compares."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rubric.change.roles import is_test_path
from rubric.facts.assertions import Literals
from rubric.model.context import memoized
from rubric.model.finding import Hit
from rubric.typescript.analyses.testing.suite import blocks_in
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.resolution import import_of, sole_value, values_of
from rubric.typescript.syntax.bindings import binding, is_reference
from rubric.typescript.syntax.nodes import ACCESSES, CALLS, FUNCTIONS, TEXTS, Node

NULL = "None"
_KEYWORDS = {"TrueKeyword": "True", "FalseKeyword": "False", "NullKeyword": NULL}
_TEXTS = (*TEXTS, "RegularExpressionLiteral")
_MOCKS = ("vi.fn", "jest.fn", "mock.fn", "sinon.")
_LONGEST_TRAIL = 200
_MOST_ALIASES = 4


@dataclass(frozen=True)
class TypeScriptExcerpt:
    node: Node
    means: str = ""
    """The constant that a matcher such as `toBeNull` stands for."""

    def hit(self, *, subject: str, message: str, **more: Any) -> Hit:
        return self.node.hit(subject=subject, message=message, **more)

    @property
    def code(self) -> str:
        return self.node.code

    @cached_property
    def text(self) -> str:
        return self.means or text_of(self.node)

    @cached_property
    def outline(self) -> Hashable:
        if self.means or plain(self.node).kind in ("Identifier", "PropertyAccessExpression"):
            return self.word
        return tuple((x.kind, x.text) for x in self._nodes if not _is_variable(x))

    @property
    def word(self) -> str:
        node = plain(self.node)
        return self.means or (node.expression if node.kind in CALLS else node).label

    @cached_property
    def parts(self) -> set[str]:
        kinds = (*CALLS, *ACCESSES)
        return {text_of(x) for x in self._nodes if x.kind in kinds or _is_variable(x)}

    @cached_property
    def data(self) -> Literals:
        return frozenset([self.means]) if self.means else literals(self.node)

    @cached_property
    def traced_data(self) -> Literals:
        return self.data if self.means else literals(*trail(self.node))

    @cached_property
    def mentions(self) -> set[str]:
        return {x.text for x in self._nodes if x.kind == "Identifier"} | {
            x for x in self.data if x[0] in "'\""
        }

    @cached_property
    def items(self) -> set[str]:
        return set(map(text_of, self.node.elements))

    @property
    def size(self) -> int:
        value = value_of(self.node)
        return len(value.elements or value.properties)

    @property
    def container(self) -> str:
        return text_of(self.node.expression) if self.node.kind in ACCESSES else ""

    @property
    def number(self) -> float | None:
        value = value_of(self.node)
        return float(value.text) if value.kind == "NumericLiteral" else None

    @property
    def is_null(self) -> bool:
        return self.text == NULL

    @property
    def is_literal(self) -> bool:
        return bool(self.means) or not any(map(_is_variable, _walk(value_of(self.node))))

    @property
    def reads_reduced_code(self) -> bool:
        side = self.node.source.side
        declared = filter(None, (binding(x) for x in self._nodes if x.kind == "Identifier"))
        paths = {module_path(side, x.path, x.text) for x in map(import_of, declared) if x}
        files = (side.context.change.by_old_path.get(x) for x in paths if x and not is_test_path(x))
        return any(x and len(x.removed_lines) > len(x.added_lines) for x in files)

    @cached_property
    def _nodes(self) -> list[Node]:
        return [] if self.means else list(_walk(self.node))


def plain(node: Node) -> Node:
    """Return an expression without its `await`, parentheses and type assertions."""
    return plain(node.bare.expression) if node.bare.kind == "AwaitExpression" else node.bare


def value_of(node: Node) -> Node:
    """Return what a variable of the file was given, if it was given one thing only."""
    for _ in range(_MOST_ALIASES):
        node = plain(node)
        declared = binding(node)
        value = declared and declared.kind == "VariableDeclaration" and sole_value(declared)
        # Each mock is a thing of its own, however alike they are made.
        if not value or value.code.startswith(_MOCKS):
            break
        node = value
    return plain(node)


def text_of(node: Node) -> str:
    return spelled(value_of(node))


@memoized
def spelled(node: Node) -> str:
    """Equal for two nodes that differ only in layout, quotes, types and the order of keys."""
    node = plain(node)
    if written := literal(node) or node.text:
        return written
    parts = [spelled(x) for x in _children(node)]
    if node.kind == "ShorthandPropertyAssignment":
        return f"PropertyAssignment({parts[0]},{parts[0]})"
    is_unordered = node.kind == "ObjectLiteralExpression"
    return f"{node.kind}{node.operator}({','.join(sorted(parts) if is_unordered else parts)})"


def literal(node: Node) -> str:
    if node.kind in _TEXTS:
        return repr(node.text)
    if node.kind == "Identifier":
        return NULL if node.text == "undefined" else ""
    return node.text if node.kind == "NumericLiteral" else _KEYWORDS.get(node.kind, "")


def literals(*nodes: Node) -> Literals:
    """Return the constants that are data, as the title of a test is not."""
    return frozenset(filter(None, (literal(x) for node in nodes for x in _walk(node))))


def trail(*nodes: Node) -> list[Node]:
    """Return these nodes, and the values and functions of the file that they read."""
    found = list(nodes)
    for node in found:
        for name in _walk(node) if len(found) < _LONGEST_TRAIL else ():
            declared = binding(name) if name.kind == "Identifier" and is_reference(name) else None
            if declared is None or node.holds(declared):
                continue
            if declared.kind == "VariableDeclaration":
                # A variable that many tests set belongs to none of them.
                found += [x for x in values_of(declared)[:2] if x and x not in found]
            elif declared.kind in FUNCTIONS and declared not in found:
                found.append(declared)
    return found


def _walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(_children(node))


def _children(node: Node) -> list[Node]:
    if not node.children:
        return []
    is_titled = node.kind == "CallExpression" and node in blocks_in(node.source)
    left_out = (
        node.type,
        node.question_dot_token,
        *node.type_arguments,
        *node.arguments[:is_titled],
    )
    return [x for x in node.children if x not in left_out]


def _is_variable(node: Node) -> bool:
    is_called = node.holder.kind in CALLS and node.holder.expression is node
    return node.kind == "Identifier" and is_reference(node) and not (is_called or literal(node))
