"""How a check that runs code plugs into `score()`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from rubric.model.change import Change
from rubric.model.context import Context
from rubric.model.errors import TimeLimitError
from rubric.model.stage import StageResult
from rubric.model.tree import Tree


class Workspace:
    """What a stage is given: the change, and scratch copies of either side on request."""

    def __init__(self, context: Context, change: Change) -> None:
        self._context = context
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


class Stage(Protocol):
    """Any callable of this shape. Its `name` attribute, or else its own name, labels it."""

    def __call__(self, workspace: Workspace, /) -> StageResult | bool: ...


def write_tree(tree: Tree, folder: Path) -> None:
    """Write a tree into an empty folder. Links that lead out of it are left out."""
    links = []
    for path, file in tree.items():
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.mode == "link":
            links.append((target, os.fsdecode(file.content or b"")))
            continue
        with target.open("xb") as stream:
            stream.writelines(file.chunks())
        target.chmod(0o755 if file.mode == "executable" else 0o644)
    # Links come last, so that nothing is written through one.
    for link, destination in links:
        link.symlink_to(destination)
    inside = os.path.realpath(folder)
    for link in [x for x, _ in links if not Path(os.path.realpath(x)).is_relative_to(inside)]:
        link.unlink()


def run_stage(stage: Stage, workspace: Workspace) -> StageResult:
    """Run one stage. A stage that raises, or answers with something else, is incomplete."""
    name = getattr(stage, "name", None) or getattr(stage, "__name__", type(stage).__name__)
    try:
        answer: object = stage(workspace)
    except TimeLimitError:
        raise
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
