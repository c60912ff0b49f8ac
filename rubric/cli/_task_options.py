"""The options that describe the task."""

import os
from typing import TYPE_CHECKING, Any

import click

from rubric.cli._shared import options, read_text

if TYPE_CHECKING:
    from rubric.model.task import Task

task_options = options(
    click.option("--task", metavar="TEXT", help="What the model was asked to do. Or RUBRIC_TASK."),
    click.option("--task-file", metavar="FILE", help="The same, from a file."),
    click.option(
        "--allowed-path", multiple=True, metavar="GLOB", help="Only these files may change."
    ),
    click.option(
        "--allowed-symbol", multiple=True, metavar="SYMBOL", help="Only these may change."
    ),
    click.option(
        "--protected-path", multiple=True, metavar="GLOB", help="These files may not change."
    ),
    click.option("--target", multiple=True, metavar="SYMBOL", help="What the task is about."),
    click.option(
        "--forbid-import",
        multiple=True,
        metavar="[FROM->]MODULE",
        help="An import that the patch may not add.",
    ),
    click.option(
        "--line-budget", type=click.IntRange(1), metavar="N", help="The most lines to change."
    ),
    click.option("--reference", metavar="FILE", help="A known good patch, to compare size with."),
)


def task_from(given: dict[str, Any]) -> "Task":
    from rubric.model.task import Task

    if given["task"] is not None and given["task_file"]:
        raise click.UsageError("give --task or --task-file, not both")
    prompt = read_text(given["task_file"], "the task file") if given["task_file"] else given["task"]
    reference = given["reference"]
    return Task(
        os.environ.get("RUBRIC_TASK", "") if prompt is None else prompt,
        allowed_paths=given["allowed_path"],
        allowed_symbols=given["allowed_symbol"],
        protected_paths=given["protected_path"],
        symbols=given["target"],
        forbidden_imports=given["forbid_import"],
        line_budget=given["line_budget"],
        reference=reference and read_text(reference, "the reference", errors="surrogateescape"),
    )
