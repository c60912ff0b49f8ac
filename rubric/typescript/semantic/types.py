"""The types of expressions, as the compiler has them."""

from dataclasses import dataclass
from typing import Any

from rubric.model.context import memoized
from rubric.typescript.semantic.program import Program, program_of
from rubric.typescript.syntax.nodes import Node

_FLAGS = {
    "any": 1 << 0,
    "unknown": 1 << 1,
    "undefined": 1 << 2 | 1 << 4,
    "null": 1 << 3,
    "string": 1 << 5 | 1 << 10 | 1 << 22 | 1 << 23,
    "number": 1 << 6 | 1 << 7 | 1 << 11 | 1 << 12,
    "boolean": 1 << 8 | 1 << 13,
    "literal": 1 << 10 | 1 << 11 | 1 << 12 | 1 << 13 | 1 << 15 | 1 << 16,
    "never": 1 << 18,
    "object": 1 << 20,
    "union": 1 << 27,
    "intersection": 1 << 28,
}
_UNTRUNCATED = 1


@dataclass(frozen=True)
class Type:
    """What comes from a package that is not installed is `any`."""

    program: Program
    id: int
    flags: int

    @classmethod
    def of(cls, program: Program, reply: dict[str, Any]) -> "Type":
        return cls(program, reply["id"], reply["flags"])

    def is_(self, *kinds: str) -> bool:
        """Tell whether it is of one of the kinds in `_FLAGS`. `void` counts as `undefined`."""
        return any(self.flags & _FLAGS[kind] for kind in kinds)

    @property
    def text(self) -> str:
        written = self.program.ask("typeToString", type=self.id, flags=_UNTRUNCATED)
        return str(written).replace(f"{self.program.mount}/", "")

    @property
    def alternatives(self) -> list["Type"]:
        """The members of a union, or else the type itself."""
        return self.parts if self.is_("union") else [self]

    @property
    def parts(self) -> list["Type"]:
        """Of a union or an intersection."""
        return [
            Type.of(self.program, x) for x in self.program.ask("getTypesOfType", objectId=self.id)
        ]

    @property
    def bound(self) -> "Type":
        """What `this` or a type parameter is known to be, or else the type itself."""
        is_known = self.is_("object", "string", "number", "boolean")
        reply = not is_known and self.program.ask("getBaseConstraintOfType", type=self.id)
        return Type.of(self.program, reply) if reply else self

    @property
    def name(self) -> str:
        """Of its class or interface, such as `Promise`."""
        return str(self._symbol.get("name", ""))

    @property
    def files(self) -> list[str]:
        """The compiler's names for those that declare it."""
        return [x.split(".", 3)[3] for x in self._symbol.get("declarations") or ()]

    @property
    def declarations(self) -> list[Node]:
        """Those that are in the tree."""
        return list(filter(None, map(self.program.node, self._symbol.get("declarations") or ())))

    @property
    def _symbol(self) -> dict[str, Any]:
        return (self.is_("object") and self.program.ask("getSymbolOfType", objectId=self.id)) or {}

    def member(self, name: str) -> "Type | None":
        reply = self.program.ask("getTypeOfPropertyOfType", type=self.id, name=name)
        return Type.of(self.program, reply) if reply else None


@memoized
def type_of(node: Node) -> Type | None:
    program = program_of(node)
    reply = program.ask("getTypeAtLocation", location=node)
    return Type.of(program, reply) if reply else None
