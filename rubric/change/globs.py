"""Path patterns, with the meaning that they have in .gitignore."""

import re
from collections.abc import Callable, Sequence

from rubric.model.errors import RubricError


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Return a test of whether a path matches. With no patterns, none does."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    rooted = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(x for each in rooted for x in _readings(each)).match_file
    except (ValueError, re.error) as error:
        raise RubricError(f"bad path pattern: {error}") from error


def _readings(pattern: str) -> list[str]:
    """Brackets are a set of characters, or just a folder's name, as in `app/[id]/page.tsx`."""
    if "[" not in pattern or "\\" in pattern:
        return [pattern]
    from pathspec import GitIgnoreSpec

    literal = pattern.replace("[", "\\[")
    try:
        GitIgnoreSpec.from_lines([pattern])
    except re.error:
        return [literal]
    return [pattern, literal]
