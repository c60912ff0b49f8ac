"""A parsed file, and the ways to find and place its nodes. It knows nothing of other files."""

import ast
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar
from unicodedata import normalize

from rubric.model.context import memoized
from rubric.model.file import File
from rubric.model.patterns import regex
from rubric.model.tree import split_lines
from rubric.python.syntax.folding import FoldedTree
from rubric.python.syntax.lexing import words_of
from rubric.python.syntax.node_search import NodeSearch
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, Function, lines_of
from rubric.python.syntax.parsing import Parsed, Unparsed, compiler_error, parse_text, text_of

FOLD_ABOVE = 3_000
"""A file of more characters is parsed a body at a time."""
_DEFINED_NAME = regex(r"(?:def|class)\s+(\w+)")
_Node = TypeVar("_Node", bound=ast.AST)


class TypeScope(ast.Lambda):
    """Type parameters, as its arguments, and the types that Python evaluates only on demand."""


class Source(NodeSearch):
    """Both sides share the Source of an unchanged file, and so the facts memoized on it."""

    def __init__(self, parsed: Parsed | FoldedTree) -> None:
        folded = FoldedTree(parsed.text, parsed) if isinstance(parsed, Parsed) else parsed
        super().__init__(folded)
        self.text, self.tree = folded.text, folded.outline.tree

    @classmethod
    def of(cls, file: File, *, whole: bool = False) -> "Source | Unparsed":
        """Unless it is parsed `whole`, a file may have a fault in a body and still be read."""
        if isinstance(text := text_of(file), Unparsed):
            return text
        folded = None if whole or len(text) <= FOLD_ABOVE else FoldedTree.of(text)
        parsed = folded or parse_text(text)
        return parsed if isinstance(parsed, Unparsed) else cls(parsed)

    @property
    def is_folded(self) -> bool:
        return bool(self._folded.bodies)

    def folded_lines(self, definition: ast.AST) -> range | None:
        """Return the lines of a body that was left out of the first parse."""
        body = self._folded.bodies.get(definition)
        return body.lines if body else None

    @property
    def has_newer_syntax(self) -> bool:
        """In the code that has been parsed so far, which includes any node in hand."""
        return self._folded.has_newer_syntax

    @cached_property
    def plain_text(self) -> str:
        """The text with stand-ins for newer syntax, in place, for tools that call `ast.parse`."""
        whole = parse_text(self.text) if self.is_folded else self._folded.outline
        return whole.plain_text if isinstance(whole, Parsed) else self.text

    @cached_property
    def compiler_error(self) -> Unparsed | None:
        # Most files have no newer syntax, and so need not be parsed whole for their plain text.
        is_sound = self.is_folded and not compiler_error(self.text)
        return None if is_sound else compiler_error(self.plain_text)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def text_of(self, node: ast.AST) -> str:
        """Return a node's lines, with names as Python reads them. No body is parsed for it."""
        lines = lines_of(node)
        return normalize("NFKC", "\n".join(self.lines[lines.start - 1 : lines.stop - 1]))

    @memoized
    def words_in(self, node: ast.AST) -> set[str]:
        return words_of(self.text_of(node))

    def outside_functions(self, *kinds: type[_Node]) -> list[_Node]:
        found = self.nodes_near(*kinds, lines=frozenset())
        return [node for node in found if not self.enclosing_function(node)]

    @cached_property
    def parents(self) -> Mapping[ast.AST, ast.AST]:
        """It grows as bodies are parsed."""
        return self._folded.parents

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
        parent = self.parents.get
        outer = parent(node)
        while outer is not None and not isinstance(outer, FUNCTIONS):
            outer = parent(outer)
        return outer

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
