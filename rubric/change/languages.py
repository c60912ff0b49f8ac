"""Which language a file is in. A language's code is loaded only when a file of it is at issue."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TypeVar

from rubric.facts.language import Language
from rubric.model.change import FileChange
from rubric.model.context import Context, Side, memoized
from rubric.model.tree import Tree

_Facts = TypeVar("_Facts")


def is_typescript_settings(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith(".json") and name.startswith(("package.json", "tsconfig", "jsconfig"))


OWNERS: dict[str, Callable[[Tree, str], bool]] = {
    "python": Tree.is_python,
    "typescript": Tree.is_typescript,
}
"""Each package of rubric that has a `language` module, with the test for the files that it owns."""


def language_of(side: Side, path: str | None) -> Language | None:
    """Return a file's language, unless rubric does not read it or the settings leave it out."""
    chosen = side.context.settings.languages
    return next((_load(x) for x in chosen if path and OWNERS[x](side.tree, path)), None)


def languages_in(side: Side) -> list[Language]:
    chosen, tree = side.context.settings.languages, side.tree
    return [_load(name) for name in chosen if any(OWNERS[name](tree, x) for x in tree)]


@memoized
def changed_languages(context: Context) -> dict[Language, list[str]]:
    """Map each language to the changed files in it."""
    change, found = context.change, defaultdict(list)
    for file in change.files:
        if language := language_of(context.after, file.path) or language_of(
            context.before, file.old_path
        ):
            found[language].append(file.path)
    return dict(found)


def on_both_sides(
    context: Context, provider: Callable[[Language], Callable[[Side, str], _Facts | None]]
) -> Iterator[tuple[FileChange, _Facts | None, _Facts | None]]:
    """Yield a provider's facts about each changed file, with None for a side that lacks it.

    A file that does not parse on one of the sides is left out, since nothing can be compared.
    """
    for file in context.change.files:
        now = None if file.status == "deleted" else file.path
        found = {}
        for side, path in (context.before, file.old_path), (context.after, now):
            if path and (language := language_of(side, path)):
                found[side] = provider(language)(side, path)
        if found and all(facts is not None for facts in found.values()):
            yield file, found.get(context.before), found.get(context.after)


def _load(name: str) -> Language:
    language: Language = import_module(f"rubric.{name}.language").LANGUAGE
    return language
