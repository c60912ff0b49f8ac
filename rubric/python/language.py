"""Python's providers. Each loads its analysis when it is first asked."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rubric.facts.definitions import Definitions
from rubric.facts.imports import Imports
from rubric.facts.language import Language
from rubric.facts.retries import Retry
from rubric.facts.symbols import Snapshot
from rubric.facts.tests import TestCase
from rubric.model.context import Side
from rubric.python.semantic.project import holds_tests, project_of
from rubric.python.syntax.definitions import definitions_of

if TYPE_CHECKING:
    from rubric.python.analyses import scope
    from rubric.scope.analysis import ScopeAnalysis

    # rubric.scope loads this by name, so only here can its shape be checked.
    _SCOPE: ScopeAnalysis = scope


def _definitions(side: Side, path: str) -> Definitions | None:
    module = project_of(side).module(path)
    return definitions_of(module.source) if module else None


def _imports(side: Side) -> Imports:
    from rubric.python.analyses.import_order.provider import PythonImports

    return PythonImports(side)


def _exports(side: Side, packages: Sequence[str]) -> Snapshot:
    from rubric.python.analyses.api.snapshot import take

    return take(project_of(side), packages)


def _retries(side: Side) -> Sequence[Retry[Any]]:
    from rubric.python.analyses.retries.finding import retries_in

    return retries_in(side)


def _without_retries(side: Side) -> Sequence[str] | None:
    from rubric.python.analyses.retries.signs import without_retries

    return without_retries(side)


def _tests(side: Side, path: str) -> Mapping[str, TestCase] | None:
    if (module := project_of(side).module(path)) is None or not holds_tests(module):
        return {} if module else None
    from rubric.python.analyses.testing.provider import PythonTest
    from rubric.python.analyses.testing.suite import functions_in

    return {name: PythonTest(test) for name, test in functions_in(module).items()}


LANGUAGE = Language(
    name="Python",
    definitions=_definitions,
    imports=_imports,
    exports=_exports,
    retries=_retries,
    without_retries=_without_retries,
    tests=_tests,
)
