"""Sorts a patch's edits into asked for, needed by what was asked, and unrelated."""

from collections import Counter
from dataclasses import dataclass, field

from rubric.change.edits import Edit, by_file, edits_of
from rubric.change.lines import name_of
from rubric.change.roles import role
from rubric.change.size import reference_of
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.scope.analysis import analyses_of, analysis_of, starts_from_nothing
from rubric.scope.links import (
    are_neighbours,
    brought_in,
    groups_of,
    has_real_base,
    reached_from,
    used_by,
)
from rubric.scope.request import (
    DESCRIBED,
    NAMED,
    Remit,
    is_distinctive,
    is_implicit,
    matches_symbol,
    remit_of,
)
from rubric.scope.scratch import (
    RUN_BY_TOOLS,
    asks_for_program,
    leftover_files,
    scratch_scripts,
)

_PROJECT_FILE = regex(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|MANIFEST\.in|\.gitignore|py\.typed)$"
    r"|(?:requirements|constraints).*\.(?:txt|in|pip)$"
    r"|(?:^|/)(?:(?:package|jsr|deno|[jt]sconfig[\w.-]*)\.json|pnpm-workspace\.yaml|\.npmignore)$"
)
_MOST_SYMBOLS_FOLLOWED = 6
_MOST_FILES_COMPARED = 20
# Work of more lines than this needs classes of its own, and small adjustments all round.
_LARGE_PATCH = 300
_SLIGHT_SHARE = 0.05
_UNSAID_SHARE = 0.15
_MOST_GROUPS_DESCRIBED = 3
_BROAD_PATCH = 100


@dataclass
class Sorted:
    """What is in none of these lists was asked for, is needed, or cannot be told."""

    unrelated: list[Edit] = field(default_factory=list)
    """Edits to existing code that have nothing to do with the task."""
    unused: list[Edit] = field(default_factory=list)
    """New definitions that the task does not ask for, and that its answer does not use."""
    abstractions: list[Edit] = field(default_factory=list)
    """New classes that a fix uses, but could do without."""


@memoized
def sorted_edits(context: Context) -> Sorted:
    request = remit_of(context)
    if not request.exists or request.task.kind == "formatting" or starts_from_nothing(context):
        return Sorted()
    edits = _candidates(context)
    evidence = {edit: request.evidence(edit) + NAMED * _is_given(context, edit) for edit in edits}
    targets = set(filter(request.names, edits)) if request.is_brief else ()
    groups = groups_of(edits, targets, _new_terms(context, edits))
    apart = {edit for group in _apart(context, request, groups, evidence) for edit in group}
    unused = _unused(context, request, edits, apart, evidence)
    unrelated = [edit for edit in edits if edit in apart and (edit.owner or not _is_new(edit))]
    if not request.is_users_own:
        return Sorted(unrelated, [edit for edit in unused if not _is_wired_in(context, edit)])
    reported = set(unused)
    used = [edit for edit in edits if edit not in reported]
    return Sorted(unrelated, unused, _abstractions(context, request, used))


def _new_terms(context: Context, edits: list[Edit]) -> frozenset[str]:
    """Return the task's figures, and its words for what the project did not have."""
    stated = remit_of(context).words
    indexes = [analysis.index_of(context.before) for analysis in analyses_of(context)]
    brought = Counter(word for edit in edits for word in brought_in(edit) & stated)
    return frozenset(
        word
        for word, count in brought.items()
        if count > 1
        if (word.isdigit() and len(word) > 1)
        or (is_distinctive(word) and not any(x.files_with(word) for x in indexes))
    )


def _is_wired_in(context: Context, edit: Edit) -> bool:
    """Tell whether a tool or decorator takes up a definition, or product code or docs use it."""
    if RUN_BY_TOOLS.search(edit.path):
        return True
    analysis = analysis_of(context, edit.path)
    if not (edit.name and analysis) or analysis.is_referred_to(context, edit):
        return True
    return any(edit.name in x.words for x in edits_of(context) if _offers_names(context, x))


def _offers_names(context: Context, edit: Edit) -> bool:
    """Settings and the manual do. A plan or a design note only speaks of them."""
    is_manual = "/" not in edit.path or edit.path.startswith(("doc/", "docs/"))
    return not edit.sides and (is_manual or role(context.change, edit.path) == "other")


def _is_new(edit: Edit) -> bool:
    return edit.how == "added" and (bool(edit.name) or edit.file.status == "added")


def _candidates(context: Context) -> list[Edit]:
    """Tests, docs and packaging go with any change, and imports with the rest of their file."""
    strays = {*scratch_scripts(context), *leftover_files(context)}
    edits = [
        edit
        for edit in edits_of(context)
        if edit.changes_meaning and role(context.change, edit.path) in ("code", "other")
        if edit.path not in strays and not _PROJECT_FILE.search(edit.path)
        if not (edit.sides and role(context.change, edit.path) == "other")
        if edit.name not in ("__version__", "VERSION")
    ]
    files = by_file(edits)
    return [edit for edit in edits if edit.kind != "imports" or len(files[edit.path]) == 1]


def _is_given(context: Context, edit: Edit) -> bool:
    """What the reference patch changes, or the task allows by name, is asked for."""
    known_good = (edit.path, edit.label) in _in_reference(context)
    return known_good or matches_symbol(edit, context.stated_task.allowed_symbols)


@memoized
def _in_reference(context: Context) -> set[tuple[str, str]]:
    reference = reference_of(context)
    return {(edit.path, edit.label) for edit in edits_of(reference)} if reference else set()


