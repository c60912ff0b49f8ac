"""A shell command, run in a fresh scratch copy each time."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rubric.host.typescript import installed
from rubric.model.context import Context
from rubric.model.errors import RubricError
from rubric.model.tree import Tree
from rubric.stages.command import Command
from rubric.stages.process import MARK, Completed, Limits, run_job
from rubric.stages.runtime import Runtime
from rubric.stages.sandbox import Bubblewrap, Job, NoSandbox, Sandbox
from rubric.stages.scratch import borrowed_files, laid_over, link_node_modules, write_tree

_PROGRAM = re.compile(r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([\w./+-]+)(?![\w=])")
_LAUNCHERS = ("python", "python3", "pytest")


class Shell:
    """Get one from `Workspace.shell`."""

    def __init__(
        self,
        context: Context,
        command: str,
        sandbox: Sandbox,
        limits: Limits,
        include: Sequence[str],
    ) -> None:
        if problem := sandbox.problem():
            raise RubricError(problem)
        self._context = context
        self._command = command
        self._sandbox = sandbox
        self._limits = limits
        self._runtime = Runtime(context, _PROGRAM.findall(command))
        self._typescript = installed()
        self.interpreter = self._runtime.interpreter
        """What `python` stands for in the command."""
        self.borrowed = borrowed_files(context.change, include)
        """Ignored files from the project's folder that each copy gets."""

    def is_installed(self, module: str) -> bool:
        """Tell whether the environment has a top-level module of this name."""
        return self._runtime.is_installed(module)

    def missing_runner(self) -> str | None:
        """Say if the program that the command starts with is sure to be missing. It is not run."""
        command = Command(self._command)
        program = command.words[0]
        # Another sandbox may bring programs of its own, and so may the command or the tree.
        if not isinstance(self._sandbox, Bubblewrap | NoSandbox) or "PATH=" in self._command:
            return None
        if command.is_pytest and not self.is_installed("pytest"):
            return f"{self.interpreter} has no pytest; --python names another interpreter"
        if program in _LAUNCHERS or not re.fullmatch(r"\w[\w.+-]*", program):
            return None
        # The shell is asked, since it knows its built-in words too.
        look_up = ["/bin/sh", "-c", 'command -v "$0"', program]
        path = {"PATH": ":".join(self._runtime.path)}
        found = subprocess.run(look_up, env=path, capture_output=True).stdout
        return None if found else f"{program} is not installed"

    def run(
        self,
        tree: Tree | None = None,
        *,
        arguments: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Completed:
        """Run in a copy of a tree, the modified one by default, with `arguments` added at the end.

        `{scratch}` in an argument or a variable stands for the folder above the copy, which is
        writable too. Both last until the `score()` call ends.
        """
        context = self._context
        context.deadline.check()
        holder = tempfile.TemporaryDirectory(prefix="rubric-", ignore_cleanup_errors=True)
        scratch = Path(context.cleanup.enter_context(holder)).resolve()
        copy = scratch / "project"
        for name in ("project", "bin", "home", "startup", "tmp"):
            (scratch / name).mkdir()
        write_tree(laid_over(self.borrowed, context.change.after if tree is None else tree), copy)
        self._prepare_python(scratch, copy)

        def filled(text: str) -> str:
            return text.replace("{scratch}", str(scratch))

        command = f"{self._command.strip()} {shlex.join(map(filled, arguments))}".strip()
        given = {name: filled(value) for name, value in (variables or {}).items()}
        homes = self._runtime.installed_from
        job = Job(
            arguments=self._limits.shell(command),
            writable=scratch,
            folder=copy,
            variables=self._variables(scratch) | given,
            links={home / entry.name: entry for entry in copy.iterdir() for home in homes},
            readable=(
                *self._runtime.readable,
                *self._link_dependencies(copy),
                *([self._typescript.modules] if self._typescript else []),
            ),
            processes=self._limits.processes,
        )
        left = context.deadline.remaining
        seconds = self._limits.seconds if left is None else min(left, self._limits.seconds)
        completed = run_job(job, self._sandbox, replace(self._limits, seconds=max(seconds, 0.001)))
        context.deadline.check()
        return completed

    def _prepare_python(self, scratch: Path, copy: Path) -> None:
        """Make `python` and `pytest` the environment's, and have them import the copy."""
        startup = scratch / "startup"
        (startup / "sitecustomize.py").write_text(self._runtime.startup(copy), "utf-8")
        python, script = str(self.interpreter), self.interpreter.with_name("pytest")
        pytest = [str(script)] if script.exists() else [python, "-m", "pytest"]
        # Set again here, since many commands set PYTHONPATH themselves.
        setting = f'export PYTHONPATH={shlex.quote(str(startup))}"${{PYTHONPATH:+:$PYTHONPATH}}"'
        for name, target in zip(_LAUNCHERS, ([python], [python], pytest), strict=True):
            launcher = scratch / "bin" / name
            launcher.write_text(f'#!/bin/sh\n{setting}\nexec {shlex.join(target)} "$@"\n', "utf-8")
            launcher.chmod(0o755)

    def _variables(self, scratch: Path) -> dict[str, str]:
        path = (f"{scratch}/bin", *self._runtime.path, f"{scratch}/project/node_modules/.bin")
        return {
            MARK: str(scratch),
            "PATH": ":".join(path),
            "HOME": f"{scratch}/home",
            "TMPDIR": f"{scratch}/tmp",
            "USER": "nobody",
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "PYTHONPATH": f"{scratch}/startup",
            "PYTHONHASHSEED": "0",
            "PYTHONUNBUFFERED": "1",
            **self._user_base(),
            **({"RUBRIC_TSC": str(self._typescript.program)} if self._typescript else {}),
        }

    def _user_base(self) -> dict[str, str]:
        """Keep `pip install --user` packages in reach, now that HOME is elsewhere."""
        base = Path("~/.local").expanduser()
        sites = self._runtime.environment.site_folders
        return {"PYTHONUSERBASE": str(base)} if any(x.is_relative_to(base) for x in sites) else {}

    def _link_dependencies(self, copy: Path) -> list[Path]:
        """Link in what is installed inside the project's folder, and return what that needs."""
        root = self._context.change.root
        if root is None:
            return []
        prefix = self._runtime.environment.prefix
        if prefix.parent.resolve() == root.resolve() and not os.path.lexists(copy / prefix.name):
            (copy / prefix.name).symlink_to(prefix)
        manifests = (x for x in self._context.change.before if x.endswith("/package.json"))
        folders = ("", *(manifest.rpartition("/")[0] for manifest in manifests))
        return [
            root.resolve() / folder / "node_modules"
            for folder in folders
            if link_node_modules(root.resolve() / folder, copy / folder)
        ]
