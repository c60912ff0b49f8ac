"""Puts off parsing the body of a function or class until someone reads it.

A patch concerns a few of a file's definitions, and a syntax tree takes sixty times the room of
its text. The nodes are the same as from one parse of the whole file, and in the same order.
"""

import ast
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from rubric.python.syntax.bodies import Body, bodies_in, outline
from rubric.python.syntax.nodes import DEFINITIONS, children
from rubric.python.syntax.parsing import Parsed, Unparsed, parse_text, past_limits

ByType = dict[type, list[Any]]
Block = list["ByType | Fold"]
"""The nodes of some statements in order, outer ones first, with the folds among them."""
# Threads share the files of libraries.
_UNFOLDING = threading.RLock()


class Fold:
    """A body that is parsed on first use."""

    def __init__(self, tree: "FoldedTree", body: Body, definition: Any) -> None:
        self.tree = tree
        self.body = body
        self.definition = definition
        self.block: Block | None = None
        self.is_broken = False
        """It does not parse, and a stub stands in for it."""

    def statements(self) -> list[ast.stmt]:
        self.tree.unfold([self])
        statements: list[ast.stmt] = self.definition.body
        return statements


class _FoldedStatements(list[ast.stmt]):
    """A definition's `body` until it is read. It is a list, because `ast` looks into no other."""

    def __init__(self, fold: Fold) -> None:
        self._fold = fold

    def __bool__(self) -> bool:
        return True

    def __radd__(self, other: list[ast.stmt]) -> list[ast.stmt]:
        return other + self._fold.statements()


def _delegated(name: str) -> Callable[..., Any]:
    return lambda self, *given: getattr(self._fold.statements(), name)(*given)


for _name in ("iter", "len", "getitem", "reversed", "contains", "add", "eq", "ne", "reduce_ex"):
    setattr(_FoldedStatements, f"__{_name}__", _delegated(f"__{_name}__"))
for _name in ("index", "count", "copy"):
    setattr(_FoldedStatements, _name, _delegated(_name))


class FoldedTree:
    """The nodes of one file, as far as it has been parsed."""

    def __init__(self, text: str, parsed: Parsed) -> None:
        self.text = text
        self.outline = parsed
        """The first parse, which is of the whole text if nothing is folded."""
        self.bodies: dict[ast.AST, Body] = {}
        self.has_newer_syntax = parsed.plain_text is not parsed.text
        self._parents: dict[ast.AST, ast.AST] = {}
        self._top: Block | None = None

    @classmethod
    def of(cls, text: str) -> "FoldedTree | None":
        """Return None if the text is to be parsed whole."""
        bodies = [] if past_limits(text) else list(bodies_in(text, 0, len(text), 1))
        parsed = parse_text(outline(text, 0, len(text), bodies)) if bodies else None
        if not isinstance(parsed, Parsed):
            return None
        tree = cls(text, parsed)
        tree._top = tree._index(parsed.tree, bodies)
        return tree if tree._top else None

    @property
    def parents(self) -> dict[ast.AST, ast.AST]:
        self._top_block()
        return self._parents

    def _top_block(self) -> Block:
        self._top = self._top or self._index(self.outline.tree) or []
        return self._top

    def _index(self, outer: Any, bodies: Sequence[Body] = ()) -> Block | None:
        """List what is in a node's `body`, and fold placeholders. None means one is astray."""
        by_type: ByType = defaultdict(list)
        block: Block = [by_type]
        parents, waiting = self._parents, {body.lines.start: body for body in bodies}
        pending: list[Any] = outer.body[::-1]
        parents.update(dict.fromkeys(pending, outer))
        while pending:
            node = pending.pop()
            kind = type(node)
            if kind is ast.Expr and node.lineno in waiting:
                definition = parents.pop(node)
                if not isinstance(definition, DEFINITIONS) or definition.body != [node]:
                    return None
                fold = Fold(self, waiting.pop(node.lineno), definition)
                definition.body, self.bodies[definition] = _FoldedStatements(fold), fold.body
                block += fold, (by_type := defaultdict(list))
                continue
            by_type[kind].append(node)
            if kind is not ast.Name and kind is not ast.Constant:
                for child in reversed(children(node)):
                    parents[child] = node
                    pending.append(child)
        return None if waiting else block

    def chosen(self, is_wanted: Callable[[Body], bool], block: Block | None = None) -> Block:
        """Return the parts of the file in order, each wanted fold followed by its own."""
        every = block or self._top_block()
        parts = [x for x in every if not isinstance(x, Fold) or is_wanted(x.body)]
        self.unfold([x for x in parts if isinstance(x, Fold)])
        found: Block = []
        for part in parts:
            found.append(part)
            if isinstance(part, Fold) and part.block:
                found += self.chosen(is_wanted, part.block) if part.body.is_class else part.block
        return found

    def unfold(self, folds: Sequence[Fold]) -> None:
        """They must be in the order of the file. One parse serves them all."""
        with _UNFOLDING:
            folds = [fold for fold in folds if fold.block is None]
            if folds and not self._parse(folds, fold_members=True):
                for fold in folds:
                    if not self._parse([fold], fold_members=False):
                        self._stub_out(fold)

    def _parse(self, folds: Sequence[Fold], *, fold_members: bool) -> bool:
        pieces, members, line = [], [], 1
        for body in (fold.body for fold in folds):
            stretch = self.text, body.start, body.end
            is_opened = fold_members and body.is_class
            members.append(list(bodies_in(*stretch, body.lines.start)) if is_opened else [])
            breaks = "\n" * (body.lines.start - 1 - line)
            pieces.append(f"{breaks}if 1:\n{outline(*stretch, members[-1])}\n")
            line = body.lines.stop
        parsed = parse_text("".join(pieces))
        if isinstance(parsed, Unparsed):
            return False
        self.has_newer_syntax |= parsed.plain_text is not parsed.text
        holders: Any = parsed.tree.body
        for fold, holder, inner in zip(folds, holders, members, strict=True):
            if not self._fill(fold, holder, inner):
                return False
        return True

    def _fill(self, fold: Fold, holder: ast.If, members: Sequence[Body] = ()) -> bool:
        if fold.block is None and (block := self._index(holder, members)):
            self._parents.update(dict.fromkeys(holder.body, fold.definition))
            fold.definition.body, fold.block = holder.body, block
        return fold.block is not None

    def _stub_out(self, fold: Fold) -> None:
        """Nothing is known of such a function, and such a class may have any member."""
        stub = "def __getattr__(self, name): ..." if fold.body.is_class else "..."
        parsed: Any = parse_text("\n" * (fold.body.lines.start - 2) + f"if 1:\n {stub}")
        fold.is_broken = self._fill(fold, parsed.tree.body[0])
