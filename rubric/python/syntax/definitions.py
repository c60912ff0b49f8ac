"""Reads a module as the definitions that a patch's edits are counted in."""

import ast
import re
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from rubric.facts.definitions import (
    AttachedComment,
    CodeTokens,
    Definition,
    DefinitionKind,
    Definitions,
    Statement,
)
from rubric.model.context import memoized
from rubric.python.syntax.comments import attached_comments
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, dotted, walk, walk_body
from rubric.python.syntax.source import Source

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_NO_MEANING = ("ctx", "kind", "type_comment")


@dataclass(frozen=True, eq=False)
class PythonStatement(Statement):
    node: ast.AST

    @property
    def is_frame(self) -> bool:
        return isinstance(self.node, (*FUNCTIONS, ast.Try, ast.ExceptHandler))

    @property
    def is_branch(self) -> bool:
        return isinstance(self.node, ast.If)

    @property
    def attribute(self) -> str:
        match self.node:
            case (
                ast.Assign(targets=[ast.Attribute(ast.Name("self"), name), *_])
                | ast.AnnAssign(target=ast.Attribute(ast.Name("self"), name))
            ):
                return name
        return ""

    @property
    def tuple_sizes(self) -> set[int]:
        return {n for kind, n in pairwise(self.tokens) if kind is ast.Tuple and isinstance(n, int)}


@dataclass(eq=False)
class PythonDefinition(Definition):
    source: Source
    nodes: list[ast.stmt] = field(default_factory=list)
    """One for each span."""
    headers: set[ast.stmt] = field(default_factory=set)
    """The nodes whose bodies belong to other definitions."""

    def blanked(self, statement: Statement) -> tuple[CodeTokens, tuple[str, ...]]:
        tokens, names = list(statement.tokens), []
        for index, token in enumerate(tokens):
            is_caught = tokens[0] is ast.ExceptHandler and index == len(tokens) - 1
            is_name = is_caught or tokens[index - 1] in (ast.Name, ast.arg)
            if is_name and isinstance(token, str) and token in self._variables:
                tokens[index] = ...
                names.append(token)
        return tuple(tokens), tuple(names)

    @cached_property
    def _variables(self) -> frozenset[str]:
        nodes = [n for node in self.nodes for n in walk(node)]
        stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        return self.local_names.union(stored, (n.arg for n in nodes if isinstance(n, ast.arg)))

    def as_written(self, statement: Statement) -> Hashable:
        lines = self.source.lines[statement.lines[0] - 1 : statement.lines[-1]]
        return tuple(filter(None, (line.partition("#")[0].rstrip() for line in lines)))

    def position(self, statement: Statement | None) -> tuple[int, tuple[int, int] | None]:
        return self.source.place(node_of(statement) if statement else self.nodes[0])

    def joined(self, members: Sequence["PythonDefinition"]) -> "PythonDefinition":
        parts = self, *members
        return replace(
            self,
            spans=[span for part in parts for span in part.spans],
            nodes=[node for part in parts for node in part.nodes],
            headers={node for part in parts for node in part.headers},
        )

    @cached_property
    def statements(self) -> list[Statement]:
        """Every statement but docstrings, in source order."""
        return [
            statement
            for node in self.nodes
            for statement in statements_of(node, whole=node not in self.headers)
        ]

    @cached_property
    def local_names(self) -> frozenset[str]:
        """The variables of a function, without its parameters."""
        nodes = [n for node in self.nodes if isinstance(node, FUNCTIONS) for n in walk(node)]
        stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        stored |= {n.name for n in nodes if isinstance(n, ast.ExceptHandler) and n.name}
        shared = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
        shared |= {n.attr for n in nodes if isinstance(n, ast.Attribute)}
        return frozenset(stored - shared - {n.arg for n in nodes if isinstance(n, ast.arg)})

    @cached_property
    def docstring(self) -> ast.Expr | None:
        """Of a function's overloads, any may have it."""
        holders = self.nodes if self.kind == "function" else self.nodes[:1]
        firsts = (x.body[0] if isinstance(x, DEFINITIONS) else x for x in holders)
        return next((x for x in firsts if isinstance(x, ast.Expr) and _is_text(x)), None)

    @property
    def documentation(self) -> list[str]:
        return str(ast.literal_eval(self.docstring.value)).split() if self.docstring else []

    @property
    def docstring_line(self) -> int | None:
        return self.docstring.lineno if self.docstring else None

    @property
    def file_lines(self) -> Sequence[str]:
        return self.source.lines

    @property
    def neighbours(self) -> Definitions:
        return definitions_of(self.source)

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_")

    @property
    def bases(self) -> list[str]:
        bases = self.nodes[0].bases if isinstance(self.nodes[0], ast.ClassDef) else []
        spelled = (dotted(x.value if isinstance(x, ast.Subscript) else x) for x in bases)
        return [(name or "").rpartition(".")[2] for name in spelled]

    def split(self, line: int) -> tuple[str, str | None]:
        code, mark, comment = self.source.lines[line - 1].partition("#")
        return code, comment.strip() if mark else None

    def comments_at(self, lines: Container[int]) -> Iterator[AttachedComment]:
        """Only the statements that hold them are parsed."""
        for node, span in zip(self.nodes, self.spans, strict=True):
            if not any(line in lines for line in span):
                continue
            indent = re.split(r"\S", self.source.lines[node.lineno - 1], maxsplit=1)[0]
            before = ["if 1:"] if indent else []
            after = [f"{indent} pass"] if node in self.headers else []
            code = "\n".join([*before, *self.source.lines[span.start - 1 : span.stop - 1], *after])
            shift = span.start - 1 - len(before)
            for line, text, about in attached_comments(f"{code}\n"):
                if line + shift in lines:
                    yield AttachedComment(line + shift, text, about + shift)


