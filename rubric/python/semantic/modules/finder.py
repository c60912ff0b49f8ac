"""Finds what an import means: in the project, the standard library or the environment."""

import ast
import sys
from functools import partial

from rubric.environments.environment import environment_of
from rubric.model.context import Context, memoized
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.modules.importable import Either, FileModule, Importable, either
from rubric.python.semantic.modules.in_tree import TreeModule, outside_tree, tree_module
from rubric.python.semantic.modules.installed import installed_module
from rubric.python.semantic.modules.providers import may_come_from_elsewhere
from rubric.python.semantic.modules.standard import standard_module
from rubric.python.semantic.modules.submodules import from_submodule
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.resolution import module_named


@memoized
def as_importable(module: Module) -> TreeModule:
    """Return a module as importers see it, which is also what resolves its own imports."""
    return TreeModule(module.project, module.name, module.path, partial(find_top, module))


def importable_named(importer: Module, node: ast.AST) -> Importable | None:
    """Return the module that an expression is known to be, as importers see it."""
    if (named := module_named(importer, node)) is None:
        return None
    if named.path not in importer.project.tree:
        top, _, below = named.name.partition(".")
        return (found := find_top(importer, top)) and found.descend(below)
    if isinstance(rivals := find_top(importer, named.name.rpartition(".")[2]), Either):
        return rivals
    return None if named.is_stub else as_importable(named)


@memoized
def find_top(importer: Module, name: str) -> Importable | None:
    """Return a top-level module, or None if nothing in sight provides it."""
    project, layout = importer.project, importer.project.layout
    path = layout.find(name, importer.path)
    # A script that is named after the library that it uses does not mean itself.
    if path == importer.path and not importer.is_package:
        path = None
    if path is None or (path.endswith("/") and not _holds_code(project, path)):
        return find_outside(project.context, name) or _on_a_custom_path(importer, name)
    own = tree_module(project, name, path, partial(find_top, importer))
    in_root = folder_of(path.removesuffix("/__init__.py")) in layout.roots
    is_sure = path.endswith("/__init__.py") or in_root
    if is_sure and not own.is_namespace and name not in sys.stdlib_module_names:
        return own
    # A plain folder such as `alembic/`, or a script's neighbour, may give way to a library.
    outside = find_outside(project.context, name)
    if outside and own.is_namespace and not outside.is_namespace:
        return outside
    absent = outside is None and may_come_from_elsewhere(importer, name)
    return either((own, Importable(name) if absent and own.is_namespace else outside))


@memoized
def find_outside(context: Context, name: str) -> Importable | None:
    """Return a top-level module of the standard library or the environment."""
    standard = standard_module(context, name)
    environment = environment_of(context)
    if environment is None or (standard and environment.version not in standard.lacking(None)):
        return standard
    # setuptools brings back `distutils`, and other packages bring back other modules.
    if name == "distutils" and "setuptools" in environment.distributions:
        return Importable(name)
    find = partial(find_outside, context)
    return installed_module(context, environment, name, find) or standard


def is_installed(importer: Module, name: str) -> bool:
    """Tell whether a top-level name comes from the environment, and from nowhere else."""
    context = importer.project.context
    if standard_module(context, name) or (outside := find_outside(context, name)) is None:
        return False
    return find_top(importer, name) is outside


def _on_a_custom_path(importer: Module, name: str) -> Importable | None:
    """Scripts, test runners and PYTHONPATH can put any of the tree's folders on the path."""
    project, layout = importer.project, importer.project.layout
    alters_path = "sys.path" in importer.source.text
    for path in filter(project.tree.is_python, project.tree.paths.containing(f"/{name}")):
        for ending in (f"/{name}.py", f"/{name}/"):
            if (index := path.find(ending)) >= 0 and path != importer.path:
                folder = path[: index + 1]
                is_near = importer.path.startswith(folder) and not _runs_as_a_part(importer)
                if alters_path or is_near or not layout.is_package(folder):
                    return Importable(name)
    folders = dict.fromkeys((folder_of(importer.path), *layout.roots))
    find = partial(find_top, importer)
    found = (outside_tree(project, folder + name, name, find) for folder in folders)
    # A submodule's folder is often named after the package that it holds.
    inner = from_submodule(project, name, find)
    return inner if isinstance(inner, FileModule) else next(filter(None, found), inner)


def _runs_as_a_part(module: Module) -> bool:
    """A module that imports from its own package, and is no script, cannot see its neighbours."""
    if module.is_test or "__main__" in module.source.text:
        return False
    package = module.name.partition(".")[0]
    origins = (x for x in module.source.tree.body if isinstance(x, ast.ImportFrom))
    return any(x.level or (x.module or "").partition(".")[0] == package for x in origins)


@memoized
def _holds_code(project: Project, folder: str) -> bool:
    return any(project.layout.python_paths_in(folder))
