"""Finds comments by what they say, without tokenizing the whole file."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rubric.facts.definitions import AttachedComment
from rubric.model.context import memoized
from rubric.python.syntax.source import Source

_MOST_CHARACTERS = 20_000


class Comment(NamedTuple):
    line: int
    column: int
    text: str
    """What follows the `#`, stripped."""


def comments_matching(
    source: Source, lines: Iterable[int], wanted: re.Pattern[str]
) -> Iterator[Comment]:
    for line in lines:
        text = source.lines[line - 1] if line <= len(source.lines) else ""
        start = text.find("#")
        if start >= 0 and wanted.search(text, start) and (comment := _comment_on(source, line)):
            yield from [comment] if wanted.search(comment.text) else []


def _comment_on(source: Source, line: int) -> Comment | None:
    text = source.lines[line - 1].encode()
    strings = _strings(source).get(line, ())
    for found in re.finditer(b"#", text):
        if not any(start <= (line, found.start()) < end for start, end in strings):
            before, after = text[: found.start()].decode(), text[found.end() :].decode()
            return Comment(line, len(before), after.strip())
    return None


@memoized
def _strings(source: Source) -> dict[int, list[tuple[tuple[int, int], tuple[int, int]]]]:
    """Map each line to the start and end of every string literal that touches it."""
    found = defaultdict(list)
    texts = (node for node in source.nodes(ast.Constant) if isinstance(node.value, str | bytes))
    for node in (*texts, *source.nodes(ast.JoinedStr)):
        end = (node.end_lineno or node.lineno, node.end_col_offset or 0)
        for line in range(node.lineno, end[0] + 1):
            found[line].append(((node.lineno, node.col_offset), end))
    return found


def attached_comments(code: str) -> list[AttachedComment]:
    """libcst is slow, and overflows its stack on code that is long and deep."""
    if len(code) > _MOST_CHARACTERS:
        return []
    import libcst
    from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

    try:
        wrapper = MetadataWrapper(libcst.parse_module(code), unsafe_skip_copy=True)
        places, parents = wrapper.resolve(PositionProvider), wrapper.resolve(ParentNodeProvider)
    except (libcst.ParserSyntaxError, RecursionError):
        # The fragment is the head of a `try`, say. Its comments then count as kept.
        return []
    statements = (libcst.BaseStatement, libcst.Module, libcst.Else, libcst.ExceptHandler)
    found = []
    for node, place in places.items():
        if isinstance(node, libcst.Comment):
            holder = parents[node]
            while not isinstance(holder, statements):
                holder = parents[holder]
            if isinstance(holder, libcst.Module):
                holder = holder.body[0]
            text = node.value[1:].strip()
            found.append(AttachedComment(place.start.line, text, places[holder].start.line))
    return sorted(found)
