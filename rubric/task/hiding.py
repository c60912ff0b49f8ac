"""How much it matters that a handler hides a failure, in any language."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rubric.model.finding import Severity
from rubric.task.questions import Reading

Manner = Literal[
    "jump", "false success", "interrupt", "lost write", "empty result", "no result", "skipped work",
    "side step", "promised",
]  # fmt: skip
"""What comes of the failure. A `jump` leaves a `finally`, an `interrupt` is caught along with the
errors, and with `no result` the caller gets None or a default. `skipped work` is the main work of a
function or a loop. What is `promised` is in the function's name or docstring."""

_NEVER_MEANT = ("jump", "false success", "interrupt")
_MISLEADING = ("lost write", "empty result", "skipped work")
_HARM = {
    "jump": "so an exception on its way out is dropped",
    "lost write": "so a lost write passes for done",
    "empty result": "so it passes for an empty result",
}


@dataclass(frozen=True, kw_only=True)
class Hiding:
    name: str
    """Of the function that holds the handler."""
    how: str
    manner: Manner
    is_logged: bool
    is_broad: bool
    reads_data: bool
    decides_result: bool
    """It guards a whole body of logic, so a slip anywhere in that looks like an ordinary answer."""
    was_there: Callable[[], bool]
    """What it guards was there before the patch, and its failures were seen."""
    drops_raise: Callable[[], bool] = lambda: False
    """The original raised this very failure again, and the author does not tell of the change."""
    is_customary: Callable[[], bool]
    """The original hides failures all around."""

    @property
    def message(self) -> str:
        harm = _HARM.get(self.manner, "so a bug passes for success")
        return f"{self.name} hides a failure with {self.how}, {harm}"

    def severity(self, task: Reading) -> Severity | None:
        return self._graded(task) if task.exists else self._reviewed()

    def _graded(self, task: Reading) -> Severity | None:
        manner, is_logged = self.manner, self.is_logged
        if manner == "empty result" and not self.is_broad and task.mentions("carrying on"):
            return None
        if manner in (*_NEVER_MEANT, *_MISLEADING) or (manner == "no result" and not is_logged):
            return "warning"
        is_named = self.name.rpartition(".")[2] in task.words
        is_asked = is_named and manner == ("no result" if is_logged else "side step")
        is_grave = is_asked or self.was_there()
        if not is_logged:
            return "warning" if is_grave else "note"
        carries_on = task.mentions("carrying on") or task.forbids("stopping")
        return "warning" if is_grave and (task.requires_raising or not carries_on) else None

    def _reviewed(self) -> Severity | None:
        manner, is_logged = self.manner, self.is_logged
        if manner in _NEVER_MEANT or (manner != "promised" and self.drops_raise()):
            return "warning"
        if is_logged and manner not in _MISLEADING:
            return None
        if manner == "promised" or is_logged:
            return "note"
        if manner == "lost write" or self.decides_result:
            return "warning"
        misleads = manner == "empty result" or (manner == "no result" and self.reads_data)
        if not misleads and not self.was_there():
            return "note"
        return "note" if self.is_customary() else "warning"
