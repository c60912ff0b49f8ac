"""A coding agent, run as a command in a fresh copy of a task's files."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rubric.model.errors import RubricError
from rubric.model.tree import Tree
from rubric.sources.folder import read_folder
from rubric.stages.scratch import write_tree
from rubric.trials.models import Answer, EndpointError
from rubric.trials.task_files import in_memory

_CANNOT_START = (126, 127)
_LONGEST_OUTPUT = 200_000


@dataclass(frozen=True)
class Agent:
    """A shell command that gets the prompt on standard input. It runs with the user's rights."""

    command: str
    timeout: float = 1800

    def work(self, prompt: str, files: Tree) -> Answer:
        with tempfile.TemporaryDirectory(prefix="rubric-") as scratch:
            folder, given, out, err = (Path(scratch, n) for n in ("task", "in", "out", "err"))
            folder.mkdir()
            write_tree(files, folder)
            given.write_text(prompt, "utf-8")
            status = self._run(folder, given, out, err)
            try:
                left = in_memory(read_folder(folder, original=files), "the agent's folder")
            except RubricError as error:
                return Answer(_tail(out), cut_off=status is None, problem=str(error))
            changed = _changes(files, left)
            if status and not changed:
                failure = f"the agent exited with {status}: {_tail(err).strip()[-500:]}"
                if status in _CANNOT_START:
                    raise RubricError(f"{failure}; it runs in a new folder, so give full paths")
                raise EndpointError(failure)
            modes = {
                path: x.mode for path, x in left.items() if path in changed and x.mode != "file"
            }
            return Answer(_tail(out), cut_off=status is None, files=changed, modes=modes)

    def _run(self, folder: Path, given: Path, out: Path, err: Path) -> int | None:
        """Return the exit status, or None if time ran out."""
        with given.open("rb") as stdin, out.open("wb") as stdout, err.open("wb") as stderr:
            process = subprocess.Popen(
                ["/bin/sh", "-c", self.command],
                cwd=folder,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            try:
                return process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                return None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _changes(before: Tree, after: Tree) -> dict[str, str | None]:
    contents = {path: after.read(path) for path in sorted({*before, *after})}
    return {
        path: None if content is None else content.decode(errors="surrogateescape")
        for path, content in contents.items()
        if content != before.read(path) or _mode(before, path) != _mode(after, path)
    }


def _mode(tree: Tree, path: str) -> str | None:
    return tree[path].mode if path in tree else None


def _tail(path: Path) -> str:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _LONGEST_OUTPUT))
        return stream.read().decode(errors="replace")
