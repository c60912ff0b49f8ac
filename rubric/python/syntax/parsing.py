"""Parses a file, in the syntax of any Python up to 3.15, or says why that cannot be done.

Every interpreter gives the same kinds of node, those of 3.11; see `newer.lowering`.
"""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from rubric.host.interpreter import quietly
from rubric.model.file import File
from rubric.model.limits import MAX_BRACES, MAX_COMPILED_BYTES, MAX_NESTING, MAX_SOURCE_BYTES
from rubric.model.patterns import regex
from rubric.python.syntax.nodes import children, lines_of

NEWEST_PYTHON = (3, 15)
# Each further level takes a character, but for a few such as an expression's statement.
_LEVELS_WITHOUT_TEXT = 20
_F_STRING = regex(r"""\b(?:r?f|fr)["']""", re.IGNORECASE)
_LONG_NAME = regex(r"\.(?:[\s\\]*+\w++[\s\\]*+\.){20,}")


@dataclass(frozen=True)
class Unparsed:
    """Why a file has no syntax tree."""

    reason: str
    invalid: bool = False
    """The file is not Python. Otherwise it may well be, but is out of rubric's reach."""
    line: int = 1
    span: tuple[int, int] | None = None


class Parsed(NamedTuple):
    text: str
    tree: ast.Module
    plain_text: str


_TOO_DEEP = Unparsed(f"it is nested more than {MAX_NESTING:,} levels deep")


def text_of(file: File) -> str | Unparsed:
    if file.mode == "link":
        return Unparsed("it is a symbolic link, and links are not followed")
    if file.size > MAX_SOURCE_BYTES or file.content is None:
        return Unparsed(f"it is larger than {MAX_SOURCE_BYTES:,} bytes")
    try:
        return file.python_text()
    except (SyntaxError, ValueError, LookupError) as error:
        return _invalid(error)


def past_limits(text: str) -> Unparsed | None:
    """Return why a text is not to be given to the parser."""
    if text.count("{") > MAX_BRACES and _F_STRING.search(text):
        return Unparsed(f"it has f-strings and more than {MAX_BRACES:,} braces")
    # `ast` keeps the name in `import a.b.c` flat, but takes quadratic memory to read it.
    if any(name.count(".") > MAX_NESTING for name in _LONG_NAME.findall(text)):
        return _TOO_DEEP
    return None


def parse_text(text: str) -> Parsed | Unparsed:
    """Parse text with `\\n` line ends. Use it in place of `ast.parse`, for annotations too."""
    is_short = len(text) - text.count(" ") - text.count("\n") < MAX_NESTING - _LEVELS_WITHOUT_TEXT
    if not is_short and (refusal := past_limits(text)):
        return refusal
    try:
        parsed = _parse(text)
    except (SyntaxError, ValueError) as error:
        return _invalid(error)
    except (RecursionError, MemoryError):
        return _TOO_DEEP
    return parsed if is_short or _depth(parsed) <= MAX_NESTING else _TOO_DEEP


def compiler_error(plain_text: str) -> Unparsed | None:
    """Return what only the compiler refuses, such as `return` outside a function. Nothing runs."""
    if len(plain_text) > MAX_COMPILED_BYTES:
        return None
    try:
        with suppress(RecursionError, MemoryError):
            quietly(lambda name: compile(plain_text, name, "exec", dont_inherit=True))
    except SyntaxError as error:
        return _invalid(error)
    return None


def _parse(text: str) -> Parsed:
    try:
        return Parsed(text, _parse_plain(text), text)
    except SyntaxError:
        from rubric.python.syntax.newer.constructs import constructs_in
        from rubric.python.syntax.newer.lowering import Restorer, lowered

        code = text.encode()
        if not (constructs := constructs_in(code)):
            raise
    plain_text = lowered(code, constructs).decode()
    tree = _parse_plain(plain_text)
    Restorer(code, lambda piece: _parse(piece).tree).restore(tree, constructs)
    return Parsed(text, tree, plain_text)


def _parse_plain(text: str) -> ast.Module:
    return quietly(lambda name: ast.parse(text, name, feature_version=(3, 11)))


def _invalid(error: Exception) -> Unparsed:
    if not isinstance(error, SyntaxError):
        return Unparsed(str(error), invalid=True)
    start = max((error.offset or 1) - 1, 0)
    end = (error.end_offset or 0) - 1 if error.end_lineno == error.lineno else 0
    return Unparsed(error.msg, True, error.lineno or 1, (start, max(end, start + 1)))


def _depth(parsed: Parsed) -> int:
    """Return how deep the tree is, without entering code that is too short to be deep."""
    # A body that is parsed by itself comes after a blank line for each one above it.
    code = parsed.text.lstrip("\n")
    blank = len(parsed.text) - len(code)
    line_ends = [0, *accumulate(map(len, code.replace(" ", "").split("\n")))]
    deepest = 0
    pending: list[tuple[Any, int]] = [(parsed.tree, 0)]
    while pending and deepest <= MAX_NESTING:
        node, depth = pending.pop()
        # libcst nests `a or b or c`, which `ast` keeps flat.
        depth += len(node.values) - 1 if isinstance(node, ast.BoolOp) else 1
        deepest = max(deepest, depth)
        if hasattr(node, "end_lineno"):
            lines = lines_of(node)
            last = min(lines.stop - blank, len(line_ends)) - 1
            characters = line_ends[last] - line_ends[min(lines.start - blank, last) - 1]
            if depth + characters + _LEVELS_WITHOUT_TEXT < MAX_NESTING:
                continue
        pending += [(child, depth) for child in children(node)]
    return deepest
