"""The lines, in code, docs and deployment files, that spell a route, an option or a variable."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.change.roles import is_history, role
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex

_READABLE = regex(
    r"\.(?:pyw?|mdx?|rst|txt|adoc|ya?ml|toml|ini|cfg|conf|json|env|sh|bash|ps1|bat|tf|nix|service"
    r"|html?|j2|jinja2?|[cm]?[jt]sx?|vue|svelte|http|example|sample|template)$"
    r"|(?:^|/)(?:[^./]+|\.env[^/]*|Dockerfile[^/]*)$"
)
# Plans, decisions and recordings are dated. Nobody brings them up to date.
_DATED = regex(
    r"(?i)(?:^|/)(?:archived?|adrs?|decisions|plans?|specs?|rfcs?|proposals|blog|cassettes"
    r"|node_modules)/|\d{4}-\d\d-\d\d"
)
_COMMENT = regex(r"\s*(?:#|//|/?\*|<!--)")
_LARGEST = 1_000_000
_LONGEST_LINE = 1000


class User(NamedTuple):
    path: str
    text: str
    """The line, after those that it continues."""
    place_now: tuple[str, int] | None
    """None if the patch changed or removed the line."""
    does: Literal["describes", "uses", "sets"]
    breaks: bool = False
    """It is run, and is sure to fail."""


def users_of(context: Context, word: str, pattern: str) -> Iterator[User]:
    """Yield the lines of the original that match a pattern, which needs `word` to."""
    change, wanted, matcher = context.change, word.encode(), re.compile(pattern)
    for path in _searched(context):
        context.deadline.check()
        if wanted not in _content(context, path):
            continue
        file, purpose = change.by_old_path.get(path), role(change, path)
        lines = change.before.lines(path) if purpose != "generated" else []
        for number, line in enumerate(lines, 1):
            if word not in line or not matcher.search(line[:_LONGEST_LINE]):
                continue
            place: tuple[str, int] | None = path, number
            if file:
                is_gone = file.status == "deleted" or number in file.removed_lines
                place = None if is_gone else (file.path, file.new_line(number))
            is_prose = purpose == "docs" or _COMMENT.match(line)
            yield User(path, _continued(lines, number), place, "describes" if is_prose else "uses")


def _continued(lines: list[str], number: int) -> str:
    start = number - 1
    while start and lines[start - 1].endswith("\\"):
        start -= 1
    return " ".join(lines[start:number])[-_LONGEST_LINE:]


@memoized
def _content(context: Context, path: str) -> bytes:
    tree = context.change.before
    return tree.searchable(path) if tree[path].size <= _LARGEST else b""


@memoized
def _searched(context: Context) -> list[str]:
    tree = context.change.before
    return [
        path
        for path in tree
        if _READABLE.search(path) and not (is_history(path) or _DATED.search(path))
        if not context.is_excluded(path)
    ]
