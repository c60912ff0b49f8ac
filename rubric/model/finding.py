"""What a rule yields, and what the report makes of it."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Related:
    """Another place in the modified tree that explains a finding, such as a broken caller."""

    path: str
    line: int
    message: str


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One thing that a rule saw. The engine decides whether the patch is to blame for it."""

    path: str
    line: int = 1
    span: tuple[int, int] | None = None
    """Offsets of the characters to underline in that line, as for a slice."""
    subject: str
    """The symbol that this is about, with no line number: hits pair and are allowed by it."""
    renamable: bool = False
    """A patch may rename the subject and keep the fault, so hits also pair without it."""
    message: str
    """One sentence that names the symbol and says what goes wrong."""
    hint: str = ""
    """One sentence on how to mend it."""
    severity: Severity | None = None
    """Set where this hit differs from the rule's usual severity."""
    definition: str = ""
    """The dotted name of the enclosing function or class."""
    details: tuple[str, ...] = ()
    """Further lines to show, such as a signature before and after."""
    related: tuple[Related, ...] = ()
    removed: bool = False
    """From a change rule: `path` and `line` are in the original, and that code is gone."""
    asked_to_fix: bool = False
    """The task asked to mend this, so it counts even if the original had it too."""
    cause: str = ""
    """Of the findings that share a cause only the gravest is kept. It lists its rule's others."""
    explains: tuple[str, ...] = ()
    """Causes that follow from this one. If it is an error that counts, their findings go."""
    secret: str = ""
    """Text to mask wherever the report would show it."""
    forfeits: bool = False
    """The patch is no answer at all, and scores zero."""
    intent: str = ""
    """Why a note's API change is taken to be meant. It then goes in the table of API changes."""


@dataclass(frozen=True)
class Measure:
    """A figure about the whole patch, which a change rule may yield beside its hits."""

    name: str
    value: float


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A hit as the report shows it. Lines and columns start at 1, and `end_column` is exclusive."""

    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    hint: str = ""
    subject: str = ""
    column: int | None = None
    end_column: int | None = None
    source: str = ""
    """The text of the line, with any credential masked."""
    removed: bool = False
    """`source` is a line of the original. `line` is where it was, in the modified file if any."""
    details: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    forfeits: bool = False
    intent: str = ""
    """Of an API change: why it is taken to be meant."""
    fingerprint: str = ""
    """Unique within a report, and the same after the code moves to another line."""

    @property
    def family(self) -> str:
        return self.rule.partition(".")[0]


@dataclass(frozen=True)
class Unchecked:
    """Something that was not checked, and why."""

    path: str | None
    reason: str
    rule: str | None = None
    blocking: bool = True
    """Whether it makes the report incomplete. Code in another language does not."""
