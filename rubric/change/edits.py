"""What became of each definition that a patch touches."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from rubric.change.languages import on_both_sides
from rubric.change.lines import changed_lines, first_changed_line, name_of
from rubric.change.roles import role
from rubric.facts.definitions import Definition, Statement, words_in
from rubric.model.change import FileChange
from rubric.model.context import Context, memoized
from rubric.model.finding import Hit

How = Literal["added", "removed", "changed", "moved", "renamed", "respelled", "same"]
"""`respelled` has only its variables renamed. `same` differs in layout, comments or docstring."""


@dataclass(eq=False)
class Edit:
    """One definition before and after. With neither, a whole file that is not read as code."""

    file: FileChange
    how: How
    old: Definition | None = None
    new: Definition | None = None
    old_file: FileChange | None = None
    """Where it was, if it has moved."""
    text: tuple[Sequence[str], Sequence[str]] = ((), ())
    """The removed and added lines of a whole file."""

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def sides(self) -> list[Definition]:
        return [side for side in (self.new, self.old) if side]

    @property
    def kind(self) -> str:
        return self.sides[0].kind if self.sides else "file"

    @property
    def name(self) -> str:
        return self.sides[0].name if self.sides else name_of(self.path).partition(".")[0]

    @property
    def owner(self) -> str:
        return self.sides[0].owner if self.sides else ""

    @property
    def label(self) -> str:
        """What to call it in a message."""
        if not self.sides:
            return self.path
        unnamed = "the imports" if self.kind == "imports" else "the top-level code"
        return self.sides[0].qualified or unnamed

    @property
    def changes_meaning(self) -> bool:
        return self.how not in ("same", "respelled")

    @cached_property
    def added_lines(self) -> frozenset[int]:
        return self.new.lines & self.file.added_lines if self.new else frozenset()

    @cached_property
    def removed_lines(self) -> frozenset[int]:
        removed = (self.old_file or self.file).removed_lines
        return self.old.lines & removed if self.old else frozenset()

    @property
    def extent(self) -> int:
        """How many lines of the diff are its own."""
        return len(self.added_lines) + len(self.removed_lines) + sum(map(len, self.text))

    @cached_property
    def written(self) -> list[Statement]:
        """The statements that the original did not have."""
        return _unmatched(self.new, self.old, lambda _, statement: statement.tokens)

    @cached_property
    def erased(self) -> list[Statement]:
        return _unmatched(self.old, self.new, lambda _, statement: statement.tokens)

    @cached_property
    def restyled(self) -> list[Statement]:
        """The statements that mean and nest as they did, and are laid out differently."""
        if not (self.old and self.new) or self.how == "moved":
            return []
        altered = set(_unmatched(self.new, self.old, lambda _, s: (s.tokens, s.nesting)))
        return [
            s
            for s in _unmatched(self.new, self.old, lambda d, s: (s.tokens, d.as_written(s)))
            if s not in altered
        ]

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name that it uses, before or after."""
        in_text = re.findall(r"\w+", "\n".join(line for lines in self.text for line in lines))
        return frozenset(in_text).union(*(side.words for side in self.sides))

    @cached_property
    def delta(self) -> frozenset[str]:
        """The names that it uses more or less often than it did, but not its own variables."""
        if self.sides:
            old, new = (Counter(words_in(x.shape if x else ())) for x in (self.old, self.new))
        else:
            old, new = (Counter(re.findall(r"\w+", "\n".join(lines))) for lines in self.text)
        variables = (side.local_names for side in self.sides)
        return frozenset((old - new) + (new - old)).difference(*variables)

    def hit(self, **fields: Any) -> Hit:
        """Make a hit that points at the first line of code that it changes."""
        if not self.sides:
            gone = self.file.status == "deleted"
            return Hit(path=self.path, line=first_changed_line(self.file), removed=gone, **fields)
        side = self.sides[0]
        statements = (self.written or self.restyled or side.statements)[:1]
        line, span = side.position(statements[0] if statements else None)
        path = self.path if self.new else self.file.old_path or self.path
        return Hit(path=path, line=line, span=span, removed=not self.new, **fields)


def _unmatched(
    these: Definition | None,
    those: Definition | None,
    key: Callable[[Definition, Statement], Hashable],
) -> list[Statement]:
    if not (these and those):
        return list(these.statements) if these else []
    available = Counter(key(those, statement) for statement in those.statements)
    left = []
    for statement in these.statements:
        available[wanted := key(these, statement)] -= 1
        if available[wanted] < 0:
            left.append(statement)
    return left


