"""Applies the steps of a patch, in order, to a copy of the tree."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

from rubric.model.errors import PatchError
from rubric.model.file import File, MemoryFile
from rubric.model.limits import MAX_CHANGED_FILES, MAX_FILE_BYTES, MAX_PATCH_WORK
from rubric.model.tree import Tree, has_python_suffix, has_typescript_suffix
from rubric.sources.patches.binary import apply_binary
from rubric.sources.patches.blocks import is_fragment
from rubric.sources.patches.edits import FileEdit, Line, ProposedEdit
from rubric.sources.patches.paths import checked, missing, resolve
from rubric.sources.patches.placing import Placer
from rubric.sources.patches.rewriting import rewrite
from rubric.sources.private import PrivateFiles
from rubric.sources.shape import check_shape

_BOM = b"\xef\xbb\xbf"


class Draft:
    def __init__(self, original: Tree, private: PrivateFiles, placer: type[Placer]) -> None:
        self._original = original
        self._private = private
        self._placer = placer
        self._paths = dict.fromkeys(original)
        self._written: dict[str, File | None] = {}
        self._commit = 0
        self._before_commit: dict[str, File | None] = {}
        self._edits_made = Counter[str]()
        self._work = 0
        self.renamed: dict[str, str] = {}
        self.repairs: list[str] = []

    def apply(self, step: FileEdit) -> None:
        if step.commit != self._commit:
            self._commit, self._before_commit = step.commit, {}
        path = resolve(step, self._paths)
        if path not in self._paths and step.action not in ("create", "rename", "copy"):
            path = self._in_true_case(path)
        old = self._get(path)
        if step.action == "copy":
            old = self._before_commit.get(path, old)
        if step.action == "overwrite":
            self._put(path, self._overwritten(path, old, step))
        elif step.action == "create" or (step.action == "edit" and not old and _only_adds(step)):
            if old and old.size:
                raise PatchError(f"the patch creates {path}, which is already in the original")
            self._put(path, self._edited(path, MemoryFile(b""), self._as_new(path, step)))
        elif old is None:
            raise missing(path, self._paths)
        elif step.action == "delete":
            if any(line.sign == "+" for edit in step.edits for line in edit.lines):
                raise PatchError(f"the patch deletes {path}, and also adds lines to it")
            self._edited(path, old, replace(step, binary=None))
            self._put(path, None)
        else:
            self._move(path, step, self._edited(path, old, step))

    def finish(self) -> Tree:
        tree = self._original.updated(self._written).with_left_out({})
        check_shape(tree, PatchError)
        return tree

    def _in_true_case(self, path: str) -> str:
        """Return the one file whose path differs only in letter case, if there is one."""
        alike = [other for other in self._by_folded_path[path.casefold()] if other in self._paths]
        if len(alike) != 1:
            return path
        self.repairs.append(f"read {path} as {alike[0]}")
        return alike[0]

    @cached_property
    def _by_folded_path(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._original:
            paths[path.casefold()].append(path)
        return paths

    def _get(self, path: str) -> File | None:
        return self._written[path] if path in self._written else self._original.get(path)

    def _put(self, path: str, file: File | None) -> None:
        self._before_commit.setdefault(path, self._get(path))
        self._written[path] = file
        if len(self._written) > MAX_CHANGED_FILES:
            raise PatchError(f"the patch changes more than {MAX_CHANGED_FILES:,} files")
        self._paths.pop(path, None)
        if file:
            self._paths[path] = None

    def _move(self, path: str, step: FileEdit, file: File) -> None:
        target = path if step.target is None else checked(step.target)
        if target != path:
            if target in self._paths:
                raise PatchError(f"the patch moves {path} to {target}, which already exists")
            if step.action == "copy" and path in self._private:
                raise PatchError(f"the patch copies {path}, which git ignores")
            if step.action == "rename":
                self._put(path, None)
                self.renamed[target] = self.renamed.pop(path, path)
        self._put(target, file)

    def _edited(self, path: str, old: File, step: FileEdit) -> File:
        mode = step.mode or old.mode
        if not (step.edits or step.binary) and mode == old.mode:
            return old
        if step.binary and step.binary.kind == "absent":
            is_code = has_python_suffix(path) or has_typescript_suffix(path)
            if is_code or path.endswith(".ipynb") or self._original.is_python(path):
                raise PatchError(
                    f"the diff leaves out the content of {path}; use git diff --binary"
                )
            self.repairs.append(f"used a stand-in for {path}, whose binary content is left out")
            return MemoryFile(b"\0" + step.binary.data, mode)
        content = old.content
        if content is None:
            raise PatchError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
        if step.binary:
            content = apply_binary(path, content, step.binary)
            self._spend(len(content))
        elif step.edits:
            number = self._edits_made[path] + 1
            self._edits_made[path] += len(step.edits)
            content = rewrite(
                path, content, step.edits, number, self.repairs, self._spend, self._placer
            )
        return MemoryFile(content, mode)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_PATCH_WORK:
            raise PatchError("the patch has too many edits to search for in files of this size")

    def _as_new(self, path: str, step: FileEdit) -> FileEdit:
        if not _only_adds(step) and step.edits:
            raise PatchError(f"each line of the new file {path} must start with +")
        lines = tuple(line._replace(sign="+") for edit in step.edits for line in edit.lines)
        return replace(step, edits=(ProposedEdit(lines),))

    def _overwritten(self, path: str, old: File | None, step: FileEdit) -> File:
        """Return a whole file, saved as the one that it replaces was."""
        before = Tree({path: old} if old else {})
        texts = [line.text.removesuffix("\r") for line in step.edits[0].lines]
        if is_fragment(path, before.lines(path), texts):
            raise PatchError(
                f"the code block for {path} looks like a part of the file; "
                "give all of it, a diff, or SEARCH/REPLACE blocks"
            )
        content = before.read(path) or b""
        end = "\r" if content.count(b"\r\n") * 2 > content.count(b"\n") else ""
        edit = ProposedEdit(tuple(Line("+", text + end) for text in texts))
        mode = old.mode if old and old.mode != "link" else "file"
        empty = MemoryFile(_BOM if content.startswith(_BOM) else b"", mode)
        return self._edited(path, empty, replace(step, edits=(edit,)))


def _only_adds(step: FileEdit) -> bool:
    """Tell whether the edits could fill a new file, in which a blank line may have lost its +."""
    lines = [line for edit in step.edits for line in edit.lines]
    return (
        bool(step.edits)
        and all(line.sign == "+" or (line.sign == " " and not line.text.strip()) for line in lines)
        and (
            step.action == "create"
            or not any(edit.index or edit.needs_headings for edit in step.edits)
        )
    )
