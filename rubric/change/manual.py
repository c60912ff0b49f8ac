"""The pages in which a project presents itself to its users."""

import re

from rubric.change.roles import is_history
from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex

_PAGE = regex(r"(?i)(?:readme[^/]*|docs?/.*\.(?:md|mdx|rst))$")


@memoized
def pages(side: Side, folder: str) -> dict[str, str]:
    """Return the text of a project's README and pages, with those of the repository around it."""
    return {
        path: side.tree.text(path) or ""
        for path in side.tree
        if _PAGE.match(path)
        or (folder and path.startswith(folder) and _PAGE.match(path, len(folder)))
        if not is_history(path)
    }


def left_the_manual(context: Context, folder: str, name: str) -> bool:
    """Tell whether the patch takes every mention of a name out of the project's pages."""
    spelled = re.compile(rf"\b{re.escape(name)}\b")
    was, still = (
        any(spelled.search(text) for text in pages(side, folder).values() if name in text)
        for side in (context.before, context.after)
    )
    return was and not still
