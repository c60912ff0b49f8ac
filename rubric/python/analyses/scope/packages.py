"""The third-party packages that a patch brings into a project."""

import ast
import sys
from collections.abc import Iterator

from rubric.model.context import Context, Side
from rubric.python.semantic.dependencies import manifest_at, manifests
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.modules.providers import may_provide
from rubric.python.semantic.modules.statements import is_imported
from rubric.python.semantic.modules.well_known import IMPORT_NAMES
from rubric.python.semantic.project import Located, changed_modules, project_of
from rubric.scope.analysis import NewDependency


def _names_of(distribution: str) -> tuple[str, ...]:
    """Return what a distribution may be called in an import."""
    return (distribution.replace("-", "_"), *IMPORT_NAMES.get(distribution, ()))


def _declared(side: Side) -> set[str]:
    return {item.name for manifest in manifests(side) for item in manifest.dependencies}


def new_dependencies(context: Context) -> Iterator[NewDependency]:
    changed = (manifest_at(context.after, path) for path in context.after.changed)
    listed = [item for manifest in changed if manifest for item in manifest.dependencies]
    if not listed:
        return
    own = (manifest_at(context.before, path) for path in context.before.changed)
    known = _declared(context.before) | {x.name for old in own if old for x in old.dependencies}
    known |= {manifest.project for manifest in manifests(context.after)}
    for item in listed:
        if item.name not in known and not any(
            is_imported(context.before, name) for name in _names_of(item.name)
        ):
            yield NewDependency(
                item.name, item.path, item.line, item.optional, _names_of(item.name)
            )


def new_imports(context: Context) -> Iterator[tuple[Located, str]]:
    declared = _declared(context.before) | _declared(context.after)
    layout = project_of(context.after).layout
    for module in changed_modules(context.after):
        added = context.change.by_path[module.path].added_lines
        named: list[tuple[ast.stmt, str]] = [
            *((node, x.name) for node in module.source.nodes(ast.Import) for x in node.names),
            *(
                (n, n.module)
                for n in module.source.nodes(ast.ImportFrom)
                if n.module and not n.level
            ),
        ]
        for node, name in () if module.is_test else named:
            top = name.partition(".")[0]
            if node.lineno not in added or top in sys.stdlib_module_names:
                continue
            provided = layout.find(top, module.path) or any(may_provide(x, top) for x in declared)
            known = provided or is_imported(context.before, top)
            if not (known or is_guarded(module, node, ImportError, top)):
                yield Located(module, node), top
