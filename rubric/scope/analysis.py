"""The questions about scope that each language answers in its own `analyses.scope`."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol

from rubric.change.edits import Edit
from rubric.change.languages import OWNERS, changed_languages, language_of, languages_in
from rubric.change.word_index import WordIndex
from rubric.facts.definitions import Definition, Statement
from rubric.facts.place import Place
from rubric.model.context import Context, Side, memoized


class Script(NamedTuple):
    """What running a new file does."""

    actions: Sequence[str]
    """The calls that it makes for their effect, by name."""
    acts_on_import: bool
    has_tests: bool
    prints: bool
    asserts: bool
    takes_input: bool
    tries_edited_code: bool
    """It imports what the patch edits, and takes nothing from outside."""


class Step(NamedTuple):
    statement: Statement
    verb: str
    word: str
    """What it calls, sets, raises or handles."""


class NewDependency(NamedTuple):
    name: str
    path: str
    line: int
    optional: bool
    """It is an extra, or a tool for development."""
    spellings: Sequence[str]
    """What a prompt may call it."""


class ScopeAnalysis(Protocol):
    DEFINING: str
    """The pattern of a function's or a class's header, for `WordIndex.matching`."""

    def index_of(self, side: Side) -> WordIndex: ...

    def places_of(self, side: Side, name: str) -> Sequence[Place]:
        """Return the functions and classes of this name, at any depth."""

    def statements_in(self, side: Side, path: str) -> Iterable[Statement]:
        """Return those of a whole file, in order."""

    def is_referred_to(self, context: Context, edit: Edit) -> bool:
        """Tell whether product code or a framework uses a new definition."""

    def is_called_by_original(self, context: Context, edit: Edit) -> bool:
        """Overrides, hooks and names that were missing are used by code that did not change."""

    def is_inert(self, context: Context, edit: Edit) -> bool:
        """Tell whether edited code is proven to do just what it did."""

    def dropped_steps(self, context: Context, edit: Edit) -> Iterable[Step]:
        """Yield each call, store, check or case that a function has lost, and no helper gained."""

    def is_formatted(self, context: Context, definition: Definition, statement: Statement) -> bool:
        """The project's formatter is not run: this is false for what it plainly would not write."""

    def script_at(self, context: Context, path: str) -> Script | None: ...

    def in_old_package(self, context: Context, path: str) -> bool:
        """Tell whether a new file lies among the original's modules."""

    def new_dependencies(self, context: Context) -> Iterable[NewDependency]:
        """Yield what is declared now, and was neither declared nor imported."""

    def new_imports(self, context: Context) -> Iterable[tuple[Place, str]]:
        """Yield the imports of packages that nothing declares, and the original did not use."""


def analysis_for(language: str) -> ScopeAnalysis:
    analysis: ScopeAnalysis = import_module(f"rubric.{language.lower()}.analyses.scope")
    return analysis


def analysis_of(context: Context, path: str) -> ScopeAnalysis | None:
    language = language_of(context.after, path) or language_of(context.before, path)
    return analysis_for(language.name) if language else None


@memoized
def analyses_of(context: Context) -> list[ScopeAnalysis]:
    """Return those of the languages that the patch changes or, if it changes no code, of all."""
    languages = changed_languages(context) or languages_in(context.before)
    return [analysis_for(language.name) for language in languages]


def homes_of(context: Context, name: str) -> list[str]:
    """Return the files that seem to define a function or a class, after the patch."""
    indexes = ((x.index_of(context.after), x.DEFINING) for x in analyses_of(context))
    return [path for index, pattern in indexes for path in index.matching(name, pattern)]


@memoized
def definitions_by_name(side: Side, path: str) -> dict[str, list[Definition]]:
    language, found = language_of(side, path), dict[str, list[Definition]]()
    definitions = language.definitions(side, path) if language else None
    for definition in (definitions or {}).values():
        found.setdefault(definition.name, []).append(definition)
    return found


@memoized
def starts_from_nothing(context: Context) -> bool:
    """Tell whether the original has no code in the patch's languages."""
    before = context.change.before
    owners = [OWNERS[x.name.lower()] for x in changed_languages(context)] or OWNERS.values()
    return not any(
        owns(before, x) and before.searchable(x).strip() for owns in owners for x in before
    )
