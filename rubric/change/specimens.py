"""Code that tests feed to the product as data, and that may well be faulty on purpose."""

import re

from rubric.change.roles import is_test_path
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex

_FOLDER = regex(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e)/(?:[^/]+/)*?(fixtures?|artifacts|samples|data)/"
    r"|(?:^|/)(__fixtures__|test_?data)/"
)
_IMPORTING = r"""(?m)^.*(?:\b(?:from|import|require)\b.*\bNAME\b|["'][\w.]*\.NAME\.\w)"""


def is_specimen(context: Context, path: str) -> bool:
    found = _FOLDER.search(path)
    return bool(found and _holds_data(context, path[: found.end()], found[1] or found[2]))


@memoized
def _holds_data(context: Context, folder: str, name: str) -> bool:
    """A folder that is imported holds helpers. One that mirrors the product's holds its tests."""
    tree, importing = context.change.after, re.compile(_IMPORTING.replace("NAME", name).encode())
    for path in (x for x in tree if not x.startswith(folder)):
        if not (tree.is_python(path) or tree.is_typescript(path)):
            continue
        if not is_test_path(path):
            if name in path.split("/") and not _FOLDER.search(path):
                return False
        elif name.encode() in (text := tree.searchable(path)) and importing.search(text):
            return False
    return True
