"""Helpers for the tests of stages and tasks."""

import functools
import os
import shutil
import venv
from contextlib import ExitStack
from importlib.metadata import distribution

import pytest

from rubric import Bubblewrap
from rubric.model.context import Context
from rubric.sources.inputs import read_change
from rubric.stages.protocol import Workspace, run_stage

_bubblewrap_problem = functools.cache(Bubblewrap().problem)


def need(problem):
    """Skip a test for want of a program, except in CI, where every program is installed."""
    if problem:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(problem)


def need_bubblewrap():
    need(_bubblewrap_problem())


def need_node():
    need(None if shutil.which("node") else "Node is not installed")


def make_environment(folder):
    """Make an empty virtual environment, and return its site-packages."""
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/python*/site-packages"))


def make_pytest_environment(folder):
    """Make an environment with pytest and no plugins, which starts quickly."""
    site = make_environment(folder)
    for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        installed = distribution(name)
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            source = installed.locate_file(top)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, site / top)
    launcher = folder / "bin/pytest"
    launcher.write_text(f"#!{folder}/bin/python\nimport pytest\nraise SystemExit(pytest.main())\n")
    launcher.chmod(0o755)


def stage_result(stage, before, after, python=None):
    """Run a stage as `score()` would, without spending time on the rules."""
    with ExitStack() as cleanup:
        change = read_change(before, after, cleanup)
        context = Context(change=change, python=python, cleanup=cleanup)
        return run_stage(stage, Workspace(context, change))
