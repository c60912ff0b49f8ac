"""Puts the results of the rules and the stages together into a Report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

from rubric.change.languages import language_of
from rubric.engine import scoring
from rubric.engine.checking import Checked
from rubric.engine.findings import is_allowed, to_findings
from rubric.engine.planning import concerns_code
from rubric.model.change import Change, FileChange
from rubric.model.context import Context, Side
from rubric.model.finding import Unchecked
from rubric.model.limits import MAX_FILE_BYTES
from rubric.model.report import ChangedFile, Report
from rubric.model.stage import StageResult
from rubric.model.task import Task
from rubric.model.tree import Tree
from rubric.secrets.masking import Mask, masker

_OTHER_LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "Astro": "astro",
        "C": "c h",
        "C#": "cs",
        "C++": "cc cpp cxx hh hpp cu",
        "Cython": "pyx pxd",
        "Dart": "dart",
        "Elixir": "ex exs",
        "Fortran": "f f90",
        "Go": "go",
        "Haskell": "hs",
        "Java": "java",
        "JavaScript": "js jsx mjs cjs",
        "Julia": "jl",
        "Kotlin": "kt kts",
        "Lua": "lua",
        "Objective-C": "m mm",
        "Perl": "pl pm",
        "PHP": "php",
        "Python": "py pyi pyw",
        "R": "r",
        "Ruby": "rb",
        "Rust": "rs",
        "Scala": "scala",
        "shell": "sh bash zsh ps1 bat",
        "SQL": "sql",
        "Svelte": "svelte",
        "Swift": "swift",
        "TypeScript": "ts tsx mts cts",
        "Vue": "vue",
        "Zig": "zig",
    }.items()
    for suffix in suffixes.split()
}


def assemble_report(
    context: Context, whole: Change, checked: Checked, stages: Sequence[StageResult]
) -> Report:
    """`whole` is the change with its excluded files still in it."""
    settings = context.settings
    mask, mask_code = masker(checked.secrets), masker(checked.secrets, is_code=True)
    every = to_findings(context, checked.against, mask_code)
    api_changes = [x for x in every if x.intent and x.severity == "note"]
    every = [x for x in every if not (x.intent and x.severity == "note")]
    findings = [finding for finding in every if not is_allowed(finding, settings.allow)]
    unread = list(_in_other_languages(context))
    gaps = dict.fromkeys((*checked.unchecked, *unread, *_left_out(context)))
    unchecked = sorted(gaps, key=lambda gap: (not gap.blocking, gap.path or "", gap.reason))

    files = context.change.files
    lines = sum(len(hunk.added) + len(hunk.removed) for file in files for hunk in file.hunks)
    measures: dict[str, float | None] = {"meaningful_lines": lines, "test_quality": None}
    if context.task.line_budget:
        measures["line_budget"] = context.task.line_budget
    if unread:
        measures["unread_files"] = len({gap.path for gap in unread})
    measures |= checked.measures
    verdict = scoring.verdict_of(findings, stages, unchecked)
    # With nothing found in code that could not be checked, there is nothing to give marks for.
    is_blind = not findings and any(gap.blocking for gap in unchecked) and verdict == "incomplete"
    code_checked = concerns_code(context) and not is_blind
    categories = scoring.categories_of(findings, stages, measures, code_checked=code_checked)
    return Report(
        verdict=verdict,
        score=scoring.total_of(verdict, categories, settings.weights),
        measured_weight=scoring.measured_weight(categories, settings.weights),
        categories=categories,
        findings=tuple(findings),
        unchecked=tuple(replace(gap, reason=mask(gap.reason)) for gap in unchecked),
        stages=tuple(StageResult(**_masked(asdict(stage), mask)) for stage in stages),
        files=tuple(_changed_file(whole, file) for file in whole.files),
        fixed=tuple(to_findings(context, checked.fixed, mask_code, in_original=True)),
        allowed=tuple(finding for finding in every if is_allowed(finding, settings.allow)),
        api_changes=tuple(api_changes),
        excluded=tuple(file.path for file in whole.files if context.is_excluded(file.path)),
        repairs=tuple(map(mask, whole.repairs)),
        measures=measures,
        task=_masked(_understanding(context.stated_task), mask),
        profile=settings.profile,
        weights=settings.weights,
    )


def _in_other_languages(context: Context) -> Iterator[Unchecked]:
    for path in context.after.changed:
        for what in _unread_code(context.after, context.change.by_path[path]):
            yield Unchecked(path, f"rubric does not read {what}", blocking=False)


def _left_out(context: Context) -> Iterator[Unchecked]:
    for path, reason in context.change.left_out.items():
        if not context.is_excluded(path):
            yield Unchecked(path, reason, blocking=False)
    for tree in context.change.before, context.change.after:
        for path in tree.missed_paths():
            if not context.is_excluded(path):
                yield Unchecked(path, "it is missing from this partial clone", blocking=False)


def _unread_code(side: Side, file: FileChange) -> Iterator[str]:
    tree = side.tree
    stem, _, suffix = file.path.rpartition("/")[2].rpartition(".")
    if notebook := tree.notebook(file.path):
        magics = {notebook.origins[line - 1].magic for line in file.added_lines}
        yield from (f"%%{magic} cells" for magic in magics if magic)
    elif language_of(side, file.path):
        return
    elif suffix == "ipynb":
        yield "a notebook in another language, or one whose content is out of reach"
    elif stem and (language := _OTHER_LANGUAGES.get(suffix.lower())):
        yield f"{language} code"
    # Bun's binary lock file starts like a script.
    elif suffix != "lockb" and (start := tree.searchable(file.path)[:80]).startswith(b"#!"):
        yield f"scripts that start with {start.splitlines()[0].decode(errors='replace')}"


def _changed_file(change: Change, file: FileChange) -> ChangedFile:
    modified = change.after.get(file.path)
    added = [hunk.added for hunk in file.hunks if hunk.added]
    return ChangedFile(
        path=file.path,
        status=file.status,
        old_path=file.old_path if file.status == "renamed" else None,
        added=sum(map(len, added)),
        removed=sum(len(hunk.removed) for hunk in file.hunks),
        sha256=modified.sha256 if modified and modified.size <= MAX_FILE_BYTES else None,
        added_ranges=tuple(_saved_runs(change.after, file.path, added)),
    )


def _saved_runs(tree: Tree, path: str, runs: list[range]) -> Iterator[tuple[int, int]]:
    """Yield the first and last line of each run. In a notebook, a run breaks between cells."""
    if not (notebook := tree.notebook(path)):
        yield from ((run[0], run[-1]) for run in runs)
        return
    saved = sorted({notebook.saved_line(line) for run in runs for line in run})
    for _, group in groupby(enumerate(saved), key=lambda entry: entry[1] - entry[0]):
        lines = [line for _, line in group]
        yield lines[0], lines[-1]


def _understanding(task: Task) -> dict[str, Any] | None:
    """Return what is set in the task. Of its long texts, only each order's words are kept."""
    if task == Task():
        return None
    fields = asdict(task)
    fields["open_points"] = [point.name for point in task.open_points]
    fields["orders"] = [asdict(order) | {"names": list(order.names)} for order in task.orders]
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in fields.items()
        if value and name not in ("prompt", "reference")
    }


def _masked(value: Any, mask: Mask) -> Any:
    match value:
        case str():
            return value if value in ("passed", "failed", "incomplete") else mask(value)
        case dict():
            return {key: _masked(item, mask) for key, item in value.items()}
        case list() | tuple():
            return type(value)(_masked(item, mask) for item in value)
    return value
