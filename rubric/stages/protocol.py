"""How a check that runs code plugs into `score()`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from rubric.model.change import Change
from rubric.model.context import Context
from rubric.model.errors import RubricError, TimeLimitError
from rubric.model.stage import StageResult
from rubric.model.tree import Tree
from rubric.stages.scratch import write_tree

if TYPE_CHECKING:
    from rubric.stages.process import Limits
    from rubric.stages.sandbox import Sandbox
    from rubric.stages.shell import Shell


class Workspace:
    """What a stage is given: the change, scratch copies of it, and a way to run commands there."""

    def __init__(self, context: Context, change: Change) -> None:
        self._context = replace(context, change=change, memo={})
        self.change = change
        self.task = context.task
        self.python = context.python
        """The interpreter or virtual environment that the caller named, if any."""

    @property
    def time_left(self) -> float | None:
        """Seconds until the `timeout` of the `score()` call, if it has one."""
        return self._context.deadline.remaining

    def checkout(self, tree: Tree | None = None) -> Path:
        """Write a tree, the modified one by default, to a new folder that goes with the call."""
        scratch = tempfile.TemporaryDirectory(prefix="rubric-")
        folder = Path(self._context.cleanup.enter_context(scratch)).resolve()
        write_tree(self.change.after if tree is None else tree, folder)
        return folder

    def shell(
        self,
        command: str,
        *,
        sandbox: "Sandbox | str" = "bubblewrap",
        limits: "Limits | None" = None,
        include: Sequence[str] = (),
    ) -> "Shell":
        """Make a shell command ready to `run` in the sandbox, with the project's environment.

        `include` names ignored files to copy too, as globs.

        Raises:
            RubricError: The sandbox cannot start, or the environment is unusable.
        """
        from rubric.stages.process import Limits
        from rubric.stages.sandbox import sandbox_named
        from rubric.stages.shell import Shell

        chosen = sandbox_named(sandbox) if isinstance(sandbox, str) else sandbox
        return Shell(self._context, command, chosen, limits or Limits(), include)


class Stage(Protocol):
    """Any callable of this shape. Its `name` attribute, or else its own name, labels it."""

    def __call__(self, workspace: Workspace, /) -> StageResult | bool: ...


def run_stage(stage: Stage, workspace: Workspace) -> StageResult:
    """Run one stage. A stage that raises, or answers with something else, is incomplete."""
    name = getattr(stage, "name", None) or getattr(stage, "__name__", type(stage).__name__)
    try:
        answer: object = stage(workspace)
    except TimeLimitError:
        raise
    except RubricError as error:
        answer = StageResult("incomplete", str(error))
    except Exception as error:
        answer = StageResult("incomplete", f"the stage raised {type(error).__name__}: {error}")
    match answer:
        case StageResult():
            result = answer
        case bool():
            result = StageResult("passed" if answer else "failed")
        case _:
            kind = type(answer).__name__
            result = StageResult("incomplete", f"the stage returned {kind}, not a StageResult")
    return replace(result, name=result.name or str(name))
