"""What a module's imports ask for, and do not find."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from rubric.environments.environment import Version, environment_of
from rubric.model.context import Side, memoized
from rubric.model.finding import Hit
from rubric.model.tree import has_python_suffix
from rubric.python.analyses.missing.nearest import nearest_name
from rubric.python.analyses.missing.optional import is_reached_conditionally
from rubric.python.semantic.dependencies import supported_versions
from rubric.python.semantic.edits import changed_words, is_written
from rubric.python.semantic.guards import expects, is_for_some_systems, is_guarded
from rubric.python.semantic.modules.finder import as_importable, find_top
from rubric.python.semantic.modules.importable import Importable, may_assign
from rubric.python.semantic.modules.in_tree import (
    TreeModule,
    is_added_from_outside,
    was_always_absent,
)
from rubric.python.semantic.modules.installed import DiskModule
from rubric.python.semantic.modules.outdated import is_outdated
from rubric.python.semantic.modules.standard import StandardModule
from rubric.python.semantic.modules.statements import ImportedName, imports_of
from rubric.python.semantic.modules.submodules import is_in_submodule
from rubric.python.semantic.modules.typeshed import DESCRIBED
from rubric.python.semantic.project import Module, changed_modules
from rubric.task import task_of

MissKind = Literal["package", "module", "name", "attribute", "version"]

_FILLED_BY_EXTENSIONS = ("psycopg2.errors",)
"""Compiled code puts classes into these, and their source shows none."""


@dataclass(frozen=True)
class Miss:
    """`name` is not in `owner`, or is there only in some versions. A package may have no owner."""

    kind: MissKind
    module: Module
    node: ast.AST
    owner: Importable | None
    name: str
    proven: bool = True
    lacking: tuple[Version, ...] = ()
    """The supported Pythons that do not have it."""

    @property
    def dotted(self) -> str:
        return f"{self.owner.name}.{self.name}".lstrip(".") if self.owner else self.name

    @property
    def hint(self) -> str:
        similar = nearest_name(self.name, self.owner.names()) if self.owner else None
        if similar:
            return f"Did you mean {similar}?"
        if isinstance(self.owner, TreeModule):
            return f"Add {self.name} to the patch, or take it from where it is."
        return f"Use what this version of {self.dotted.partition('.')[0]} really has."

    def hit(self, message: str, hint: str, **more: Any) -> Hit:
        path, line = self.module.path, self.module.source.place(self.node)[0]
        more = {"severity": None if self.proven else "warning"} | more
        place = f"missing:{path}:{line}:{self.name}"
        # A use that the patch left alone is told of with the API change that broke it.
        if "cause" not in more and self.proven and is_written(self.module, self.node):
            more |= {"cause": f"missing:{self.dotted}", "explains": (place,)}
        more.setdefault("cause", place)
        return self.module.hit(self.node, subject=self.dotted, message=message, hint=hint, **more)


def checked_modules(side: Side) -> list[Module]:
    """A stub is never run, and may name what only type checkers know."""
    return [module for module in changed_modules(side) if not module.is_stub]


@memoized
def touched_imports(module: Module) -> list[ImportedName]:
    touched = changed_words(module.project.context)
    return [
        item
        for item in imports_of(module)
        if any(word in touched for word in (item.name or "", *item.module.split(".")))
    ]


def import_misses(side: Side, kind: MissKind) -> Iterator[Miss]:
    for module in checked_modules(side):
        yield from (miss for miss in _import_misses(module) if miss.kind == kind)


@memoized
def _import_misses(module: Module) -> list[Miss]:
    misses: dict[tuple[ast.AST, str], Miss] = {}
    for item in touched_imports(module):
        miss = _follow(module, item)
        if miss is None or is_optional(module, item, miss.dotted):
            continue
        if miss.kind != "package" or not is_for_some_systems(module, item.statement):
            misses.setdefault((item.statement, miss.dotted), miss)
    return list(misses.values())


def is_optional(module: Module, item: ImportedName, name: str) -> bool:
    """Tell whether an import is guarded, or follows a `try` that has already imported `name`."""
    tried = (
        other.statement
        for other in imports_of(module)
        if other.statement.lineno < item.statement.lineno
        and f"{other.module}.{other.name}.".startswith(f"{name}.")
    )
    return is_guarded(module, item.statement, ImportError, name) or any(
        expects(module, statement, ImportError) for statement in tried
    )


def _follow(module: Module, item: ImportedName) -> Miss | None:
    node = item.statement if item.name else item.node
    parts = item.module.split(".") if item.module else []
    if item.level:
        found = as_importable(module).package(item.level)
    elif (found := find_top(module, parts.pop(0))) is None:
        return Miss("package", module, node, None, item.top)
    if found is None:
        return None
    # Other distributions can add to a namespace that no regular package holds.
    shared = found.is_namespace and not item.level
    dated = version_miss(module, node, None, found.name, found.lacking(None))
    for part in parts:
        owner, found = found, found.submodule(part)
        if found is None:
            return _absent("module", module, node, owner, part, shared=shared)
        shared &= found.is_namespace
        dated = dated or version_miss(module, node, owner, part, found.lacking(None))
    if dated:
        return dated
    name = found.name.rpartition(".")[2]
    touched = changed_words(module.project.context)
    if item.name in (None, "*") or not (item.name in touched or name in touched.in_imports):
        return None
    return member_miss("name", module, item.node, found, item.name or "", shared=shared)


def member_miss(
    kind: MissKind,
    module: Module,
    node: ast.AST,
    owner: Importable,
    name: str,
    *,
    shared: bool = False,
) -> Miss | None:
    if owner.has(name, set()):
        return version_miss(module, node, owner, name, owner.lacking(name))
    # Reading the whole tree is dear, and code seldom counts on a distant patch to a library.
    if isinstance(owner, TreeModule) and is_added_from_outside(module.project, owner.name, name):
        return None
    if any(may_assign(module.project.tree.searchable(x), owner.name, name) for x in _near(module)):
        return None
    if isinstance(owner, DiskModule) and not owner.is_namespace and owner.is_given(name):
        return None
    if owner.name in _FILLED_BY_EXTENSIONS and name[0].isupper():
        return None
    return _absent(kind, module, node, owner, name, shared=shared)


def _near(module: Module) -> Iterator[str]:
    """Yield the changed files, and those that are run before this one for being above it."""
    yield from filter(has_python_suffix, module.project.side.changed)
    for slash in re.finditer("^|/", module.path):
        yield from (module.path[: slash.end()] + x for x in ("__init__.py", "conftest.py"))


def version_miss(
    module: Module, node: ast.AST, owner: Importable | None, name: str, lacking: frozenset[Version]
) -> Miss | None:
    """It is proven if the environment's Python lacks the name, or every supported one does."""
    if not lacking or not (affected := tuple(x for x in _supported(module) if x in lacking)):
        return None
    if is_for_some_systems(module, node) or is_reached_conditionally(module, node, name):
        return None
    environment = environment_of(module.project.context)
    proven = affected == _supported(module) or bool(environment and environment.version in affected)
    return Miss("version", module, node, owner, name, proven, affected)


