"""Measures the figures of docs/speed.md. Each part is a command, so that one can be run alone.

    python benchmarks/speed.py patch DJANGO --tools FOLDER
    python benchmarks/speed.py size DJANGO SYMPY
    python benchmarks/speed.py calls DJANGO --tools FOLDER
    python benchmarks/speed.py commits LIST --beside OTHER_RUBRIC

DJANGO and SYMPY are unpacked wheels of Django 4.2 and sympy 1.11. FOLDER holds griffe, bandit,
mypy, pylint, ruff and ty. Run it on an idle machine, with an installed wheel of rubric.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import median
from typing import IO, NamedTuple

import click
import psutil

RUBRIC = Path(sys.executable).with_name("rubric")
FILES = ["django/db/models/query.py", "django/utils/text.py", "django/core/handlers/base.py"]
FAULTY = """

def archive_{n}(folder: str) -> int:
    import shutil
    import subprocess

    subprocess.call(f"tar czf backup.tgz {{folder}}", shell=True)
    shutil.remove_tree(folder)
    return "done {n}"
"""
FAMILIES = {"api", "hallucination", "security", "types"}
SIMPLIFY = "sympy/simplify/simplify.py"
NESTED = """\
    def tidied_{n}(e):
        if not e.args:
            return e
        args = [tidied_{n}(a) for a in e.args]
        if e.is_Pow and args[1] == 1:
            return args[0]
        if e.is_Mul:
            args = [a for a in args if a != S.One]
        return e.func(*args)

    def done(e):
        e = tidied_{n}(e)
