"""Loads the modules of a cycle in thought, from each of them in turn."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.loading.steps import Step, steps_of
from rubric.typescript.semantic.entry_points import entry_points, executables
from rubric.typescript.semantic.exports import WHOLE, export_named, exports_of
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.packages import packages_in
from rubric.typescript.semantic.project import changed_sources, original_of, project_of
from rubric.typescript.syntax.nodes import TYPES
from rubric.typescript.syntax.source import Source

_MOST_MODULES = 150
_MOST_STARTS = 40
_LOADS = regex(
    r"""\b(?:(?:import|export)\s+(?!type\s)(?:[^"';=()]*?from\s*)?|require\s*\(\s*)["']([^"'\n]+)"""
)


class Failure(NamedTuple):
    need: Step
    owner: str
    """The module that has yet to define the name."""
    route: tuple[Step, ...]
    """The loads that were under way."""
    entry: str
    is_avoidable: bool = False


def new_failures(context: Context) -> Iterator[Failure]:
    """Yield one for each cycle, and none for one that could fail in the same way before."""
    seen: set[str] = set()
    for source in changed_sources(context.after):
        if source.path in seen or not _loads_otherwise(source):
            continue
        if len(cycle := _cycle_of(context.after, source.path)) == 1:
            continue
        seen |= cycle
        if len(cycle) > _MOST_MODULES:
            reason = f"it is in an import cycle of {len(cycle)} modules, too many to follow"
            context.after.cannot_check(source.path, reason, blocking=False)
        elif found := _gravest(context.after, cycle):
            old_paths = {x.path: x.old_path or "" for x in context.change.files}
            before = _gravest(context.before, {old_paths.get(x, x) for x in cycle})
            if not before or (before.is_avoidable and not found.is_avoidable):
                yield found


def _loads_otherwise(source: Source) -> bool:
    old, steps = original_of(source), steps_of(source)
    was = [(x.path, x.name) for x in steps_of(old)] if old else []
    now = [(x.path, x.name) for x in steps]
    # A change of order, or a function that becomes a constant, can do harm as well.
    is_same = now == was and old and _hoisted(old) <= _hoisted(source)
    return bool(steps) and not is_same


def _hoisted(source: Source) -> set[str]:
    return {x.label for x in source.root.statements if x.kind == "FunctionDeclaration"}


@memoized
def _loaded(side: Side, path: str) -> list[str]:
    """Read without parsing, so an import that is erased may be among them."""
    found = (module_path(side, path, x) for x in _LOADS.findall(side.tree.text(path) or ""))
    return [x for x in found if x and side.tree.is_typescript(x)]


def _closure(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(pending := list(starts))
    for path in pending:
        pending += (fresh := set(following(path)) - found)
        found |= fresh
    return found


@memoized
def _reach(side: Side, path: str) -> set[str]:
    return _closure([path], lambda x: _loaded(side, x))


def _importers(side: Side, paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        for target in _loaded(side, path):
            found[target].append(path)
    return found


def _cycle_of(side: Side, path: str) -> set[str]:
    return _closure([path], _importers(side, _reach(side, path)).__getitem__)


def _gravest(side: Side, cycle: set[str]) -> Failure | None:
    tried = [_load(side, entry, cycle) for entry in sorted(cycle)]
    first = next(filter(None, tried), None)
    if first is None:
        return None
    importers = _importers(side, project_of(side).paths)
    above = _closure(cycle, importers.__getitem__)
    offered = (x for y in packages_in(side) for x in (entry_points(y), executables(y)))
    named = {path for listed in offered for path in listed.values()}
    starts = sorted(x for x in above if x in named or not importers[x])[:_MOST_STARTS]
    failures = (_load(side, start, above) for start in starts)
    real = next((x for x in failures if x and x.need.node.path in cycle), None)
    return real or first._replace(is_avoidable=bool(starts) or not all(tried))


def _load(side: Side, entry: str, within: Collection[str]) -> Failure | None:
    # The index of the node at which each module waits, or None once it has loaded.
    progress: dict[str, int | None] = {}

    def load(path: str, route: tuple[Step, ...]) -> Failure | None:
        source, progress[path] = project_of(side).source(path), 0
        for step in steps_of(source) if source else ():
            if step.path not in within:
                progress.update(dict.fromkeys(_reach(side, step.path)))
            elif not step.name:
                progress[path] = step.node.index * (step.node.kind == "CallExpression")
                if step.path not in progress and (failure := load(step.path, (*route, step))):
                    return failure
            elif (owner := _waiting(side, step, progress)) and owner != path:
                return Failure(step, owner, route, entry)
        progress[path] = None
        return None

    return load(entry, ())


def _waiting(side: Side, need: Step, progress: dict[str, int | None]) -> str | None:
    """Return the module that has yet to define what is needed."""
    target = project_of(side).source(need.path)
    if target is None:
        return None
    own = exports_of(target)
    if own.is_common:
        export = own.names.get("default" if need.name == WHOLE else need.name)
        at = progress.get(need.path)
        is_late = export and at is not None and export.place.index > at
        # `exports.name = ...` fills the object that was handed out. A new object replaces it.
        is_filled = export and export.place.kind == "PropertyAccessExpression"
        return need.path if is_late and not (need.is_kept and is_filled) else None
    export = None if need.is_kept else export_named(target, need.name)
    value = export and export.value
    if not value or value.kind in (*TYPES, "FunctionDeclaration", "SourceFile"):
        return None
    is_inlined = value.kind == "EnumDeclaration" and value.has("const")
    return None if is_inlined or progress.get(value.path, 0) is None else value.path
