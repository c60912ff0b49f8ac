"""Finds the code that a patch writes again. The word index says which files could hold it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.edits import Edit, definition_edits
from rubric.change.roles import role
from rubric.facts.copies import SHORTEST_RUN, Body, overlap
from rubric.facts.definitions import CodeTokens, Definition
from rubric.model.context import Context, memoized
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module, project_of
from rubric.python.semantic.search import FEW_FILES
from rubric.python.syntax.definitions import definitions_of
from rubric.python.syntax.nodes import is_main_guard

_NEARLY_ALL = 0.8
_LIGHTEST_FUNCTION, _WEIGHTY_FUNCTION = 8, 14
_LIGHTEST_NAMESAKE = 6
_LIGHTEST_METHOD = 30
_SHORTEST_BLOCK, _LIGHTEST_BLOCK = 6, 30
_MOST_PROBES = 6
_MOST_FILES = 3
"""For each function, besides its own."""


class Copy(NamedTuple):
    module: Module
    body: Body
    part: range
    """Which of the body's statements are copied."""
    is_whole: bool
    home: Module
    original: Definition

    @property
    def is_glaring(self) -> bool:
        """Tell whether a call of the original could simply take the place of a sizeable copy."""
        function, original = self.body.function, self.original
        if not self.is_whole or _are_of_two_classes(function, original):
            return False
        is_weighty = self.body.weight(self.body.whole) >= _WEIGHTY_FUNCTION
        return is_weighty or _are_namesakes(function, original)


def copies_in(context: Context) -> Iterator[Copy]:
    """Of two copies in the patch, the first is taken for the original."""
    project = project_of(context.after)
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
        module = project.module(edit.path)
        if module and edit.new and not module.is_stub and not _is_migration(module):
            found = _copies_by(module, edit, _body(module, edit.new), later | reported)
            if best := max(found, key=lambda x: (x.is_whole, len(x.part)), default=None):
                reported.add(edit.new if best.is_whole or edit.old else None)
                yield best


def _copies_by(
    module: Module, edit: Edit, body: Body, passed_over: set[Definition | None]
) -> Iterator[Copy]:
    if body.weight(body.whole) < _LIGHTEST_NAMESAKE:
        return
    written = set(edit.written)
    for home, original in _candidates(module, body):
        if original is edit.new or original in passed_over:
            continue
        part, share = overlap(body, _body(home, original))
        is_most = not edit.old and share >= _NEARLY_ALL and _is_worth_sharing(body, original)
        fresh = [index for index in part if body.statements[index] in written]
        is_block = len(fresh) >= _SHORTEST_BLOCK and body.weight(fresh) >= _LIGHTEST_BLOCK
        if (is_most or is_block) and not _was_moved(module.project.context, body, part):
            is_whole = is_most and share == 1
            yield Copy(module, body, range(fresh[0], part.stop), is_whole, home, original)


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


def _candidates(module: Module, body: Body) -> Iterator[tuple[Module, Definition]]:
    project = module.project
    step = max(2, len(body.lines) // _MOST_PROBES)
    starts = range(0, max(1, len(body.lines) - SHORTEST_RUN + 1), step)
    probes = [x for start in starts if (x := body.words(body.whole[start : start + SHORTEST_RUN]))]
    votes: Counter[str] = Counter()
    for words in (body.words(body.whole), *probes) if probes else ():
        paths = project.index.files_with(*sorted(words, key=lambda word: (-len(word), word)))
        votes.update(paths if len(paths) <= FEW_FILES else ())
    if not body.function.owner:
        votes.update(project.index.files_defining(body.function.name)[:FEW_FILES])
    paths = [x for x, _ in votes.most_common() if x != module.path and _can_share(module, x)]
    for home in (module, *project.included(paths[:_MOST_FILES])):
        for definition, text in () if _stands_alone(module, home) else _functions(home):
            if any(all(word in text for word in words) for words in probes):
                yield home, definition


def _can_share(module: Module, path: str) -> bool:
    """Code can be imported within a package, or from a module beside a script."""
    project = module.project
    if path.endswith(".pyi") or role(project.context.change, path) != "code":
        return False
    tops = {project.layout.module_name(x).partition(".")[0] for x in (module.path, path)}
    roots = {x.rpartition(f"{min(tops)}/")[0] for x in (module.path, path)}
    return folder_of(path) == folder_of(module.path) or len(tops) == len(roots) == 1


def _stands_alone(module: Module, home: Module) -> bool:
    """One script is not expected to import another."""
    are_scripts = all(any(map(is_main_guard, x.source.tree.body)) for x in (module, home))
    return _is_migration(home) or (are_scripts and home is not module)


def _is_migration(module: Module) -> bool:
    """A migration must stay as it was written, so it shares nothing."""
    return not module.globals.keys().isdisjoint(("down_revision", "Migration"))


@memoized
def _functions(module: Module) -> list[tuple[Definition, str]]:
    found = (x for x in definitions_of(module.source).values() if x.kind == "function")
    lines = module.source.lines
    return [(x, "\n".join(lines[x.spans[0].start - 1 : x.spans[-1].stop - 1])) for x in found]


@memoized
def _body(module: Module, function: Definition) -> Body:
    return Body(function)
