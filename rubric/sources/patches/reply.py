"""A patch as it was given: its edits, in any format, and the prose around them."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rubric.model.change import Change
from rubric.model.errors import PatchError
from rubric.model.file import MemoryFile
from rubric.model.limits import MAX_CODE_BLOCKS, MAX_PATCH_BYTES, MAX_PATCH_LINES
from rubric.model.patterns import regex
from rubric.model.tree import Tree, split_lines
from rubric.sources.compare import compare
from rubric.sources.patches.applying import Draft
from rubric.sources.patches.block_edits import block_edits, check_nothing_is_dropped
from rubric.sources.patches.blocks import Block
from rubric.sources.patches.edits import FileEdit
from rubric.sources.patches.fuzzy import FuzzyPlacer, read_counted_diffs
from rubric.sources.patches.paths import for_single_file, normalised
from rubric.sources.patches.placing import MisquoteError, Placer
from rubric.sources.patches.reasoning import without_reasoning
from rubric.sources.patches.scanning import Scan
from rubric.sources.private import PrivateFiles

_GLUED_OPENING = regex(r"^(<(?:patch|diff)>) ?(?=diff |--- |```)", re.MULTILINE)
_UNREAD_EDIT = regex(
    r"^[ \t]*(?:(?:async )?def \w+\(|class \w+[(:]|import [\w.]+$|from [\w.]+ import \S)"
    r"|^[ \t]*(?:export )?(?:(?:async )?function \w+[(<]|const \w+ = )|^import .* from [\"']"
    r"|^\w+ = \S|\bsed -i|\bcat (?:>|<<)|\bgit (?:apply|mv|rm) |\\n@@|\\n\*\*\* "
    r"|\"(?:old_str|new_str|old_string|new_string)\"|^--- a/"
    r"|^\+\s{2,}\S|^\d+(?:,\d+)?[acd]$|^[ad]\d+ \d+$",
    re.MULTILINE,
)


class NoEditsError(PatchError):
    """The reply changes nothing. It may still ask a question."""

    def __init__(self, prose: str = "") -> None:
        super().__init__(prose)
        self.prose = prose

    def __str__(self) -> str:
        if not self.prose:
            return "the patch is empty"
        return "the reply holds no edits: no diff, SEARCH/REPLACE block or file in a code block"


@dataclass(frozen=True)
class Reply:
    files: tuple[FileEdit, ...]
    blocks: tuple[Block, ...]
    prose: str
    repairs: tuple[str, ...]
    placer: type[Placer] = Placer

    @property
    def paths(self) -> list[str]:
        """The paths that it may touch, so that they are read even if they are ignored."""
        names = [name for file in self.files for name in (*file.names, file.target) if name]
        names += [block.path for block in self.blocks if block.label]
        return sorted(set(map(normalised, names)))

    def apply(self, tree: Tree, *, single_file: bool = False, root: Path | None = None) -> Change:
        """Return the change that it makes. With `single_file`, it may call the file anything.

        `root` is the tree's folder, where git can say which files an error must not quote.
        """
        private = PrivateFiles(tree, self._with_new_ignores(tree), root)
        draft = Draft(tree, private, self.placer)
        written = block_edits(self.blocks, self.files, tree, draft.repairs, single_file=single_file)
        if not (files := [*self.files, *written]):
            raise NoEditsError(self.prose)
        if len(tree) == 1:
            files = for_single_file(files, next(iter(tree)), any_name=single_file)
        try:
            for file in files:
                draft.apply(file)
        except MisquoteError as error:
            if error.path in private or draft.renamed.get(error.path, error.path) in private:
                raise PatchError(f"{error}\ngit ignores that file, so it is not shown") from None
            raise error.with_nearest_text(is_code=tree.is_code(error.path)) from None
        after = draft.finish()
        if self.files:
            check_nothing_is_dropped(self.blocks, tree, after)
        change = compare(tree, after, draft.renamed)
        repairs = tuple(dict.fromkeys((*self.repairs, *draft.repairs)))
        return replace(change, prose=self.prose or None, repairs=repairs)

    def _with_new_ignores(self, tree: Tree) -> Tree:
        """Add the patch's ignore rules, which count even if it fails before it comes to them."""
        added = [(block.path, block.lines) for block in self.blocks]
        for file in self.files:
            lines = [line.text for edit in file.edits for line in edit.lines if line.sign == "+"]
            added += [(normalised(name), lines) for name in file.names]
        rules = {
            path: MemoryFile("\n".join((*tree.lines(path), *lines)).encode(errors="replace"))
            for path, lines in added
            if path.endswith(".gitignore")
        }
        return tree.updated(rules) if rules else tree


def read_reply(text: str) -> Reply:
    """Read a diff or a model's reply. Bytes that are not UTF-8 come as `surrogateescape` does."""
    scan = Scan(_lines(text))
    prose = re.sub(r"\n{3,}", "\n\n", "\n".join(scan.prose)).strip()
    if not scan.files and not any(block.is_code for block in scan.blocks):
        if unread := _UNREAD_EDIT.search(prose):
            line = prose[unread.start() :].partition("\n")[0].strip()
            raise PatchError(
                f"the reply holds code or an edit in a form that cannot be read: {line[:80]!r}; "
                "give a diff, SEARCH/REPLACE blocks, or whole files in code blocks"
            )
        raise NoEditsError(prose)
    if len(scan.blocks) > MAX_CODE_BLOCKS:
        raise PatchError(f"the reply has more than {MAX_CODE_BLOCKS:,} code blocks")
    files = [file for file in scan.files if file.commit]
    files += dict.fromkeys(file for file in scan.files if not file.commit)
    if len(files) < len(scan.files):
        scan.repairs.append("applied a repeated edit once")
    return Reply(tuple(files), tuple(scan.blocks), prose, tuple(scan.repairs))


def read_fuzzy(text: str) -> Reply:
    """Read the unified diffs in a text, to apply them as `patch --fuzz=5` would."""
    repairs = ["applied the diff as `patch --fuzz=5` would"]
    files = read_counted_diffs(_lines(text), repairs)
    return Reply(tuple(files), (), "", tuple(repairs), FuzzyPlacer)


def paths_in(text: str) -> list[str]:
    """Return the paths that a patch may touch, even one that can only be applied with fuzz."""
    for read in (read_reply, read_fuzzy):
        with suppress(PatchError):
            return read(text).paths
    return []


def _lines(text: str) -> list[str]:
    if not isinstance(text, str):
        raise PatchError(f"a Patch holds a str, not a {type(text).__name__}")
    if len(text) > MAX_PATCH_BYTES:
        raise PatchError(f"the patch is larger than {MAX_PATCH_BYTES:,} bytes")
    if text.count("\n") > MAX_PATCH_LINES:
        raise PatchError(f"the patch has more than {MAX_PATCH_LINES:,} lines")
    if text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise PatchError("the patch is saved as UTF-16; save it as UTF-8")
    try:
        text.encode(errors="surrogateescape")
    except UnicodeError as error:
        raise PatchError(f"the patch is not valid text: {error}") from error
    text = text.removeprefix("\ufeff")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    elif text.removesuffix("\n").count("\n") <= text.count("\r\n"):
        text = text.replace("\r\n", "\n")
    text = _GLUED_OPENING.sub("\\1\n", without_reasoning(text))
    for name in ("patch", "diff"):
        opening, closing = f"<{name}>\n", f"</{name}>"
        if f"\n{opening}" in f"\n{text}" and f"\n{closing}" not in text:
            text = f"\n{closing}".join(text.rsplit(closing, 1))
    return split_lines(text)
