"""Goes through a reply once, and sorts its lines into edits, code blocks and prose."""

import re
from dataclasses import replace

from rubric.model.patterns import regex
from rubric.model.tree import has_python_suffix, has_typescript_suffix
from rubric.sources.patches.bare import bare_code
from rubric.sources.patches.blocks import PYTHON, SCRIPT, Block
from rubric.sources.patches.cursor import Cursor
from rubric.sources.patches.edits import FileEdit, Line
from rubric.sources.patches.envelope import read_envelope, starts_envelope
from rubric.sources.patches.hunks import read_hunk, read_hunks, starts_signature
from rubric.sources.patches.labels import Label, label_in_comment, label_in_fence, label_in_prose
from rubric.sources.patches.search_replace import read_search, starts_search
from rubric.sources.patches.unified import read_diff, starts_diff

_FENCE = regex(r"(\s*)(`{3,}(?=[^`]*$)|~{3,}(?!~))\s*(.*)")
_TAG = regex(r"</?[\w-]+(?: [^<>]*)?>$")
_HUNK = regex(r"@@(?:$|@? | ?-\d)")
_MAIL = regex(r"(?:From|commit) [0-9a-f]{40}")
_DIFF_CHATTER = regex(r"diff -|Index: \S|={60,}$|index [0-9a-f]+\.\.|base-commit: ")
_DIFF_LANGUAGES = ("diff", "patch", "udiff")
_STRAY_EDIT = regex(
    r"\+(?:[^\s+\d]|\s\s+\S|\t|\+\+ )|-(?:[^\s>\d-]|\s{4,}\S|\t)|\*{15}$"
    r"|Only in .+: |Binary files .+ differ|> ?(?:@@ -\d|\+\+\+ )|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$"
    r"|\s*(?:<{5,} ?[A-Z]|>{5,} ?[A-Z]|\*\*\* \w+ (?:File|to):|<(?:old_str|search|write_to_file)>)"
)


class Scan:
    def __init__(self, lines: list[str]) -> None:
        self._cursor = Cursor(lines)
        self._label: Label | None = None
        self._heading: Label | None = None
        self._commit = 0
        self._next_edit = 0
        self._last_edit_end = -1
        self._sketches: set[FileEdit] = set()
        self.files: list[FileEdit] = []
        self.blocks: list[Block] = []
        self.prose: list[str] = []
        self.repairs = self._cursor.repairs
        if code := bare_code(lines):
            self._read_bare_code(self._cursor, code)
        while not self._cursor.done:
            self._step(self._cursor)
        # A diff block with no headers may only show lines that a full diff then changes.
        full = [file for file in self.files if file not in self._sketches]
        changed = {line for file in full for line in _changed_lines(file)}
        self.files = [
            file
            for file in self.files
            if file not in self._sketches or not changed.issuperset(_changed_lines(file))
        ]

    def _step(self, cursor: Cursor) -> None:
        line = cursor.peek()
        if _starts_edit(cursor):
            cursor.dedent()
            self._add(self._read_edits(cursor))
            self._last_edit_end = cursor.at
        elif fence := _FENCE.match(line):
            self._read_fence(cursor, fence)
        elif _MAIL.match(line):
            self._commit += 1
            _skip_message(cursor)
        elif starts_signature(cursor):
            cursor.at += 2
        elif _DIFF_CHATTER.match(line):
            cursor.take()
        elif _STRAY_EDIT.match(line):
            raise cursor.error(f"{line[:80]!r} looks like part of an edit, but is in none")
        else:
            self._read_prose(cursor, line)

    def _add(self, files: list[FileEdit]) -> None:
        self.files += [replace(file, commit=self._commit) for file in files]
        self._label = self._heading = None

    def _read_edits(self, cursor: Cursor) -> list[FileEdit]:
        line = cursor.peek()
        if starts_envelope(line):
            return read_envelope(cursor)
        if starts_search(line):
            return [read_search(cursor, self._names())]
        if _HUNK.match(line):
            return [FileEdit("edit", self._names(), read_hunks(cursor))]
        return read_diff(cursor)

    def _names(self) -> tuple[str, ...]:
        """Return the paths that an edit with no header may be for: the last named, or edited."""
        last = self.files[-1] if self.files else None
        previous = () if last is None else (last.target,) if last.target else last.names
        if self._heading:
            return (self._heading.path,)
        return (self._label.path, *previous) if self._label else previous

    def _read_prose(self, cursor: Cursor, line: str) -> None:
        cursor.take()
        label = label_in_prose(line)
        if _TAG.match(line.strip()):
            cursor.enclosed = line.strip() in ("<patch>", "<diff>")
        elif not (label and label.is_heading) and not cursor.enclosed:
            self.prose.append(line)
            if line:
                self._label = None
        if label:
            self._label = label
            if label.is_heading:
                self._heading = label
            elif self._heading and not self._heading.path.endswith(label.path):
                self._heading = None

    def _read_fence(self, cursor: Cursor, fence: re.Match[str]) -> None:
        indent, marks, info = fence.groups()
        start = cursor.at
        cursor.take()
        if cursor.enclosed and not info and self.files and not _starts_edit(cursor):
            cursor.enclosed = False
            return
        if label := label_in_fence(info):
            self._label = self._heading = label
        language = re.split(r"[\s:]", info)[0].lower()
        is_file = bool(self._heading) and language not in (*_DIFF_LANGUAGES, "")
        end = self._next_edit
        if end < cursor.at:
            end = _block_end(cursor, len(indent), marks, is_file=is_file)
        if _starts_edit(cursor, end - cursor.at):
            cursor.enclosed, self._next_edit = True, end
            return
        lines = [line.removeprefix(indent) for line in cursor.lines[cursor.at : end]]
        if language in _DIFF_LANGUAGES and any(line.startswith(("+", "-")) for line in lines):
            self._read_bare_hunk(cursor, lines)
        elif start == self._last_edit_end and any(map(_STRAY_EDIT.match, lines)):
            raise cursor.error("a fence cuts the edit in two", start)
        elif info or any(line.strip() for line in lines) or end < len(cursor.lines):
            lead = _line_before(cursor.lines, start)
            self._add_block(Block(start, language, None, lines, end < len(cursor.lines), lead))
        cursor.at = end + 1

    def _read_bare_code(self, cursor: Cursor, code: range) -> None:
        while cursor.at < code.start:
            self._read_prose(cursor, cursor.peek())
        lines, lead = cursor.lines[code.start : code.stop], _line_before(cursor.lines, code.start)
        self._add_block(Block(code.start, "python", None, lines, True, lead))
        self.repairs.append("read code that has no fence")
        cursor.at = code.stop

    def _read_bare_hunk(self, cursor: Cursor, lines: list[str]) -> None:
        inner = Cursor([*lines, "```"], enclosed=True, repairs=cursor.repairs)
        edit = read_hunk(inner, "@@")
        if any(line.strip() for line in lines[inner.at :]):
            raise cursor.error("the diff block cannot be read")
        self._add([FileEdit("edit", self._names(), (edit,))])
        self._sketches.add(self.files[-1])

    def _add_block(self, block: Block) -> None:
        label = self._label
        if self._heading and not label:
            label = self._heading._replace(is_heading=False)
        if not (label and label.is_heading):
            if (
                label
                and block.language
                and (
                    has_python_suffix(label.path) != (block.language in PYTHON)
                    or has_typescript_suffix(label.path) != (block.language in SCRIPT)
                )
            ):
                label = None
            label = label_in_comment(block.lines[0] if block.lines else "") or label
        block = block._replace(label=label)
        self.blocks.append(block)
        if not block.is_code:
            self.prose += ["```", *block.lines, "```"]
        self._label = self._heading = None


