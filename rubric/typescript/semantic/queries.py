"""The frame of a question about a node that may lead to further questions."""

import functools
from collections.abc import Callable
from typing import TypeVar

from rubric.typescript.syntax.nodes import Node

_Answer = TypeVar("_Answer")
_MOST_DEPTH = 48


def query(answer: Callable[[Node], _Answer | None]) -> Callable[[Node], _Answer | None]:
    """Answer once for each node. A cycle, or a trail that is too long, gives None: unknown."""

    @functools.wraps(answer)
    def recall(node: Node) -> _Answer | None:
        memo, key = node.source.memo, (answer, node)
        if key not in memo:
            trail = node.source.side.memo.setdefault(query, [])
            if len(trail) >= _MOST_DEPTH:
                return None
            memo[key] = None
            trail.append(key)
            try:
                memo[key] = answer(node)
            finally:
                trail.pop()
        found: _Answer | None = memo[key]
        return found

    return recall
