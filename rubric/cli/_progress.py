"""Shows on a terminal that one patch is still being scored."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rubric.engine.checking import Progress

PATIENCE_SECONDS = 2.0
_SECONDS_PER_FRAME = 0.2


@contextmanager
def shown_if_slow() -> "Iterator[Progress]":
    """Quick work shows nothing, and does not pay for loading the bar."""
    counts: list[int] = []
    ended = threading.Event()
    due = time.monotonic() + PATIENCE_SECONDS
    painter = threading.Thread(target=_paint, args=(counts, ended, due), daemon=True)

    def note(done: int, total: int) -> None:
        counts[:] = done, total
        # Not sooner: the rules are shared with a second process only while there is one thread.
        if painter.ident is None and sys.stderr.isatty():
            painter.start()

    try:
        yield note
    finally:
        ended.set()
        if painter.is_alive():
            painter.join()


def _paint(counts: list[int], ended: threading.Event, due: float) -> None:
    if ended.wait(due - time.monotonic()):
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn

    columns = SpinnerColumn(), "rules", BarColumn(), MofNCompleteColumn()
    # The streams are left as they are, since another thread is using them.
    bar = Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    with bar:
        task = bar.add_task("", total=None)
        while not ended.wait(_SECONDS_PER_FRAME):
            done, total = counts
            bar.update(task, completed=done, total=total, refresh=True)
