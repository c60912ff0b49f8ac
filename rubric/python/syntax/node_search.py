"""The ways to find a file's nodes. The narrower the question, the fewer bodies are parsed."""

import ast
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast
from unicodedata import normalize

from rubric.model.context import Memo, memoized
from rubric.model.patterns import regex
from rubric.python.syntax.bodies import Body
from rubric.python.syntax.folding import ByType, Fold, FoldedTree
from rubric.python.syntax.nodes import FUNCTIONS, Function, lines_of, own_name

_FUNCTION_NAME = regex(r"def[ \t\\\n]+(\w+)")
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
_Node = TypeVar("_Node", bound=ast.AST)


class NodeSearch:
    """Each search takes exact types, and gives one type's nodes after another's, outer first."""

    def __init__(self, folded: FoldedTree) -> None:
        self.memo: Memo = {}
        self._folded = folded

    def nodes(self, *kinds: type[_Node]) -> list[_Node]:
        return _among(self._parts(_signs_of(kinds), None), kinds)

    def nodes_near(
        self,
        *kinds: type[_Node],
        words: Iterable[str] = (),
        lines: Set[int] | None = None,
        sign: re.Pattern[str] | None = None,
    ) -> list[_Node]:
        """Like `nodes`, but it may leave out the bodies that have none of these.

        Given `lines`, even none, it leaves out only functions. Of a short file it leaves out
        nothing, so the caller must sift what it returns.
        """
        near = _Near(frozenset(words), None if lines is None else frozenset(lines), sign)
        return _among(self._parts(_signs_of(kinds), near), kinds)

    def named(self, names: Iterable[str], *kinds: type[_Node]) -> list[_Node]:
        """Return the nodes whose `own_name` is one of these."""
        wanted = frozenset(names)
        return [node for kind in kinds for node in self._named(wanted, kind)] if wanted else []

    def with_aliases(self, names: Iterable[str]) -> set[str]:
        """Add to some names those that an `import ... as` gives them."""
        found = set(names)
        return found | {x.asname for x in self.named(found, ast.alias) if x.asname}

    def nodes_on(self, lines: Set[int], *kinds: type[_Node]) -> list[_Node]:
        """Return the nodes that have one of these lines."""
        found = self.nodes_near(*kinds, lines=lines) if lines else ()
        return [node for node in found if not lines.isdisjoint(lines_of(node))]

    def starting_on(self, lines: Set[int], *kinds: type[_Node]) -> list[_Node]:
        found: Any = self.nodes_near(*kinds, lines=lines) if lines else ()
        return [node for node in found if node.lineno in lines]

    def functions(self) -> list[Function]:
        return cast(list[Function], self.nodes(*FUNCTIONS))

    def functions_on(self, lines: Set[int]) -> list[Function]:
        return cast(list[Function], self.nodes_on(lines, *FUNCTIONS))

    def functions_named(self, *names: str) -> list[Function]:
        return cast(list[Function], self.named(self.function_names.intersection(names), *FUNCTIONS))

    @cached_property
    def function_names(self) -> frozenset[str]:
        """Read from the text, so a line in a string may add one."""
        return frozenset(_FUNCTION_NAME.findall(normalize("NFKC", self._folded.text)))

    def parses_on(self, lines: Set[int]) -> bool:
        """Tell whether the bodies that have one of these lines are free of syntax errors."""
        parts = self._folded.chosen(_Near(lines=frozenset(lines)).test())
        return not any(isinstance(part, Fold) and part.is_broken for part in parts)

    @memoized
    def _named(self, names: frozenset[str], kind: type[_Node]) -> list[_Node]:
        return [node for node in self.nodes_near(kind, words=names) if own_name(node) in names]

    @memoized
    def _parts(self, signs: frozenset[re.Pattern[str]], near: "_Near | None") -> list[ByType]:
        is_near = near.test() if near else lambda body: True
        parts = self._folded.chosen(lambda x: (not signs or any(map(x.has, signs))) and is_near(x))
        return [part for part in parts if part and not isinstance(part, Fold)]


class _Near(NamedTuple):
    words: frozenset[str] = frozenset()
    lines: frozenset[int] | None = None
    sign: re.Pattern[str] | None = None

    def test(self) -> Callable[[Body], bool]:
        words, lines, sign = self.words, sorted(self.lines or ()), self.sign

        def has_line(body: Body) -> bool:
            return bisect_left(lines, body.lines.start) < bisect_left(lines, body.lines.stop)

        return lambda body: bool(
            (self.lines is not None and (body.is_class or has_line(body)))
            or (words and body.spells(words))
            or (sign and body.has(sign))
        )


def _signs_of(kinds: Sequence[type]) -> frozenset[re.Pattern[str]]:
    return frozenset(map(_SIGNS.__getitem__, kinds) if _SIGNS.keys() >= set(kinds) else ())


def _among(parts: list[ByType], kinds: Sequence[type[_Node]]) -> list[_Node]:
    return [node for kind in kinds for part in parts if kind in part for node in part[kind]]
