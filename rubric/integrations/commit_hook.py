"""Scores what a commit is about to record, or what an agent has left uncommitted."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rubric.engine.catalog import family_of, is_listed
from rubric.engine.scoring import rescored
from rubric.model.change import Revision, Staged, WorkingTree
from rubric.model.file import File
from rubric.model.finding import Finding
from rubric.model.report import Report
from rubric.model.tree import Tree
from rubric.render.wording import printable, remarks
from rubric.sources.git import Repository
from rubric.sources.git_trees import read_index, read_revision, read_working_tree
from rubric.sources.inputs import Input

Scorer = Callable[[Input, Input], Report]
_MOST_PLACES = 3


def score_commit(folder: Path, scorer: Scorer) -> Report:
    """Score the index, or the range that pre-commit names for `--from-ref` and for a push."""
    start, end = (os.environ.get(f"PRE_COMMIT_{side}_REF") for side in ("FROM", "TO"))
    if not (start and end):
        return score_uncommitted(Staged(folder), scorer)
    with Repository(folder) as repository:
        return scorer(Revision(folder, repository.merge_base(start, end)), Revision(folder, end))


def score_uncommitted(work: Staged | WorkingTree, scorer: Scorer) -> Report:
    """Score against HEAD. In a merge, leave out what the other branches bring."""
    with Repository(work.repository) as repository:
        if not repository.merge_heads:
            return scorer(Revision(work.repository), work)
        refs = "HEAD", *repository.merge_heads
        parents = [read_revision(repository, ref) for ref in refs]
        is_staged = isinstance(work, Staged)
        merged = read_index(repository) if is_staged else read_working_tree(repository, parents[0])
        baselines = _merge_baselines(merged, parents)
        return common_findings([scorer(baseline, work) for baseline in baselines])


def _merge_baselines(staged: Tree, parents: Sequence[Tree]) -> list[Tree]:
    """Return each parent, with the files that the merge took whole from any parent laid over it."""

    def version(file: File | None) -> tuple[str | None, str] | None:
        return (file.identity, file.mode) if file else None

    taken_whole = {
        path: staged.get(path)
        for path in set(staged).union(*parents)
        if any(version(parent.get(path)) == version(staged.get(path)) for parent in parents)
    }
    return [parent.updated(taken_whole) for parent in parents]


def common_findings(reports: Sequence[Report]) -> Report:
    """A finding belongs to the one who merges only if it is new against every parent."""
    everywhere = set.intersection(*({f.fingerprint for f in each.findings} for each in reports))
    findings = tuple(f for f in reports[0].findings if f.fingerprint in everywhere)
    return rescored(replace(reports[0], findings=findings, fixed=()))


def unchecked_lines(report: Report) -> str:
    return "\n".join(f"unchecked: {printable(line)}" for line in remarks(report)["unchecked"])


def nothing_checked(report: Report) -> str:
    """Return what to say when no file changed, so that silence is not taken for a pass."""
    if report.unchecked:
        return unchecked_lines(report)
    if os.environ.get("PRE_COMMIT_FROM_REF"):
        return "rubric: nothing was checked, since no file changes between those commits."
    said = "rubric: nothing was checked, since no change is staged."
    if os.environ.get("PRE_COMMIT"):
        said += (
            " It scores changes, also under --all-files. To check a branch:\n"
            "  pre-commit run rubric --from-ref origin/main --to-ref HEAD"
        )
    return said


def way_forward(blocking: Sequence[Finding], allowed: Sequence[str]) -> str:
    """Offer the command that accepts these findings and keeps what was `allowed`, if one may."""
    if crashes := [finding for finding in blocking if _is_crash(finding)]:
        places = ", ".join(dict.fromkeys(f"{x.path}:{x.line}" for x in crashes[:_MOST_PLACES]))
        more = " and elsewhere" * (len(crashes) > _MOST_PLACES)
        return f"This code fails when it runs. Mend {printable(places)}{more}, and commit again."
    keys = dict.fromkeys((*allowed, *(_key(finding) for finding in blocking)))
    command = f"RUBRIC_ALLOW={shlex.quote(','.join(keys))} git commit"
    return f"If this is intended, commit with:\n  {command}"


def _is_crash(finding: Finding) -> bool:
    return finding.severity == "error" and is_listed(finding.rule, family_of(finding.rule).crashes)


def _key(finding: Finding) -> str:
    """Use the subject, unless it would not survive being shown, pasted and split at commas."""
    for name in (finding.subject, finding.path):
        if name.isprintable() and name and not {",", " "} & set(name):
            return f"{finding.rule}:{name}"
    return finding.rule
