"""Parses a file, or says why that cannot be done."""

import ast
import warnings
from dataclasses import dataclass

from rubric.model.limits import MAX_SOURCE_BYTES
from rubric.model.tree import File, decode_source


@dataclass(frozen=True)
class Unparsed:
    """Why a file has no syntax tree."""

    reason: str
    invalid: bool = False
    """The file is not Python. Otherwise it may well be, but is out of rubric's reach."""
    line: int = 1
    span: tuple[int, int] | None = None


def parse(file: File) -> tuple[str, ast.Module] | Unparsed:
    """Return the file's text, with `\\n` line ends, and its tree."""
    if file.mode == "link":
        return Unparsed("it is a symbolic link, and links are not followed")
    if file.size > MAX_SOURCE_BYTES or file.content is None:
        return Unparsed(f"it is larger than {MAX_SOURCE_BYTES:,} bytes")
    try:
        text = decode_source(file.content)
        with warnings.catch_warnings(action="ignore"):
            return text, ast.parse(text)
    except SyntaxError as error:
        start = (error.offset or 1) - 1
        end = (error.end_offset or 0) - 1 if error.end_lineno == error.lineno else 0
        return Unparsed(error.msg, True, error.lineno or 1, (start, max(end, start + 1)))
    except (ValueError, LookupError) as error:
        return Unparsed(str(error), invalid=True)
    except (RecursionError, MemoryError):
        return Unparsed("it is nested too deeply")
