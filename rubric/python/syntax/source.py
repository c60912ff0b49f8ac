"""A parsed file, and the ways to find and place its nodes. It knows nothing of other files."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, TypeVar, cast
from unicodedata import normalize

from rubric.model.context import Memo, memoized
from rubric.model.patterns import regex
from rubric.model.tree import File, split_lines
from rubric.python.syntax.bodies import Body, bodies_in, outline, words_of
from rubric.python.syntax.folding import Block, Fold, Folds
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, Function, lines_of, own_name
from rubric.python.syntax.parsing import (
    Parsed,
    Unparsed,
    compiler_error,
    parse_text,
    past_limits,
    text_of,
)

FOLD_ABOVE = 3_000
"""A file of more characters is parsed a body at a time."""
_SIGNS: dict[type, re.Pattern[str]] = {
    **dict.fromkeys(FUNCTIONS, regex(r"def[\s\\]")),
    **dict.fromkeys((ast.Import, ast.ImportFrom, ast.alias), regex(r"import\b")),
    **dict.fromkeys((ast.Try, ast.ExceptHandler), regex(r"try[\s\\]*:")),
    **dict.fromkeys((ast.Match, ast.match_case, ast.MatchClass), regex(r"case\b")),
    ast.ClassDef: regex(r"class[\s\\]+\w+[\s\\]*[(:\[]"),
    ast.Global: regex(r"(?m)global[ \t]*(?:\\|[ \t]\w+[ \t]*(?:[,;#\\]|$))"),
    ast.TryStar: regex(r"except[\s\\]*\*"),
    ast.NamedExpr: regex(":="),
}
"""What a body must spell to hold a node of each kind."""
_FUNCTION_NAME = regex(r"def[ \t\\\n]+(\w+)")
_DEFINED_NAME = regex(r"(?:def|class)\s+(\w+)")
_Node = TypeVar("_Node", bound=ast.AST)


class TypeScope(ast.Lambda):
    """Type parameters, as its arguments, and the types that Python evaluates only on demand."""


class Source:
    """Both sides share the Source of an unchanged file, and so the facts memoized on it.

    A long file's bodies are parsed when they are read, so ask for no more nodes than are needed.
    """

    def __init__(self, text: str, tree: ast.Module, plain_text: str | None = None) -> None:
        self.text = text
        self.tree = tree
        self.memo: Memo = {}
        self._folds = Folds(text)
        self._folds.has_newer_syntax = plain_text not in (None, text)
        self.is_folded = False
        self._plain_text = plain_text or text

    @classmethod
    def of(cls, file: File, *, whole: bool = False) -> "Source | Unparsed":
        """Unless it is parsed `whole`, a file may have a fault in a body and still be read."""
        if isinstance(text := text_of(file), Unparsed):
            return text
        if not whole and len(text) > FOLD_ABOVE and (folded := cls._folded(text)):
            return folded
        parsed = parse_text(text)
        return parsed if isinstance(parsed, Unparsed) else cls(*parsed)

    @classmethod
    def _folded(cls, text: str) -> "Source | None":
        bodies = [] if past_limits(text) else list(bodies_in(text, 0, len(text), 1))
        parsed = parse_text(outline(text, 0, len(text), bodies)) if bodies else None
        if not isinstance(parsed, Parsed):
            return None
        source = cls(text, parsed.tree)
        source.is_folded = True
        source._folds.has_newer_syntax = parsed.plain_text is not parsed.text
        source._block = source._folds.index(parsed.tree, bodies) or []
        return source if source._block else None

    @property
    def has_newer_syntax(self) -> bool:
        """In the code that has been parsed so far, which includes any node in hand."""
        return self._folds.has_newer_syntax

    @cached_property
    def plain_text(self) -> str:
        """The text with stand-ins for newer syntax, in place, for tools that call `ast.parse`."""
        whole = parse_text(self.text) if self.is_folded else None
        return whole.plain_text if isinstance(whole, Parsed) else self._plain_text

    @cached_property
    def compiler_error(self) -> Unparsed | None:
        """A folded file is compiled as it is written, so newer syntax is an error there."""
        return compiler_error(self._plain_text)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def nodes(self, *kinds: type[_Node]) -> list[_Node]:
        """Return every node of exactly these types, without a walk. Outer nodes come first."""
        return [node for kind in kinds for node in self._every(kind)]

    def nodes_near(
        self,
        *kinds: type[_Node],
        words: Iterable[str] = (),
        lines: Set[int] = frozenset(),
        sign: re.Pattern[str] | None = None,
    ) -> list[_Node]:
        """Like `nodes`, but it may leave out the bodies that have none of these.

        With `lines`, it leaves out only functions. Of a short file it leaves out nothing, so the
        caller must sift what it returns.
        """
        spelled = set(words)

        def is_near(body: Body) -> bool:
            return bool(
                (lines and (body.is_class or not lines.isdisjoint(body.lines)))
                or (spelled and not spelled.isdisjoint(body.words))
                or (sign and body.has(sign))
            )

        return self._in_bodies(is_near, kinds)

    def named(self, names: Iterable[str], *kinds: type[_Node]) -> list[_Node]:
        """Return those of `nodes` whose `own_name` is one of these."""
        wanted = frozenset(names)
        return [node for kind in kinds for node in self._named(wanted, kind)] if wanted else []

    def with_aliases(self, names: Iterable[str]) -> set[str]:
        """Add to some names those that an `import ... as` gives them."""
        found = set(names)
        return found | {x.asname for x in self.named(found, ast.alias) if x.asname}

    def nodes_on(self, lines: Set[int], *kinds: type[_Node]) -> list[_Node]:
        """Return those of `nodes` that have one of these lines."""
        found = self.nodes_near(*kinds, lines=lines) if lines else ()
        return [node for node in found if not lines.isdisjoint(lines_of(node))]

    def starting_on(self, lines: Set[int], *kinds: type[_Node]) -> list[_Node]:
        found: Any = self.nodes_near(*kinds, lines=lines) if lines else ()
        return [node for node in found if node.lineno in lines]

    def outside_functions(self, *kinds: type[_Node]) -> list[_Node]:
        found = self._in_bodies(lambda body: body.is_class, kinds)
        return [node for node in found if not self.enclosing_function(node)]

    def folded_lines(self, definition: ast.AST) -> range | None:
        """Return the lines of a body that was left out of the first parse."""
        return self._folds.bodies[definition].lines if definition in self._folds.bodies else None

    def parses_on(self, lines: Set[int]) -> bool:
        """Tell whether the bodies that have one of these lines are free of syntax errors."""
        parts = self._folds.chosen(self._block, lambda body: not lines.isdisjoint(body.lines))
        return not any(isinstance(part, Fold) and part.is_broken for part in parts)

    @memoized
    def _every(self, kind: type[_Node]) -> list[_Node]:
        return self._in_bodies(lambda body: True, [kind])

    @memoized
    def _named(self, names: frozenset[str], kind: type[_Node]) -> list[_Node]:
        return [node for node in self.nodes_near(kind, words=names) if own_name(node) in names]

    def _in_bodies(
        self, is_wanted: Callable[[Body], bool], kinds: Sequence[type[_Node]]
    ) -> list[_Node]:
        signs = [_SIGNS[kind] for kind in kinds] if _SIGNS.keys() >= set(kinds) else []

        def may_hold(body: Body) -> bool:
            return (not signs or any(map(body.has, signs))) and is_wanted(body)

        parts = [x for x in self._folds.chosen(self._block, may_hold) if not isinstance(x, Fold)]
        return [node for kind in kinds for part in parts for node in part.get(kind, ())]

    @cached_property
    def _block(self) -> Block:
        return self._folds.index(self.tree) or []

    def functions(self) -> list[Function]:
        return [*self.nodes(ast.FunctionDef), *self.nodes(ast.AsyncFunctionDef)]

    @cached_property
    def function_names(self) -> frozenset[str]:
        """Read from the text, so a line in a string may add one."""
        return frozenset(_FUNCTION_NAME.findall(normalize("NFKC", self.text)))

    def functions_on(self, lines: Set[int]) -> list[Function]:
        return cast(list[Function], self.nodes_on(lines, *FUNCTIONS))

    def functions_named(self, *names: str) -> list[Function]:
        return cast(list[Function], self.named(self.function_names.intersection(names), *FUNCTIONS))

    @memoized
    def words_in(self, node: ast.AST) -> set[str]:
        return words_of(self.text_of(node))

    def text_of(self, node: ast.AST) -> str:
        """Return a node's lines, with names as Python reads them. No body is parsed for it."""
        lines = lines_of(node)
        return normalize("NFKC", "\n".join(self.lines[lines.start - 1 : lines.stop - 1]))

    @cached_property
    def parents(self) -> Mapping[ast.AST, ast.AST]:
        assert self._block
        return self._folds.parents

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
