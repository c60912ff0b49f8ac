"""Which functions a patch can bear on, so that the other retries of a large module cost nothing.

Both sides get the same answer for code that is the same, and so their hits still pair.
"""

import ast
from itertools import chain

from rubric.change.lines import changed_lines
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.affected import reached_paths
from rubric.python.semantic.edits import edits_in, file_change
from rubric.python.semantic.project import Module, imported_paths
from rubric.python.syntax.nodes import FUNCTIONS, lines_of

DEEPEST_HELPER = 3
LONGEST_HELPER = 80
"""A simulation enters no function that is deeper or has more lines."""

_WORD = regex(r"[^\W\d]\w*")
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
    return is_edited or not _words_in(module, code).isdisjoint(_bearing(module, DEEPEST_HELPER))


def _is_on_both_sides(module: Module, node: ast.AST) -> bool:
    file, change = file_change(module), module.project.context.change
    if not (file and file.old_path) or file.status == "deleted":
        return False
    is_original = module.project.side.is_original
    other = change.after.lines(file.path) if is_original else change.before.lines(file.old_path)
    return _text_of(module, node) in "\n".join(other)


@memoized
def _bearing(module: Module, depth: int) -> frozenset[str]:
    """Return the names that may stand for something else in a module after the patch."""
    names = _altered_in(module)
    project = module.project
    imported = imported_paths(module) if depth else ()
    for other in project.index.modules(x for x in imported if x in reached_paths(project.side)):
        names |= _bearing(other, depth - 1)
    names |= {x.asname for x in module.source.nodes(ast.alias) if x.asname and x.name in names}
    for _ in range(DEEPEST_HELPER - 1 if names else 0):
        names |= {name for name, words in _links(module) if not words.isdisjoint(names)}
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


@memoized
def _links(module: Module) -> list[tuple[str, frozenset[str]]]:
    """Return each helper, constant and attribute, with the words that it is made from."""
    source = module.source
    short = (x for x in source.functions() if len(lines_of(x)) <= LONGEST_HELPER)
    found = [(x.name, _words_in(module, x)) for x in short if not x.name.startswith("__")]
    stores: list[ast.Assign | ast.AnnAssign] = [
        *source.nodes(ast.Assign),
        *source.nodes(ast.AnnAssign),
    ]
    for store in stores:
        match store.targets[0] if isinstance(store, ast.Assign) else store.target:
            case ast.Attribute(attr=name):
                found.append((name, _words_in(module, store)))
            case ast.Name(id=name) if not source.enclosing_function(store):
                found.append((name, _words_in(module, store)))
    return found


@memoized
def _words_in(module: Module, node: ast.AST) -> frozenset[str]:
    return frozenset(_WORD.findall(_text_of(module, node)))


def _text_of(module: Module, node: ast.AST) -> str:
    lines = lines_of(node)
    return "\n".join(module.source.lines[lines.start - 1 : lines.stop - 1])
