"""Scores each commit of a repository against its parent."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from rubric.engine.checking import Progress
from rubric.engine.pipeline import Location, score
from rubric.model.change import Revision
from rubric.model.errors import RubricError
from rubric.model.report import Report
from rubric.model.task import Task
from rubric.secrets.masking import mask
from rubric.sources.git import Repository
from rubric.trials.options import PATCH_TIMEOUT, worker_options
from rubric.trials.pool import LocalPool, Pool, as_finished


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    date: str
    message: str
    report: Report | None = None
    error: str = ""
    """Why there is no report."""

    @property
    def rules(self) -> list[str]:
        """The rule of each error and warning."""
        findings = self.report.findings if self.report else ()
        return [finding.rule for finding in findings if finding.severity != "note"]


def score_history(
    repository: Location,
    revisions: str = "HEAD",
    *,
    most: int | None = None,
    pool: Pool | None = None,
    progress: Progress = lambda done, total: None,
    python: Location | None = None,
    profile: str | None = None,
    cache: bool = True,
) -> list[Commit]:
    """Score the `most` recent commits of a range, and return them oldest first.

    Merges are left out: their code is scored in the commits that they bring in.
    """
    folder = Path(repository).resolve()
    commits = _commits(folder, revisions, most)
    options = worker_options(python, profile, timeout=PATCH_TIMEOUT, cache=cache)
    scored: dict[str, Commit] = {}
    progress(0, len(commits))
    work, pool = partial(_score, folder, options), pool or LocalPool()
    # Starting a worker takes as long as scoring a small commit.
    is_alone = len(commits) == 1 and isinstance(pool, LocalPool)
    results = [(commits[0], work(commits[0]))] if is_alone else as_finished(work, commits, pool)
    for commit, result in results:
        scored[commit.id] = result or replace(commit, error="its worker process died")
        progress(len(scored), len(commits))
    ordered = (scored[commit.id] for commit in commits)
    return [replace(x, message=mask(x.message), error=mask(x.error)) for x in ordered]


def _commits(folder: Path, revisions: str, most: int | None) -> list[Commit]:
    with Repository(folder) as repository:
        if not repository.answer("rev-parse", "--revs-only", "--end-of-options", revisions):
            raise RubricError(f"unknown revision or range {revisions!r} in {folder}")
        log = repository.output(
            *("log", "-z", "--no-merges", "--reverse", "--topo-order", "--format=%H%n%P%n%cs%n%B"),
            # The user's git settings could otherwise change what is printed.
            *("--encoding=UTF-8", "--no-show-signature"),
            *(f"--max-count={most or -1}", "--end-of-options", revisions, "--"),
        )
        commits = [Commit(*parts) for parts in map(_fields, log.split("\0")[:-1])]
        if repository.is_shallow:
            cut = "its parent is not in this shallow clone; run `git fetch --unshallow`"
            commits = [each if each.parent else replace(each, error=cut) for each in commits]
    if not commits:
        raise RubricError(f"{revisions} holds no commits")
    return commits


def _fields(entry: str) -> tuple[str, str, str, str]:
    commit, parent, date, message = entry.split("\n", 3)
    return commit, parent, date, message.strip()


def _score(folder: Path, options: dict[str, Any], commit: Commit) -> Commit:
    if commit.error:
        return commit
    original: Revision | dict[str, str] = Revision(folder, commit.parent) if commit.parent else {}
    task = Task(commit.message, by_author=True)
    try:
        return replace(
            commit, report=score(original, Revision(folder, commit.id), task=task, **options)
        )
    except RubricError as error:
        return replace(commit, error=str(error))
    except Exception as error:
        return replace(commit, error=f"rubric crashed with {type(error).__name__}: {error}")


def by_rule(commits: Sequence[Commit]) -> list[dict[str, Any]]:
    findings = Counter(rule for commit in commits for rule in commit.rules)
    return [
        {"rule": rule, "findings": count, "commits": sum(rule in each.rules for each in commits)}
        for rule, count in sorted(findings.items(), key=lambda item: (-item[1], item[0]))
    ]


def over_time(commits: Sequence[Commit]) -> list[dict[str, Any]]:
    """Sum up by day, by month or by year: the finest that makes a short table."""
    lengths = len("2000-01-31"), len("2000-01"), len("2000")
    length = next((n for n in lengths if len({c.date[:n] for c in commits}) <= 24), lengths[-1])
    periods = defaultdict(list)
    for commit in commits:
        periods[commit.date[:length]].append(commit)
    return [{"period": period, **_totals(periods[period])} for period in sorted(periods)]


def _totals(commits: Sequence[Commit]) -> dict[str, Any]:
    reports = [commit.report for commit in commits if commit.report]
    scores = [report.score for report in reports if report.score is not None]
    return {
        "commits": len(commits),
        "failed": sum(report.verdict == "fail" for report in reports),
        "findings": sum(len(commit.rules) for commit in commits),
        "fixed": sum(len(report.fixed) for report in reports),
        "mean_score": round(fmean(scores), 1) if scores else None,
    }
