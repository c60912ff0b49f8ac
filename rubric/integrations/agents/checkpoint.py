"""A working tree as it was when a turn began: a commit, and copies of the files that differed.

Nothing is written to the repository. Credentials are masked in the copies, and their lines are
found again by digest, so that the user's own key does not look like one that the agent added.
"""

import hashlib
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rubric.host import stamps
from rubric.integrations.agents.reflog import bookmark
from rubric.model.file import File, MemoryFile, Mode
from rubric.model.tree import Omission, Tree
from rubric.secrets.masking import masker
from rubric.sources.git import Repository
from rubric.sources.git_trees import read_revision, read_working_tree

# The user's prompt waits for the masking, which is slowest on data.
MAX_CODE_BYTES = 4_000_000
MAX_OTHER_BYTES = 500_000


@dataclass(frozen=True)
class SavedFile:
    mode: Mode
    stamp: list[int]
    """While the file has this stamp, nobody has written to it."""
    text: str | None = None
    """None if the file is binary, or there was no room for it."""
    masked_lines: dict[str, str] = field(default_factory=dict)
    """The digest of each line that was masked, by its index."""


@dataclass(frozen=True)
class Checkpoint:
    head: str | None
    """None before the first commit."""
    time: float
    bookmark: list[str] = field(default_factory=list)
    files: dict[str, SavedFile | None] = field(default_factory=dict)
    """What differed from `head`. None is a deleted file."""
    left_out: dict[str, Omission] = field(default_factory=dict)
    first_head: str | None = None
    """The commit on which the conversation's first turn began."""


def record(repository: Repository, last: Checkpoint | None) -> Checkpoint:
    """Record the working tree. The copies in `last` are used again where they still hold."""
    head = repository.find("HEAD")
    committed = committed_tree(repository, head)
    work = read_working_tree(repository, committed)
    differing = differences(committed, work)
    if ignores := {p: file for p, file in differing.items() if p.endswith(".gitignore")}:
        # The turn will be read under these, so its start must be too.
        work = read_working_tree(repository, committed.updated(ignores))
        differing = differences(committed, work)

    present = {path: file for path, file in differing.items() if file}
    files: dict[str, SavedFile | None] = dict.fromkeys(differing)
    room = {True: MAX_CODE_BYTES, False: MAX_OTHER_BYTES}
    for path in sorted(present, key=lambda path: present[path].size):
        stamp, is_code = _stamp(repository, path), work.is_code(path)
        copy = last.files.get(path) if last else None
        if not (copy and _is_untouched(copy, stamp)):
            copy = _copy(present[path], stamp, room[is_code], is_code=is_code)
        room[is_code] -= len(copy.text or "")
        files[path] = copy
    if any("/" in path and path not in committed for path in present):
        # Once a file of a folder such as build/ is in the original, all of that folder is read.
        wider = read_working_tree(repository, work)
        for path in wider.may_differ_at(work):
            if path not in work:
                files[path] = SavedFile(wider[path].mode, _stamp(repository, path))
    first = last.first_head if last else head
    return Checkpoint(head, time.time(), bookmark(repository), files, dict(work.left_out), first)


def restore(repository: Repository, checkpoint: Checkpoint) -> tuple[Tree, Tree, list[str]]:
    """Return the tree then, the tree now, and the changed files of which there is no copy.

    Those files are the same in both trees.
    """
    committed = committed_tree(repository, checkpoint.head)
    copies = {path: copy for path, copy in checkpoint.files.items() if copy}
    masked = committed.with_left_out(checkpoint.left_out or committed.left_out).updated(
        {path: _file(copy, {}) if copy else None for path, copy in checkpoint.files.items()}
    )
    work = read_working_tree(repository, masked)
    kept = {path for path in copies if _is_untouched(copies[path], _stamp(repository, path))}
    lost = sorted(path for path in copies.keys() - kept if copies[path].text is None)
    edited = {path: copies[path] for path in copies.keys() - kept - set(lost)}

    lines: dict[str, bytes] = {}
    if any(copy.masked_lines for copy in edited.values()):
        # A line may have moved to another file.
        written = differences(committed, work).keys() - kept
        lines = _by_digest(work.read(path) or b"" for path in written | edited.keys())
    start = masked.updated(
        {path: work.get(path) for path in (*kept, *lost)}
        | {path: _file(copy, lines) for path, copy in edited.items()}
    )
    return start, work, lost


def committed_tree(repository: Repository, commit: str | None) -> Tree:
    return read_revision(repository, commit) if commit else Tree({})


def differences(old: Tree, new: Tree) -> dict[str, File | None]:
    """Return what turns one tree into the other, going by git's ids and reading no file."""

    def differs(before: File | None, after: File) -> bool:
        is_known = before and before.identity and before.identity == after.identity
        return before is not after and not (before and is_known and before.mode == after.mode)

    paths = new.may_differ_at(old)
    deleted: dict[str, File | None] = {path: None for path in paths if path not in new}
    return deleted | {x: new[x] for x in paths if x in new and differs(old.get(x), new[x])}


def _stamp(repository: Repository, path: str) -> list[int]:
    return list(stamps.stamp(f"{repository.work_tree}/{path}"))


def _is_untouched(copy: SavedFile, stamp: list[int]) -> bool:
    # A link has the stamp of its target.
    return copy.mode != "link" and copy.stamp == stamp


def _copy(file: File, stamp: list[int], room: int, *, is_code: bool) -> SavedFile:
    content = file.content if file.size <= room else None
    if content is None or b"\0" in content:
        return SavedFile(file.mode, stamp)
    text = masker(is_code=is_code)(content.decode(errors="surrogateescape"))
    pairs = zip(content.split(b"\n"), _lines(text), strict=True)
    digests = {str(n): _digest(line) for n, (line, shown) in enumerate(pairs) if line != shown}
    return SavedFile(file.mode, stamp, text, digests)


def _file(copy: SavedFile, known_lines: Mapping[str, bytes]) -> File:
    lines = _lines(copy.text or "")
    for index, digest in copy.masked_lines.items():
        lines[int(index)] = known_lines.get(digest, lines[int(index)])
    return MemoryFile(b"\n".join(lines), copy.mode)


def _lines(text: str) -> list[bytes]:
    return text.encode(errors="surrogateescape").split(b"\n")


def _by_digest(contents: Iterable[bytes]) -> dict[str, bytes]:
    return {_digest(line): line for content in contents for line in content.split(b"\n")}


def _digest(line: bytes) -> str:
    # Long enough to find a line in a change, and too short to single out a key.
    return hashlib.sha256(line).hexdigest()[:8]
