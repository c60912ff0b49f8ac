"""Measures how much of what rubric says about merged commits a maintainer would act on.

    python benchmarks/commits.py score CLONES --each 25 > sheet.jsonl
    python benchmarks/commits.py tally sheet.jsonl

CLONES holds git repositories. `score` writes a line for each commit, with its errors and warnings.
A reader then sets each one's `label`. The sheet quotes the projects, so keep it out of this one.
`--language typescript` takes JavaScript too, and uses the node_modules of a clone that has them.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import click

from rubric.render.tables import Table
from rubric.sources.git import Repository
from rubric.trials import LocalPool, score_history
from rubric.trials.history import Commit

LABELS = ("useful", "idle", "false")
FILES = {"python": ["*.py"], "typescript": ["*.[jt]s", "*.[jt]sx", "*.[cm][jt]s"]}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--language", type=click.Choice(list(FILES)), default="python")
@click.option("--each", default=25, help="How many commits in that language to take from each.")
@click.option("--skip", default=0, help="How many of the latest such commits to pass over.")
@click.option("--environments", type=Path, help="Holds an environment under each clone's name.")
def score(clones: Path, language: str, each: int, skip: int, environments: Path | None) -> None:
    """Score the latest commits of each clone, each with its message as the description."""
    for clone in sorted(path for path in clones.iterdir() if path.is_dir()):
        python = environments and environments / clone.name
        with Repository(clone) as repository:
            limits = "--no-merges", f"--max-count={each}", f"--skip={skip}"
            ids = repository.output("rev-list", *limits, "HEAD", "--", *FILES[language])
        for commit_id in ids.split():
            [commit] = score_history(clone, commit_id, most=1, pool=LocalPool(1), python=python)
            click.echo(json.dumps({"project": clone.name, **_row(commit)}))


def _row(commit: Commit) -> dict[str, Any]:
    report: dict[str, Any] = {"verdict": "none", "findings": []}
    report |= commit.report.to_dict() if commit.report else {}
    return {
        "commit": commit.id,
        "verdict": report["verdict"],
        "why": commit.error or [x for x in report.get("unchecked", ()) if x["blocking"]],
        "findings": [{"label": None, **x} for x in report["findings"] if x["severity"] != "note"],
    }


@main.command()
@click.argument("sheet", type=click.File(encoding="utf-8"))
def tally(sheet: IO[str]) -> None:
    """Sum up a labelled sheet by family. A block is wrong unless one of its errors is useful."""
    commits = [json.loads(line) for line in sheet if line.strip()]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for family, label in sorted(_labels(commits)):
        counts[family][label] += 1
    counts["all"] = sum(counts.values(), Counter[str]())
    rows = [[name, *(str(count[x]) for x in LABELS)] for name, count in counts.items()]
    click.echo(Table("Errors and warnings", ["family", *LABELS], rows, 1).as_text())
    blocked = [commit for commit in commits if commit["verdict"] != "pass"]
    rightly = sum(
        any((x["severity"], x["label"]) == ("error", "useful") for x in commit["findings"])
        for commit in blocked
    )
    click.echo(
        f"\n{len(commits)} commits: {len(blocked)} blocked, {len(blocked) - rightly} wrongly"
    )


def _labels(commits: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for commit in commits:
        for finding in commit["findings"]:
            if finding["label"] not in LABELS:
                place = f"{commit['commit'][:9]} {finding['path']}:{finding['line']}"
                raise click.ClickException(f"{place} needs a label: {', '.join(LABELS)}")
            yield finding["rule"].partition(".")[0], finding["label"]


if __name__ == "__main__":
    main()