"""
ROUNDS = 5
BATCH_SIZE = 40
Command = Sequence[str | Path]
EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)


def run(folder: Path, *commands: Command) -> float:
    """Run commands one after another, and return the seconds that they took."""
    started = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return time.perf_counter() - started


def typical(measure: Callable[[], float]) -> float:
    return median(measure() for _ in range(ROUNDS))


class Cost(NamedTuple):
    """Of a process and its children together."""

    cpu_seconds: float
    megabytes: float


def cost_of(folder: Path, command: Command) -> Cost:
    before, peak = os.times(), 0
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    if process.returncode not in (0, 1):
        sys.exit(f"{shlex.join(map(str, command))} ended with status {process.returncode}")
    after = os.times()
    user, system = (after[index] - before[index] for index in (2, 3))
    return Cost(user + system, peak / 1e6)


class Project:
    """A repository of a release, a copy of it as it was, and an empty cache."""

    def __init__(self, release: Path, folder: Path, copies: int = 1) -> None:
        self.original, self.repo, self.cache = release, folder / "repo", folder / "cache"
        shutil.copytree(release, self.repo)
        for number in range(1, copies):
            shutil.copytree(release / "django", self.repo / f"copy{number}")
        self._git("init", "-q")
        self._commit()
        self._git("tag", "original")
        venv.create(folder / "env")
        self.options: Command = "--python", folder / "env"
        self._edits = count()

    def plant_faults(self, files: Sequence[str]) -> None:
        """Plant a fault of four kinds, in text that no earlier round has seen."""
        added = FAULTY.format(n=next(self._edits))
        for name in files:
            text = (self.original / name).read_text("utf-8")
            broken = text.replace(
                "def slugify(value, allow_unicode=", "def slugify(value, unicode="
            )
            (self.repo / name).write_text(broken + added, "utf-8")
        self._commit()

    def score(self, files: Sequence[str] = FILES) -> float:
        self.plant_faults(files)
        seconds, report = self._timed()
        found = {each["rule"].partition(".")[0] for each in json.loads(report)["findings"]}
        if missed := FAMILIES - found:
            sys.exit(f"rubric missed the planted {', '.join(sorted(missed))} faults")
        return seconds

    def score_nested_function(self) -> float:
        text = (self.original / SIMPLIFY).read_text("utf-8")
        edited = text.replace("    def done(e):\n", NESTED.format(n=next(self._edits)))
        (self.repo / SIMPLIFY).write_text(edited, "utf-8")
        self._commit()
        seconds, report = self._timed()
        if json.loads(report)["verdict"] != "pass":
            sys.exit("rubric did not pass the nested function")
        return seconds

    def scoring(self) -> Command:
        os.environ["XDG_CACHE_HOME"] = str(self.cache)
        return RUBRIC, "score", "--base=original", "--format=json", *self.options

    def by_hand(self, tools: Path) -> float:
        """Check the latest edit."""
        seconds = run(self.repo, [tools / "griffe", "check", "-X", "django", "-a", "original"])
        for side, folder in ("before", self.original), ("after", self.repo):
            options = f"--cache-dir={self.cache / side}", "--check-untyped-defs"
            mypy: Command = tools / "mypy", *options, "--follow-imports=silent", *FILES
            seconds += run(folder, [tools / "bandit", *FILES], mypy)
        return seconds + run(self.repo, [tools / "pylint", "-E", *FILES])

    def _timed(self) -> tuple[float, bytes]:
        started = time.perf_counter()
        done = subprocess.run(self.scoring(), cwd=self.repo, capture_output=True, check=False)
        return time.perf_counter() - started, done.stdout

    def _commit(self) -> None:
        self._git("add", "-A")
        self._git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm.")

    def _git(self, *arguments: str) -> None:
        subprocess.run(["git", "-c", "gc.auto=0", *arguments], cwd=self.repo, check=True)


def show(label: str, *figures: float, unit: str = "s") -> None:
    print(f"{label:<48}" + "".join(f"{each:9.2f} {unit}" for each in figures), flush=True)


def in_turns(measures: dict[str, Callable[[], float]], rounds: int) -> list[tuple[float, float]]:
    """Show and return each one's cold and warm time. By turns, all meet the same machine."""
    taken = zip(*([x() for x in measures.values()] for _ in range(1 + rounds)), strict=True)
    figures = [(cold, median(warm)) for cold, *warm in taken]
    for label, pair in zip(measures, figures, strict=True):
        show(f"{label} (cold, warm)", *pair)
    return figures


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@click.argument("django", type=EXISTING)
@click.option("--tools", type=EXISTING, required=True)
@click.option("--rounds", default=3, help="Warm rounds. By hand, each takes half a minute.")
@click.pass_obj
def patch(scratch: Path, django: Path, tools: Path, rounds: int) -> None:
    """One patch to Django, beside the same job by hand."""
    project = Project(django, scratch)
    measures = {"rubric": project.score, "by hand": lambda: project.by_hand(tools)}
    ours, theirs = in_turns(measures, rounds)
    show("times as fast (cold, warm)", theirs[0] / ours[0], theirs[1] / ours[1], unit="x")
    repo = project.repo
    show("ty alone", typical(lambda: run(repo, [tools / "ty", "check", *FILES])))
    show("ruff alone", typical(lambda: run(repo, [tools / "ruff", "check", "--no-cache", *FILES])))
    shutil.rmtree(project.cache / "rubric")
    show("peak memory, cold", cost_of(repo, project.scoring()).megabytes, unit="MB")


@main.command()
@click.argument("django", type=EXISTING)
@click.argument("sympy", type=EXISTING)
@click.pass_obj
def size(scratch: Path, django: Path, sympy: Path) -> None:
    """What a larger repository, a widely used function and a larger patch cost."""
    modules = sorted(django.glob("django/**/*.py"), key=lambda path: -path.stat().st_size)
    thirty = list(dict.fromkeys((*FILES, *(str(x.relative_to(django)) for x in modules))))[:30]
    wide = Project(django, scratch / "wide")
    measures = {
        "Django": Project(django, scratch / "plain").score,
        "ten copies of Django": Project(django, scratch / "large", copies=10).score,
        "sympy's simplify()": Project(sympy, scratch / "sympy").score_nested_function,
        "30 files of Django": lambda: wide.score(thirty),
    }
    warm = [seconds for _, seconds in in_turns(measures, ROUNDS)]
    for label, seconds in list(zip(measures, warm, strict=True))[1:]:
        show(f"{label}, warm, against Django", seconds / warm[0], unit="x")


