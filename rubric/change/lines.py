"""The text of what a patch adds and removes."""

from rubric.model.change import FileChange
from rubric.model.context import Context
from rubric.model.patterns import regex

_CONFLICT_MARKER = regex(r"(?:<{7}|>{7})(?: |$)")
_STANDS_FOR_FOLDER = regex(r"/(?:__init__\.py|index\.[cm]?[jt]sx?)$")


def changed_lines(context: Context, file: FileChange) -> tuple[list[str], list[str]]:
    """Return the text of the removed lines and of the added ones."""
    old = context.change.before.lines(file.old_path or "") if file.removed_lines else []
    new = context.change.after.lines(file.path) if file.added_lines else []
    return (
        [old[number - 1] for number in sorted(file.removed_lines)],
        [new[number - 1] for number in sorted(file.added_lines)],
    )


def conflict_markers(context: Context, path: str) -> list[int]:
    """Return the added lines that open or close a merge conflict."""
    lines, added = context.after.tree.lines(path), context.change.by_path[path].added_lines
    return [n for n, text in enumerate(lines, 1) if n in added and _CONFLICT_MARKER.match(text)]


def first_changed_line(file: FileChange) -> int:
    return min(file.added_lines, default=1)


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def module_name(path: str) -> str:
    """Return the last word by which a file is imported."""
    return name_of(_STANDS_FOR_FOLDER.sub("", path)).partition(".")[0]
