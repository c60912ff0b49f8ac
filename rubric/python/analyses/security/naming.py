"""The whole words of names in code. Comments and prose are never read."""

import ast
from collections.abc import Iterator

from rubric.facts.weaknesses import words_in
from rubric.python.syntax.nodes import walk


def names_in(*nodes: ast.AST) -> Iterator[str]:
    """Yield the variables, attributes, keys and numbers in some code."""
    for node in (inner for outer in nodes for inner in walk(outer)):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name):
                yield name
            case ast.Constant(value=int() | str() as value) if " " not in str(value):
                yield str(value)


def has_word(wanted: frozenset[str], *nodes: ast.AST) -> bool:
    return any(not wanted.isdisjoint(words_in(name)) for name in names_in(*nodes))


def name_of(node: ast.AST | None) -> str:
    """Return what a value is called: its variable, its attribute, or the key that it is read by."""
    match node:
        case ast.Constant(value=str(name)) | ast.Subscript(slice=ast.Constant(value=str(name))):
            return name
        case ast.Call(
            func=ast.Attribute(attr="get" | "getenv") | ast.Name(id="getenv"),
            args=[ast.Constant(value=str(name)), *_],
        ):
            return name
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.arg(arg=name):
            return name
    return ""
