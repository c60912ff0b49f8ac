"""Measures what scoring a commit costs, against one run of `tsc --noEmit` on its result.

    python benchmarks/typescript.py CHECKOUT COMMIT

CHECKOUT has COMMIT checked out, with or without node_modules. Both use rubric's compiler.
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import click

from rubric.host.typescript import installed
from rubric.sources.git import Repository


def cpu_seconds(folder: Path, command: list[str], statuses: range) -> float:
    """Of a command and its children, from an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"XDG_CACHE_HOME": cache}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, check=False
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in statuses:
        raise click.ClickException(f"{shlex.join(command)} ended with status {done.returncode}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("commit")
@click.option("--rounds", default=5, help="How many times the two take turns.")
def main(checkout: Path, commit: str, rounds: int) -> None:
    if not (compiler := installed()):
        raise click.ClickException("run `rubric install typescript` first")
    with Repository(checkout) as repository:
        if len(set(repository.output("rev-parse", "HEAD", f"{commit}^{{commit}}").split())) > 1:
            raise click.ClickException(f"run `git checkout {commit}` in {checkout} first")
    scoring = [sys.executable, "-P", "-m", "rubric", "history", f"{commit}^..{commit}", "--jobs=1"]
    checking = [str(compiler.program), "--noEmit"]
    if not (checkout / "node_modules").exists():
        # tsc checks nothing if it cannot find the types that a tsconfig names.
        checking += "--types", "node", "--typeRoots", str(compiler.modules / "@types")
    # tsc ends with 1 or 2 where it finds errors, as it does without node_modules.
    turns = [
        (cpu_seconds(checkout, scoring, range(2)), cpu_seconds(checkout, checking, range(3)))
        for _ in range(rounds)
    ]
    ours, theirs = map(median, zip(*turns, strict=True))
    click.echo(f"CPU seconds: rubric {ours:.2f}, tsc {theirs:.2f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
