"""Reads a file as the definitions that a patch's edits are counted in.

An interface, a type or an enum is a constant. A suite of tests is a class, and a test a function.
"""

import re
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rubric.facts.definitions import (
    AttachedComment,
    CodeTokens,
    Definition,
    DefinitionKind,
    Definitions,
    Statement,
)
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.typescript.syntax.bindings import VARIABLES, whole_declaration
from rubric.typescript.syntax.nodes import CLASSES, FUNCTIONS, STRINGS, TYPES, Node
from rubric.typescript.syntax.source import Comment, Source
from rubric.typescript.syntax.statements import TypeScriptStatement, statements_of

_IMPORTS = ("ImportDeclaration", "ImportEqualsDeclaration", "ExportDeclaration")
_TYPES = (*TYPES, "EnumDeclaration")
_SUITE = regex(r"(?:test\.)?[fx]?(?:describe|suite|context)\b")
_TEST = regex(r"[fx]?(?:it|test|specify)\b")
_REQUIRE = regex(r"require\(")
_EXPORTED = regex(r"(?:module\.)?exports\.(\w+)|(\w+)\.prototype\.(\w+)")
_MARKS = regex(r"^\s*(?://+|/\*+|\*(?!/))|\*/\s*$")
_EXPORT = b"ExportKeyword"


@dataclass(eq=False)
class TypeScriptDefinition(Definition):
    source: Source
    nodes: list[Node] = field(default_factory=list)
    """One for each span."""
    headers: set[Node] = field(default_factory=set)
    """The nodes whose bodies belong to other definitions."""

    @cached_property
    def statements(self) -> list[Statement]:
        return [x for n in self.nodes for x in statements_of(n, whole=n not in self.headers)]

    @cached_property
    def content(self) -> CodeTokens:
        """A move may add `export`. Tokens start with the nesting, the kind and a count of parts."""
        shape = self.shape
        if shape[3:4] != (_EXPORT,) or not isinstance(count := shape[2], int):
            return shape
        return *shape[:2], count - 1, *shape[5:]

    @cached_property
    def function(self) -> Node | None:
        """Of a function's overloads, the one with a body."""
        found = (x for node in reversed(self.nodes) for x in node.walk(*FUNCTIONS) if x.body)
        return next(found, None) if self.kind == "function" else None

    @cached_property
    def local_names(self) -> frozenset[str]:
        if not self.function:
            return frozenset()
        own = [x for x in self._declared if whole_declaration(x).parent is not self.function]
        shared = {x.label for x in self.function.walk("PropertyAccessExpression")}
        shared |= {x.label for x in self.function.walk("ShorthandPropertyAssignment")}
        patterns = self.function.walk("ObjectBindingPattern")
        shared |= {x.taken.text for each in patterns for x in each.elements}
        return frozenset(x.label for x in own) - shared

    @cached_property
    def _declared(self) -> list[Node]:
        return [x for x in self.function.walk(*VARIABLES) if x.label] if self.function else []

    @cached_property
    def _variables(self) -> frozenset[str]:
        return frozenset(x.label for x in self._declared)

    def blanked(self, statement: Statement) -> tuple[CodeTokens, tuple[str, ...]]:
        assert isinstance(statement, TypeScriptStatement)
        tokens, names = list(statement.tokens), []
        for index in statement.references:
            if (name := str(tokens[index])) in self._variables:
                tokens[index] = ...
                names.append(name)
        return tuple(tokens), tuple(names)

    def as_written(self, statement: Statement) -> Hashable:
        return tuple(filter(None, (self.split(line)[0].rstrip() for line in statement.lines)))

    def position(self, statement: Statement | None) -> tuple[int, tuple[int, int] | None]:
        node = node_of(statement) if statement else self.nodes[0]
        return self.source.place(node.start, node.end)

    def joined(self, members: Sequence["TypeScriptDefinition"]) -> "TypeScriptDefinition":
        parts = self, *members
        return replace(
            self,
            spans=[span for part in parts for span in part.spans],
            nodes=[node for part in parts for node in part.nodes],
            headers={node for part in parts for node in part.headers},
        )

    @property
    def file_lines(self) -> list[str]:
        return _lines(self.source)

    @property
    def neighbours(self) -> Definitions:
        return definitions_of(self.source)

    @property
    def is_private(self) -> bool:
        node = self.nodes[0]
        if self.owner and node.parent and node.parent.kind in CLASSES:
            is_hidden = bool(node.name and node.name.kind == "PrivateIdentifier")
            return is_hidden or node.has("private") or self.name.startswith("_")
        listed = self.neighbours.get(("", "", "imports"))
        is_exported = node.has("export") or node.kind in ("ExpressionStatement", "ExportAssignment")
        return not (is_exported or (listed and self.name in listed.words))

    @property
    def bases(self) -> list[str]:
        return [x.code.rpartition(".")[2] for x in self.nodes[0].bases]

    def split(self, line: int) -> tuple[str, str | None]:
        return _commented(self.source).get(line) or (self.file_lines[line - 1], None)

    @cached_property
    def _jsdoc(self) -> Comment | None:
        for node in self.nodes if self.name else ():
            above = [x for x in self.source.comments if node.full_start <= x.start < node.start]
            if found := [x for x in above if x.code.startswith("/**")]:
                return found[-1]
        return None

    @property
    def docstring_line(self) -> int | None:
        return self._jsdoc.line if self._jsdoc and self.documentation else None

    @cached_property
    def documentation(self) -> list[str]:
        """Without the tags, which types take the place of."""
        lines = self._jsdoc.code.split("\n") if self._jsdoc else ()
        return re.split(r"(?<!\S)@", " ".join(_MARKS.sub("", x) for x in lines))[0].split()

    def comments_at(self, lines: Container[int]) -> Iterator[AttachedComment]:
        """To edit some lines of a block is not to write or remove a comment."""
        code = sorted({line for statement in self.statements for line in statement.lines})
        for comment in self.source.comments:
            own = range(comment.line, comment.line + comment.code.count("\n") + 1)
            if comment is not self._jsdoc and self.source.changed_lines.issuperset(own):
                for line in (x for x in own if x in lines and x in self.lines):
                    about = next((x for x in code if x >= line), line)
                    yield AttachedComment(line, self.split(line)[1] or "", about)


