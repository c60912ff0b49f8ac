"""A parsed file, and the ways to find and place its nodes. It knows nothing of other files."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from rubric.model.context import Memo
from rubric.model.patterns import regex
from rubric.model.tree import split_lines
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, Function, children

_DEFINED_NAME = regex(r"(?:def|class)\s+(\w+)")
_Node = TypeVar("_Node", bound=ast.AST)


class TypeScope(ast.Lambda):
    """Type parameters, as its arguments, and the types that Python evaluates only on demand."""


class Source:
    """Both sides share the Source of an unchanged file, and so the facts memoized on it."""

    def __init__(self, text: str, tree: ast.Module, plain_text: str | None = None) -> None:
        self.text = text
        self.plain_text = text if plain_text is None else plain_text
        """The text with stand-ins for newer syntax, in place, for tools that call `ast.parse`."""
        self.tree = tree
        self.memo: Memo = {}

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def nodes(self, *kinds: type[_Node]) -> list[_Node]:
        """Return every node of exactly these types, without a walk. Outer nodes come first."""
        by_type = self._index[0]
        return list(chain.from_iterable(by_type.get(kind, ()) for kind in kinds))

    def functions(self) -> list[Function]:
        return [*self.nodes(ast.FunctionDef), *self.nodes(ast.AsyncFunctionDef)]

    @cached_property
    def parents(self) -> Mapping[ast.AST, ast.AST]:
        return self._index[1]

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self.parents.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes around this one, innermost first."""
        parents = self.parents
        while node in parents:
            node = parents[node]
            yield node

    def steps_out(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield each node around this one, after the child of it that leads here."""
        for outer in self.ancestors(node):
            yield node, outer
            node = outer

    def enclosing_function(self, node: ast.AST) -> Function | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, FUNCTIONS)), None)

    def enclosing_class(self, node: ast.AST) -> ast.ClassDef | None:
        return next((x for x in self.ancestors(node) if isinstance(x, ast.ClassDef)), None)

    def definition_name(self, node: ast.AST) -> str:
        """Return `Class.method` for a definition or a node in one, and "" at the top level."""
        around = (node, *self.ancestors(node))
        return ".".join(x.name for x in reversed(around) if isinstance(x, DEFINITIONS))

    def place(self, node: ast.AST) -> tuple[int, tuple[int, int] | None]:
        """Return the line of a node, and the characters in it to underline."""
        located: Any = next(
            (x for x in (node, *self.ancestors(node)) if hasattr(x, "lineno")), None
        )
        if located is None or located.lineno > len(self.lines):
            return 1, None
        if isinstance(located, ast.Attribute) and located.end_lineno != located.lineno:
            last_line: int = located.end_lineno or located.lineno
            end = self._offset(last_line, located.end_col_offset or 0)
            return last_line, (max(0, end - len(located.attr)), end)
        text = self.lines[located.lineno - 1]
        start = self._offset(located.lineno, located.col_offset)
        if isinstance(located, DEFINITIONS) and (header := _DEFINED_NAME.search(text, start)):
            return located.lineno, header.span(1)
        if located.end_lineno == located.lineno:
            return located.lineno, (start, self._offset(located.lineno, located.end_col_offset))
        return located.lineno, (start, len(text.rstrip()))

    def _offset(self, line: int, byte_offset: int) -> int:
        text = self.lines[line - 1]
        if text.isascii():
            return byte_offset
        return len(text.encode()[:byte_offset].decode(errors="ignore"))

    @cached_property
    def _index(self) -> tuple[dict[type, list[Any]], dict[ast.AST, ast.AST]]:
        by_type: dict[type, list[Any]] = defaultdict(list)
        parents: dict[ast.AST, ast.AST] = {}
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            by_type[kind := type(node)].append(node)
            if kind is not ast.Name and kind is not ast.Constant:
                for child in reversed(children(node)):
                    parents[child] = node
                    pending.append(child)
        return by_type, parents
