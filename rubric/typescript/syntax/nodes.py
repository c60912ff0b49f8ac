"""A node of the compiler's syntax tree."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rubric.model.context import Memo
from rubric.model.finding import Hit
from rubric.model.patterns import regex

if TYPE_CHECKING:
    from rubric.typescript.syntax.source import Source

FUNCTIONS = (
    *("FunctionDeclaration", "FunctionExpression", "ArrowFunction"),
    *("MethodDeclaration", "Constructor", "GetAccessor", "SetAccessor"),
)
CLASSES = ("ClassDeclaration", "ClassExpression")
CALLS = ("CallExpression", "NewExpression")
ITEM_LOOPS = ("ForOfStatement", "ForInStatement")
LOOPS = ("WhileStatement", "DoStatement", "ForStatement", *ITEM_LOOPS)
STRINGS = ("StringLiteral", "NoSubstitutionTemplateLiteral")
TEXTS = (*STRINGS, "TemplateHead", "TemplateMiddle", "TemplateTail")
LITERALS = (*STRINGS, "NumericLiteral", "TrueKeyword", "FalseKeyword", "NullKeyword")
ACCESSES = ("PropertyAccessExpression", "ElementAccessExpression")
JUMPS = ("ReturnStatement", "ThrowStatement", "BreakStatement", "ContinueStatement")
TYPES = ("InterfaceDeclaration", "TypeAliasDeclaration")
TAGS = ("JsxOpeningElement", "JsxSelfClosingElement")
CASTS = ("AsExpression", "TypeAssertionExpression")
WRAPPERS = (*CASTS, "SatisfiesExpression", "NonNullExpression", "ParenthesizedExpression")
"""They leave the value of their `expression` as it is."""
PROMISE_METHODS = ("then", "catch", "finally")

_LISTS = frozenset(
    {
        *("arguments", "clauses", "declarations", "elements", "heritage_clauses", "members"),
        *("modifiers", "parameters", "properties", "statements", "template_spans"),
        *("contents", "type_arguments", "type_parameters", "types"),
    }
)
_NAME_HOLDERS = ("VariableDeclaration", "PropertyAssignment", "PropertyDeclaration")
_TRIVIA = regex(r"(?:\s+|//.*|/\*[\s\S]*?\*/|\A#!.*)*+")
_TYPE_ONLY = 1 << 24
_CONSTANT = 0b110


class Node:
    """Its fields are the compiler's, in snake case: `call.arguments`, `branch.then_statement`.

    A field that is absent is None, or empty if it is a list. So any node can be asked for any.
    """

    def __init__(
        self, source: "Source", index: int, kind: str, span: tuple[int, int], data: int, flags: int
    ) -> None:
        self.source = source
        self.index = index
        self.kind = kind
        """The name of its `SyntaxKind`."""
        self.full_start, self.end = span
        """Offsets in the text. The first includes the comments and space before the node."""
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.text = ""
        """An identifier's name, or a literal's value with its escapes read."""
        self._data = data
        self._flags = flags

    def __getattr__(self, field: str) -> Any:
        if field not in self.source.grammar.every_field:
            raise AttributeError(field)
        return () if field in _LISTS else None

    def __repr__(self) -> str:
        return f"<{self.kind} {self.path}:{self.line} {self.code[:40]!r}>"

    @cached_property
    def memo(self) -> Memo:
        return {}

    @property
    def start(self) -> int:
        trivia = self.kind != "JsxText" and _TRIVIA.match(self.source.text, self.full_start)
        return min(trivia.end(), self.end) if trivia else self.full_start

    @property
    def code(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def lines(self) -> range:
        return range(self.line, self.source.line_at(self.end) + 1)

    @cached_property
    def operator(self) -> str:
        """Of a binary or unary expression, as it is written."""
        match self.kind:
            case "BinaryExpression":
                return str(self.operator_token.code)
            case "PrefixUnaryExpression":
                return self.source.text[self.start : self.operand.full_start]
            case "PostfixUnaryExpression":
                return self.code[-2:]
        return ""

    @property
    def bare(self) -> "Node":
        """The expression inside any parentheses and type assertions."""
        node = self
        while node.kind in WRAPPERS:
            node = node.expression
        return node

    @property
    def holder(self) -> "Node":
        """What an expression is part of, past any parentheses and type assertions."""
        return next((x for x in self.ancestors() if x.kind not in WRAPPERS), self)

    @property
    def label(self) -> str:
        """The name that it declares or reads. A function or class takes that of what holds it."""
        name = self.name or self.argument_expression
        if name and name.kind == "ComputedPropertyName":
            name = name.expression
        if name and (name is self.name or name.kind != "Identifier"):
            return str(name.text)
        if self.kind in (*FUNCTIONS, *CLASSES) and self.holder.kind in _NAME_HOLDERS:
            return self.holder.label
        return "constructor" if self.kind == "Constructor" else self.text

    @property
    def taken(self) -> "Node":
        """Of an import, an export or a pattern's element: the name before any `as` or `:`."""
        name: Node = self.property_name or self.name
        return name

    @property
    def entry_value(self) -> "Node":
        """Of an entry in an object literal. A method is its own value."""
        is_short = self.kind == "ShorthandPropertyAssignment"
        value: Node = self.name if is_short else self.initializer or self
        return value

    @property
    def pattern(self) -> str:
        """A regular expression without its slashes and flags, or else the `text`."""
        is_regex = self.kind == "RegularExpressionLiteral"
        return self.text[1:].rpartition("/")[0] if is_regex else self.text

    @property
    def bases(self) -> list["Node"]:
        """The names of what a class or an interface extends or implements."""
        return [x.expression or x.type_name for each in self.heritage_clauses for x in each.types]

    @property
    def is_decorated(self) -> bool:
        return any(x.kind == "Decorator" for x in self.modifiers)

    @property
    def is_type_only(self) -> bool:
        """Of an import clause, an export declaration or one of their specifiers."""
        return self._data & (3 * _TYPE_ONLY) == _TYPE_ONLY

    @property
    def is_const(self) -> bool:
        """Of a list of variable declarations."""
        return bool(self._flags & _CONSTANT)

    def has(self, modifier: str) -> bool:
        """Tell whether it is marked `async`, `export`, `private` or the like."""
        return any(x.code == modifier for x in self.modifiers)

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def lineage(self) -> Iterator["Node"]:
        """Yield it, and then its ancestors."""
        yield self
        yield from self.ancestors()

    def enclosing(self, *kinds: str) -> "Node | None":
        return next((x for x in self.ancestors() if x.kind in kinds), None)

    def holds(self, other: "Node") -> bool:
        """Tell whether another node is this one, or lies in it."""
        return self in other.lineage()

    def walk(self, *kinds: str, into_functions: bool = True) -> Iterator["Node"]:
        """Yield it and the nodes in it in source order: all, or those of these kinds."""
        pending = [self]
        while pending:
            node = pending.pop()
            if not kinds or node.kind in kinds:
                yield node
            if into_functions or node is self or node.kind not in FUNCTIONS:
                pending += reversed(node.children)

    @property
    def definition_name(self) -> str:
        """The dotted name of the functions and classes around it."""
        around = (x for x in self.lineage() if x.kind in (*FUNCTIONS, *CLASSES))
        return ".".join(reversed([x.label for x in around if x.label]))

    @property
    def whereabouts(self) -> str:
        """What a message calls the place: its definition or, at the top, its file."""
        return self.definition_name or self.path

    def hit(self, *, subject: str, message: str, **more: Any) -> Hit:
        """Make a hit that points here. `more` takes any other field of Hit."""
        is_named = self.kind in (*FUNCTIONS, *CLASSES) or self.kind == "PropertyAccessExpression"
        shown = self.name if is_named and self.name and len(self.lines) > 1 else self
        line, span = self.source.place(shown.start, shown.end)
        place: dict[str, Any] = {"line": line, "span": span, "definition": self.definition_name}
        return Hit(path=self.path, subject=subject, message=message, **place | more)

    def shares_function_with(self, other: object) -> bool:
        functions = [x for x in self.lineage() if x.kind in FUNCTIONS]
        return isinstance(other, Node) and (functions[-1] if functions else self).holds(other)
