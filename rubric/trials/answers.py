"""Scores an answer to a task, with `score()` and the test stage as any caller would use them."""

import ast
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from rubric.engine.catalog import rule_files
from rubric.engine.pipeline import Location, score
from rubric.host.typescript import installed
from rubric.model.change import Change, Patch
from rubric.model.errors import PatchError, RubricError
from rubric.model.file import MemoryFile
from rubric.model.report import Report
from rubric.model.stage import StageResult
from rubric.model.task import Usage
from rubric.model.tree import Tree
from rubric.secrets.masking import mask
from rubric.sources.compare import compare
from rubric.sources.folder import read_folder
from rubric.sources.patches import NoEditsError, read_reply, without_reasoning
from rubric.sources.patches.blocks import Block
from rubric.sources.settings import read_settings
from rubric.stages.protocol import Workspace
from rubric.stages.sandbox import Bubblewrap, Sandbox, sandbox_named
from rubric.stages.scratch import laid_over
from rubric.stages.tests import Tests
from rubric.trials import exit_watch
from rubric.trials.task_files import in_memory
from rubric.trials.tasks import BATTERY, SOLUTION, TrialTask

_DEFINITION = re.compile(r"^(?:(?:async )?def|class) (\w+)", re.MULTILINE)
_USES_SOLUTION = re.compile(r"^(?:from|import) solution\b", re.MULTILINE)
_WATCHED = """\
__import__("_exit_watch").watch(__file__, {checks!r})
exec(compile({code!r}, __file__, "exec"))
"""


@dataclass(frozen=True)
class _Check:
    """A task's tests. An exit status of 0 proves nothing if the answer's code causes it."""

    task: TrialTask
    tests: Tests
    name: str = "tests"

    def __call__(self, workspace: Workspace, /) -> StageResult:
        if place := self.task.place:
            # Earlier steps are the model's work too, so their test settings are undone as well.
            workspace = copy(workspace)
            workspace.change = compare(place.start, workspace.change.after)
        result = self.tests(workspace)
        goes_by_status = result.status == "passed" and not self.tests.command.promises_results
        if goes_by_status and self._is_cut_short(workspace):
            return StageResult("failed", "the answer's code ends the check early", share=0)
        return result

    def _is_cut_short(self, workspace: Workspace) -> bool:
        """Run the check again, with a watch on each module that the answer wrote."""
        after, hidden, tests = workspace.change.after, self.task.hidden, self.tests
        paths = (file.path for file in workspace.change.files)
        sources = {
            path: _WATCHED.format(checks=list(hidden), code=code).encode()
            for path in paths
            if path.endswith(".py") and (code := after.read(path))
        }
        if not sources:
            return False
        sources["_exit_watch.py"] = Path(exit_watch.__file__).read_bytes()
        watched = after.updated({path: MemoryFile(code) for path, code in sources.items()})
        shell = workspace.shell(self.task.check, sandbox=tests.sandbox, limits=tests.limits)
        done = shell.run(laid_over(watched, hidden))
        return done.status == 0 and exit_watch.SIGN in done.output


def score_answer(
    task: TrialTask,
    answer: Tree | Path | Patch,
    *,
    reply: str | None = None,
    usage: Usage | None = None,
    python: Location | None = None,
    sandbox: Sandbox | str = "bubblewrap",
) -> Report:
    """Score a modified tree, a folder that an agent worked in, or a model's reply.

    On a task with open points, an answer with no code runs no tests: its questions are the answer.

    Raises:
        PatchError: The reply holds no usable edit.
    """
    change = change_of(task, answer)
    if task.place and _changes_settings(change):
        raise PatchError("the answer changes [tool.rubric], by which later steps would be scored")
    only_asks = task.task.open_points and not change.files
    report = score(
        task.files,
        change.after,
        task=task.task,
        stages=[] if only_asks else [_check_of(task, sandbox)],
        python=python or sys.executable,
        reply=reply or change.prose or "",
        usage=usage,
    )
    return replace(report, repairs=tuple(map(mask, change.repairs)))


def _changes_settings(change: Change) -> bool:
    return read_settings(change.before, rule_files()) != read_settings(change.after, rule_files())


