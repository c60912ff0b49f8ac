"""The pages in which a project presents itself to its users."""

import re

from rubric.change.roles import is_history
from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex

_PAGE = regex(r"(?i)(?:readme[^/]*|docs?/.*\.(?:md|mdx|rst))$")
_START = regex(r"(?i)readme|docs?/")


@memoized
def pages(side: Side, folder: str) -> dict[str, str]:
    """Return the text of a project's README and pages, with those of the repository around it."""
    paths, found = side.tree.paths, set[str]()
    for top in {"", folder}:
        for entry in (x for x in paths.entries(top) if _START.match(x, len(top))):
            found.update(x for x in paths.starting_with(entry) if _PAGE.match(x, len(top)))
    return {path: side.tree.text(path) or "" for path in sorted(found) if not is_history(path)}


def left_the_manual(context: Context, folder: str, name: str) -> bool:
    """Tell whether the patch takes every mention of a name out of the project's pages."""
    spelled = re.compile(rf"\b{re.escape(name)}\b")
    was, still = (
        any(spelled.search(text) for text in pages(side, folder).values() if name in text)
        for side in (context.before, context.after)
    )
    return was and not still
