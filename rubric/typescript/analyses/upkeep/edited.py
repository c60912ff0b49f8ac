"""The functions of product code that a patch changes the meaning of."""

from collections.abc import Iterator

from rubric.change.edits import definition_edits
from rubric.change.roles import role
from rubric.model.context import Side
from rubric.typescript.syntax.definitions import syntax_of
from rubric.typescript.syntax.nodes import FUNCTIONS, Node


def edited_functions(side: Side) -> Iterator[Node]:
    """Yield them as this side has them, with the functions inside them."""
    for file, edits in definition_edits(side.context).items():
        for edit in edits if role(side.context.change, file.path) == "code" else ():
            definition = syntax_of(edit.old if side.is_original else edit.new)
            if definition and edit.how != "same" and edit.kind != "class":
                yield from (x for node in definition.nodes for x in node.walk(*FUNCTIONS) if x.body)
