"""Code in git submodules. It is not in the tree, so it is read where it is checked out."""

import posixpath
import re
from pathlib import Path

from rubric.environments.disk import entries_of
from rubric.environments.manifests.manifest import normal_name
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.model.tree import is_tree_path
from rubric.python.semantic.modules.importable import Find, Importable
from rubric.python.semantic.modules.installed import DiskModule, module_in
from rubric.python.semantic.modules.providers import may_provide
from rubric.python.semantic.project import Project

_PATH = regex(r'^[ \t]*path[ \t]*=[ \t]*"?(.+?)/?"?[ \t]*$', re.MULTILINE)


@memoized
def submodules(project: Project) -> dict[str, Path | None]:
    """Map the path of each to its folder on disk, or to None if it is not checked out."""
    root = project.context.change.root
    paths = filter(is_tree_path, _PATH.findall(project.tree.text(".gitmodules") or ""))
    return {
        path: root / path if root and entries_of(root / path) else None
        for path in paths
        if not project.layout.has_folder(f"{path}/")
    }


def submodule_at(project: Project, path: str, name: str, find: Find) -> Importable | None:
    """Return a submodule that is itself imported as a package."""
    if path not in submodules(project):
        return None
    folder = submodules(project)[path]
    return (folder and module_in(project.context, folder.parent, name, find)) or Importable(name)


def from_submodule(project: Project, top: str, find: Find) -> Importable | None:
    """Return a top-level module of a submodule, which may be put on the path or installed."""
    for path, folder in submodules(project).items():
        for root in (folder, folder / "src", folder / "python") if folder else ():
            if (found := module_in(project.context, root, top, find)) and not found.is_namespace:
                return found
        if may_provide(normal_name(posixpath.basename(path)), top):
            return Importable(top)
    return None


def is_in_submodule(project: Project, module: DiskModule) -> bool:
    folders = filter(None, submodules(project).values())
    return any(map(Path(str(module.location)).is_relative_to, folders))
