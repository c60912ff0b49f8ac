"""Carries out placed edits on a file's bytes. What they do not touch stays as it was."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rubric.model.errors import PatchError
from rubric.model.file import source_encoding
from rubric.model.patterns import regex
from rubric.model.tree import has_python_suffix
from rubric.sources.patches.edits import Line, ProposedEdit
from rubric.sources.patches.placing import Placed, Placer

_BOM = "\ufeff"
_LINE = regex(r"[^\n]*\n|[^\n]+")
_RAW_BYTE = regex("[\udc80-\udcff]")


class Splice(NamedTuple):
    start: int
    stop: int
    lines: list[str]


def rewrite(
    path: str,
    content: bytes,
    edits: Sequence[ProposedEdit],
    first_number: int,
    repairs: list[str],
    spend: Callable[[int], None],
    placer: type[Placer],
) -> bytes:
    """Return the edited bytes. `spend` is told of each pass over the file, and may refuse it."""
    patch_lines = [line for edit in edits for line in edit.lines]
    encoding = _encoding(path, content, patch_lines)
    text = content.decode(encoding, "surrogateescape")
    # git quotes the mark as part of the first line. A model cannot see it.
    has_hidden_bom = text.startswith(_BOM) and not any(
        line.text.startswith(_BOM) for edit in edits for line in edit.quoted
    )
    lines = _LINE.findall(text[has_hidden_bom:])
    newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"

    placed = placer(path, lines, repairs, spend).place(edits, first_number)
    splices = [splice for one in placed for splice in _splices(one, lines, newline, repairs)]
    result = _spliced(path, lines, splices)
    text = "".join(line if line.endswith("\n") else line + newline for line in result[:-1])
    text += "".join(result[-1:])
    if lines and not lines[-1].endswith("\n") and not any(line.ends_file for line in patch_lines):
        text = text.removesuffix(newline)
    if has_hidden_bom:
        text = _BOM + text.removeprefix(_BOM)
    if not content:
        encoding = _encoding(path, text.encode(errors="surrogateescape"), patch_lines)
    try:
        return text.encode(encoding, "surrogateescape")
    except UnicodeError as error:
        raise PatchError(f"{path}: the patch adds text that {encoding} cannot hold") from error


def _encoding(path: str, content: bytes, patch_lines: list[Line]) -> str:
    """Return the encoding of the file, unless the patch holds its raw bytes."""
    if not has_python_suffix(path) or any(_RAW_BYTE.search(line.text) for line in patch_lines):
        return "utf-8"
    try:
        encoding = source_encoding(content)
        is_lossless = content.decode(encoding).encode(encoding) == content
    except (SyntaxError, ValueError, LookupError):
        return "utf-8"
    return encoding if is_lossless and encoding != "utf-8-sig" else "utf-8"


def _splices(
    placed: Placed, lines: list[str], newline: str, repairs: list[str]
) -> Iterator[Splice]:
    edit, at = placed
    quoted = edit.quoted
    ends = [
        (line.text.endswith("\r"), there.endswith("\r\n"))
        for line, there in zip(quoted, lines[at : at + len(quoted)], strict=True)
        if there.endswith("\n")
    ]
    # An edit that quotes the line ends rightly can be believed about the ones that it adds.
    knows_ends = all(said == real for said, real in ends)
    if not knows_ends:
        repairs.append("matched the patch's line ends to the file's")
    is_literal = knows_ends and bool(ends or newline == "\n")

    def written(line: Line) -> str:
        if line.ends_file:
            return line.text if is_literal else line.text.removesuffix("\r")
        return f"{line.text}\n" if is_literal else line.text.removesuffix("\r") + newline

    for is_kept, group in groupby(edit.lines, key=lambda line: line.sign == " "):
        run = list(group)
        stop = at + sum(line.sign != "+" for line in run)
        if not is_kept:
            yield Splice(at, stop, [written(line) for line in run if line.sign == "+"])
        at = stop


def _spliced(path: str, lines: list[str], splices: list[Splice]) -> list[str]:
    result: list[str] = []
    at = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
        if splice.start < at:
            raise PatchError(f"{path}: two edits change line {splice.start + 1}")
        result += lines[at : splice.start] + splice.lines
        at = splice.stop
    return result + lines[at:]
