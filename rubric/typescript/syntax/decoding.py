"""Builds nodes from the compiler's binary tree.

A header gives the offsets of the tables. Each node is a row of seven integers, after its parent's,
and a list of nodes has a row of its own.
"""

import struct
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from rubric.typescript.syntax.nodes import Node

if TYPE_CHECKING:
    from rubric.typescript.syntax.source import Source

_TABLES = struct.Struct("<24x3I4xIQ")
_ROW = struct.Struct("<I2i4x3I")
_LIST = 0xFFFFFFFF
_HAS_STRING, _HAS_EXTENSION = 1, 2
_INDEX = 0xFFFFFF
_FROM_JSDOC = 1 << 3


def file_id(data: bytes) -> int:
    """Return the number by which the compiler knows this parse of a file."""
    return int(_TABLES.unpack_from(data)[-1])


def row_count(data: bytes) -> int:
    return int(len(data) - _TABLES.unpack_from(data)[3]) // _ROW.size


def decode(source: "Source", data: bytes) -> dict[int, Node]:
    """Return the nodes by their rows, without those that JSDoc comments make."""
    offsets, strings, extensions, rows, _ = _TABLES.unpack_from(data)
    kinds, fields = source.grammar.kinds, source.grammar.fields
    nodes: dict[int, Node] = {}
    lists: dict[int, tuple[Node, list[Node]]] = {}
    unfilled: dict[int, Iterator[str]] = {}
    is_plain = not source.astral

    @cache
    def present(kind: str, mask: int) -> list[str]:
        return [x for i, x in enumerate(fields[kind]) if mask >> i & 1]

    def string(index: int) -> str:
        start, end = struct.unpack_from("<2I", data, offsets + 4 * index)
        return data[strings + start : strings + end].decode(errors="replace")

    for index, (number, start, end, above, extra, flags) in enumerate(
        _ROW.iter_unpack(data[rows:])
    ):
        parent, siblings = lists[above] if above in lists else (nodes.get(above), None)
        kind = kinds.get(number, "")
        if (not parent and index != 1) or kind == "JSDoc":
            continue
        field = next(unfilled[above], "") if above in unfilled else ""
        if parent and number == _LIST:
            lists[index] = parent, []
            setattr(parent, field, lists[index][1])
        elif not flags & _FROM_JSDOC:
            span = (start, end) if is_plain else (source.offset(start), source.offset(end))
            node = nodes[index] = Node(source, index, kind, span, extra, flags)
            if kind == "SourceFile":
                unfilled[index] = iter(fields[kind])
            elif extra >> 30 == _HAS_STRING:
                node.text = string(extra & _INDEX)
            elif extra >> 30 == _HAS_EXTENSION:
                node.text = string(*struct.unpack_from("<I", data, extensions + (extra & _INDEX)))
            elif kind in fields:
                unfilled[index] = iter(present(kind, extra))
            if parent:
                node.parent = parent
                parent.children.append(node)
                if siblings is None:
                    setattr(parent, field, node)
                else:
                    siblings.append(node)
    return nodes
