"""Path patterns, with the meaning that they have in .gitignore."""

from collections.abc import Callable, Sequence
from itertools import chain

from rubric.model.errors import RubricError


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Return a test of whether a path matches. With no patterns, none does."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    rooted = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
    # Brackets are a set of characters, or just a folder's name, as in `app/[id]/page.tsx`.
    both = (dict.fromkeys((x, x if "\\" in x else x.replace("[", "\\["))) for x in rooted)
    try:
        return GitIgnoreSpec.from_lines(chain.from_iterable(both)).match_file
    except ValueError as error:
        raise RubricError(f"bad path pattern: {error}") from error
