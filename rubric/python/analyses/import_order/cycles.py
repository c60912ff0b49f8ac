"""The import cycles that fail after a patch, and did not before."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rubric.change.roles import is_test_path
from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.python.analyses.import_order.actions import Load, LoadStep, NameUse, actions_of
from rubric.python.analyses.import_order.loading import Failure, import_first, target_of
from rubric.python.semantic.project import Module, Project, module_pairs, project_of

# Each is one more rehearsal of the import, though of modules that are already read.
_MOST_ENTRIES = 40
_MOST_IMPORTERS = 10
_IS_SCRIPT = regex(r"__name__ == .__main__")


class NewCycle(NamedTuple):
    failure: Failure
    entry: str
    """The path of a module that cannot be imported first."""
    avoidable: bool
    """The cycle loads if it is entered elsewhere, and no package, script or test fails on it."""


def new_cycles(context: Context) -> Iterator[NewCycle]:
    project = project_of(context.after)
    suspects = _suspects(context)
    entries = dict.fromkeys((*_front_doors(project, suspects), *suspects))
    for path in suspects:
        met = sorted(cycle for cycle in import_first(project, path).cycles if path in cycle)
        entries |= dict.fromkeys(islice((x for cycle in met for x in cycle), _MOST_ENTRIES))
    blamed: set[str] = set()
    for entry in entries:
        failures = import_first(project, entry).failures
        failure = next((x for x in failures if not _is_old(context, entry, x)), None)
        members = {frame.path for frame in failure.cycle} if failure else set()
        # Entered at another of its modules, the same cycle fails on another name.
        if failure and blamed.isdisjoint(members):
            blamed |= members
            yield NewCycle(failure, entry, _is_avoidable(context, members, entries))


def _suspects(context: Context) -> list[str]:
    """Return the changed modules that now do something else as they load."""
    pairs = [(old, new) for old, new in module_pairs(context) if new and not new.is_stub]
    found = []
    for old, new in pairs:
        if old and old.path == new.path:
            if not new.name.rpartition(".")[2].startswith("test_") and _loads_differently(old, new):
                found.append(new.path)
        # A new module is in no cycle unless something imports it, or its package's modules.
        elif new.is_package or any(
            new.name.rpartition(".")[2] in x.source.text for _, x in pairs if x is not new
        ):
            found.append(new.path)
    return found


def _front_doors(project: Project, paths: list[str]) -> Iterator[str]:
    """Yield the top-level packages that import from those of these files, as a facade does."""
    layout = project.layout
    homes = {(layout.root_of(x), layout.module_name(x).partition(".")[0]) for x in paths}
    for root, top in sorted(homes):
        inits = project.tree.paths.ending_with("/__init__.py")
        for path in (x for x in inits if x.startswith(root) and x.count("/", len(root)) == 1):
            if not is_test_path(path) and f"from {top}".encode() in (project.tree.searchable(path)):
                yield path


def _loads_differently(old: Module, new: Module) -> bool:
    # Most patches at most add a definition, which is settled without resolving any import.
    known = set(actions_of(old))
    if [x for x in actions_of(new) if x in known or not isinstance(x, str)] == actions_of(old):
        return False
    (old_actions, old_order), (new_actions, new_order) = _reaching_out(old), _reaching_out(new)
    if [x for x in old_actions if isinstance(x, Load)] != [
        x for x in new_actions if isinstance(x, Load)
    ]:
        return True
    later = any(count > old_order.get(name, count) for name, count in new_order.items())
    return later or not {*new_actions} <= {*old_actions}


def _reaching_out(module: Module) -> tuple[list[LoadStep], dict[str, int]]:
    """Return the actions that involve the project, and how many imports come before each global."""
    actions: list[LoadStep] = []
    order: dict[str, int] = {}
    aliases, count = set(), 0
    for action in actions_of(module):
        if isinstance(action, NameUse):
            actions += [action] if action.parts[0] in aliases or not action.parts[1:] else []
            continue
        if isinstance(action, Load) and (path := target_of(module, action.module, action.level)):
            actions.append(action)
            count += 1
            # Only an attribute of a module can be missing for a while.
            if not action.name or path.endswith(("/", "__init__.py")):
                aliases.add(action.alias)
        order.setdefault(action if isinstance(action, str) else action.alias or "", count)
    return actions, order


def _is_old(context: Context, entry: str, failure: Failure) -> bool:
    def old_path(path: str) -> str:
        file = context.change.by_path.get(path)
        return (file.old_path or "") if file else path

    before = project_of(context.before)
    home, asker, name = failure.identity
    starts = filter(None, map(old_path, (entry, home)))
    known = (old.identity for start in starts for old in import_first(before, start).failures)
    return (old_path(home), old_path(asker), name) in known


def _is_avoidable(context: Context, members: set[str], entries: Iterable[str]) -> bool:
    project = project_of(context.after)

    def fails(path: str) -> bool:
        failures = import_first(project, path).failures
        return any(failure.cycle[-1].path in members for failure in failures)

    failing = list(filter(fails, sorted(members)))
    # A package is where its users come in.
    packages = (path for path in (*entries, *failing) if path.endswith("/__init__.py"))
    if len(failing) == len(members) or any(map(fails, packages)):
        return False
    for path in failing:
        word = project.layout.module_name(path).rpartition(".")[2]
        importers = project.index.matching(word, r"(?m)^(?:from|import) .*\bWORD\b")
        outside = project.index.modules(x for x in importers if x not in members)
        # Any other module may never be the first to be imported.
        starts = (
            x for x in outside if x.is_package or x.is_test or _IS_SCRIPT.search(x.source.text)
        )
        if any(fails(start.path) for start in islice(starts, _MOST_IMPORTERS)):
            return False
    return True
