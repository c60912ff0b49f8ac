"""How grave a break is. In grading, all that was not asked for counts. A review needs a victim."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from rubric.change.manual import left_the_manual
from rubric.change.roles import is_test_path
from rubric.facts.symbols import Difference
from rubric.model.context import Context
from rubric.model.finding import Severity
from rubric.model.settings import ProjectType
from rubric.task.announcements import announcer
from rubric.task.questions import task_of

_BREAKS_IN_A_REWORK = 5
# An author can cause these without writing anything that says so.
_BY_THE_WAY = ("hash", "base", "inherited", "unexported")


class Publicity(IntEnum):
    """How far a library has told its users to rely on a name that they could import."""

    INNER = 0
    """The library points its users at other names."""
    OFFERED = 1
    """It is documented, or declared by an inner module, but not both."""
    PRESUMED = 2
    """The library declares nothing, so any name may be in use."""
    PROMISED = 3


class Weighing(NamedTuple):
    severity: Severity
    intent: str = ""
    """Why a note is taken to be a change that was meant."""


ASKED = Weighing("note", "the task asks for it")


class Evidence(ABC):
    """What a language knows of one broken definition. Each method is called only if it matters."""

    context: Context
    dotted: str
    """The name that users know it by, after that of its module."""
    own_name: str
    folder: str
    """That of its project."""
    project_type: ProjectType | None
    is_declared: bool
    is_frozen: bool
    has_callers: bool
    has_suspect_caller: bool

    @abstractmethod
    def leaves_broken(self, difference: Difference) -> bool:
        """Tell whether a caller in the repository certainly fails."""

    @abstractmethod
    def own_text(self) -> str:
        """Return what the original definition says of itself."""

    @abstractmethod
    def written_lines(self) -> Iterable[str]:
        """Return the lines that the patch wrote in its file."""

    @abstractmethod
    def publicity(self) -> Publicity: ...

    @abstractmethod
    def is_unreleased(self, difference: Difference) -> bool:
        """Tell whether the name, or the part that changed, came after the last version tag."""

    @abstractmethod
    def harmless(self, difference: Difference, level: Publicity | None) -> Weighing | None:
        """Weigh a change that, as the language is used, no user would meet."""

    @abstractmethod
    def tests_followed(self) -> bool: ...

    @abstractmethod
    def public_breaks(self) -> int:
        """Count those of the whole patch."""

    @abstractmethod
    def is_settled_within(self, difference: Difference) -> bool:
        """Tell whether nothing outside the project can use it, and all its uses were updated."""


def is_graded(context: Context) -> bool:
    """Otherwise, an application's names matter only to its own code."""
    return bool(task_of(context).exists or context.task.keep_api)


def is_frozen_by_name(context: Context, dotted: str) -> bool:
    frozen = (
        x.removesuffix("()").removesuffix(".__init__") for x in context.task.frozen_signatures
    )
    return any(f".{dotted}".endswith(f".{wanted}") for wanted in frozen)


def weigh(known: Evidence, difference: Difference, *, in_snapshot: bool) -> Weighing:
    context = known.context
    task = task_of(context)
    if known.leaves_broken(difference) or (known.is_frozen and difference.topic != "abstract"):
        return Weighing("error")
    declared, unsound = in_snapshot or known.is_declared, known.has_suspect_caller
    marks = _marks(known, unused=not declared and not known.has_callers)
    is_exception = difference.topic == "exception"
    is_named = is_exception and task.spells(difference.became)
    if not unsound and (is_named or task.permits_break(known.dotted, difference, marks)):
        return ASKED
    if context.task.keep_api or in_snapshot:
        return Weighing("error")
    if not task.exists and not unsound and (reviewed := _in_review(known, difference)):
        return reviewed
    if context.change.single_file and not is_exception:
        return Weighing("error")
    if known.is_settled_within(difference):
        return Weighing("note")
    return Weighing("error" if declared and not is_exception else "warning")


def _in_review(known: Evidence, difference: Difference) -> Weighing | None:
    level = known.publicity() if known.project_type else None
    if level == Publicity.INNER:
        return Weighing("note")
    if source := announcer(known.context, known.dotted.split("."), difference):
        return Weighing("note", f"{source} tells of it")
    name = known.dotted.rpartition(".")[2]
    if difference.topic == "removed" and left_the_manual(known.context, known.folder, name):
        return Weighing("note", "the docs were changed with it")
    if _was_deprecated(known.own_text(), difference):
        return Weighing("note", "it was deprecated")
    if known.is_unreleased(difference):
        return Weighing("note", "it was never released")
    if harmless := known.harmless(difference, level):
        return harmless
    if sign := _why_deliberate(known, difference):
        return Weighing("note", sign)
    if level is None or known.context.change.single_file:
        return None
    stops_working = difference.topic in ("removed", "signature") and difference.what != "moved"
    if level == Publicity.OFFERED and not stops_working and difference.what not in ("hash", "base"):
        return Weighing("note", "it is not among the main names, and calls still run")
    return Weighing("error" if stops_working and level == Publicity.PROMISED else "warning")


def _was_deprecated(text: str, difference: Difference) -> bool:
    if difference.topic == "removed":
        return "deprecat" in text.lower()
    part = rf"\b{re.escape(difference.part)}\b"
    near = rf"(?i){part}[^\n]*\n?[^\n]*deprecat|deprecat[^\n]*{part}"
    return bool(difference.part and re.search(near, text))


def _why_deliberate(known: Evidence, difference: Difference) -> str:
    """Say what shows that an author knew of a break that the description leaves out, or ""."""
    if not known.context.stated_task.by_author or difference.what in _BY_THE_WAY:
        return ""
    if known.tests_followed():
        return "its tests were changed with it"
    is_annotated = difference.what == "returns" and any(
        difference.became and difference.became in line for line in known.written_lines()
    )
    if is_annotated or difference.what in ("default", "type", "read-only"):
        return "the patch spells it out, and calls still run"
    name = re.escape(difference.part or known.own_name)
    warns = re.compile(rf"(?i)\b{name}\b.*deprecat|deprecat.*\b{name}\b")
    if any(map(warns.search, known.written_lines())):
        return "the patch deprecates it"
    edited = (file.path for file in known.context.change.files if file.removed_lines)
    is_rework = known.public_breaks() >= _BREAKS_IN_A_REWORK and any(map(is_test_path, edited))
    return "the patch reworks the API, and its tests with it" if is_rework else ""


def _marks(known: Evidence, *, unused: bool) -> list[str]:
    """Return the words by which a task could mean this definition without naming it."""
    marks = ["dead", "unused", "unreachable"] if unused else []
    if "deprecat" in known.own_text().lower():
        marks += ["deprecated", "deprecation", "legacy"]
    return marks
