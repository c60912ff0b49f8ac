"""The kinds of node and their fields, as the installed package declares them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

# A node has other things of these names.
_RENAMED = {"label": "jump_label", "children": "contents"}


class Grammar(NamedTuple):
    kinds: dict[int, str]
    fields: dict[str, tuple[str, ...]]
    """Of each kind, in the order of the bits that say which are present. In snake case."""
    every_field: frozenset[str]


@cache
def grammar_in(modules: Path) -> Grammar:
    package = modules / "typescript"
    numbered = re.findall(r'\["(\w+)"\] = (\d+)\]', _text(package / "enums/syntaxKind.js"))
    listed = re.findall(
        r"\[SyntaxKind\.(\w+)\]: \[(.*)\]", _text(package / "dist/api/node/protocol.generated.js")
    )
    fields = {
        kind: tuple(_RENAMED.get(x, x) for x in re.findall(r"\w+", _snake_case(names)))
        for kind, names in listed
    }
    # Aliases such as FirstKeyword follow the names that they repeat.
    kinds = {int(number): kind for kind, number in reversed(numbered)}
    return Grammar(kinds, fields, frozenset().union(*fields.values()))


def _snake_case(text: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", text).lower()


def _text(path: Path) -> str:
    return path.read_text("utf-8")
