"""Scores what a turn changed in one checkout, committed or not."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rubric.engine.scoring import rescored
from rubric.integrations.agents.checkpoint import Checkpoint, committed_tree, differences, restore
from rubric.integrations.agents.reflog import foundations
from rubric.integrations.commit_hook import Scorer, common_findings
from rubric.model.change import WorkingTree
from rubric.model.file import File
from rubric.model.finding import Finding, Unchecked
from rubric.model.report import Report
from rubric.model.tree import Tree
from rubric.sources.git import Repository


def score_turn(
    folder: Path, checkpoint: Checkpoint, scorer: Scorer, *, is_follow_up: bool
) -> Report:
    """A finding is the agent's if it is new against the turn's start, and against all that came in.

    So the turn is read as a merge of the two.
    """
    with Repository(folder) as repository:
        start, work, lost = restore(repository, checkpoint)
        gaps = [
            Unchecked(path, "it changed, and was binary or too large to record", blocking=False)
            for path in lost
        ]
        commits = foundations(repository, checkpoint.head, checkpoint.bookmark)
        if commits is None:
            gaps.append(Unchecked(None, "this turn's commits: git's reflog does not list them"))
            commits = ["HEAD"]
        arrivals = [commit for commit in commits if commit != checkpoint.head]
        baselines = list(_baselines(repository, checkpoint.head, arrivals, start, work))
        report = common_findings([scorer(tree, WorkingTree(folder)) for tree in baselines])
        if is_follow_up and checkpoint.files and any(map(_is_promise, report.findings)):
            committed = committed_tree(repository, checkpoint.head)
            report = _without_drafts(report, scorer(committed, WorkingTree(folder)))
        if is_follow_up and report.files and any(x.family == "claims" for x in report.findings):
            first = committed_tree(repository, checkpoint.first_head or checkpoint.head)
            report = _without_summing_up(report, scorer(first, WorkingTree(folder)))
    return replace(report, unchecked=(*gaps, *report.unchecked))


def _is_promise(finding: Finding) -> bool:
    """Tell a break of the public API that has no victim in the repository."""
    return finding.family == "api" and finding.severity != "note" and not finding.related


def _without_drafts(report: Report, since_commit: Report) -> Report:
    """What an earlier turn drafted, and nobody has committed, is not yet a public API."""
    broken = {finding.subject for finding in since_commit.findings if finding.family == "api"}
    kept = (f for f in report.findings if f.subject in broken or not _is_promise(f))
    return rescored(replace(report, findings=tuple(kept)))


def _without_summing_up(report: Report, whole: Report) -> Report:
    """A reply may tell of earlier turns, so a claim must be false of the whole conversation too."""
    false = {(finding.rule, finding.subject) for finding in whole.findings}
    kept = (x for x in report.findings if x.family != "claims" or (x.rule, x.subject) in false)
    return rescored(replace(report, findings=tuple(kept)))


def _baselines(
    repository: Repository, head: str | None, arrivals: list[str], start: Tree, work: Tree
) -> Iterator[Tree]:
    """Yield the start, and a tree for each arrival with a file whose origin is still in doubt."""
    if not arrivals:
        yield start
        return
    fork = head and repository.answer("merge-base", "--octopus", head, *arrivals)
    first, ancestor = committed_tree(repository, head), committed_tree(repository, fork)
    incoming = [differences(first, committed_tree(repository, commit)) for commit in arrivals]

    settled: dict[str, File | None] = {}
    for path in set().union(*incoming):
        now, old = work.get(path), ancestor.get(path)
        versions = [*(files[path] for files in incoming if path in files), start.get(path)]
        edits = [version for version in versions if not _same(version, old)]
        if len(versions) == 2 and _same(versions[1], old):
            settled[path] = versions[0]
        elif any(_same(version, now) for version in versions) or _is_merge_of(now, edits):
            settled[path] = now
    yield start.updated(settled)
    for files in incoming:
        if files.keys() - settled.keys():
            yield start.updated(files | settled)


def _same(one: File | None, other: File | None) -> bool:
    return one.equals(other) if one else other is None


def _is_merge_of(file: File | None, versions: list[File | None]) -> bool:
    """Tell whether a file adds no line to these versions, and drops none that they share."""
    if not file or len(versions) < 2:
        return False
    own, *others = (set((x.content or b"").splitlines() if x else ()) for x in (file, *versions))
    return set.intersection(*others) <= own <= set.union(*others)
