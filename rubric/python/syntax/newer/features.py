"""The oldest Python that can read a file, from 3.8 on."""

import ast
import sys
from collections.abc import Iterator, Set
from typing import NamedTuple

from rubric.python.syntax.newer.constructs import BareTuple, Generic, Strings, constructs_in
from rubric.python.syntax.nodes import COMPREHENSIONS, is_lazy
from rubric.python.syntax.source import Source


class Feature(NamedTuple):
    version: tuple[int, int]
    line: int
    name: str


def newest_feature(source: Source, lines: Set[int] | None = None) -> Feature | None:
    """Return the first use of the syntax that needs the newest Python.

    Given `lines`, it may pass over the functions that have none of them.
    """
    uses = list(_in_tree(source, lines or {*range(len(source.lines) + 1)}))
    # A later interpreter takes newer f-strings even when it is told to parse as 3.11 does.
    is_plain = not source.has_newer_syntax and sys.version_info < (3, 12)
    uses += () if is_plain else _in_text(source.text.encode())
    return max(uses, key=lambda use: (use.version, -use.line), default=None)


def _in_text(code: bytes) -> Iterator[Feature]:
    """Yield the first use of each construct that the tree does not show."""
    first: dict[tuple[tuple[int, int], str], int] = {}
    for construct in constructs_in(code):
        if isinstance(construct, BareTuple | Generic | Strings):
            first.setdefault(_described(construct), construct.start)
    for (version, name), start in first.items():
        yield Feature(version, code.count(b"\n", 0, start) + 1, name)


def _described(construct: BareTuple | Generic | Strings) -> tuple[tuple[int, int], str]:
    if isinstance(construct, BareTuple):
        return (3, 14), "an except clause with several types and no brackets"
    if isinstance(construct, Generic):
        if construct.defaults:
            return (3, 13), "a default for a type parameter"
        return (3, 12), "a type statement" if construct.is_alias else "a list of type parameters"
    if construct.is_template:
        return (3, 14), "a t-string"
    return (3, 12), "an f-string with its own quote, a backslash or a line break inside braces"


def _in_tree(source: Source, lines: Set[int]) -> Iterator[Feature]:
    for walrus in source.nodes_near(ast.NamedExpr, lines=lines):
        yield Feature((3, 8), walrus.lineno, "the := operator")
    for arguments in source.nodes_near(ast.arguments, lines=lines):
        if arguments.posonlyargs:
            yield Feature((3, 8), arguments.posonlyargs[0].lineno, "a positional-only parameter")
    for match in source.nodes_near(ast.Match, lines=lines):
        yield Feature((3, 10), match.lineno, "a match statement")
    for statement in source.nodes_near(ast.TryStar, lines=lines):
        yield Feature((3, 11), statement.handlers[0].lineno, "except*")
    for starred in source.nodes_near(ast.Starred, lines=lines):
        if isinstance(source.parent(starred), ast.arg):
            yield Feature((3, 11), starred.lineno, "a * in the annotation of *args")
        elif isinstance(source.parent(starred), COMPREHENSIONS):
            yield Feature((3, 15), starred.lineno, "unpacking in a comprehension")
    for lazy in filter(is_lazy, source.nodes_near(ast.Import, ast.ImportFrom, lines=lines)):
        yield Feature((3, 15), lazy.lineno, "a lazy import")
    for sign in plus_signs_in_patterns(source):
        yield Feature((3, 15), sign.lineno, "a + before a number in a pattern")


def plus_signs_in_patterns(source: Source) -> list[ast.UnaryOp]:
    cases = source.nodes(ast.match_case) if source.has_newer_syntax else ()
    nodes = (node for case in cases for node in ast.walk(case.pattern))
    return [x for x in nodes if isinstance(x, ast.UnaryOp) and isinstance(x.op, ast.UAdd)]