def _supported(module: Module) -> tuple[Version, ...]:
    every = supported_versions(module.project.side, module.path)
    return tuple(version for version in every if version <= max(DESCRIBED))


def _absent(
    kind: MissKind, module: Module, node: ast.AST, owner: Importable, name: str, *, shared: bool
) -> Miss | None:
    """Return a miss, unless there is reason to think that what is in sight is not the whole."""
    side, dotted = module.project.side, f"{owner.name}.{name}".lstrip(".")
    if isinstance(owner, StandardModule):
        # Older Pythons had names that typeshed has dropped.
        described = max(_supported(module), default=max(DESCRIBED)) in DESCRIBED
        return Miss(kind, module, node, owner, name, described)
    if isinstance(owner, DiskModule) and is_in_submodule(module.project, owner):
        # What is checked out need not be the commit that the tree names.
        return Miss(kind, module, node, owner, name, proven=False)
    if shared and not isinstance(owner, TreeModule):
        return Miss("package", module, node, owner, name)
    if isinstance(owner, DiskModule) and is_outdated(module, dotted.partition(".")[0], dotted):
        return None
    is_reviewed = isinstance(owner, DiskModule) and not task_of(side.context).exists
    if is_reviewed and kind != "module" and was_always_absent(side.context, dotted):
        reason = "the original imports it too, so the installed version may not be the project's"
        side.cannot_check(module.path, f"{dotted} was not checked: {reason}", blocking=False)
        return None
    if (kind == "module" or owner.is_namespace) and was_always_absent(side.context, dotted):
        return None
    return Miss(kind, module, node, owner, name)