def syntax_of(definition: Definition) -> PythonDefinition:
    assert isinstance(definition, PythonDefinition)
    return definition


def node_of(statement: Statement) -> ast.AST:
    assert isinstance(statement, PythonStatement)
    return statement.node


def statements_of(root: ast.AST, *, whole: bool = True) -> Iterator[PythonStatement]:
    pending: list[tuple[Any, tuple[int, str]]] = [(root, (0, ""))]
    while pending:
        node, nesting = pending.pop()
        if _is_text(node):
            continue
        tokens, last_line = _header(node)
        first_line = _first_line(node)
        yield PythonStatement(
            tokens, nesting, range(first_line, max(first_line, last_line) + 1), node
        )
        for block in reversed(_BLOCKS) if whole else ():
            inner = getattr(node, block, ())
            pending += [(child, (nesting[0] + 1, block)) for child in reversed(inner)]


def _header(root: Any) -> tuple[CodeTokens, int]:
    """Return the tokens of a statement without its blocks, and their last line."""
    tokens: list[Any] = [type(root)]
    compound = hasattr(root, "body") or hasattr(root, "cases")
    last_line = 0 if compound else root.end_lineno
    fields = [name for name in root._fields if name not in (*_BLOCKS, *_NO_MEANING)]
    pending = [getattr(root, name, None) for name in reversed(fields)]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.AST):
            last_line = max(last_line, getattr(item, "end_lineno", None) or 0)
            if isinstance(item, ast.Constant):
                tokens.append((type(item.value), item.value))
            else:
                tokens.append(type(item))
                names = (name for name in reversed(item._fields) if name not in _NO_MEANING)
                pending += [getattr(item, name, None) for name in names]
        elif isinstance(item, list):
            tokens.append(len(item))
            pending += item[::-1]
        else:
            tokens.append(item)
    return tuple(tokens), last_line


def _first_line(node: Any) -> int:
    decorators = getattr(node, "decorator_list", None)
    first = decorators[0] if decorators else node.pattern if type(node) is ast.match_case else node
    return int(getattr(first, "lineno", 1))


def _is_text(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


@memoized
def definitions_of(source: Source) -> dict[tuple[str, str, DefinitionKind], PythonDefinition]:
    found: dict[tuple[str, str, DefinitionKind], PythonDefinition] = {}
    pending = [(node, "") for node in reversed(source.tree.body)]
    taken = 0
    while pending:
        node, owner = pending.pop()
        kind, name = _classified(node)
        inner = _opened(node)
        if _is_text(node) and owner:
            # A class's docstring is read from its node, and its lines go with the class.
            outer, _, name = owner.rpartition(".")
            definition = found[outer, name, "class"]
        else:
            fresh = PythonDefinition(kind, owner, name, [], source)
            definition = found.setdefault((owner, name, kind), fresh)
        first = _first_line(node)
        while first - 1 > taken and source.lines[first - 2].strip()[:1] in ("", "#"):
            first -= 1
        header = next(statements_of(node, whole=False)).lines[-1] if inner else None
        taken = header or node.end_lineno or first
        definition.nodes.append(node)
        definition.spans.append(range(first, taken + 1))
        if inner:
            definition.headers.add(node)
            inside = definition.qualified if kind == "class" else owner
            pending += [(child, inside) for child in reversed(inner)]
    return found


def _opened(node: ast.stmt) -> list[ast.stmt]:
    """Return the statements in a class, or in a block that defines or imports things."""
    if isinstance(node, ast.ClassDef):
        return node.body
    if not isinstance(node, ast.If | ast.Try | ast.With):
        return []
    if not any(isinstance(n, (*DEFINITIONS, ast.Import, ast.ImportFrom)) for n in walk_body(node)):
        return []
    handled = [child for handler in getattr(node, "handlers", ()) for child in handler.body]
    return [*node.body, *handled, *getattr(node, "orelse", ()), *getattr(node, "finalbody", ())]


def _classified(node: ast.stmt) -> tuple[DefinitionKind, str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return "function", node.name
        case ast.ClassDef():
            return "class", node.name
        case ast.Import() | ast.ImportFrom():
            return "imports", ""
        case (
            ast.Assign(targets=[ast.Name(id=name), *_])
            | ast.AnnAssign(target=ast.Name(id=name))
            | ast.AugAssign(target=ast.Name(id=name))
        ):
            return ("imports", "") if name == "__all__" else ("constant", name)
        case (
            ast.If(body=[ast.Import() | ast.ImportFrom(), *_])
            | ast.Try(body=[ast.Import() | ast.ImportFrom(), *_])
        ):
            return "imports", ""
    return "statements", ""
