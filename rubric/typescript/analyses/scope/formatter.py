"""Whether a new layout may be the work of the project's own formatter."""

import re
from typing import NamedTuple

from rubric.facts.definitions import Definition, Statement
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.typescript.syntax.definitions import node_of

_SET_UP_IN = regex(
    r"(?:^|/)(?:\.prettierrc[\w.]*|prettier\.config\.\w+|biome\.jsonc?|\.?dprint\.jsonc?"
    r"|\.oxfmtrc\.jsonc?|deno\.jsonc?)$"
)
_DECLARED = regex(r'"(?:prettier|@biomejs/biome|oxfmt|dprint)":')
_LINTS_STYLE = regex(r'"(?:standard|xo|gts|@stylistic/[\w-]+|@antfu/eslint-config)":')
_SHARED = regex(
    r"""["']?(?:extends|prettier)["']?: \[?\s*["'][@a-z./]|\b(?:import|require)\b.*config"""
)
_SINGLE_QUOTES = regex(r"(?i)singleQuote\W+true|quoteStyle\W+\w*single")
_NO_SEMICOLONS = regex(r"(?i)\bsemi(?:Colons)?\W+(?:false|as.?needed|asi)")
_END_IN_SEMICOLON = (
    "VariableStatement",
    "ExpressionStatement",
    "ReturnStatement",
    "ImportDeclaration",
)


class FormatterStyle(NamedTuple):
    """None is a choice that cannot be read."""

    quote: str | None
    semicolons: bool | None


@memoized
def _style_of(context: Context, path: str) -> FormatterStyle | None:
    """Return None if the original sets up no formatter for a file."""
    before = context.change.before
    above = [x for x in _settings_files(context) if path.startswith(x[: x.rfind("/") + 1])]
    manifests = "\n".join(before.text(x) or "" for x in above if x.endswith("package.json"))
    own = [before.text(x) or "" for x in above if not x.endswith("package.json")]
    if not (own or _DECLARED.search(manifests)):
        return FormatterStyle(None, None) if _LINTS_STYLE.search(manifests) else None
    text = "\n".join((*own, *re.findall(r'"prettier": (?:\{[^}]*|"[@a-z.].*)', manifests)))
    if _SHARED.search(text) or len(own) > 1:
        return FormatterStyle(None, None)
    return FormatterStyle(
        "'" if _SINGLE_QUOTES.search(text) else '"', not _NO_SEMICOLONS.search(text)
    )


@memoized
def _settings_files(context: Context) -> list[str]:
    return [x for x in context.change.before if x.endswith("package.json") or _SET_UP_IN.search(x)]


def is_formatted(context: Context, definition: Definition, statement: Statement) -> bool:
    node = node_of(statement)
    if not (style := _style_of(context, node.path)):
        return False
    if node.kind in _END_IN_SEMICOLON and style.semicolons not in (None, node.code.endswith(";")):
        return False
    strings = (x for x in node.walk("StringLiteral") if x.line in statement.lines)
    plain = (x for x in strings if x.holder.kind != "JsxAttribute")
    return not style.quote or all(style.quote in x.code for x in plain)
