"""Where a name is defined, and whether anything uses a new definition."""

import ast
import re
from collections.abc import Iterator

from rubric.change.edits import Edit
from rubric.change.lines import module_name
from rubric.change.word_index import WordIndex
from rubric.facts.definitions import Statement
from rubric.model.context import Context, Side
from rubric.python.semantic.classes import Class
from rubric.python.semantic.decorators import altering
from rubric.python.semantic.edits import functions_of
from rubric.python.semantic.project import Located, project_of
from rubric.python.semantic.resolution import qualified_name
from rubric.python.syntax.definitions import statements_of
from rubric.python.syntax.nodes import last_word
from rubric.scope.links import has_real_base
from rubric.scope.request import is_implicit, remit_of

DEFINING = r"(?:def|class) WORD\b"


def index_of(side: Side) -> WordIndex:
    return project_of(side).index


def places_of(side: Side, name: str) -> list[Located]:
    index = project_of(side).index
    return [
        Located(module, node)
        for module in index.modules(index.matching(name, r"\b(?:def|class) +WORD\b"))
        for node in (*module.source.functions(), *module.source.nodes(ast.ClassDef))
        if node.name == name
    ]


def statements_in(side: Side, path: str) -> Iterator[Statement]:
    if module := project_of(side).module(path):
        yield from statements_of(module.source.tree)


def is_referred_to(context: Context, edit: Edit) -> bool:
    if not edit.new or _is_registered(context, edit):
        return True
    project = project_of(context.after)
    for module in project.included(project.index.files_with(edit.name)):
        own = edit.new.lines if module.path == edit.path else ()
        uses = () if module.is_test else module.source.nodes(ast.Name, ast.Attribute)
        if any(last_word(x) == edit.name and x.lineno not in own for x in uses):
            return True
    return False


def _is_registered(context: Context, edit: Edit) -> bool:
    """An unknown decorator may hand a function to a framework, which then calls it."""
    module = project_of(context.after).module(edit.path)
    nodes = functions_of(edit.new)
    names = (
        [qualified_name(module, x) for f in nodes for x in altering(module, f)] if module else []
    )
    return any(not name.startswith(("contextlib.", "functools.")) for name in names)


def is_called_by_original(context: Context, edit: Edit) -> bool:
    if edit.owner and (is_implicit(edit.name) or edit.kind == "constant"):
        return True
    if not (edit.name and edit.new):
        return False
    original = project_of(context.before).index
    if not edit.owner:
        module = re.escape(module_name(edit.path))
        imported = rf"\b{module}(?:\.| import .*\b){edit.name}\b"
        old_text = context.change.before.text(edit.file.old_path or "") or ""
        called = re.search(rf"(?<![\w.])(?<!def ){edit.name}\(", old_text)
        return bool(called or original.has_match(edit.name, imported))
    # A visitor builds the names of its methods, as in `f"visit_{kind}"`.
    prefix = edit.name.rpartition("_")[0]
    if prefix and original.has_match(f"{prefix}_", r"['\"]WORD[%{'\"]"):
        return True
    owners = [x for x in edit.new.neighbours.values() if (x.kind, x.name) == ("class", edit.owner)]
    home = project_of(context.after).module(edit.path)
    if home and any(
        Class(home, x).owner_of(edit.name, skip=1)
        for x in home.source.nodes(ast.ClassDef)
        if x.name == edit.owner
    ):
        return True
    if not any(has_real_base(owner, set()) for owner in owners):
        use = rf"\.{edit.name}\("
    elif remit_of(context).is_brief and not _is_registered(context, edit):
        use = rf"(?:\.|def ){edit.name}\("
    else:
        return True
    return original.has_match(edit.name, use)
