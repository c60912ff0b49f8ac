"""The third-party packages that a patch brings into a project."""

from collections.abc import Iterator

from rubric.change.languages import changed_languages
from rubric.facts.place import Place
from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.scope.analysis import NewDependency, analysis_for

# Most patches change none of these, and so never load what reads manifests.
_MAY_DECLARE = {
    "python": regex(r"(?:\.(?:toml|cfg|txt|in|pip)|environment\.ya?ml|setup\.py|Pipfile)$"),
    "typescript": regex(r"(?:^|/)package\.json$"),
}


def new_dependencies(context: Context) -> Iterator[NewDependency]:
    """Yield what is declared now, and was neither declared nor imported."""
    for language in context.settings.languages:
        if any(map(_MAY_DECLARE[language].search, context.after.changed)):
            yield from analysis_for(language).new_dependencies(context)


def new_imports(context: Context) -> Iterator[tuple[Place, str]]:
    """Yield the imports of packages that nothing declares, and that the original did not use."""
    for language in changed_languages(context):
        yield from analysis_for(language.name).new_imports(context)
