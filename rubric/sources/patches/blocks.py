"""Fenced blocks of code, and which of them stand for whole files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rubric.model.errors import PatchError
from rubric.model.tree import Tree, is_python, split_lines
from rubric.sources.patches.edits import FileEdit, adding
from rubric.sources.patches.labels import Label

_PYTHON = ("", "python", "py", "python3", "py3", "pyi")
_SESSIONS = ("bash", "sh", "shell", "console", "zsh", "pycon", "output", "traceback", "log")
_PLAIN = ("text", "txt", "plaintext")
_SHORT_FILE_LINES = 30
_ELISION = re.compile(r"#.{0,40}(?:\.\.\.|…|rest of|unchanged|existing code)", re.IGNORECASE)


class Block(NamedTuple):
    at: int
    language: str
    label: Label | None
    lines: list[str]
    is_closed: bool

    @property
    def is_code(self) -> bool:
        """Tell it from commands to run and what they print."""
        if self.label and self.label.is_heading:
            return True
        if self.lines and self.lines[0].startswith(("$ ", ">>> ", "Traceback (")):
            return False
        if self.language in _PLAIN:
            return bool(self.label and self.label.path.endswith(".txt"))
        return self.language not in _SESSIONS and any(line.strip() for line in self.lines)


def whole_files(
    blocks: Sequence[Block], others: Sequence[FileEdit], tree: Tree, only_file: str | None
) -> Iterator[FileEdit]:
    """Yield the files that blocks write. `others` are the reply's edits in other formats."""
    edited = {name for edit in others for name in edit.names}
    code = [block for block in blocks if block.is_code and not _quotes(block, tree, only_file)]
    headed = {block.label.path for block in code if block.label and block.label.is_heading}
    chosen = [
        (block.label.path, block)
        for block in code
        if block.label and _is_file(block.label, edited, headed, beside_edits=bool(others))
    ]
    unnamed = [block for block in code if not block.label]
    if only_file and not others and all(_is_test(path) and path != only_file for path, _ in chosen):
        chosen += [(only_file, block) for block in unnamed if block.language in _PYTHON]
    if unnamed and not (chosen or others):
        raise PatchError(
            f"line {unnamed[0].at + 1} of the patch: the code block has no path; "
            "put the file's path on the line above it, or give a diff"
        )

    versions = Counter(path for path, _ in {(path, tuple(block.lines)) for path, block in chosen})
    for path, block in chosen:
        where = f"line {block.at + 1} of the patch"
        if versions[path] > 1:
            raise PatchError(f"{where}: {versions[path]} code blocks could each be all of {path}")
        if not block.is_closed:
            raise PatchError(f"{where}: the block for {path} never ends, so it may be cut short")
        yield FileEdit("overwrite", (path,), adding(block.lines))


def is_fragment(path: str, old: list[str], new: list[str]) -> bool:
    """Tell whether a block shows a part of a file, which must not replace all of it."""
    first = next((line for line in new if line.strip()), "")
    if is_python(path) and first[:1] in (" ", "\t"):
        return True
    # A block that says it leaves code out is offered as the file, and the rules report that.
    is_small = len(old) > _SHORT_FILE_LINES and len(new) * 2 < len(old)
    return is_small and not any(map(_ELISION.search, new))


def _is_file(label: Label, edited: set[str], headed: set[str], *, beside_edits: bool) -> bool:
    if label.path in edited:
        return False
    if label.is_heading:
        return True
    return label.path not in headed and not beside_edits


def _is_test(path: str) -> bool:
    return path.rpartition("/")[2].startswith("test")


def _quotes(block: Block, tree: Tree, only_file: str | None) -> bool:
    """Tell whether a block only repeats a part of the original."""
    path = block.label.path if block.label and block.label.path in tree else only_file
    if not path or (block.label and block.label.is_heading):
        return False
    shown, original = _squeezed(block.lines), _squeezed(split_lines(tree.text(path) or ""))
    return shown != original and shown in original


def _squeezed(lines: list[str]) -> str:
    return "".join(f"\n{line.strip()}\n" for line in lines if line.strip())