@main.command()
@click.argument("django", type=EXISTING)
@click.option("--tools", type=EXISTING, required=True)
@click.pass_obj
def calls(scratch: Path, django: Path, tools: Path) -> None:
    """The smallest calls, and many of them."""
    project = Project(django, scratch)
    os.environ["XDG_CACHE_HOME"] = str(project.cache)
    repo, bare = project.repo, ([sys.executable, "-c0"], ["git", "status"])
    (repo / "NOTES.txt").write_text("No Python here.\n")
    show("starting Python, git status", typical(lambda: run(repo, *bare)))
    show("a change with no Python", typical(lambda: run(repo, [RUBRIC, "score"])))
    show("rubric --help", typical(lambda: run(repo, [RUBRIC, "--help"])))
    two_strings(scratch, tools)
    batch(project, scratch)


def two_strings(folder: Path, tools: Path) -> None:
    from rubric import score

    step = "def step_{n}(items: list[int]) -> int:\n    kept = [x for x in items if x > {n}]\n"
    source = "".join(f"{step}    return sum(kept)\n\n\n".format(n=n) for n in range(20))
    edits = count()

    def warm_call() -> float:
        started = time.perf_counter()
        report = score(source, source.replace("sum(kept)", f"'{next(edits)}'", 1))
        if not report.findings:
            sys.exit("rubric missed the planted type error")
        return time.perf_counter() - started

    warm_call()
    show("warm score() on two strings", typical(warm_call))
    (folder / "module.py").write_text(source)
    mypy: Command = tools / "mypy", f"--cache-dir={os.devnull}", "module.py"
    show("cold mypy on one of them", typical(lambda: run(folder, mypy)))


def batch(project: Project, folder: Path) -> None:
    commands, rows = [], []
    for number in range(BATCH_SIZE):
        name = FILES[number % len(FILES)]
        added = FAULTY.format(n=f"batch_{number}").splitlines()
        old = (project.original / name).read_text("utf-8").splitlines()
        header = f"--- a/{name}\n+++ b/{name}\n@@ -{len(old)} +{len(old)},{len(added) + 1} @@\n"
        diff = header + "".join([f" {old[-1]}\n", *(f"+{line}\n" for line in added)])
        # The two ways get different text, so that neither is served from the other's cache.
        (folder / f"{number}.diff").write_text(diff.replace("batch_", "alone_"))
        commands.append(
            [RUBRIC, "score", project.original, f"--patch={number}.diff", *project.options]
        )
        rows.append({"instance_id": number, "model_patch": diff, "tree": str(project.original)})
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    show(f"{BATCH_SIZE} patches, one call each", run(folder, *commands))
    together: Command = RUBRIC, "batch", "rows.jsonl", "--output=out", "--jobs=1", *project.options
    show(f"{BATCH_SIZE} patches, a batch with one worker", run(folder, together))
    if (folder / "out").read_text().count('"status": "scored"') != BATCH_SIZE:
        sys.exit("the batch did not score every patch")


@main.command()
@click.argument("listing", metavar="LIST", type=click.File(encoding="utf-8"))
@click.option("--beside", type=EXISTING, help="The command of another release, to take turns with.")
@click.pass_obj
def commits(scratch: Path, listing: IO[str], beside: Path | None) -> None:
    """Real commits, from an empty cache. Each line of LIST is: CLONE COMMIT PYTHON."""
    costs: dict[Path, list[Cost]] = {program: [] for program in (RUBRIC, beside) if program}
    for clone, commit, python in filter(None, map(shlex.split, listing)):
        for number, (program, taken) in enumerate(costs.items()):
            os.environ["XDG_CACHE_HOME"] = str(scratch / str(number))
            options = f"{commit}^..{commit}", "--jobs=1", f"--python={python}"
            taken.append(cost_of(Path(clone), [program, "history", *options]))
        latest = (taken[-1] for taken in costs.values())
        print(commit[:9], *(f"{cpu:7.1f} s {megabytes:5.0f} MB" for cpu, megabytes in latest))
    for label, summed in ("total", sum), ("median", median), ("worst", max):
        ours, *theirs = (summed([x.cpu_seconds for x in taken]) for taken in costs.values())
        show(f"CPU, {label}", ours, *theirs)
        for other in theirs:
            show(f"CPU, {label}, against the other release", ours / other, unit="x")
    show("peak memory", *(max(x.megabytes for x in taken) for taken in costs.values()), unit="MB")


if __name__ == "__main__":
    main()
