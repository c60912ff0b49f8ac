"""The `rubric` command. Each subcommand is a module here that defines `command`."""

import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from rubric.cli._shared import complain
from rubric.host.collector import collect_between_patches
from rubric.model.errors import RubricError
from rubric.model.version import VERSION

CANNOT_SCORE = 2


class _Commands(click.Group):
    """Loads only the subcommand that is used, and turns every failure into status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        _unwind_on_termination()
        collect_between_patches()
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except RubricError as error:
            message = str(error)
        except Exception as error:
            # Python's own status for a crash is 1, which would read as a failed patch.
            if os.environ.get("RUBRIC_DEBUG"):
                raise
            cause = f"{type(error).__name__}: {error}"
            message = f"internal error, {cause} (set RUBRIC_DEBUG=1 to see where)"
        complain(f"rubric: {message}")
        raise click.exceptions.Exit(CANNOT_SCORE)


def _unwind_on_termination() -> None:
    """End as on Ctrl-C, so that children and scratch folders go too. `nohup` is respected."""
    for ending in signal.Signals:
        if ending.name in ("SIGTERM", "SIGHUP") and signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="rubric %(version)s")
def main() -> None:
    """Say what a careful reviewer would about a model's change to Python or TypeScript."""
