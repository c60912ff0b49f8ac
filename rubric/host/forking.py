"""Does part of a call's work on a second core, in a copy of the process.

Only rubric's own commands allow it. A caller's process may hold what a copy must not touch.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import BinaryIO, Generic, NoReturn, TypeVar

from rubric.host.interrupts import interrupts_held

_Result = TypeVar("_Result")
_IS_ALLOWED = ContextVar("forking", default=False)


@contextmanager
def forking_allowed() -> Iterator[None]:
    token = _IS_ALLOWED.set(True)
    try:
        yield
    finally:
        _IS_ALLOWED.reset(token)


def may_fork() -> bool:
    """Elsewhere than on Linux, and beside other threads, a copy can inherit a lock that is held."""
    return _IS_ALLOWED.get() and sys.platform == "linux" and threading.active_count() == 1


class Fork(Generic[_Result]):
    """Starts at once, and ends with its `result`, or when `cleanup` closes."""

    def __init__(self, work: Callable[[], _Result], cleanup: ExitStack) -> None:
        """Raises OSError if the system has no room for another process."""
        reading, writing = os.pipe()
        self._ending = cleanup.enter_context(ExitStack())
        self._answer = self._ending.enter_context(open(reading, "rb"))  # noqa: SIM115
        with open(writing, "wb") as answer, interrupts_held() as release:
            if not (process := os.fork()):
                self._answer.close()
                _serve(work, answer, cleanup, release)
            self._ending.callback(_end, process)

    def result(self) -> _Result | None:
        """Wait for what the work returns. None means that it raised, or that its process died."""
        result: _Result | None = None
        with self._ending, suppress(EOFError, pickle.UnpicklingError):
            result = pickle.load(self._answer)
        return result


def _serve(
    work: Callable[[], object], answer: BinaryIO, cleanup: ExitStack, release: Callable[[], object]
) -> NoReturn:
    try:
        # What is there already is the first process's to close.
        _inherited = cleanup.pop_all()
        release()
        with cleanup:
            result = work()
        pickle.dump(result, answer)
        answer.flush()
    finally:
        os._exit(0)


def _end(process: int) -> None:
    # It is gone already if whatever started rubric had it ignore SIGCHLD.
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(process, signal.SIGTERM)
        os.waitpid(process, 0)
