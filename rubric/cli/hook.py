"""`rubric hook`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rubric
from rubric.cli import _shared as shared
from rubric.cli._progress import shown_if_slow
from rubric.cli._task_options import task_from, task_options
from rubric.host.forking import forking_allowed
from rubric.integrations.agents.protocols import AGENTS, STOP_SECONDS

if TYPE_CHECKING:
    from rubric.sources.inputs import Input

# Agents end a slow hook without a word, so rubric gives up first, and says so.
_AGENT_TIMEOUT = STOP_SECONDS - 10


class _HookCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            # To an agent, status 2 means "keep working", and a mistyped option would trap it.
            raise click.ClickException(error.format_message()) from error


@click.command("hook", cls=_HookCommand)
@click.argument("caller", type=click.Choice(["pre-commit", *AGENTS]))
@task_options
@shared.python_option
@shared.profile_option
@shared.allow_option
@shared.fail_on_option
@shared.notes_option
@shared.cache_option
def command(caller: str, **given: Any) -> None:
    """Run as a commit hook, or as a coding agent's hook. `rubric init` sets both up.

    `pre-commit` scores what is staged. The others read an agent's event on standard input and
    answer in JSON. When the agent stops, they score what its turn changed.
    """
    if caller == "pre-commit":
        _commit(given)
    else:
        _agent(caller, given)


def _score(
    given: dict[str, Any],
    original: "Input",
    modified: "Input",
    *,
    prompts: Sequence[str] = (),
    **more: Any,
) -> "rubric.Report":
    task = task_from(given)
    task = replace(task, prompt="\n\n".join(filter(None, (task.prompt, *prompts))))
    options = more | shared.scoring_options(given)
    with shown_if_slow() as progress, forking_allowed():
        return rubric.score(original, modified, task=task, progress=progress, **options)


def _commit(given: dict[str, Any]) -> None:
    from rubric.integrations.commit_hook import (
        nothing_checked,
        score_commit,
        unchecked_lines,
        way_forward,
    )

    report = score_commit(Path(), partial(_score, given))
    # Rewording a commit changes no file, and is no failure to do the task.
    if not report.files:
        shared.complain(nothing_checked(report))
        return
    status = shared.exit_status(report, given["fail_on"])
    costly = [finding for finding in report.findings if finding.severity != "note"]
    if status or costly or report.allowed or (given["notes"] and report.findings):
        shared.print_report(report, "text", notes=given["notes"])
    elif report.unchecked:
        shared.echo(unchecked_lines(report))
    if status == 1:
        blocking = [f for f in costly if f.severity in ("error", given["fail_on"])]
        shared.echo(f"\n{way_forward(blocking, shared.allowed_by_environment())}")
    elif status:
        # Only a hook manager knows SKIP.
        way = "SKIP=rubric git commit" if os.getenv("PRE_COMMIT") else "git commit --no-verify"
        shared.echo(f"\nTo commit without this check:\n  {way}")
    sys.exit(status)


def _agent(agent: str, given: dict[str, Any]) -> None:
    import json

    from rubric.integrations.agents.hook import respond
    from rubric.model.deadline import Deadline

    deadline = Deadline(_AGENT_TIMEOUT)

    def score_in_time(*sides: "Input", **told: Any) -> "rubric.Report":
        deadline.check()
        return _score(given, *sides, timeout=deadline.remaining, **told)

    payload = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    answer, notice = respond(AGENTS[agent], payload, score_in_time, fail_on=given["fail_on"])
    click.echo(json.dumps(answer))
    if notice:
        shared.complain(notice)
