"""Fenced blocks of code, and which of them stand for whole files."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rubric.model.errors import PatchError
from rubric.model.tree import Tree, is_python
from rubric.sources.patches.edits import FileEdit, adding
from rubric.sources.patches.labels import Label, label_in_comment
from rubric.sources.patches.paths import is_test, lookalike, normalised

PYTHON = ("python", "py", "python3", "py3", "pyi")
_SESSIONS = ("bash", "sh", "shell", "console", "zsh", "pycon", "output", "traceback", "log")
_PLAIN = ("text", "txt", "plaintext")
_TRANSCRIPT = re.compile(r"\$ |>>> |Traceback \(|(?:python3?|pytest|pip|uv|git|cd) [\w./-]|pytest$")
_SHORT_FILE_LINES = 30
_DEFINITION = re.compile(r"(?:async )?(?:def|class) (\w+)")
_ELISION = re.compile(r"#.{0,40}(?:\.\.\.|…|rest of|unchanged|existing code)", re.IGNORECASE)


class Block(NamedTuple):
    at: int
    language: str
    label: Label | None
    lines: list[str]
    is_closed: bool

    @property
    def is_headed(self) -> bool:
        return bool(self.label and self.label.is_heading)

    @property
    def is_code(self) -> bool:
        """Tell it from commands to run and what they print."""
        path = self.label.path if self.label else ""
        if self.language in _SESSIONS:
            return self.is_headed and not is_python(path)
        if self.is_headed:
            return True
        if not any(line.strip() for line in self.lines) or _TRANSCRIPT.match(self.lines[0]):
            return False
        return self.language not in _PLAIN or path.endswith(".txt")

    def error(self, problem: str) -> PatchError:
        return PatchError(f"line {self.at + 1} of the patch: {problem}")


def whole_files(
    blocks: Sequence[Block], others: Sequence[FileEdit], tree: Tree, repairs: list[str]
) -> list[FileEdit]:
    """Return the files that blocks write. `others` are the reply's edits in other formats."""
    only_file = next(iter(tree)) if len(tree) == 1 else None
    quotations = _Quotations(tree, only_file)
    code = [
        block
        for block in blocks
        if block.is_code and not ((others or not block.is_headed) and quotations.holds(block))
    ]
    chosen = _named(code, others, tree)
    unnamed = [block for block in code if not block.label]
    if only_file and not others and all(is_test(path) and path != only_file for path, _ in chosen):
        chosen += [(only_file, block) for block in unnamed if block.language in ("", *PYTHON)]
    if unnamed and not (chosen or others):
        raise unnamed[0].error(
            "the code block has no path; put the file's path on the line above it, or give a diff"
        )
    if len(chosen) < len(code):
        repairs.append("took code blocks that are not whole files for illustrations")

    versions = Counter(path for path, _ in {(path, tuple(block.lines)) for path, block in chosen})
    for path, block in chosen:
        if versions[path] > 1:
            raise block.error(f"{versions[path]} code blocks could each be all of {path}")
        if not block.is_closed:
            raise block.error(f"the block for {path} never ends, so it may be cut short")
        if meant := _shortened_path(path, block, tree):
            raise block.error(f"{path} is not in the original; did it mean {meant}?")
    return [
        FileEdit("overwrite", (path,), adding(_content(block, tree.lines(path))))
        for path, block in chosen
    ]


def is_fragment(path: str, old: list[str], new: list[str]) -> bool:
    """Tell whether a block shows a part of a file, which must not replace all of it."""
    first = next((line for line in new if line.strip()), "")
    if is_python(path) and first.startswith((" ", "\t")):
        return True
    # A block that says it leaves code out is offered as the file, and the rules report that.
    if len(new) * 2 >= len(old) or any(map(_ELISION.search, new)):
        return False
    return len(old) > _SHORT_FILE_LINES or bool(_defined(old) - _defined(new))


def _defined(lines: list[str]) -> set[str]:
    return {found[1] for found in map(_DEFINITION.match, lines) if found}


def _named(code: list[Block], others: Sequence[FileEdit], tree: Tree) -> list[tuple[str, Block]]:
    edited = {normalised(name) for edit in others for name in edit.names}
    headed = {normalised(block.label.path) for block in code if block.label and block.is_headed}
    chosen = []
    for block in code:
        if block.label and (path := normalised(block.label.path)) not in edited:
            is_new = block.label.is_announced and path not in tree
            if block.is_headed or (path not in headed and (is_new or not others)):
                chosen.append((path, block))
    return chosen


def _shortened_path(path: str, block: Block, tree: Tree) -> str | None:
    """Return `shop/cart.py` for a block that calls it `cart.py`, which would make a second file."""
    if path in tree or (block.label and block.label.is_announced):
        return None
    if not (meant := lookalike(path, tree)) or (len(tree) == 1 and "/" not in meant):
        return None
    lines = set(filter(None, block.lines))
    is_a_version = len(lines.intersection(tree.lines(meant))) * 3 > len(lines)
    return meant if is_a_version or not block.is_headed else None


def _content(block: Block, old: list[str]) -> list[str]:
    """Leave out a first line that only gives the path, unless the file has it too."""
    first = block.lines[:1]
    is_label = first and first != old[:1] and label_in_comment(first[0]) == block.label
    return block.lines[1:] if is_label and block.label else block.lines


class _Quotations:
    """Knows the blocks that only repeat a part of the original."""

    def __init__(self, tree: Tree, only_file: str | None) -> None:
        self._tree = tree
        self._only_file = only_file
        self._texts: dict[str, str] = {}

    def holds(self, block: Block) -> bool:
        named = normalised(block.label.path) if block.label else ""
        path = named if named in self._tree else self._only_file
        if not path:
            return False
        if path not in self._texts:
            self._texts[path] = _squeezed(self._tree.lines(path))
        shown = _squeezed(_content(block, []))
        return bool(shown) and shown != self._texts[path] and shown in self._texts[path]


def _squeezed(lines: list[str]) -> str:
    return "".join(f"\n{line.strip()}\n" for line in lines if line.strip())
