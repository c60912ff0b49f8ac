"""Which functions a patch can bear on, so that the other retries of a large module cost nothing.

Both sides get the same answer for code that is the same, and so their hits still pair.
"""

import ast
from collections.abc import Iterator
from itertools import chain

from rubric.change.lines import changed_lines
from rubric.model.context import memoized
from rubric.python.semantic.affected import reached_paths
from rubric.python.semantic.edits import edits_in, file_change
from rubric.python.semantic.project import Module, imported_paths
from rubric.python.syntax.nodes import FUNCTIONS, lines_of

DEEPEST_HELPER = 3
LONGEST_HELPER = 80
"""A simulation enters no function that is deeper or has more lines."""

_LONGEST_WHOLE = 160


def is_in_reach(module: Module, node: ast.AST) -> bool:
    """Tell whether the function around a node is edited, or names something that is.

    Of a very long function, only the node itself counts.
    """
    source = module.source
    around = (node, *source.ancestors(node))
    function = next((x for x in reversed(around) if isinstance(x, FUNCTIONS)), None)
    if function is None:
        return True
    name = source.definition_name(function)
    pieces = [x for edit in edits_in(module) for x in edit.sides if x.qualified == name]
    if min((len(x.lines) for x in pieces), default=len(lines_of(function))) > _LONGEST_WHOLE:
        is_edited, code = bool(pieces) and not _is_on_both_sides(module, node), node
    else:
        is_edited, code = bool(pieces), function
    return is_edited or not source.words_in(code).isdisjoint(_bearing(module, DEEPEST_HELPER))


def _is_on_both_sides(module: Module, node: ast.AST) -> bool:
    file, change = file_change(module), module.project.context.change
    if not (file and file.old_path) or file.status == "deleted":
        return False
    is_original = module.project.side.is_original
    other = change.after.lines(file.path) if is_original else change.before.lines(file.old_path)
    return module.source.text_of(node) in "\n".join(other)


@memoized
def _bearing(module: Module, depth: int) -> frozenset[str]:
    """Return the names that may stand for something else in a module after the patch."""
    names = _altered_in(module)
    project = module.project
    imported = imported_paths(module) if depth else ()
    for other in project.index.modules(x for x in imported if x in reached_paths(project.side)):
        names |= _bearing(other, depth - 1)
    names = module.source.with_aliases(names)
    for _ in range(DEEPEST_HELPER - 1 if names else 0):
        names |= {*_made_from(module, names)}
    return frozenset(names)


def _altered_in(module: Module) -> set[str]:
    names: set[str] = set()
    for edit in edits_in(module):
        old, new = (x.words if x else frozenset() for x in (edit.old, edit.new))
        if edit.kind == "imports":
            names |= old - new
        elif edit.kind == "statements":
            names |= old | new
        elif edit.name == "__init__":
            # What it stores is read by the other methods.
            names |= {edit.owner, *(word for word in old | new if _is_stored(module, word))}
        elif edit.kind != "function" or any(len(x.lines) <= _LONGEST_WHOLE for x in edit.sides):
            names.add(edit.name)
    return names


def _is_stored(module: Module, word: str) -> bool:
    return any(f"self.{word}" in line for line in _changed_text(module))


@memoized
def _changed_text(module: Module) -> list[str]:
    file = file_change(module)
    return [*chain(*changed_lines(module.project.context, file))] if file else []


def _made_from(module: Module, names: set[str]) -> Iterator[str]:
    """Name the helpers, constants and attributes that are made from any of these names."""
    source = module.source
    for node in source.nodes_near(*FUNCTIONS, ast.Assign, ast.AnnAssign, words=names):
        name = _name_given(module, node)
        if name and not source.words_in(node).isdisjoint(names):
            yield name


def _name_given(module: Module, node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if not name.startswith("__"):
            return name if len(lines_of(node)) <= LONGEST_HELPER else None
        case ast.Assign([ast.Attribute(attr=name), *_]) | ast.AnnAssign(ast.Attribute(attr=name)):
            return name
        case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name)):
            return None if module.source.enclosing_function(node) else name
    return None
