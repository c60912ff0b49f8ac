"""The parts of a test: what it asserts, the cases in its table, and what keeps it from running."""

from collections.abc import Hashable
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from rubric.model.finding import Hit

Literals = frozenset[str]
"""Constants, each as its `repr`."""


class Strength(IntEnum):
    """How few wrong results a check lets through."""

    NONE = 0
    EXISTS = 1
    """Not None, of some type, different from something, or called at all."""
    PARTIAL = 2
    """A bound, a member, a length, or any of several things."""
    NEARLY = 3
    """Up to order or a wide tolerance, or an exception whatever its message."""
    EXACT = 4


class Excerpt(Protocol):
    """An expression or statement in a test. Two of one place are equal."""

    @property
    def code(self) -> str: ...

    @property
    def text(self) -> str:
        """Its value's code, whatever the layout, and though a variable or a sum stands for it."""

    @property
    def outline(self) -> Hashable:
        """Equal for two that differ only in the variables through which they reach a value."""

    @property
    def word(self) -> str:
        """The last name of what it reads or calls."""

    @property
    def parts(self) -> set[str]:
        """The `text` of each name, member and call in it."""

    @property
    def data(self) -> Literals: ...

    @property
    def traced_data(self) -> Literals:
        """With that of the variables which it reads."""

    @property
    def mentions(self) -> set[str]:
        """Its names, and its strings as their `repr`."""

    @property
    def items(self) -> set[str]:
        """The `text` of each, if it is a list."""

    @property
    def size(self) -> int:
        """How many items or keys its value is written with."""

    @property
    def container(self) -> str:
        """The `text` of what it is an item of."""

    @property
    def number(self) -> float | None: ...

    @property
    def is_null(self) -> bool: ...

    @property
    def is_literal(self) -> bool: ...

    @property
    def reads_reduced_code(self) -> bool:
        """It reads product code that the patch has cut down, such as a result that is gone."""

    def hit(self, *, subject: str, message: str, **more: Any) -> Hit: ...


class Assertion(NamedTuple):
    place: Excerpt
    relation: str
    """An operator such as `Eq` or `In`, or `true`, `false`, `raises`, `fails` or `helper`.

    `contains` looks for a piece or an item, and `matches` for some of an object's fields.
    """
    actual: Excerpt | None
    expected: Excerpt | None
    strength: Strength
    tolerance: float = 0.0
    truth: bool | None = None
    """What it says of a value's truth, if that is all or nearly all that it says."""
    wanted_text: str | None = None
    """The piece of a text or a message that it looks for."""
    why_vacuous: str = ""
    """A clause that says why it cannot fail."""
    is_optional: bool = False
    """It runs only if a condition holds, with nothing checked otherwise."""
    is_of_error: bool = False
    """It examines an error that another check caught."""
    is_in_stand_in: bool = False
    """It insists on how a stand-in is called."""
    asks_predicate: bool = False
    """It is of the truth of a call's result."""


class Row(NamedTuple):
    """One case of a table."""

    place: Excerpt
    cells: tuple[Excerpt, ...]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(cell.code for cell in self.cells)

    @property
    def data(self) -> Literals:
        return frozenset().union(*(cell.data for cell in self.cells))


class Skip(NamedTuple):
    place: Excerpt
    name: str
    is_conditional: bool
    row: tuple[str, ...] = ()
    """The cells of the one case that it applies to, if it is not the whole test's."""
    is_own: bool = False
    """It is written on this very test, and for all of its cases."""
