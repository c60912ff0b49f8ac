"""`rubric score`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rubric
from rubric.cli import _shared as shared
from rubric.cli._progress import shown_if_slow
from rubric.cli._stage_options import stage_options, stages_from
from rubric.cli._task_options import task_from, task_options
from rubric.host.forking import forking_allowed

if TYPE_CHECKING:
    from rubric.sources.inputs import Input


@click.command("score")
@click.argument("paths", nargs=-1, metavar="[BEFORE AFTER | FOLDER]", type=Path)
@click.option("--staged", is_flag=True, help="Score the index against HEAD.")
@click.option("--base", metavar="REF", help="Score from the merge base with this revision.")
@click.option("--head", metavar="REF", help="With --base: score this, not the working tree.")
@click.option("--patch", metavar="FILE", help="A diff or a model's reply; - is standard input.")
@task_options
@click.option("--by-author", is_flag=True, help="The task is only the author's own description.")
@click.option("--reply", metavar="FILE", help="What the model said about its change.")
@shared.python_option
@click.option("--api-snapshot", metavar="FILE", help="Hold the code to this stored public API.")
@shared.format_option
@shared.notes_option
@shared.profile_option
@shared.allow_option
@shared.fail_on_option
@stage_options
@shared.timeout_option("Give up after this long.")
@shared.cache_option
def command(**given: Any) -> None:
    """Score a change: uncommitted work, git revisions, two folders or files, or a patch.

    With no arguments, this scores the uncommitted work in the current repository, untracked files
    included. The exit status is 0 for a pass, 1 for a fail, and 2 if it could not check everything.
    """
    if [given[name] for name in ("patch", "task_file", "reference", "reply")].count("-") > 1:
        raise click.UsageError("only one option can read standard input")
    with shown_if_slow() as progress, forking_allowed():
        sides = _sides(*(given[name] for name in ("paths", "patch", "staged", "base", "head")))
        task = replace(task_from(given), by_author=given["by_author"])
        reply = given["reply"] and shared.read_text(given["reply"], "the reply")
        # Not sooner: whatever writes to standard input may be editing the files until it ends.
        _look_ahead(sides)
        report = rubric.score(
            *sides,
            task=task,
            reply=reply,
            stages=stages_from(given),
            api_snapshot=given["api_snapshot"],
            timeout=given["timeout"],
            progress=progress,
            **shared.scoring_options(given),
        )
    shared.print_report(report, given["output_format"], notes=given["notes"])
    sys.exit(shared.exit_status(report, given["fail_on"]))


def _sides(
    paths: tuple[Path, ...], patch: str | None, staged: bool, base: str | None, head: str | None
) -> "tuple[Input, Input | rubric.Patch]":
    from_git = staged or base is not None or head is not None
    if len(paths) > (2 if patch is None else 1):
        raise click.UsageError("give two paths, or one with --patch")
    if from_git and (patch is not None or len(paths) == 2):
        raise click.UsageError("--staged, --base and --head do not go with --patch or two paths")
    if head is not None and (staged or base is None):
        raise click.UsageError("--head needs --base, and does not go with --staged")
    if len(paths) == 2:
        return paths[0], paths[1]
    folder = paths[0] if paths else Path()
    if patch is not None:
        # A diff of a Latin-1 file holds bytes that are not UTF-8. They go back as they came.
        return folder, rubric.Patch(shared.read_text(patch, "the patch", errors="surrogateescape"))
    if folder.is_file():
        raise click.UsageError(f"{folder} is one file: add the modified file, or --patch")

    from rubric.sources.git import Repository

    repository = click.get_current_context().with_resource(Repository(folder))
    start = "HEAD" if base is None else repository.merge_base(base, head or "HEAD")
    uncommitted = rubric.Staged(repository) if staged else rubric.WorkingTree(repository)
    modified = rubric.Revision(repository, head) if head else uncommitted
    return rubric.Revision(repository, start), modified


def _look_ahead(sides: tuple[object, object]) -> None:
    """Let git list the files while the engine is imported."""
    from rubric.sources.git import Repository
    from rubric.sources.git_trees import start_on_revision, start_on_working_tree

    for side in sides:
        match side:
            case rubric.Revision(Repository() as repository, ref):
                start_on_revision(repository, ref)
            case rubric.WorkingTree(Repository() as repository):
                start_on_working_tree(repository)
