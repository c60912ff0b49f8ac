"""One parsed file on one side of the change."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from rubric.change.roles import is_test_path
from rubric.model.context import Memo, Side
from rubric.model.finding import Hit
from rubric.model.patterns import regex
from rubric.model.tree import has_javascript_suffix
from rubric.typescript.compiler.grammar import Grammar
from rubric.typescript.syntax.decoding import decode, row_count
from rubric.typescript.syntax.nodes import TEXTS, Node

_NEWLINE = regex(r"\n")
_ASTRAL = regex(r"[\U00010000-\U0010ffff]")
_COMMENT = regex(r"//.*|/\*[\s\S]*?\*/")
_FRAME = regex(r"^/[/*]+|\*+/$|\n\s*\*(?!/)")
_LITERALS = (*TEXTS, "RegularExpressionLiteral", "JsxText")


class Comment(NamedTuple):
    start: int
    end: int
    line: int
    code: str
    """With its `//`, or `/*` and `*/`."""

    @property
    def text(self) -> str:
        """What it says, on one line."""
        return " ".join(_FRAME.sub(" ", self.code).split())


class Source:
    def __init__(self, side: Side, path: str, text: str, data: bytes, grammar: Grammar) -> None:
        self.side = side
        self.path = path
        self.text = text
        self.grammar = grammar
        self.memo: Memo = {}
        self.rows = row_count(data)
        self.astral = [x.start() + count for count, x in enumerate(_ASTRAL.finditer(text))]
        """The compiler's positions of the characters that it counts twice."""
        self.by_index = decode(self, data)
        self.root = self.by_index[1]

    @cached_property
    def is_test(self) -> bool:
        return is_test_path(self.path)

    @property
    def is_javascript(self) -> bool:
        return has_javascript_suffix(self.path)

    def nodes(self, *kinds: str) -> list[Node]:
        """Return the nodes of these kinds, in source order."""
        found = [node for kind in kinds for node in self._by_kind.get(kind, ())]
        return sorted(found, key=lambda node: node.index) if len(kinds) > 1 else found

    def node_at(self, start: int, end: int) -> Node:
        """Return the smallest node that covers some characters."""
        node = self.root
        while inner := [x for x in node.children if x.full_start <= start and end <= x.end]:
            node = inner[0]
        return node

    @cached_property
    def comments(self) -> list[Comment]:
        literals = [(x.start, x.end) for x in self.nodes(*_LITERALS)]
        first = self._line_starts[1] if self.text.startswith("#!") else 0
        starts = [first, *(x[1] for x in literals)]
        ends = [*(x[0] for x in literals), len(self.text)]
        return [
            Comment(*found.span(), self.line_at(found.start()), found[0])
            for start, end in zip(starts, ends, strict=True)
            for found in _COMMENT.finditer(self.text, start, end)
        ]

    def said_in(self, start: int, end: int) -> str:
        """Return the words of the comments between two offsets."""
        may_have = "//" in self.text[start:end] or "/*" in self.text[start:end]
        return " ".join(x.text for x in self.comments if start <= x.start < end) if may_have else ""

    @cached_property
    def changed_lines(self) -> frozenset[int]:
        """Those that the patch wrote or, in the original, removed."""
        change = self.side.context.change
        file = (change.by_old_path if self.side.is_original else change.by_path).get(self.path)
        if file is None:
            return frozenset()
        return file.removed_lines if self.side.is_original else file.added_lines

    def is_written(self, node: Node) -> bool:
        """Tell whether a line of a node is in the diff."""
        return not self.changed_lines.isdisjoint(node.lines)

    def offset(self, position: int) -> int:
        """Return the offset in `text` of one of the compiler's positions, which count UTF-16."""
        return position - bisect_left(self.astral, position) if self.astral else position

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def place(self, start: int, end: int) -> tuple[int, tuple[int, int]]:
        """Return the first line of some characters, and those of them to underline in it."""
        line = self.line_at(start)
        first, following = self._line_starts[line - 1 : line + 1]
        return line, (start - first, min(end, following - 1) - first)

    def hit(self, start: int, end: int, *, subject: str, message: str, **more: Any) -> Hit:
        """Make a hit that points at characters that are no node, such as a comment."""
        line, span = self.place(start, end)
        more = {"line": line, "span": span} | more
        return self.node_at(start, end).hit(subject=subject, message=message, **more)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(x.end() for x in _NEWLINE.finditer(self.text)), len(self.text) + 1]

    @cached_property
    def _by_kind(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.by_index.values():
            found[node.kind].append(node)
        return found


def comments_on(statement: Node) -> str:
    """Return the words of the comments just above a statement, and at the end of its last line."""
    source, text = statement.source, statement.source.text
    above = text.find("\n", statement.full_start, statement.start) if statement.full_start else 0
    line_end = text.find("\n", statement.end) % (len(text) + 1)
    spans = (
        (above if above >= 0 else statement.full_start, statement.start),
        (statement.end, line_end),
    )
    return " ".join(source.said_in(*span) for span in spans).strip()
