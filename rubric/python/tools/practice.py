"""How strictly a file's types are held to account: as its project does, unless a task is graded."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from rubric.model.context import Context, Side, memoized
from rubric.python.semantic.project import Module
from rubric.python.tools.checker_runs import ELSEWHERE, CheckerRun, checker_runs, within
from rubric.python.tools.checker_settings import (
    TOOLS,
    is_among,
    leaves_out,
    named_files,
    package_folders,
    searches,
    settings_for,
    turned_off,
)
from rubric.task import task_of


class Practice(NamedTuple):
    checker: Literal["rubric", "mypy", "another", "none"]
    """`rubric` takes annotations at their word. `another` may accept what plain mypy does not."""
    turned_off: frozenset[str] = frozenset()


def practice_for(module: Module) -> Practice:
    """The original decides, so that a patch cannot take its own code out of the check."""
    context = module.project.context
    if task_of(context).exists:
        return Practice("rubric")
    return _practice(context, module.path, module.name, module.is_test)


def is_worth_checking(module: Module) -> bool:
    """In a test, only the project's own mypy would mind what running it does not show."""
    return not module.is_test or practice_for(module).checker in ("rubric", "mypy")


@memoized
def _practice(context: Context, path: str, name: str, is_test: bool) -> Practice:
    side = context.before
    runs = checker_runs(side)
    if runs is None or ELSEWHERE in runs:
        configured = [CheckerRun(tool) for tool in TOOLS if settings_for(side, tool, path)]
        if runs is None and not configured:
            return Practice("none" if is_test or _is_whole_project(context) else "rubric")
        runs = [*(runs or ()), *configured]
    for tool in TOOLS:
        own = [run for run in runs if run.tool == tool]
        # A bare name may be no more than a dependency of the step that does name files.
        for run in [x for x in own if _paths_in(side, x)] or own:
            if found := _under(side, run, path, name):
                return found
    return Practice("none")


def _is_whole_project(context: Context) -> bool:
    """Where there is a README, any checker's settings would be in sight too."""
    tree = context.change.before or context.change.after
    return any(name in tree for name in ("README.md", "README.rst", "README"))


def _under(side: Side, run: CheckerRun, path: str, name: str) -> Practice | None:
    folder, table = settings_for(side, run.tool, path) or ("", {})
    inside = path.removeprefix(folder)
    given = _paths_in(side, run)
    is_named = (
        is_among(path, given)
        if given
        else is_among(path, [run.folder]) and is_among(inside, named_files(run.tool, table) or [""])
    )
    skips = [run.skipped, *_values(run, "--exclude")]
    if not is_named or leaves_out(run.tool, table, inside, name):
        return None
    if (run.files and not searches(run.files, path)) or any(searches(x, path) for x in skips):
        return None
    off = {*turned_off(run.tool, table, inside, name), *_values(run, "--disable-error-code")}
    off |= {"None"} if "--no-strict-optional" in run.words else set()
    is_plain_mypy = run.tool == "mypy" and not (table.get("plugins") or _skips_imports(table))
    return Practice("mypy" if is_plain_mypy else "another", frozenset(off))


def _skips_imports(table: Mapping[str, Any]) -> bool:
    """The project's mypy then takes for Any what rubric's knows the type of."""
    overrides = table.get("overrides")
    tables = [table, *(overrides if isinstance(overrides, list) else ())]
    return any(isinstance(x, Mapping) and x.get("follow_imports") == "skip" for x in tables)


@memoized
def _paths_in(side: Side, run: CheckerRun) -> list[str]:
    """Return the files and folders that a command line names."""
    packages = package_folders([*_values(run, "-p"), *_values(run, "--package")])
    words = [x for x in run.words if x[0] != "-" and x not in _values(run, "--exclude")]
    named = (within(run.folder, x) for x in (*words, *packages))
    return [x for x in named if not x or x.endswith(".py") or side.tree.paths.has_folder(f"{x}/")]


def _values(run: CheckerRun, option: str) -> list[str]:
    words = (part for word in run.words for part in word.split("=", 1))
    return [value for name, value in pairwise(words) if name == option]
