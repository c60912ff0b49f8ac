"""The limit on the work that one cycle may cost."""


class TooIntricate(Exception):
    """The budget is spent."""


class Budget:
    """The steps that all the runs about one cycle may take together."""

    def __init__(self, steps: int = 60_000) -> None:
        self._left = steps

    def spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise TooIntricate
