"""What the commands that score many patches share."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from rubric.cli._shared import options

if TYPE_CHECKING:
    from rubric.engine.checking import Progress
    from rubric.trials.pool import Pool

pool_options = options(
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Default: one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def pool_from(given: dict[str, Any]) -> "Pool":
    from rubric.trials.pool import DaskPool, LocalPool

    # The pool's helper processes would otherwise import from the current folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    return DaskPool(given["scheduler"]) if given["scheduler"] else LocalPool(given["jobs"])


@contextmanager
def progress_bar() -> "Iterator[Progress]":
    """Show a bar on a terminal, and a line for each tenth in a log."""
    if not sys.stderr.isatty():
        yield _log_tenths
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_tenths(done: int, total: int) -> None:
    if done and 10 * done // total != 10 * (done - 1) // total:
        click.echo(f"scored {done}/{total}", err=True)
