"""Finds what differs between two trees, renames included."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from posixpath import splitext

from rubric.model.change import Change, FileChange, Status
from rubric.model.deadline import check_deadline
from rubric.model.errors import RubricError
from rubric.model.file import File
from rubric.model.limits import (
    MAX_CHANGED_BYTES,
    MAX_CHANGED_FILES,
    MAX_CHANGED_LINES,
    MAX_FILE_BYTES,
    MAX_SOURCE_BYTES,
)
from rubric.model.tree import Tree, has_typescript_suffix
from rubric.sources.conversions import is_conversion
from rubric.sources.line_diff import hunks_between

_RENAME_SIMILARITY = 0.5
# A line that this many deleted files share says nothing about which of them was renamed.
_COMMON_LINE = 20


def compare(before: Tree, after: Tree, renamed: Mapping[str, str] | None = None) -> Change:
    """Return the change. `renamed` maps new paths to old ones, where a patch states them."""
    suspects = after.may_differ_at(before)
    touched = [x for x in suspects if x in after and not after[x].equals(before.get(x))]
    deleted = {path for path in suspects if path not in after}
    # Unchanged files are one object in both trees, so that what is learnt of one is shared.
    undone = after.updated({path: before.get(path) for path in (*touched, *deleted)})
    before = undone.with_left_out(before.left_out)
    if len(deleted) + len(touched) > MAX_CHANGED_FILES:
        raise RubricError(f"the patch changes more than {MAX_CHANGED_FILES:,} files")
    replaced = [before[path] for path in (*deleted, *touched) if path in before]
    _check_bulk([*replaced, *(after[path] for path in touched)])

    added = [path for path in touched if path not in before]
    origins = {
        new: old
        for new, old in (renamed or {}).items()
        if old in deleted and new in after and new not in before
    }
    deleted -= set(origins.values())
    origins |= _conversions(deleted, [path for path in added if path not in origins])
    deleted -= set(origins.values())
    origins |= _renames(before, after, sorted(deleted), [p for p in added if p not in origins])
    deleted -= set(origins.values())

    def describe(path: str, old_path: str | None, status: Status) -> FileChange:
        old_lines = _lines(before, old_path) if old_path else []
        return FileChange(path, old_path, status, hunks_between(old_lines, _lines(after, path)))

    files = [describe(path, path, "deleted") for path in deleted]
    for path in touched:
        if path in before:
            files.append(describe(path, path, "modified"))
        else:
            old_path = origins.get(path)
            files.append(describe(path, old_path, "renamed" if old_path else "added"))
    return Change(before, after, tuple(sorted(files, key=lambda file: file.path)))


def without(change: Change, is_excluded: Callable[[str], bool]) -> Change:
    """Drop excluded files. A file that moves out of them is new, and into them is deleted."""
    files = []
    for file in change.files:
        old_path = file.old_path or file.path
        match is_excluded(old_path), is_excluded(file.path):
            case False, False:
                files.append(file)
            case True, False:
                hunks = hunks_between([], _lines(change.after, file.path))
                files.append(FileChange(file.path, None, "added", hunks))
            case False, True:
                hunks = hunks_between(_lines(change.before, old_path), [])
                files.append(FileChange(old_path, old_path, "deleted", hunks))
    return replace(change, files=tuple(files))


def _check_bulk(files: list[File]) -> None:
    if sum(file.size for file in files if file.size <= MAX_FILE_BYTES) > MAX_CHANGED_BYTES:
        raise RubricError(f"the changed files hold more than {MAX_CHANGED_BYTES:,} bytes")
    lines = 0
    for file in files:
        content = file.content or b""
        lines += 0 if b"\0" in content else max(content.count(b"\n"), content.count(b"\r"))
        if lines > MAX_CHANGED_LINES:
            raise RubricError(f"the changed files hold more than {MAX_CHANGED_LINES:,} lines")


def _lines(tree: Tree, path: str) -> list[str]:
    check_deadline()
    code = tree.python_file(path)
    return [] if code and code.size > MAX_SOURCE_BYTES else tree.lines(path)


def _conversions(deleted: set[str], added: list[str]) -> dict[str, str]:
    """Types may alter every line of a file, so its name alone pairs it."""
    typed = {splitext(path)[0]: path for path in added if has_typescript_suffix(path)}
    pairs = ((typed.get(splitext(old)[0], ""), old) for old in sorted(deleted))
    return {new: old for new, old in pairs if is_conversion(old, new)}


def _renames(before: Tree, after: Tree, deleted: list[str], added: list[str]) -> dict[str, str]:
    """Pair added files with deleted ones that share at least half of their lines, best first."""
    if not (deleted and added):
        return {}
    old_lines = {path: _substance(before, path) for path in deleted}
    holders = defaultdict(list)
    for path, lines in old_lines.items():
        for line in lines:
            holders[line].append(path)

    candidates = []
    for new in added:
        lines = _substance(after, new)
        rare = (holders[line] for line in sorted(lines) if len(holders[line]) <= _COMMON_LINE)
        for old, _ in Counter(path for paths in rare for path in paths).most_common(_COMMON_LINE):
            similarity = len(lines & old_lines[old]) / max(len(lines), len(old_lines[old]))
            if similarity >= _RENAME_SIMILARITY and before.is_python(old) == after.is_python(new):
                other_name = old.rpartition("/")[2] != new.rpartition("/")[2]
                candidates.append((-similarity, other_name, new, old))

    origins: dict[str, str] = {}
    unclaimed = set(deleted)
    for *_, new, old in sorted(candidates):
        if new not in origins and old in unclaimed:
            origins[new] = old
            unclaimed.remove(old)
    return origins


def _substance(tree: Tree, path: str) -> set[str]:
    lines = {line.strip() for line in _lines(tree, path)} - {""}
    return lines or ({tree[path].sha256} if tree[path].content else set())
