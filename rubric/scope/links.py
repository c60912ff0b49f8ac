"""Which edits belong together, and which definitions some code leads to."""

import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence

from rubric.change.edits import Edit
from rubric.change.languages import language_of
from rubric.change.lines import module_name, name_of
from rubric.facts.definitions import Definition, Statement, words_in
from rubric.model.context import Context
from rubric.model.tree import has_typescript_suffix
from rubric.scope.analysis import definitions_by_name, homes_of
from rubric.scope.request import is_compound, is_distinctive, is_implicit

_PLAIN_BASES = ("object", "ABC", "Protocol", "Generic", "NamedTuple", "TypedDict")
_MOST_CALLS_AWAY = 3
_MOST_MODULES_OPENED = 8
# A name that more files define does not say which of them is meant.
_MOST_HOMES = 2


def groups_of(
    edits: Sequence[Edit], targets: Container[Edit], terms: frozenset[str]
) -> list[list[Edit]]:
    """Group the edits that use one another, or that make the same change.

    A caller of one of the targets joins it only if its edit may follow from the target's.
    Edits that bring in the same one of the `terms` go together, wherever they are.
    """
    leader = {edit: edit for edit in edits}

    def find(edit: Edit) -> Edit:
        while leader[edit] is not edit:
            leader[edit] = leader[leader[edit]]
            edit = leader[edit]
        return edit

    first: dict[Hashable, Edit] = {}
    for edit in edits:
        for trait in (*_traits(edit), *(terms & brought_in(edit))):
            leader[find(edit)] = find(first.setdefault(trait, edit))
    for user, used in _uses_among(edits):
        if used not in targets or _may_follow(user, used):
            leader[find(user)] = find(used)
    groups = defaultdict(list)
    for edit in edits:
        groups[find(edit)].append(edit)
    return list(groups.values())


def brought_in(edit: Edit) -> set[str]:
    """Return the names and whole numbers that an edit has, and did not have."""
    if not edit.sides:
        return set(edit.delta.intersection(re.findall(r"\w+", " ".join(edit.text[1]))))
    old, new = ({*side.words, *_figures(side)} if side else set() for side in (edit.old, edit.new))
    return new - old


def _figures(definition: Definition) -> Iterator[str]:
    numbers = (x[1] for x in definition.shape if isinstance(x, tuple) and x[0] is int)
    return (str(number) for number in numbers if number.bit_length() < 64)


def _wording(definition: Definition) -> frozenset[str]:
    texts = (x[1] for x in definition.shape if isinstance(x, tuple) and x[0] is str)
    return frozenset(re.findall(r"\w+", " ".join(texts)))


def _may_follow(caller: Edit, callee: Edit) -> bool:
    """Tell whether an edit is about a call, what goes into it or what comes out."""
    if any(edit.how != "changed" or edit.kind != "function" for edit in (caller, callee)):
        return True
    statements = [statement for side in caller.sides for statement in side.statements]
    calls = [statement for statement in statements if callee.name in statement.tokens]
    changed = [*caller.written, *caller.erased]
    if not calls or callee.name in caller.delta or any(s.is_frame for s in changed):
        return True
    # Whatever is computed from the result, and from that in turn, may have to change with it.
    tied = {callee.name}.union(*(words_in(statement.tokens) for statement in calls)) - {"self"}
    for statement in statements:
        if not statement.is_frame and not tied.isdisjoint(statement.tokens):
            tied.update(caller.sides[0].local_names.intersection(statement.tokens))
    governed = {x for side in caller.sides for x in _governed(side, calls)}
    return any(s in governed or not tied.isdisjoint(s.tokens) for s in changed)


def _governed(definition: Definition, headers: Container[Statement]) -> Iterator[Statement]:
    """Yield these statements, and those in their blocks."""
    depth = None
    for statement in definition.statements:
        if depth is None or statement.nesting[0] <= depth:
            depth = statement.nesting[0] if statement in headers else None
        if depth is not None:
            yield statement


def _tuple_sizes(statements: list[Statement]) -> set[int]:
    """A tuple's fields have no names, so its size is all that its maker and its readers share."""
    return {size for statement in statements for size in statement.tuple_sizes}


def _traits(edit: Edit) -> Iterator[Hashable]:
    """Yield what makes two edits one piece of work, if they have it in common."""
    if edit.name:
        yield "name", edit.name, edit.path if not is_compound(edit.name) else ""
    if edit.old_file:
        yield "moved from", edit.old_file.path
    if edit.how == "removed":
        yield "removed from", edit.path
    if edit.old and edit.new and edit.delta:
        yield "same change", edit.delta
    elif edit.old and edit.new:
        yield "same change", frozenset(edit.old.shape) ^ frozenset(edit.new.shape) or edit
    if reworded := _wording(edit.old) ^ _wording(edit.new) if edit.old and edit.new else None:
        yield "same rewording", reworded
    was, now = _tuple_sizes(edit.erased), _tuple_sizes(edit.written)
    if was - now and now - was:
        yield "tuple resized", frozenset(was ^ now)
    old, new = (side.words if side else frozenset() for side in (edit.old, edit.new))
    # Names that come or go. Using one's own parameter once more connects nothing.
    for word in filter(is_distinctive, edit.delta - (old & new)):
        yield "word", word, "" if is_compound(word) or not edit.sides else edit.path


