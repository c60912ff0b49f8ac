"""What rules ask of standing orders: which there are, and how grave it is to break one."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side, memoized
from rubric.model.finding import Hit, Severity
from rubric.model.tree import has_python_suffix, has_typescript_suffix
from rubric.task.standing.files import folders_above, instruction_files
from rubric.task.standing.order import Deed, StandingOrder

# A ban is not the project's practice if this many files break it, and one in so many.
_LEAST_PRECEDENTS = 3
_RARE = 25
_SUFFIX = r"\.(?:py|[cm]?[jt]sx?)$"
_DEFINES = r"(?:(?:async )?def|class|export (?:async )?(?:function|class|const))"


def standing_orders(context: Context, deed: Deed, language: str = "Python") -> list[StandingOrder]:
    """Return those of the original's instruction files that govern a changed file."""
    return [x for x in _orders(context) if x.deed == deed and x.language in ("", language)]


@memoized
def _orders(context: Context) -> list[StandingOrder]:
    tree, paths = context.change.before, (*context.before.changed, *context.after.changed)
    if not (files := instruction_files(tree, folders_above(paths))):
        return []
    from rubric.task.standing.reading import read_orders

    return [each for each in read_orders(tree, files) if isinstance(each, StandingOrder)]


def breach(
    side: Side, order: StandingOrder, hit: Hit, precedents: Callable[[], Iterable[str]] = tuple
) -> Iterator[Hit]:
    """Yield the hit with its severity and the order's words, unless something excuses it.

    `precedents` gives the files of the original that break the same order.
    """
    context = side.context
    file = context.change.by_path.get(hit.path)
    if order.deed != "editing" and _is_the_replacement(side, order, hit.path):
        return
    is_old = file and file.status == "modified" and hit.line not in file.added_lines
    if side.is_original or (is_old and order.deed != "editing"):
        # These are there only to be paired, so they need no weighing.
        yield replace(hit, severity="error" if side.is_original else "note")
    elif severity := _severity(context, order, hit, precedents):
        yield replace(hit, severity=severity, details=(str(order.citation), *hit.details))


def _severity(
    context: Context, order: StandingOrder, hit: Hit, precedents: Callable[[], Iterable[str]]
) -> Severity | None:
    from rubric.task.questions import task_of
    from rubric.task.standing.lifting import is_lifted

    is_graded = task_of(context).exists
    if (order.unless_asked and not is_graded) or is_lifted(context, order, hit):
        return None
    if _is_customary(context, order, hit.path, precedents()):
        return "note"
    is_incidental = order.deed != "editing" and not order.within and is_test_path(hit.path)
    # A prompt that names the very thing may have meant to allow it.
    is_named = task_of(context).spells(order.word) or hit.path in context.task.files
    is_unsure = order.is_soft or order.unless_asked or order.is_by_hand or is_incidental
    is_unsure = is_unsure or (is_named and order.deed == "editing")
    # The file addresses agents. Without a task, the change may be its own author's.
    return hit.severity or ("error" if is_graded and not is_unsure else "warning")


def _is_customary(context: Context, order: StandingOrder, path: str, others: Iterable[str]) -> bool:
    """Tell whether files of the same kind do it all around, as scripts may all print."""

    def kind_of(path: str) -> tuple[str, bool]:
        inner = path.removeprefix(order.folder)
        return inner.partition("/")[0] if "/" in inner else "", is_test_path(path)

    def is_peer(other: str) -> bool:
        return kind_of(other) == kind_of(path) and order.binds(other)

    found = _distinct(filter(is_peer, others))
    if len(list(islice(found, _LEAST_PRECEDENTS))) < _LEAST_PRECEDENTS:
        return False
    is_code = has_typescript_suffix if order.language == "TypeScript" else has_python_suffix
    peers = sum(is_code(other) and is_peer(other) for other in context.change.before)
    more = max(0, peers // _RARE - _LEAST_PRECEDENTS)
    return len(list(islice(found, more))) == more


def _distinct(paths: Iterable[str]) -> Iterator[str]:
    seen = set()
    for path in paths:
        if path not in seen:
            seen.add(path)
            yield path


def _is_the_replacement(side: Side, order: StandingOrder, path: str) -> bool:
    """In "never call `now`, use `clock.today`", the clock itself has to."""
    module = "." + re.sub(rf"(?:/__init__|/index)?{_SUFFIX}", "", path).replace("/", ".")
    for name in order.named_beside if order.deed in ("using", "importing") else ():
        dotted = re.sub(rf"^from |^[@~]/|\(.*|{_SUFFIX}", "", name)
        dotted = dotted.replace(" import ", ".").replace("/", ".")
        home, _, member = dotted.strip(".").rpartition(".")
        is_scope = any(name.strip("/").replace(".", "/") in glob for glob in order.within)
        defining = rf"^{_DEFINES} {re.escape(member)}\b".encode()
        is_named = any(x and module.endswith(f".{x}") for x in (dotted, home))
        if not is_scope and (is_named or re.search(defining, side.tree.searchable(path), re.M)):
            return True
    return False