@memoized
def definition_edits(context: Context) -> dict[FileChange, list[Edit]]:
    """Return each touched definition by itself, for the files that can be read as code."""
    found = {}
    for file, before, after in on_both_sides(context, lambda language: language.definitions):
        old, new = before or {}, after or {}
        pairs = ((old.get(key), new.get(key)) for key in {**new, **old})
        found[file] = list(filter(None, (_compared(file, *pair) for pair in pairs)))
    return found


@memoized
def edits_of(context: Context) -> list[Edit]:
    """Return the edits as a reviewer reads them.

    A move or a rename is one edit, and so is a whole class. Generated files are left out.
    """
    files = [x for x in context.change.files if role(context.change, x.path) != "generated"]
    read = definition_edits(context)
    edits = _with_whole_classes(_with_moves([x for file in files for x in read.get(file, ())]))
    others = (file for file in files if file not in read)
    return [*edits, *(Edit(x, "changed", text=changed_lines(context, x)) for x in others)]


def _compared(file: FileChange, old: Definition | None, new: Definition | None) -> Edit | None:
    if not (old and new):
        edit = Edit(file, "added" if new else "removed", old, new)
        return edit if edit.sides[0].statements else replace(edit, how="same")
    if old.lines.isdisjoint(file.removed_lines) and new.lines.isdisjoint(file.added_lines):
        return None
    if old.shape == new.shape:
        return Edit(file, "same", old, new)
    renames = _renames(old, new)
    local = renames and old.local_names >= set(renames) and new.local_names >= {*renames.values()}
    return Edit(file, "respelled" if local else "changed", old, new)


def _renames(old: Definition, new: Definition) -> dict[Hashable, Hashable]:
    """Map old names to new ones, if a one-to-one renaming is all that differs."""
    if len(old.shape) != len(new.shape):
        return {}
    pairs = set(zip(old.shape, new.shape, strict=True))
    one_to_one = len(pairs) == len(set(old.shape)) == len(set(new.shape))
    return {was: now for was, now in pairs if was != now} if one_to_one else {}


def _with_moves(edits: list[Edit]) -> list[Edit]:
    """Join each removed definition to an added one that is the same, or has only a new name."""
    for key in (lambda d: d.content, _nameless):
        removed = defaultdict(list)
        for edit in reversed(edits):
            if edit.how == "removed" and edit.old:
                removed[key(edit.old)].append(edit)
        joined: dict[Edit, Edit | None] = {}
        for edit in edits if removed else ():
            if edit.how == "added" and edit.new and (origins := removed.get(key(edit.new))):
                joined[origin := origins.pop()] = None
                how: How = "moved" if origin.name == edit.name else "renamed"
                joined[edit] = replace(edit, how=how, old=origin.old, old_file=origin.file)
        edits = list(filter(None, (joined.get(edit, edit) for edit in edits)))
    return edits


def _nameless(definition: Definition) -> Hashable:
    return tuple(... if token == definition.name else token for token in definition.content)


def _with_whole_classes(edits: list[Edit]) -> Iterator[Edit]:
    """Fold the members of a class that is added or removed into one edit."""
    members: dict[Edit, list[Definition]] = {}
    classes: dict[tuple[str, str, str], Edit] = {}
    for edit in edits:
        is_whole = edit.how in ("added", "removed")
        holder = classes.get((edit.path, edit.how, edit.owner), edit) if is_whole else edit
        members.setdefault(holder, []).extend(edit.sides if holder is not edit else ())
        if is_whole and edit.kind == "class":
            classes[edit.path, edit.how, edit.label] = holder
    for edit, inside in members.items():
        whole = edit.sides[0].joined(inside) if inside else None
        yield replace(edit, old=edit.old and whole, new=edit.new and whole) if whole else edit


def by_file(edits: Sequence[Edit]) -> dict[str, list[Edit]]:
    grouped = defaultdict(list)
    for edit in edits:
        grouped[edit.path].append(edit)
    return grouped


def named(edits: Sequence[Edit]) -> str:
    """Return "a, b, c and 2 more", for a message."""
    labels = list(dict.fromkeys(edit.label for edit in edits))
    *others, last = labels if len(labels) <= 4 else [*labels[:3], f"{len(labels) - 3} more"]
    return f"{', '.join(others)} and {last}" if others else last
