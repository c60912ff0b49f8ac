"""What the security rules report, in one shape, so that a suppression of any can be seen."""

import ast
from typing import Any, NamedTuple

from rubric.facts.weaknesses import graded
from rubric.model.finding import Hit
from rubric.python.semantic.project import Module


class Weakness(NamedTuple):
    module: Module
    node: ast.AST
    name: str
    """A word for the value or setting at fault."""
    what: str
    """A clause that says what is there, such as "`verify=False` turns off the check"."""
    is_proven: bool = False
    asked_to_fix: bool = False
    definition: str | None = None
    """The function that it belongs to, if that is not the one around `node`."""
    is_note: bool = False
    cause: str = ""

    def hit(self, message: str, hint: str, **more: Any) -> Hit:
        source = self.module.source
        definition = self.definition or source.definition_name(self.node)
        line, span = source.place(self.node)
        fields = graded(
            message,
            definition,
            self.name,
            is_proven=self.is_proven,
            asked_to_fix=self.asked_to_fix,
            is_note=self.is_note,
        )
        fields["cause"] = f"security:{self.cause or (self.module.path, line, span)}"
        return self.module.hit(self.node, hint=hint, **fields | more)
