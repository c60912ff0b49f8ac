"""What the security rules report, in one shape."""

from typing import Any, NamedTuple

from rubric.facts.weaknesses import graded
from rubric.model.finding import Hit
from rubric.typescript.syntax.nodes import Node


class Weakness(NamedTuple):
    node: Node
    name: str
    """A word for the value or setting at fault."""
    what: str
    """A clause that says what is there."""
    is_proven: bool = False
    asked_to_fix: bool = False
    is_note: bool = False
    more: dict[str, Any] = {}  # noqa: RUF012
    """Further fields of its hit."""

    def hit(self, harm: str, hint: str) -> Hit:
        fields = graded(
            f"{self.what}, {harm}",
            self.node.definition_name,
            self.name,
            is_proven=self.is_proven,
            asked_to_fix=self.asked_to_fix,
            is_note=self.is_note,
        )
        return self.node.hit(hint=hint, **fields | self.more)
