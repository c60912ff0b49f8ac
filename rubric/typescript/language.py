"""TypeScript's providers, for JavaScript too. Each loads its analysis when it is first asked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rubric.change.roles import role
from rubric.facts.definitions import Definitions
from rubric.facts.imports import Imports
from rubric.facts.language import Language
from rubric.facts.retries import Retry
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


def _retries(side: Side) -> Sequence[Retry[Any]]:
    from rubric.typescript.analyses.retries.finding import retries_in

    return retries_in(side)


def _without_retries(side: Side) -> Sequence[str] | None:
    from rubric.typescript.analyses.retries.signs import without_retries

    return without_retries(side)


def _imports(side: Side) -> Imports:
    from rubric.typescript.analyses.loading.provider import TypeScriptImports

    return TypeScriptImports(side)


LANGUAGE = Language(
    name="TypeScript",
    definitions=_definitions,
    retries=_retries,
    without_retries=_without_retries,
    imports=_imports,
)
