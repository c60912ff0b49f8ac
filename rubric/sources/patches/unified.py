"""One file's part of a unified or git diff."""

import codecs
from dataclasses import replace

from rubric.model.file import Mode
from rubric.model.patterns import regex
from rubric.sources.patches.binary import read_binary
from rubric.sources.patches.cursor import Cursor
from rubric.sources.patches.edits import Binary, FileEdit, ProposedEdit
from rubric.sources.patches.hunks import read_hunk, read_hunks, starts_file_header

_GIT = "diff --git "
_FIELD = regex(
    r"(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy from|copy to"
    r"|similarity index|dissimilarity index|index) (.+)"
)
_QUOTED = regex(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*"')
_DATE = regex(r"\t| \d{4}-\d\d-\d\d \d\d:")
_EPOCH = regex(r"\s(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0+)? ")
_NO_FILE = ("/dev/null", "dev/null", "a/dev/null", "b/dev/null", "a//dev/null", "b//dev/null")
_MODES: dict[str, Mode] = {"100644": "file", "100755": "executable", "120000": "link"}
_SUBMODULE = "160000"
_ENDS_PART = regex(r"--$|---(?: |$)|- \S| *(?:```|</)")


def starts_diff(line: str, following: str) -> bool:
    return line.startswith(_GIT) or (line.startswith("--- ") and following.startswith("+++ "))


def read_diff(cursor: Cursor) -> list[FileEdit]:
    start = cursor.at
    old = new = ""
    fields = {}
    if cursor.peek().startswith(_GIT):
        old, new = _git_paths(cursor.take().rstrip().removeprefix(_GIT))
        while field := _FIELD.match(cursor.peek()):
            fields[field[1]] = field[2]
            cursor.take()
    created, deleted = "new file mode" in fields, "deleted file mode" in fields
    if starts_file_header(cursor):
        minus, plus = cursor.take()[4:], cursor.take()[4:]
        created, deleted = created or _is_absent(minus, plus), deleted or _is_absent(plus, minus)
        old = old if _path(minus) in _NO_FILE else _path(minus)
        new = new if _path(plus) in _NO_FILE else _path(plus)
        old, new = old or new, new or old
    first = next(filter(None, map(cursor.peek, range(3))), "")
    lacks_header = first.startswith((" ", "+", "-")) and not _ENDS_PART.match(first)
    edits: tuple[ProposedEdit, ...] = (read_hunk(cursor, "@@"),) if lacks_header else ()
    cursor.skip_blank_lines()
    binary = _binary(cursor, fields.get("index", ""))
    edits += read_hunks(cursor)
    if binary and edits:
        raise cursor.error("the diff of a binary file also has lines of text", start)
    mode = fields.get("new mode") or fields.get("new file mode") or ""
    edit = FileEdit("edit", _names(old, new), edits, None, _MODES.get(mode), binary)

    modes = (mode, fields.get("deleted file mode"), fields.get("index", "").partition(" ")[2])
    if _SUBMODULE in modes:
        cursor.repairs.append(f"left out the submodule {edit.names[0]}")
        return []
    for action in ("rename", "copy"):
        if (source := fields.get(f"{action} from")) and (target := fields.get(f"{action} to")):
            return [replace(edit, action=action, names=(_path(source),), target=_path(target))]
    if created or deleted:
        return [replace(edit, action="create" if created else "delete")]
    if not (edit.edits or edit.mode or edit.binary):
        if cursor.trusts_counts:
            return []
        raise cursor.error(f"the diff of {edit.names[0]} has no hunks", start)
    if old.startswith("a/") and new.startswith("b/") and old[2:] != new[2:]:
        return [replace(edit, action="rename", names=(old[2:],), target=new[2:])]
    return [edit]


def _is_absent(header: str, other: str) -> bool:
    """Tell whether a `---` or `+++` line stands for no file. `diff -N` dates that to 1970."""
    return _path(header) in _NO_FILE or bool(_EPOCH.search(header) and not _EPOCH.search(other))


def _binary(cursor: Cursor, index: str) -> Binary | None:
    if cursor.peek() == "GIT binary patch":
        return read_binary(cursor)
    if cursor.peek().startswith("Binary files "):
        return Binary("absent", (cursor.take() + index).encode(errors="replace"))
    return None


def _git_paths(both: str) -> tuple[str, str]:
    """Split the two paths of a `diff --git` line, which may hold spaces."""
    if quoted := _QUOTED.match(both):
        cut = quoted.end()
    elif both.count(" ") % 2 and both[len(both) // 2] == " ":
        cut = len(both) // 2
    else:
        cut = next((at for mark in (' "', " b/", " ") if (at := both.find(mark)) > 0), len(both))
    return _path(both[:cut]), _path(both[cut:]) or _path(both)


def _path(text: str) -> str:
    text = text.strip()
    if quoted := _QUOTED.match(text):
        escaped = quoted[0][1:-1].encode(errors="surrogateescape")
        raw = codecs.decode(escaped, "unicode_escape").encode("latin-1")
        return raw.decode(errors="surrogateescape")
    return _DATE.split(text, maxsplit=1)[0].strip()


def _names(old: str, new: str) -> tuple[str, ...]:
    """Return what the two header paths may stand for, with and without a first folder."""
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if old_rest and old_rest == new_rest and old_top != new_top:
        is_prefix = {old_top, new_top}.isdisjoint(("", ".."))
        return (new_rest,) if is_prefix else (new,)
    if new_rest and new_top in ("a", "b"):
        return (new_rest, new)
    return tuple(dict.fromkeys((new, old)))
