"""Whether a new layout may be the work of the project's own formatter."""

import re
from typing import NamedTuple

from rubric.facts.definitions import Definition, Statement
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex

_SET_UP_IN = regex(
    r"(?:pyproject\.toml|\.?ruff\.toml|tox\.ini|\.pre-commit-config\.yaml|Makefile|[jJ]ustfile"
    r"|noxfile\.py|AGENTS\.md|CLAUDE\.md|CONTRIBUTING\.md|\.github/workflows/[^/]+)"
)
_FORMATTER = regex(
    r"^\[(?:tool\.black|(?:tool\.ruff\.)?format)\]|\bruff[ -]format\b|\bid: black\b"
    r"|\bblack (?:\.|--check|src\b)",
    re.MULTILINE,
)
_WIDTH = regex(r"line-length[ =]+(\d{2,3})\b")
_OTHER_QUOTES = regex(r"""quote-style *= *["'](?:single|preserve)|skip-string-normalization""")
_TEXT = regex(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*""")
_CRAMPED = regex(r";|,[^\s)\]]|[(\[] |\S {2,}\S|\w(?:[=!]=|[-+]=)\w|^\s*[\w.]+=\S.*[^,]$")


class FormatterStyle(NamedTuple):
    """That of black and of ruff, which have little else to set."""

    width: int
    wants_double_quotes: bool


@memoized
def _style_of(context: Context) -> FormatterStyle | None:
    """Return None if the original sets up no formatter."""
    before = context.change.before
    paths = filter(_SET_UP_IN.fullmatch, before.paths.near_top(2))
    text = "\n".join(before.text(path) or "" for path in paths)
    if not _FORMATTER.search(text):
        return None
    return FormatterStyle(
        max(map(int, _WIDTH.findall(text)), default=88), not _OTHER_QUOTES.search(text)
    )


def is_formatted(context: Context, definition: Definition, statement: Statement) -> bool:
    if not (style := _style_of(context)):
        return False
    lines = [definition.file_lines[number - 1] for number in statement.lines]
    if (len(lines[0]) - len(lines[0].lstrip(" "))) % 4:
        return False
    if any('"""' in line for line in lines):
        return True
    texts = [text for line in lines for text in _TEXT.findall(line)]
    if style.wants_double_quotes and any(x[:1] == "'" and '"' not in x for x in texts):
        return False
    code = [_TEXT.sub(lambda found: '""' if found[1] else "", line).rstrip() for line in lines]
    fits = all(len(line) <= style.width for line in code)
    return fits and not _CRAMPED.search(code[0])
