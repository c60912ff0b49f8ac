"""`rubric history`."""

from typing import TYPE_CHECKING, Any

import click

from rubric.cli import _shared as shared
from rubric.cli._many import pool_from, pool_options, progress_bar

if TYPE_CHECKING:
    from rubric.trials.history import Commit

_RECENT = 100


@click.command("history")
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option(
    "--max-count",
    type=click.IntRange(1),
    metavar="N",
    help=f"Only the latest N commits. Without a RANGE, {_RECENT}.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
@pool_options
@shared.python_option
@shared.profile_option
@shared.cache_option
def command(revisions: str | None, **given: Any) -> None:
    """Score each commit of this repository, and sum up by rule and over time."""
    from rubric.trials.history import score_history

    with progress_bar() as progress:
        commits = score_history(
            ".",
            revisions or "HEAD",
            most=given["max_count"] or (None if revisions else _RECENT),
            pool=pool_from(given),
            progress=progress,
            python=given["python"],
            profile=given["profile"],
            cache=not given["no_cache"],
        )
    shared.echo(_json(commits) if given["output_format"] == "json" else _text(commits))


def _json(commits: "list[Commit]") -> str:
    from rubric.render.json import json_text
    from rubric.trials.history import by_rule, over_time
    from rubric.trials.records import SCHEMA

    rows = [vars(each) | {"report": each.report and each.report.to_dict()} for each in commits]
    sums = {"by_rule": by_rule(commits), "over_time": over_time(commits)}
    return json_text({"schema": SCHEMA, **sums, "commits": rows})


def _text(commits: "list[Commit]") -> str:
    from rubric.render.tables import Table
    from rubric.render.wording import counted
    from rubric.trials.history import by_rule, over_time

    def table(title: str, rows: list[dict[str, Any]], text_columns: int = 1) -> str:
        header = [name.replace("_", " ") for name in rows[0]]
        cells = [["-" if value is None else str(value) for value in row.values()] for row in rows]
        return Table(title, header, cells, text_columns).as_text()

    verdicts = [each.report.verdict if each.report else "not scored" for each in commits]
    remarkable = [
        {
            "commit": each.id[:9],
            "verdict": verdict,
            "subject": each.message.partition("\n")[0][:50],
            "why": each.error or ", ".join(dict.fromkeys(each.rules)),
        }
        for each, verdict in zip(commits, verdicts, strict=True)
        if each.rules or verdict != "pass"
    ]
    blocked = sum(verdict in ("fail", "incomplete") for verdict in verdicts)
    parts = [
        table("Commits with findings", remarkable, 4) if remarkable else "",
        table("By rule", rules) if (rules := by_rule(commits)) else "",
        table("Over time", over_time(commits)),
        f"The hook would have blocked {blocked} of {counted(len(commits), 'commit')}.",
    ]
    return "\n\n".join(filter(None, parts))
