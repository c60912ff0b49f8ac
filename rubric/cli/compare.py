"""`rubric compare`."""

from pathlib import Path
from typing import Any

import click

from rubric.cli import _shared as shared
from rubric.cli._many import progress_bar
from rubric.cli._stage_options import sandbox_option

_FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".md": "markdown",
    ".csv": "csv",
    ".json": "json",
    ".html": "html",
}


@click.command("compare")
@click.argument("files", nargs=-1, metavar="FILE...", type=Path)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(list(_FORMAT_OF_SUFFIX.values())),
    help="Default: by the suffix of --output, else text.",
)
@click.option("--output", metavar="FILE", type=Path, help="Write here, not to standard output.")
@shared.profile_option
@click.option(
    "--threshold",
    type=click.FloatRange(0, 100),
    default=80,
    show_default=True,
    metavar="PERCENT",
    help="The pass rate that a model must reach.",
)
@click.option("--samples", is_flag=True, help="Add the battery's reference and bad answers.")
@sandbox_option
def command(files: tuple[Path, ...], output: Path | None, **given: Any) -> None:
    """Rank models from the results of `rubric run` and `rubric batch`."""
    from rubric.trials.comparison.formats import render_comparison
    from rubric.trials.comparison.standings import compare_trials
    from rubric.trials.comparison.trial_files import read_trials

    if not files and not given["samples"]:
        raise click.UsageError("name a file of results, or pass --samples")
    if output and output.resolve() in {file.resolve() for file in files}:
        raise click.UsageError("--output would overwrite the results")
    if 0 < given["threshold"] <= 1:
        raise click.UsageError("--threshold is a percentage, such as 80")
    trials = read_trials(files)
    if given["samples"]:
        from rubric.trials.samples import sample_trials
        from rubric.trials.tasks import load_tasks

        with progress_bar() as progress:
            trials += sample_trials(load_tasks(), given["sandbox"], progress)
    comparison = compare_trials(
        trials, profile=given["profile"], threshold=given["threshold"] / 100
    )
    by_suffix = _FORMAT_OF_SUFFIX.get(output.suffix if output else "", "text")
    text = render_comparison(comparison, given["output_format"] or by_suffix)
    if output:
        shared.write_text(str(output), text)
        shared.complain(f"Wrote {output}.")
    else:
        shared.echo(text)
