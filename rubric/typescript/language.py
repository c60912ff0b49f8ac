"""TypeScript's providers, for JavaScript too. Each loads its analysis when it is first asked."""

from rubric.change.roles import role
from rubric.facts.definitions import Definitions
from rubric.facts.language import Language
from rubric.model.context import Side


def _definitions(side: Side, path: str) -> Definitions | None:
    from rubric.typescript.semantic.project import project_of
    from rubric.typescript.syntax.definitions import definitions_of

    is_written = role(side.context.change, path) != "generated"
    source = project_of(side).source(path) if is_written else None
    return definitions_of(source) if source else None


LANGUAGE = Language(
    name="TypeScript",
    definitions=_definitions,
)
