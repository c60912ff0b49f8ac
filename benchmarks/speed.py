"""Measures the figures of docs/speed.md.

    python benchmarks/speed.py DJANGO --tools FOLDER

DJANGO is an unpacked wheel of Django 4.2. FOLDER holds griffe, bandit, mypy, pylint, ruff and ty.
Run it on an idle machine, in an environment with psutil and an installed wheel of rubric.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from statistics import median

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
ROUNDS = 5
BATCH_SIZE = 40
Command = Sequence[str | Path]


def run(folder: Path, *commands: Command) -> float:
    """Run commands one after another, and return the seconds that they took."""
    started = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return time.perf_counter() - started


def typical(measure: Callable[[], float]) -> float:
    return median(measure() for _ in range(ROUNDS))


class Project:
    """A repository of Django, a copy of it as it was, and an empty cache."""

    def __init__(self, django: Path, folder: Path, copies: int = 1) -> None:
        self.original, self.repo, self.cache = django, folder / "repo", folder / "cache"
        shutil.copytree(django, self.repo)
        for number in range(1, copies):
            shutil.copytree(django / "django", self.repo / f"copy{number}")
        self._git("init", "-q")
        self.commit()
        self._git("tag", "original")
        venv.create(folder / "env")
        self.options: Command = "--python", folder / "env"
        self._edits = count()
        os.environ["XDG_CACHE_HOME"] = str(self.cache)

    def edit(self, files: Sequence[str]) -> None:
        """Plant a fault of four kinds, in text that no earlier round has seen."""
        added = FAULTY.format(n=next(self._edits))
        for name in files:
            text = (self.original / name).read_text("utf-8")
            broken = text.replace(
                "def slugify(value, allow_unicode=", "def slugify(value, unicode="
            )
            (self.repo / name).write_text(broken + added, "utf-8")
        self.commit()

    def commit(self) -> None:
        self._git("add", "-A")
        self._git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm.")

    def score(self, files: Sequence[str]) -> float:
        self.edit(files)
        started = time.perf_counter()
        done = subprocess.run(self.scoring(), cwd=self.repo, capture_output=True, check=False)
        seconds = time.perf_counter() - started
        found = {each["rule"].partition(".")[0] for each in json.loads(done.stdout)["findings"]}
        if missed := FAMILIES - found:
            sys.exit(f"rubric missed the planted {', '.join(sorted(missed))} faults")
        return seconds

    def scoring(self) -> Command:
        return RUBRIC, "score", "--base=original", "--format=json", *self.options

    def by_hand(self, tools: Path) -> float:
        self.edit(FILES)
        seconds = run(self.repo, [tools / "griffe", "check", "-X", "django", "-a", "original"])
        for side, folder in ("before", self.original), ("after", self.repo):
            options = f"--cache-dir={self.cache / side}", "--check-untyped-defs"
            mypy: Command = tools / "mypy", *options, "--follow-imports=silent", *FILES
            seconds += run(folder, [tools / "bandit", *FILES], mypy)
        return seconds + run(self.repo, [tools / "pylint", "-E", *FILES])

    def _git(self, *arguments: str) -> None:
        subprocess.run(["git", "-c", "gc.auto=0", *arguments], cwd=self.repo, check=True)


def show(label: str, *seconds: float) -> None:
    print(f"{label:<44}" + "".join(f"{each:8.2f} s" for each in seconds), flush=True)


def cold_and_warm(label: str, measure: Callable[[], float]) -> None:
    show(f"{label} (cold, warm)", measure(), typical(measure))


def peak_megabytes(folder: Path, command: Command) -> float:
    """Sample the resident memory of a process and its children together."""
    peak = 0
    with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.01)
    return peak / 1e6


def one_patch(project: Project, tools: Path) -> None:
    repo = project.repo
    cold_and_warm("rubric", lambda: project.score(FILES))
    cold_and_warm("by hand", lambda: project.by_hand(tools))
    show("ty alone", typical(lambda: run(repo, [tools / "ty", "check", *FILES])))
    show("ruff alone", typical(lambda: run(repo, [tools / "ruff", "check", "--no-cache", *FILES])))
    shutil.rmtree(project.cache / "rubric", ignore_errors=True)
    print(f"peak memory, cold: {peak_megabytes(repo, project.scoring()):.0f} MB")

    (repo / "NOTES.txt").write_text("No Python here.\n")
    show("a change with no Python", typical(lambda: run(repo, [RUBRIC, "score"])))
    show("rubric --help", typical(lambda: run(repo, [RUBRIC, "--help"])))
    show(
        "starting Python, git status",
        typical(lambda: run(repo, [sys.executable, "-c0"], ["git", "status"])),
    )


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
    calls, rows = [], []
    for number in range(BATCH_SIZE):
        name = FILES[number % len(FILES)]
        added = FAULTY.format(n=f"batch_{number}").splitlines()
        old = (project.original / name).read_text("utf-8").splitlines()
        header = f"--- a/{name}\n+++ b/{name}\n@@ -{len(old)} +{len(old)},{len(added) + 1} @@\n"
        patch = header + "".join([f" {old[-1]}\n", *(f"+{line}\n" for line in added)])
        # The two ways get different text, so that neither is served from the other's cache.
        (folder / f"{number}.diff").write_text(patch.replace("batch_", "alone_"))
        calls.append(
            [RUBRIC, "score", project.original, f"--patch={number}.diff", *project.options]
        )
        rows.append({"instance_id": number, "model_patch": patch, "tree": str(project.original)})
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    show(f"{BATCH_SIZE} patches, one call each", run(folder, *calls))
    together: Command = RUBRIC, "batch", "rows.jsonl", "--output=out", "--jobs=1", *project.options
    show(f"{BATCH_SIZE} patches, a batch with one worker", run(folder, together))
    if (folder / "out").read_text().count('"status": "scored"') != BATCH_SIZE:
        sys.exit("the batch did not score every patch")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("django", type=lambda text: Path(text).resolve())
    parser.add_argument("--tools", type=lambda text: Path(text).resolve(), required=True)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        project = Project(given.django, folder / "plain")
        one_patch(project, given.tools)
        two_strings(folder, given.tools)
        batch(project, folder)

        large_repository = Project(given.django, folder / "large", copies=10)
        cold_and_warm("ten times the repository", lambda: large_repository.score(FILES))
        modules = sorted(given.django.glob("django/**/*.py"), key=lambda p: -p.stat().st_size)
        names = (str(module.relative_to(given.django)) for module in modules)
        thirty = list(dict.fromkeys((*FILES, *names)))[:30]
        large_patch = Project(given.django, folder / "wide")
        cold_and_warm("ten times the patch", lambda: large_patch.score(thirty))


if __name__ == "__main__":
    main()
