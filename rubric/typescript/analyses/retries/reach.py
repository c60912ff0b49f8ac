"""Which code of a changed file a patch can bear on. Both sides get the same answer."""

from rubric.change.edits import edits_of
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.typescript.syntax.nodes import FUNCTIONS, Node
from rubric.typescript.syntax.source import Source

_WORD = regex(r"[\w$]+")


def is_in_reach(node: Node) -> bool:
    """Tell whether the outermost function around a node was edited, or names what was."""
    functions = [x for x in node.lineage() if x.kind in FUNCTIONS]
    if not functions or not functions[-1].label:
        return True
    names = _edited_names(node.source)
    # A class that is new or gone is one edit, with all its members.
    return node.definition_name.partition(".")[0] in names or _spells(functions[-1], names)


@memoized
def _edited_names(source: Source) -> set[str]:
    """With those of the file's own functions and variables that use one."""
    edits = (x for x in edits_of(source.side.context) if x.changes_meaning)
    names = {side.name.lstrip("#") for edit in edits for side in edit.sides}
    holders = source.nodes(*FUNCTIONS, "VariableDeclaration", "PropertyDeclaration")
    outermost = (x for x in holders if not x.enclosing(*FUNCTIONS))
    return names | {x.label for x in outermost if _spells(x, names)}


def _spells(node: Node, names: set[str]) -> bool:
    # What a constructor sets up, any method may use.
    is_set_up = "constructor" in names and "this." in node.code
    return is_set_up or node.label in names or not names.isdisjoint(_WORD.findall(node.code))
