"""The time limit of a call of `score()`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rubric.model.errors import TimeLimitError


class Deadline:
    """The moment at which a call must give up."""

    def __init__(self, seconds: float | None = None) -> None:
        self._seconds = seconds
        self._start = time.monotonic()

    @property
    def remaining(self) -> float | None:
        if self._seconds is None:
            return None
        return max(0.0, self._start + self._seconds - time.monotonic())

    def check(self) -> None:
        if self._seconds is not None and time.monotonic() >= self._start + self._seconds:
            raise TimeLimitError(f"scoring took longer than the timeout of {self._seconds:g} s")

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Make this the deadline that `check_deadline` consults in the current thread."""
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)


_IN_FORCE: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def check_deadline() -> None:
    """Every memoized fact and every query calls this, so only a long loop with neither must."""
    if deadline := _IN_FORCE.get():
        deadline.check()
