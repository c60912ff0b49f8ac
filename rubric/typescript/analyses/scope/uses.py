"""Where a name is defined, and whether anything uses a new definition."""

import re
from collections.abc import Iterator

from rubric.change.edits import Edit
from rubric.change.lines import module_name
from rubric.change.roles import is_test_path
from rubric.change.word_index import WordIndex
from rubric.facts.definitions import Statement
from rubric.model.context import Context, Side
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.definitions import syntax_of
from rubric.typescript.syntax.nodes import CLASSES, FUNCTIONS, TYPES, Node
from rubric.typescript.syntax.statements import statements_of

DEFINING = (
    r"(?m)\b(?:function\*?|class) +WORD\b|\bWORD\b(?::[^=\n]+)? = (?:async |function\b|[(<]|\w+ =>)"
    r"|^[ \t]+(?:[a-z]+ )*#?WORD(?:<.*>)?\((?:.*\)(?::.*)? \{|\r?$)"
)
_TYPES = (*TYPES, "EnumDeclaration")


def index_of(side: Side) -> WordIndex:
    return project_of(side).index


def places_of(side: Side, name: str) -> list[Node]:
    paths = index_of(side).matching(name, rf"{DEFINING}|\b(?:interface|type|enum) WORD\b")
    return [
        node
        for source in project_of(side).sources(paths)
        for node in source.nodes(*FUNCTIONS, *CLASSES, *_TYPES)
        if node.label == name
    ]


def statements_in(side: Side, path: str) -> Iterator[Statement]:
    if source := project_of(side).source(path):
        yield from statements_of(source.root)


def is_referred_to(context: Context, edit: Edit) -> bool:
    """An export of a package's index counts, and so does any other file that spells the name."""
    if not (new := syntax_of(edit.new)) or edit.name == "default" or _is_decorated(edit):
        return True
    if any(
        x != edit.path and not is_test_path(x)
        for x in index_of(context.after).files_with(edit.name)
    ):
        return True
    names = new.source.nodes("Identifier", "PrivateIdentifier")
    return any(x.text.lstrip("#") == edit.name and x.line not in new.lines for x in names)


def is_called_by_original(context: Context, edit: Edit) -> bool:
    if not (edit.name and edit.new):
        # A file that only passes names on goes with whatever it exports.
        return edit.kind == "imports"
    original = index_of(context.before)
    if not edit.owner:
        old_text = context.change.before.text(edit.file.old_path or "") or ""
        called = re.search(rf"(?<![\w.])(?<!function ){re.escape(edit.name)}\(", old_text)
        module = re.escape(module_name(edit.path))
        imported = rf"\bWORD\b[^{{}}]*\}} (?:from |= require\()\S*\b{module}\b"
        return bool(called or original.has_match(edit.name, imported))
    if edit.name == "constructor" or edit.kind == "constant" or _is_decorated(edit):
        return True
    owner = edit.new.neighbours.get(("", edit.owner, "class"))
    # A base may be a library's, which calls what it likes.
    is_hook = owner and owner.bases and not edit.new.is_private
    return bool(is_hook or original.has_match(edit.name, r"\.WORD\("))


def _is_decorated(edit: Edit) -> bool:
    new = syntax_of(edit.new)
    return bool(new and new.nodes[0].is_decorated)
