"""The retries that a patch can bear on, in any language."""

from collections.abc import Callable, Iterable, Iterator

from rubric.change.languages import changed_languages
from rubric.facts.place import Place
from rubric.facts.retries import Retry
from rubric.model.context import Side
from rubric.model.finding import Hit


def retries_of(side: Side) -> list[Retry[Place]]:
    providers = (language.retries for language in changed_languages(side.context))
    return [retry for provide in providers for retry in provide(side)]


def faults(side: Side, find: Callable[[Retry[Place]], Iterable[Hit]]) -> Iterator[Hit]:
    """Yield what `find` holds against each retry. A helper's own fault is reported once, in it."""
    for retry in retries_of(side):
        own = list(find(retry))
        if own and retry.helper and (shared := list(find(retry.helper))):
            own = shared if retry.helper.is_reached else []
        yield from own
