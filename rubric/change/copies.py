"""Finds the code that a patch writes again. The word index says which files could hold it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rubric.change.edits import Edit, definition_edits
from rubric.change.roles import role
from rubric.change.word_index import WordIndex
from rubric.facts.copies import SHORTEST_RUN, Body, overlap
from rubric.facts.definitions import CodeTokens, Definition
from rubric.model.context import Context, Side, memoized
from rubric.model.finding import Hit, Related

_NEARLY_ALL = 0.8
_LIGHTEST_FUNCTION, _WEIGHTY_FUNCTION = 8, 14
_LIGHTEST_NAMESAKE = 6
_LIGHTEST_METHOD = 30
_SHORTEST_BLOCK, _LIGHTEST_BLOCK = 6, 30
_MOST_PROBES = 6
_FEW_FILES = 12
_MOST_FILES = 3
"""For each function, besides its own."""


class Sharing(ABC):
    """Knows which of a language's files could call one another's functions."""

    def __init__(self, side: Side) -> None:
        self.side = side

    @property
    @abstractmethod
    def index(self) -> WordIndex: ...

    @abstractmethod
    def files_defining(self, function: str) -> list[str]: ...

    @abstractmethod
    def takes_part(self, path: str) -> bool:
        """Tell whether a changed file is of the language, and may be asked to share code."""

    @abstractmethod
    def can_share(self, path: str, other: str) -> bool:
        """Tell it by the paths, without parsing the other."""

    @abstractmethod
    def definitions_for(self, path: str, home: str) -> Iterable[Definition]:
        """Return those of `home` that the code at `path` could use."""


class Copy(NamedTuple):
    path: str
    body: Body
    part: range
    """Which of the body's statements are copied."""
    is_whole: bool
    home: str
    original: Definition

    @property
    def is_glaring(self) -> bool:
        """Tell whether a call of the original could simply take the place of a sizeable copy."""
        function, original = self.body.function, self.original
        if not self.is_whole or _are_of_two_classes(function, original):
            return False
        is_weighty = self.body.weight(self.body.whole) >= _WEIGHTY_FUNCTION
        return is_weighty or _are_namesakes(function, original)

    def hit(self, *, has_task: bool) -> Hit:
        path, body, part, is_whole, home, original = self
        name, other = body.function.qualified, original.qualified
        where = "" if home == path else f" in {home}"
        line, span = body.function.position(None if is_whole else body.statements[part.start])
        what = "repeats" if is_whole else f"repeats {len(part)} statements of"
        return Hit(
            path=path,
            line=line,
            span=span,
            subject=name,
            severity="warning" if self.is_glaring or has_task else "note",
            message=f"{name} {what} {other}{where}, so a fix must be made twice",
            hint=f"Call {other}."
            if is_whole and not original.owner
            else "Move the shared part into one function.",
            related=(Related(home, original.position(None)[0], "the original"),),
            cause=f"copy:{home}:{other if home == path else ''}",
        )


def copies_in(sharing: Sharing) -> Iterator[Copy]:
    """Of two copies in the patch, the first is taken for the original."""
    context = sharing.side.context
    edits = [
        edit
        for file, found in definition_edits(context).items()
        if role(context.change, file.path) == "code"
        for edit in found
        if edit.kind == "function" and (edit.how == "added" or len(edit.written) >= _SHORTEST_BLOCK)
    ]
    later = {edit.new for edit in edits if edit.how == "added"}
    reported: set[Definition | None] = set()
    for edit in edits:
        later.discard(edit.new)
        if edit.new and sharing.takes_part(edit.path):
            found = _copies_by(sharing, edit, _body(sharing.side, edit.new), later | reported)
            if best := max(found, key=lambda x: (x.is_whole, len(x.part)), default=None):
                reported.add(edit.new if best.is_whole or edit.old else None)
                yield best


def _copies_by(
    sharing: Sharing, edit: Edit, body: Body, passed_over: set[Definition | None]
) -> Iterator[Copy]:
    if body.weight(body.whole) < _LIGHTEST_NAMESAKE:
        return
    written = set(edit.written)
    for home, original in _candidates(sharing, edit.path, body):
        if original is edit.new or original in passed_over:
            continue
        part, share = overlap(body, _body(sharing.side, original))
        is_most = not edit.old and share >= _NEARLY_ALL and _is_worth_sharing(body, original)
        fresh = [index for index in part if body.statements[index] in written]
        is_block = len(fresh) >= _SHORTEST_BLOCK and body.weight(fresh) >= _LIGHTEST_BLOCK
        if (is_most or is_block) and not _was_moved(sharing.side.context, body, part):
            is_whole = is_most and share == 1
            yield Copy(edit.path, body, range(fresh[0], part.stop), is_whole, home, original)


def _is_worth_sharing(body: Body, original: Definition) -> bool:
    """Classes have small methods alike because they answer to one interface."""
    function, weight = body.function, body.weight(body.whole)
    if (function.owner, function.name) == (original.owner, original.name) == ("", "main"):
        return False
    if _are_of_two_classes(function, original):
        return weight >= _LIGHTEST_METHOD and len(body.lines) >= SHORTEST_RUN
    if _are_namesakes(function, original):
        return weight >= _LIGHTEST_NAMESAKE
    return weight >= _LIGHTEST_FUNCTION and len(body.words(body.whole)) > 2


def _are_of_two_classes(one: Definition, other: Definition) -> bool:
    return bool(one.owner and other.owner) and (one.owner != other.owner or one.name == other.name)


def _are_namesakes(one: Definition, other: Definition) -> bool:
    return one.name.strip("_") == other.name.strip("_")


def _was_moved(context: Context, body: Body, part: range) -> bool:
    """What the patch takes from one place and puts in another was repeated before it."""
    erased = _erased(context)
    return 2 * sum(body.lines[index] in erased for index in part) > len(part)


@memoized
def _erased(context: Context) -> set[CodeTokens]:
    edits = (edit for found in definition_edits(context).values() for edit in found)
    return {edit.old.blanked(x)[0] for edit in edits if edit.old for x in edit.erased}


def _candidates(sharing: Sharing, path: str, body: Body) -> Iterator[tuple[str, Definition]]:
    step = max(2, len(body.lines) // _MOST_PROBES)
    starts = range(0, max(1, len(body.lines) - SHORTEST_RUN + 1), step)
    probes = [x for start in starts if (x := body.words(body.whole[start : start + SHORTEST_RUN]))]
    votes: Counter[str] = Counter()
    for words in (body.words(body.whole), *probes) if probes else ():
        paths = sharing.index.files_with(*sorted(words, key=lambda word: (-len(word), word)))
        votes.update(paths if len(paths) <= _FEW_FILES else ())
    if not body.function.owner:
        votes.update(sharing.files_defining(body.function.name)[:_FEW_FILES])
    paths = [x for x, _ in votes.most_common() if x != path and sharing.can_share(path, x)]
    others = (x for x in paths[:_MOST_FILES] if not sharing.side.context.is_excluded(x))
    for home in (path, *others):
        for definition in sharing.definitions_for(path, home):
            text = _text(sharing.side, definition) if definition.kind == "function" else ""
            if any(all(word in text for word in words) for words in probes):
                yield home, definition


@memoized
def _text(side: Side, function: Definition) -> str:
    return "\n".join(function.file_lines[function.spans[0].start - 1 : function.spans[-1].stop - 1])


@memoized
def _body(side: Side, function: Definition) -> Body:
    return Body(function)
