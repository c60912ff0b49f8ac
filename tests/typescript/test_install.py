"""`rubric install typescript`, with a script in npm's place."""

import os

import pytest

from rubric import RubricError
from rubric.host import typescript
from rubric.integrations.setup.typescript import install
from support import write

REAL = typescript.home()


@pytest.fixture
def npm_that(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}")

    def provide(script):
        text = f'#!/bin/sh\necho "$PWD $*" >> {tmp_path}/calls\n{script}\n'
        (write(tmp_path, {"bin/npm": text}) / "bin/npm").chmod(0o755)
        return tmp_path / "calls"

    return provide


def test_it_fetches_once_outside_the_project_and_runs_no_scripts(npm_that, tmp_path):
    calls = npm_that(f"ln -s {REAL}/node_modules node_modules")
    assert "is now in" in install()
    assert "is already in" in install()
    [call] = calls.read_text().splitlines()
    assert call.startswith(f"{tmp_path}/data/")
    assert {"--ignore-scripts", f"typescript@{typescript.VERSION}"} <= {*call.split()}


def test_a_damaged_installation_is_replaced(npm_that):
    npm_that(f"ln -s {REAL}/node_modules node_modules")
    write(typescript.home(), {"node_modules/typescript/package.json": "{}"})
    install()
    assert typescript.installed()


@pytest.mark.parametrize(
    ("script", "message"),
    [("echo no route >&2; exit 1", "no route"), ("mkdir node_modules", "runs on this machine")],
)
def test_a_failure_names_its_cause_and_leaves_nothing(npm_that, script, message):
    npm_that(script)
    with pytest.raises(RubricError, match=message):
        install()
    assert not typescript.home().exists()


def test_without_npm_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RubricError, match="npm is needed"):
        install()
