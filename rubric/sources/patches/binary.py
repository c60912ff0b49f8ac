"""The binary patches that `git diff --binary` writes."""

import base64
import io
import string
import zlib

from rubric.model.errors import PatchError
from rubric.model.limits import MAX_FILE_BYTES
from rubric.sources.patches.cursor import Cursor
from rubric.sources.patches.edits import Binary

_LENGTHS = string.ascii_uppercase + string.ascii_lowercase
_KINDS = ("literal ", "delta ")


def read_binary(cursor: Cursor) -> Binary:
    """Read the block that makes the new file, and pass over the one that would undo it."""
    cursor.take()
    if not cursor.peek().startswith(_KINDS):
        raise cursor.error("the binary patch has no data")
    forward = _block(cursor)
    if cursor.peek().startswith(_KINDS):
        _block(cursor)
    return forward


def _block(cursor: Cursor) -> Binary:
    is_delta = cursor.take().startswith("delta")
    packed = bytearray()
    try:
        while line := cursor.peek():
            packed += base64.b85decode(line[1:])[: _LENGTHS.index(line[0]) + 1]
            cursor.take()
    except ValueError as error:
        raise cursor.error("the binary patch is damaged") from error
    cursor.skip_blank_lines()
    return Binary("delta" if is_delta else "literal", bytes(packed))


def apply_binary(path: str, old: bytes, binary: Binary) -> bytes:
    try:
        stream = zlib.decompressobj()
        data = stream.decompress(binary.data, MAX_FILE_BYTES)
        if not stream.eof:
            raise ValueError
        return data if binary.kind == "literal" else _apply_delta(old, io.BytesIO(data))
    except (ValueError, IndexError, zlib.error) as error:
        raise PatchError(
            f"{path}: the binary patch is damaged, is for another file, "
            f"or makes more than {MAX_FILE_BYTES:,} bytes"
        ) from error


def _apply_delta(old: bytes, delta: io.BytesIO) -> bytes:
    """Follow git's delta format: two sizes, then orders to copy from `old` or to insert."""

    def size() -> int:
        value = 0
        for shift in range(0, 64, 7):
            byte = delta.read(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value

    def number(present: int) -> int:
        return sum(delta.read(1)[0] << 8 * place for place in range(4) if present >> place & 1)

    old_size, new_size = size(), size()
    new = bytearray()
    while len(new) <= MAX_FILE_BYTES and (order := delta.read(1)):
        if order[0] & 0x80:
            offset = number(order[0] & 0x0F)
            new += old[offset : offset + (number(order[0] >> 4 & 0x07) or 0x10000)]
        else:
            new += delta.read(order[0])
    if (old_size, new_size) != (len(old), len(new)):
        raise ValueError
    return bytes(new)