def run_check(
    task: TrialTask, tree: Tree, python: Location | None, sandbox: Sandbox
) -> StageResult:
    """Run the task's check on a tree, with no patch for the rules to read."""
    stages = [_check_of(task, sandbox)]
    return score(tree, tree, stages=stages, python=python or sys.executable).stages[0]


def _check_of(task: TrialTask, sandbox: Sandbox | str) -> _Check:
    sandbox = sandbox_named(sandbox) if isinstance(sandbox, str) else sandbox
    if isinstance(sandbox, Bubblewrap):
        # An installed battery, reference answers and all, is among the interpreter's packages.
        sandbox = replace(sandbox, unreadable=(*sandbox.unreadable, BATTERY))
    tests = Tests(
        task.check, hidden=task.hidden, answer=task.examined, timeout=task.timeout, sandbox=sandbox
    )
    return _Check(task, tests)


def started_sandbox(given: Sandbox | str) -> Sandbox:
    """Return the sandbox, or raise if it cannot start."""
    sandbox = sandbox_named(given) if isinstance(given, str) else given
    if problem := sandbox.problem():
        raise RubricError(problem)
    return sandbox


def missing_runner(task: TrialTask, python: Location | None, sandbox: Sandbox) -> str | None:
    """Say what this machine lacks to check an answer to the task, before one is paid for.

    Raises:
        RubricError: The task itself cannot be scored.
    """

    def has_runner(workspace: Workspace) -> StageResult:
        problem = workspace.shell(task.check, sandbox=sandbox).missing_runner()
        return StageResult("incomplete" if problem else "passed", problem or "")

    languages = read_settings(task.files, rule_files())[0].languages
    if (
        "typescript" in languages
        and any(map(task.files.is_typescript, task.files))
        and not installed()
    ):
        return "TypeScript is not installed; run `rubric install typescript`"
    python = python or sys.executable
    try:
        report = score(task.files, task.files, task=task.task, stages=[has_runner], python=python)
    except RubricError as error:
        raise RubricError(f"the task {task.id}: {error}") from error
    return report.stages[0].summary or None


def change_of(task: TrialTask, answer: Tree | Path | Patch) -> Change:
    """Return what an answer does to the task's files, with a reply's prose and repairs."""
    if isinstance(answer, Patch):
        try:
            if task.short_form:
                change = _solution_in(without_reasoning(answer.text))
            else:
                change = read_reply(answer.text).apply(task.files)
        except NoEditsError as error:
            if not task.task.open_points:
                raise
            return replace(compare(task.files, task.files), prose=error.prose)
    elif isinstance(answer, os.PathLike):
        left = in_memory(read_folder(answer.resolve(), original=task.files), answer)
        change = compare(task.files, left)
    else:
        change = compare(task.files, answer)
    if not task.short_form:
        return change
    solution = Tree({path: file for path, file in change.after.items() if path == SOLUTION})
    return replace(compare(task.files, solution), prose=change.prose, repairs=change.repairs)


def _solution_in(text: str) -> Change:
    if _is_bare_code(text):
        return replace(_written(text), repairs=(f"took the whole reply for {SOLUTION}",))
    reply = read_reply(text)
    if not (block := _solution_block(reply.blocks)):
        return reply.apply(Tree({}))
    if not block.is_closed:
        raise PatchError(f"the block for {SOLUTION} never ends, so it may be cut short")
    return replace(_written("".join(f"{line}\n" for line in block.lines)), prose=reply.prose)


def _written(code: str) -> Change:
    return compare(Tree({}), Tree({SOLUTION: MemoryFile(code.encode(errors="replace"))}))


def _is_bare_code(text: str) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return bool(_DEFINITION.search(text) and ast.parse(text.removeprefix("\ufeff")))
    return False


def _solution_block(blocks: Sequence[Block]) -> Block | None:
    """Tell the solution from the examples and tests around it. Of two drafts, take the later."""

    def likeness(block: Block) -> tuple[bool, bool, int, int]:
        code = "\n".join(block.lines)
        names = {name for name in _DEFINITION.findall(code) if not name.lower().startswith("test")}
        is_named = bool(block.label and block.label.is_heading and block.label.path == SOLUTION)
        return not _USES_SOLUTION.search(code), is_named, len(names), block.at

    python = [x for x in blocks if x.is_code and x.language in ("", "py", "python", "python3")]
    return max(python, key=likeness, default=None)