def _apart(
    context: Context, request: Remit, groups: list[list[Edit]], evidence: dict[Edit, float]
) -> list[list[Edit]]:
    """Return the groups that are not the answer to the task, nor connected with it."""
    if request.is_about("the whole project"):
        return []
    strengths = [max(evidence[edit] for edit in group) for group in groups]
    best = max(strengths, default=0)
    if request.task.kind == "tests" and request.task.symbols:
        best = max(best, NAMED)
    is_broad = request.task.by_author or _extent(*groups) > _BROAD_PATCH
    if request.is_brief and is_broad and best < NAMED and len(groups) > _MOST_GROUPS_DESCRIBED:
        # Among many groups, one will share a few words with the task by chance.
        return []
    answer = [
        e for g, strength in zip(groups, strengths, strict=True) if strength == best for e in g
    ]
    neighbours = list({edit.path: edit for edit in answer}.values())[:_MOST_FILES_COMPARED]
    doubtful = [
        group
        for group, strength in zip(groups, strengths, strict=True)
        if _is_outweighed(request, group, strength, best, neighbours)
    ]
    expected = max(1, len(groups) - len(doubtful))
    # A large answer needs small adjustments all round, and a summary leaves them out.
    slight = _SLIGHT_SHARE * _extent(answer) if _extent(answer) > _LARGE_PATCH else 0
    slight = _UNSAID_SHARE * _extent(*groups) if request.task.by_author else slight
    doubtful = [group for group in doubtful if _extent(group) > slight or not slight]
    if request.task.by_author:
        code = (group for group in doubtful if any(edit.sides for edit in group))
        doubtful = [x for x in code if best >= NAMED and not any(map(request.touches_on, x))]
    # A piece of work that the task lists, and that no other group answers, may be one of these.
    if len(doubtful) <= max(0, request.pieces_of_work - expected):
        return []
    symbols = [symbol.rpartition(".")[2] for symbol in request.task.symbols]
    starts = [*symbols[:_MOST_SYMBOLS_FOLLOWED], *(edit.name for edit in answer)]
    reached = reached_from(context, (name for name in starts if name and not is_implicit(name)))

    def is_reached(edit: Edit) -> bool:
        name = edit.owner if is_implicit(edit.name) else edit.name
        return (edit.path, name) in reached

    return [group for group in doubtful if not any(map(is_reached, group))]


def _extent(*groups: list[Edit]) -> int:
    return sum(edit.extent for group in groups for edit in group)


def _is_outweighed(
    request: Remit, group: list[Edit], strength: float, best: float, answer: list[Edit]
) -> bool:
    """A report often does not name the code at fault, so only a contrast is telling."""
    nearby = any(are_neighbours(edit, other) for edit in group for other in answer)
    opaque = all(edit.kind in ("file", "imports") for edit in group)
    if request.is_brief:
        if opaque:
            return best >= NAMED and strength < 0.5 and request.task.kind in ("fix", None)
        if best >= NAMED:
            return strength < DESCRIBED
        if request.task.kind in ("refactor", "rename", "feature"):
            return request.task.kind == "feature" and best >= DESCRIBED and strength < 0.5
        return best >= (DESCRIBED if nearby else 0.5) and strength <= best / 4
    if nearby or opaque:
        return best >= NAMED and strength < 1
    return best >= 0.5 and strength < NAMED and strength <= best / 2


def _unused(
    context: Context,
    request: Remit,
    edits: list[Edit],
    apart: set[Edit],
    evidence: dict[Edit, float],
) -> list[Edit]:
    """Return the new definitions to which nothing leads from what was asked for."""
    new = [edit for edit in edits if _is_new(edit) and not (edit.owner and edit in apart)]
    is_fix = request.task.kind == "fix" or request.task.smallest_change
    exact = any(evidence[edit] >= NAMED for edit in edits)
    if not (is_fix or (exact and request.is_brief)):
        new = [edit for edit in new if edit in apart]

    is_program = asks_for_program(context)
    made = {path for path in by_file(new) if request.spells(name_of(path))}

    def is_wanted(edit: Edit) -> bool:
        described = request.share_of(edit.name) > (0.6 if is_fix or exact else 0)
        if edit.file.status == "added" and (
            is_program or edit.path in made or RUN_BY_TOOLS.search(edit.path)
        ):
            return True
        if request.names(edit) or described:
            return True
        analysis = analysis_of(context, edit.path)
        return analysis is not None and analysis.is_called_by_original(context, edit)

    suspects = {edit for edit in new if not (_is_given(context, edit) or is_wanted(edit))}
    roots = [e for e in edits if e not in suspects and e not in apart and e.kind != "imports"]
    if not (suspects and roots):
        return []
    users = [*roots, *(edit for edit in edits if edit in apart and not _is_new(edit))]
    # What a feature adds on top of its own new code is more of that feature.
    suspects -= used_by(users, [edit for edit in new if edit in suspects], or_using=not is_fix)
    return [edit for edit in new if edit in suspects]


def _abstractions(context: Context, request: Remit, edits: list[Edit]) -> list[Edit]:
    classes = [edit for edit in edits if edit.how == "added" and edit.kind == "class"]
    mended = [edit for edit in edits if edit.how == "changed" and edit.kind != "imports"]
    if not (classes and mended) or request.permits("a new class"):
        return []
    if _extent(edits) > _LARGE_PATCH and not request.task.smallest_change:
        return []
    names = {edit.name for edit in classes}
    own = [
        edit
        for edit in classes
        if edit.name not in request.words and not edit.owner and not _is_given(context, edit)
        if not has_real_base(edit.sides[0], names)
    ]
    if request.task.smallest_change:
        return own
    if request.task.kind == "fix":
        return own if len(own) > 1 or any(not e.sides[0].is_private for e in own) else []
    about_old_code = request.task.kind is None and any(map(request.names, mended))
    return own if about_old_code and len(own) > 1 else []