def _line_before(lines: list[str], at: int) -> str:
    return next((line for line in reversed(lines[max(at - 3, 0) : at]) if line.strip()), "")


def _skip_message(cursor: Cursor) -> None:
    """Pass over a commit's headers, message and statistics. A diff that it quotes is indented."""
    in_mail_body = cursor.take().startswith("From")
    while not cursor.done:
        line = cursor.peek()
        is_signed = line.startswith("+++ " if in_mail_body else ("+", "-"))
        if line == "---":
            in_mail_body = False
        elif is_signed or (line[:1].strip() and _starts_edit(cursor)):
            break
        cursor.take()


def _changed_lines(file: FileEdit) -> list[Line]:
    return [line for edit in file.edits for line in edit.lines if line.sign != " "]


def _starts_edit(cursor: Cursor, ahead: int = 0) -> bool:
    line = cursor.peek(ahead).lstrip()
    return line.startswith(("@", "<", "-", "*", "d")) and bool(
        _HUNK.match(line)
        or starts_search(line)
        or starts_envelope(line)
        or starts_diff(line, cursor.peek(ahead + 1).lstrip())
    )


def _block_end(cursor: Cursor, indent: int, marks: str, *, is_file: bool) -> int:
    """Return the line that closes the open fence or, if it holds edits, starts the first.

    A whole file may itself hold fences, and text that looks like a diff.
    """
    depth = 0
    has_text = False
    for ahead in range(len(cursor.lines) - cursor.at):
        line = cursor.peek(ahead)
        if starts_search(line.lstrip()) or (
            _starts_edit(cursor, ahead) and not (is_file and has_text)
        ):
            return cursor.at + ahead
        has_text = has_text or bool(line)
        fence = _FENCE.match(line)
        if fence and len(fence[1]) <= indent and fence[2].startswith(marks):
            depth += 1 if fence[3] else -1
            if depth < 0:
                return cursor.at + ahead
    return len(cursor.lines)
