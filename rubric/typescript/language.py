"""TypeScript's providers, for JavaScript too. Each loads its analysis when it is first asked."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rubric.change.roles import is_test_path, role
from rubric.facts.definitions import Definitions
from rubric.facts.imports import Imports
from rubric.facts.language import Language
from rubric.facts.retries import Retry
from rubric.facts.symbols import Snapshot
from rubric.facts.tests import TestCase
from rubric.model.context import Side

if TYPE_CHECKING:
    from rubric.scope.analysis import ScopeAnalysis
    from rubric.typescript.analyses import scope

    # rubric.scope loads this by name, so only here can its shape be checked.
    _SCOPE: ScopeAnalysis = scope


def _definitions(side: Side, path: str) -> Definitions | None:
    from rubric.typescript.semantic.project import project_of
    from rubric.typescript.syntax.definitions import definitions_of

    is_written = role(side.context.change, path) != "generated"
    source = project_of(side).source(path) if is_written else None
    return definitions_of(source) if source else None


def _exports(side: Side, packages: Sequence[str]) -> Snapshot:
    from rubric.typescript.analyses.api.snapshot import take

    return take(side, packages)


def _retries(side: Side) -> Sequence[Retry[Any]]:
    from rubric.typescript.analyses.retries.finding import retries_in

    return retries_in(side)


def _without_retries(side: Side) -> Sequence[str] | None:
    from rubric.typescript.analyses.retries.signs import without_retries

    return without_retries(side)


def _imports(side: Side) -> Imports:
    from rubric.typescript.analyses.loading.provider import TypeScriptImports

    return TypeScriptImports(side)


def _tests(side: Side, path: str) -> Mapping[str, TestCase] | None:
    if not is_test_path(path):
        return {}
    from rubric.typescript.analyses.testing.provider import tests_in
    from rubric.typescript.semantic.project import project_of

    source = project_of(side).source(path)
    return tests_in(source) if source else None


LANGUAGE = Language(
    name="TypeScript",
    definitions=_definitions,
    tests=_tests,
    retries=_retries,
    without_retries=_without_retries,
    imports=_imports,
    exports=_exports,
)
