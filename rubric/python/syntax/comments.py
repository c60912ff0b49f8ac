"""Finds comments by what they say, without tokenizing the whole file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rubric.facts.definitions import AttachedComment
from rubric.model.context import memoized
from rubric.python.syntax.lexing import strings_and_comments
from rubric.python.syntax.source import Source

_MOST_CHARACTERS = 20_000


class Comment(NamedTuple):
    line: int
    column: int
    text: str
    """What follows the `#`, stripped."""


@memoized
def comments_in(source: Source) -> dict[int, Comment]:
    """Return them by line."""
    found = {}
    text = source.plain_text if source.has_newer_syntax else source.text
    for line, token in strings_and_comments(text):
        if token[0][0] == "#":
            # Stand-ins for newer syntax keep the count of bytes, and not of characters.
            width = len(text[text.rfind("\n", 0, token.start()) + 1 : token.start()].encode())
            written = source.lines[line - 1]
            column = len(written.encode()[:width].decode())
            found[line] = Comment(line, column, written[column + 1 :].strip())
    return found


def comments_matching(
    source: Source, wanted: re.Pattern[str], lines: Iterable[int] | None = None
) -> Iterator[Comment]:
    comments = comments_in(source)
    chosen = comments.values() if lines is None else filter(None, map(comments.get, lines))
    return (comment for comment in chosen if wanted.search(comment.text))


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
