"""A value that may be untrusted, and what has been done to it on its way."""

from enum import Flag, auto
from typing import NamedTuple

from rubric.typescript.syntax.nodes import Node

Steps = tuple[str, ...]
"""Property names, and `method()` for the result of a call."""


class Mark(Flag):
    NONE = 0

    SQL = auto()
    SHELL = auto()
    CODE = auto()
    PATH = auto()
    HTML = auto()
    URL = auto()
    SAFE = SQL | SHELL | CODE | PATH | HTML | URL
    """Each says that the value is harmless there."""

    NO_DOTS = auto()
    NO_ROOT = auto()
    """It is not absolute, or is joined in a way that keeps the folder even so."""
    STRIPPED = auto()
    """`..` was cut out of it."""
    CONTAINED = auto()
    """It was tested for lying in a folder before it was resolved."""
    PREFIXED = auto()
    """It was tested for a prefix that does not end in a separator."""
    RESOLVED = auto()
    RELATIVE = auto()
    DECODED = auto()

    COMPOSED = auto()
    """It is one piece of a longer text or path."""
    FOLLOWS = auto()
    """Another piece comes before it, which is more than a URL's scheme."""
    IN_SQL = auto()
    IN_MARKUP = auto()


class Taint(NamedTuple):
    origin: Node
    """A parameter, or an expression that reads from outside the program."""
    part: Steps = ()
    """The steps from the origin to this value."""
    marks: Mark = Mark.NONE
    read: Node | None = None
    """The expression that first reads the whole of it."""
    site: Node | None = None
    """Where it is first pasted into a text, which is where to mend it."""
    lead: str = ""
    """The text just before it there."""

    def marked(self, marks: Mark) -> "Taint":
        return self._replace(marks=self.marks | marks)

    def overlaps(self, other: "Taint") -> bool:
        """Tell whether they are one value, or one is a part of the other."""
        shared = min(len(self.part), len(other.part))
        return self.origin is other.origin and self.part[:shared] == other.part[:shared]

    def after(self, earlier: "Taint") -> "Taint":
        """Return this parameter's taint, given what a caller passes for it."""
        pasted = earlier if earlier.site else self
        return earlier._replace(
            marks=earlier.marks | self.marks,
            read=earlier.read or self.read,
            site=pasted.site,
            lead=pasted.lead,
        )