def _uses_among(edits: Sequence[Edit]) -> Iterator[tuple[Edit, Edit]]:
    """Yield each edit with each other one that it refers to."""
    called = defaultdict(list)
    for edit in edits:
        for name in _handles(edit):
            called[name].append(edit)
    for user in edits:
        for word in sorted(user.words & called.keys()):
            # Edits of one name are grouped by that, so a few of them stand for all.
            for used in called[word][:20]:
                if used is not user and _may_mean(user, word, used):
                    yield user, used


def used_by(users: Sequence[Edit], others: Sequence[Edit], *, or_using: bool = False) -> set[Edit]:
    """Return the others that the users lead to. With `or_using`, new code leads to its users."""
    leads = defaultdict(list)
    for user, used in _uses_among(list(dict.fromkeys((*users, *others)))):
        leads[user].append(used)
        if or_using and used.how == "added":
            leads[used].append(user)
    left, pending = set(others), list(users)
    while pending:
        found = left.intersection(leads[pending.pop()])
        left -= found
        pending += found
    return set(others) - left


def _handles(edit: Edit) -> set[str]:
    """Return the names by which other code would refer to what an edit changes."""
    names = {side.name for side in edit.sides} or {edit.name}
    if edit.owner and (is_implicit(edit.name) or not edit.name):
        names = {edit.owner.rpartition(".")[2]}
    if edit.file.status == "added" or edit.name == "default":
        # A new module may be run, or read, by its own name, and a default export goes by it.
        is_script = has_typescript_suffix(edit.path)
        names.add(module_name(edit.path) if is_script else name_of(edit.path).partition(".")[0])
    if edit.how == "changed":
        names.update(statement.attribute for statement in (*edit.written, *edit.erased))
    return names - {""}


def _may_mean(user: Edit, word: str, used: Edit) -> bool:
    if word == user.name and user.owner != used.owner:
        return is_compound(word) or user.path == used.path
    if user.path == used.path or used.how in ("added", "removed", "renamed", "moved"):
        return user.path == used.path or is_distinctive(word) or _sees(user, used)
    return is_compound(word) or _sees(user, used) or (word in user.delta and is_distinctive(word))


def are_neighbours(one: Edit, other: Edit) -> bool:
    """Tell whether two edits are in one file, or one's code uses the other's class."""
    pairs = (one, other), (other, one)
    return one.path == other.path or any(
        used.owner and used.owner in _imported(side) for user, used in pairs for side in user.sides
    )


def _sees(user: Edit, used: Edit) -> bool:
    """Tell whether one file names the module or the class of an edit in another."""
    module = module_name(used.path)
    names = {module, used.owner or used.name}
    return not used.sides or any(names & _imported(side) for side in user.sides)


def _imported(definition: Definition) -> frozenset[str]:
    imports = definition.neighbours.get(("", "", "imports"))
    return imports.words if imports else frozenset()


def reached_from(context: Context, names: Iterable[str]) -> set[tuple[str, str]]:
    """Return the path and name of what these definitions use, directly or through a few calls."""
    opened = {x for x in context.after.changed if language_of(context.after, x)}
    most_opened = len(opened) + _MOST_MODULES_OPENED
    reached: set[tuple[str, str]] = set()
    wanted = [(name, "") for name in names]
    for _ in range(_MOST_CALLS_AWAY + 1):
        found: list[tuple[str, Definition]] = []
        for name, user_path in dict.fromkeys(wanted):
            homes = homes_of(context, name)
            sure = len(homes) <= _MOST_HOMES and (not user_path or is_distinctive(name))
            for path in dict.fromkeys([user_path, *(homes if sure else ())]):
                if path and (path, name) not in reached:
                    if len(opened) < most_opened:
                        opened.add(path)
                    by_name = definitions_by_name(context.after, path) if path in opened else {}
                    definitions = by_name.get(name, [])
                    found += [(path, definition) for definition in definitions]
                    if definitions or path in homes:
                        reached.add((path, name))
        wanted = [(word, path) for path, x in found for word in sorted(x.words)]
    return reached


def has_real_base(cls: Definition, new_names: set[str]) -> bool:
    """An exception, or a subclass that a framework calls, is not a layer of the patch's own."""
    return any(
        name.endswith(("Error", "Exception", "Warning"))
        or not (name in new_names or name in _PLAIN_BASES or name.endswith("Enum"))
        for name in cls.bases
    )
