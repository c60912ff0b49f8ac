"""The provider of imports."""

import ast
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from rubric.change.globs import path_matcher
from rubric.environments.manifests.manifest import normal_name
from rubric.facts import imports as facts
from rubric.model.context import Side, memoized
from rubric.python.analyses.import_order.loading import target_of
from rubric.python.semantic.checking_only import is_type_checking_only
from rubric.python.semantic.modules.finder import find_outside
from rubric.python.semantic.modules.statements import imports_of
from rubric.python.semantic.modules.well_known import IMPORT_NAMES, distribution_of
from rubric.python.semantic.project import Located, Module, changed_modules, project_of


class PythonImports:
    def __init__(self, side: Side) -> None:
        self._side = side

    def __iter__(self) -> Iterator[facts.Import]:
        return (x for module in changed_modules(self._side) for x in _facts(module))

    def made_by(self, module: str) -> Iterator[facts.Import]:
        project = project_of(self._side)
        found = project.module(project.layout.find(module) or "")
        return iter(_facts(found) if found else ())

    def near(self, word: str) -> Iterator[facts.Import]:
        return (x for module in project_of(self._side).mentioning(word) for x in _facts(module))

    def module_at(self, path: str) -> str | None:
        if "/" not in path and not path.endswith(".py"):
            return None
        file = path if path.endswith(".py") else f"{path.rstrip('/*')}/__init__.py"
        return project_of(self._side).layout.module_name(file)

    def is_within(self, name: str, written: str, *, anywhere: bool) -> bool:
        patterns = (f"{written}.*", f"*.{written}.*") if anywhere else (f"{written}.*",)
        return any(fnmatchcase(f"{name}.", each) for each in patterns)

    def is_made_in(self, item: facts.Import, written: str) -> bool:
        if self.module_at(written) is not None:
            return path_matcher([written])(item.place.path)
        return self.is_within(item.importer, written, anywhere=True)

    def modules_of(self, package: str) -> Collection[str]:
        return IMPORT_NAMES.get(normal_name(package), ())

    def is_library(self, top: str) -> bool:
        return bool(distribution_of(top) or find_outside(self._side.context, top))


@memoized
def _facts(module: Module) -> list[facts.Import]:
    found = []
    has_flag = "TYPE_CHECKING" in module.source.text
    for item in imports_of(module):
        origin = item.absolute(module)
        name = ".".join(filter(None, (origin, item.name)))
        is_external = not item.level and not target_of(module, item.top, 0)
        is_module = not is_external and module.project.layout.find(name, module.path)
        found.append(
            facts.Import(
                Located(module, item.statement),
                module.name,
                origin,
                name,
                is_external=is_external,
                is_in_test=module.is_test,
                loads=name if is_module else origin,
                is_for_types=has_flag and is_type_checking_only(module.source, item.statement),
                is_statement=not isinstance(item.statement, ast.Call),
            )
        )
    return found
