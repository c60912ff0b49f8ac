"""An installed package that is not the version the project asks for proves nothing."""

import ast
from collections.abc import Iterable

from rubric.environments.environment import Distribution, environment_of
from rubric.environments.manifests.locks import locked_for
from rubric.model.context import memoized
from rubric.python.semantic.library import LibraryModule, is_standard
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.modules.providers import dependencies_of, installed_providers
from rubric.python.semantic.project import Module


def is_outdated(user: Module, top: str, subject: str) -> bool:
    """Tell whether a package is of another version. If so, `subject` is listed as unchecked."""
    side, difference = user.project.side, version_difference(user, top)
    if difference and not side.is_original:
        side.cannot_check(user.path, f"{subject} was not checked: {difference}", blocking=False)
    return bool(difference)


def is_from_outdated(user: Module, node: ast.AST, homes: Iterable[Module], subject: str) -> bool:
    """The same, for what would be defined in one of these modules, or is reached through a package.

    Another version may hand out the classes of some other package under the same names.
    """
    tops = [x.top for x in homes if isinstance(x, LibraryModule) and not is_standard(x)]
    tops += (path.partition(".")[0] for path in library_paths(user, node) if path)
    return any(is_outdated(user, top, subject) for top in dict.fromkeys(tops))


@memoized
def version_difference(user: Module, top: str) -> str | None:
    installed = installed_providers(environment_of(user.project.context), top)
    return next(filter(None, (_difference(user, x) for x in installed if x.version)), None)


def _difference(user: Module, installed: Distribution) -> str | None:
    locked = [x for x in locked_for(user.project.side, user.path) if x.name == installed.name]
    declared = [x for x in dependencies_of(user) if x.name == installed.name]
    pinned = [x for x in declared if "==" in x.requirement.partition(";")[0]]
    for wanted in (locked, pinned, declared):
        if wanted and not any(x.accepts(installed.version) for x in wanted):
            return (
                f"the installed {installed.name} {installed.version} differs from "
                f"{wanted[0].requirement} in {wanted[0].path}"
            )
    return None