def syntax_of(definition: Definition | None) -> TypeScriptDefinition | None:
    """Return a definition if it is one of TypeScript's."""
    return definition if isinstance(definition, TypeScriptDefinition) else None


def node_of(statement: Statement) -> Node:
    assert isinstance(statement, TypeScriptStatement)
    return statement.node


@memoized
def definitions_of(source: Source) -> dict[tuple[str, str, DefinitionKind], TypeScriptDefinition]:
    found: dict[tuple[str, str, DefinitionKind], TypeScriptDefinition] = {}
    pending = [(node, "") for node in reversed(source.root.statements)]
    while pending:
        node, owner = pending.pop()
        if node.kind in ("EmptyStatement", "SemicolonClassElement"):
            continue
        kind, name = _classified(node)
        inner = _opened(node) if kind == "class" else ()
        fresh = TypeScriptDefinition(kind, owner, name, [], source)
        definition = found.setdefault((owner, name, kind), fresh)
        first = min(node.line, source.line_at(node.full_start) + bool(node.full_start))
        last = source.line_at(inner[0].full_start if inner else node.end)
        definition.nodes.append(node)
        definition.spans.append(range(first, last + 1))
        if inner:
            definition.headers.add(node)
            pending += [(child, definition.qualified) for child in reversed(inner)]
    return found


def _opened(node: Node) -> Sequence[Node]:
    """Return what is in a class, a namespace or a suite."""
    if node.kind == "ExpressionStatement":
        node = node.expression.arguments[-1]
    inner: Sequence[Node] = node.body.statements if node.body else node.members
    return inner


def _classified(node: Node) -> tuple[DefinitionKind, str]:
    match node.kind:
        case kind if kind in _IMPORTS:
            return "imports", ""
        case kind if kind in FUNCTIONS:
            return "function", node.label.removeprefix("#") or "default"
        case "ClassDeclaration" | "ModuleDeclaration":
            return "class", node.label or "default"
        case kind if kind in _TYPES:
            return "constant", node.label
        case "PropertyDeclaration" if node.label:
            return _holding(node.label.removeprefix("#"), node.initializer)
        case "VariableStatement":
            first = node.declaration_list.declarations[0]
            return _holding(first.label, first.initializer)
        case "ExportAssignment":
            return _exporting("default", node.expression)
        case "ExpressionStatement":
            return _effect(node.expression)
    return "statements", ""


def _effect(step: Node) -> tuple[DefinitionKind, str]:
    if step.operator == "=":
        if step.left.code == "module.exports":
            return _exporting("default", step.right)
        if named := _EXPORTED.fullmatch(step.left.code):
            return _exporting(named[1], step.right) if named[1] else _holding(named[3], step.right)
    elif step.source.is_test and len(step.arguments) > 1 and step.arguments[0].kind in STRINGS:
        title, body = step.arguments[0].text, step.arguments[-1].body
        if title and body and _SUITE.match(step.expression.code):
            return "class", title
        if title and _TEST.match(step.expression.code):
            return "function", title
    return "imports" if step.text == "use strict" else "statements", ""


def _exporting(name: str, value: Node) -> tuple[DefinitionKind, str]:
    """A list of what is exported goes with the imports."""
    is_list = value.kind == "ObjectLiteralExpression" and all(
        x.kind == "ShorthandPropertyAssignment" for x in value.properties
    )
    return ("imports", "") if is_list or value.kind == "Identifier" else _holding(name, value)


def _holding(name: str, value: Node | None) -> tuple[DefinitionKind, str]:
    """A function that is handed to a wrapper, such as `memo`, is still one."""
    if value and _REQUIRE.match(value.source.text, value.start):
        return "imports", ""
    if not name:
        return "statements", ""
    value = value and value.bare
    if value and value.arguments and value.kind == "CallExpression":
        wrapper = value.expression
        is_plain = wrapper.kind == "Identifier" or wrapper.code.startswith("React.")
        value = value.arguments[0] if is_plain else None
    return "function" if value and value.kind in FUNCTIONS else "constant", name


@memoized
def _lines(source: Source) -> list[str]:
    return [line.removesuffix("\r") for line in source.text.split("\n")]


@memoized
def _commented(source: Source) -> dict[int, tuple[str, str | None]]:
    """Map each line that has a comment to its code, and to what the comment says."""
    found: dict[int, tuple[str, str | None]] = {}
    for comment in source.comments:
        for line, part in enumerate(comment.code.split("\n"), comment.line):
            code, said = found.get(line) or (_lines(source)[line - 1], None)
            before, _, after = code.rpartition(part.removesuffix("\r") or "\n")
            code = "" if (before.strip(), after) == ("{", "}") else before + after
            found[line] = code, f"{said or ''} {_MARKS.sub('', part).strip()}".strip()
    return found
