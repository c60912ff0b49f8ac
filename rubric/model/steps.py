"""Bounds an analysis by its steps and not by the clock, so that a report is the same each time."""


class Steps:
    """Counts what one question costs, with all the questions that it leads to.

    Each question has the same budget, so an analysis costs no more than its questions allow.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._taken = 0
        self.depth = 0
        """How many questions wait on one another."""

    def take(self) -> bool:
        """Count a step, and tell whether the budget allows it."""
        self._taken = self._taken + 1 if self.depth else 1
        return not self.ran_out

    @property
    def ran_out(self) -> bool:
        return self._taken > self._budget
