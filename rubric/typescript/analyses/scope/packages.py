"""The npm packages that a patch brings into a project."""

import posixpath
from collections.abc import Iterator

from rubric.model.context import Context, Side
from rubric.scope.analysis import NewDependency
from rubric.typescript.semantic.affected import files_importing
from rubric.typescript.semantic.imports import imports_in
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.packages import is_builtin, package_name, packages_in
from rubric.typescript.semantic.project import product_sources
from rubric.typescript.syntax.nodes import Node

_IN_THE_TREE = ("workspace:", "file:", "link:", "portal:")


def new_dependencies(context: Context) -> Iterator[NewDependency]:
    known = _declared(context.before) | {x.name for x in packages_in(context.after)}
    changed = (x for x in packages_in(context.after) if x.path in context.change.by_path)
    for item in (item for package in changed for item in package.dependencies.values()):
        # The types of a package that is in use already are no new code to trust.
        typed = item.name.removeprefix("@types/")
        is_known = item.name in known or typed in known or typed == "node"
        is_own = item.wanted.startswith(_IN_THE_TREE)
        if not (is_known or is_own or files_importing(context.before, typed)):
            is_optional = item.section != "dependencies"
            spellings = item.name, posixpath.basename(item.name)
            yield NewDependency(item.name, item.path, item.line, is_optional, spellings)


def new_imports(context: Context) -> Iterator[tuple[Node, str]]:
    side = context.after
    known = _declared(context.before) | _declared(side) | {x.name for x in packages_in(side)}
    for source in product_sources(side):
        for node, specifier in imports_in(source):
            name = None if is_builtin(specifier.text) else package_name(specifier.text)
            if not name or name in known or not source.is_written(specifier):
                continue
            is_own = module_path(side, source.path, specifier.text)
            if not (
                is_own or node.enclosing("TryStatement") or files_importing(context.before, name)
            ):
                yield specifier, name


def _declared(side: Side) -> set[str]:
    return {name for package in packages_in(side) for name in package.dependencies}
