"""Nothing in a tree runs, and no link is followed. Each trap would leave a marker file."""

import json
import os
import sys

import pytest

from rubric import Patch, PatchError, Revision, Staged, WorkingTree, score
from support import commit, git, rules_of, run_rubric, write

# The patch breaks a signature, a type and an attribute, so that every analysis library is used.
BEFORE = "def total(prices: list[int]) -> int:\n    # Sum them.\n    return sum(prices)\n"
AFTER = """\
import os
import subprocess

import gi.trap
import this.trap
import winreg.trap


def total(prices: list[int], tax: int) -> int:
    subprocess.run(input(), shell=True)
    print(gi.trap.make().a, this.trap.make().b, winreg.trap.make().c, os.path.is_file)
    return "none"


def untyped():
    return gi.trap.make().d + [].push(1)
"""
PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
SHADOWED = (
    "argparse",
    "json",
    "typing",
    "ast",
    "mypy",
    "astroid",
    "sitecustomize",
    "usercustomize",
)


@pytest.fixture
def markers(tmp_path):
    folder = tmp_path / "markers"
    folder.mkdir()
    yield folder
    assert sorted(os.listdir(folder)) == []


def python_trap(markers, name):
    return f"open({str(markers / name)!r}, 'w').close()\n"


def shell_trap(folder, markers, name):
    write(folder, {name: f"#!/bin/sh\n: > '{markers}/{name.replace('/', '-')}'\n"})
    (folder / name).chmod(0o755)
    return str(folder / name)


def trapped_project(markers, settings):
    files = {f"{name}.py": python_trap(markers, name) for name in SHADOWED}
    for name in ("gi", "this", "winreg", "shop"):
        files[f"{name}/__init__.py"] = python_trap(markers, name)
        files[f"{name}/trap.py"] = python_trap(markers, name) + "def make():\n    return 1\n"
    for name in ("plugin", "setup", "conftest"):
        files[f"{name}.py"] = python_trap(markers, name)
    compiled = {"shop/fast.so": "", "shop/old.pyc": ""}
    return files | compiled | {"pyproject.toml": PROJECT, "shop/cart.py": BEFORE} | settings


MYPY_INI = "[mypy]\nplugins = plugin.py\npython_executable = .venv/bin/python\n"
MYPY_TOML = '[tool.mypy]\nplugins = ["plugin.py"]\npython_executable = ".venv/bin/python"\n'


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"mypy.ini": MYPY_INI, "setup.cfg": MYPY_INI, ".mypy.ini": MYPY_INI}, []),
        ({"pyproject.toml": PROJECT + MYPY_TOML}, ["--python", ".venv"]),
    ],
    ids=["ini", "toml"],
)
def test_no_code_plugin_or_interpreter_of_the_tree_runs(tmp_path, markers, settings, options):
    tree = tmp_path / "tree"
    commit(tree, trapped_project(markers, settings))
    version = "{}.{}".format(*sys.version_info)
    site = f".venv/lib/python{version}/site-packages"
    environment = {
        ".venv/pyvenv.cfg": f"home = {tree}/.venv/bin\nversion = {version}.0\n",
        f"{site}/trap.pth": "import os; " + python_trap(markers, "pth"),
        f"{site}/sitecustomize.py": python_trap(markers, "site"),
    }
    write(tree, {"shop/cart.py": AFTER} | environment)
    for name in (".venv/bin/python", ".venv/bin/python3", "git"):
        shell_trap(tree, markers, name)

    variables = {"PATH": f".:{os.environ['PATH']}", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    variables |= {"VIRTUAL_ENV": "", "PYTHONPATH": "."}
    done = run_rubric("score", "--format=json", *options, cwd=tree, env=variables)

    report = json.loads(done.stdout)
    families = {finding["rule"].partition(".")[0] for finding in report["findings"]}
    assert families >= {"api", "hallucination", "security", "types"}
    assert not [gap for gap in report["unchecked"] if gap["rule"]]


@pytest.mark.parametrize("side", [Revision, Staged, WorkingTree])
def test_git_starts_nothing_that_the_repository_names(tmp_path, markers, side):
    repo = tmp_path / "repo"
    attributes = "*.py filter=a=b diff=trap export-ignore\n*.txt filter=long\n"
    base = commit(repo, {"a.py": "a = 1\n", "b.txt": "b\n", ".gitattributes": attributes})
    commit(repo, {"a.py": "a = missing\n"})
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        shell_trap(repo / ".git/hooks", markers, hook)
    settings = ["filter.a=b.clean", "filter.a=b.smudge", "filter.long.process", "diff.external"]
    settings += ["diff.trap.textconv", "diff.trap.command", "core.pager", "core.fsmonitor"]
    for key in settings:
        git(repo, "config", key, shell_trap(tmp_path, markers, key))
    for name in ("a.py", "b.txt"):
        os.utime(repo / name, (1, 1))

    report = score(Revision(repo, base), side(repo))
    assert "hallucination.undefined-name" in rules_of(report.findings)


def test_a_partial_clone_fetches_nothing(tmp_path, markers):
    repo = tmp_path / "repo"
    base = commit(repo, {"a.py": "a = 1\n"})
    commit(repo, {"a.py": "a = 2\n"})
    blob = git(repo, "rev-parse", f"{base}:a.py")
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    git(repo, "remote", "add", "origin", str(tmp_path / "origin"))
    git(repo, "config", "remote.origin.promisor", "true")
    git(repo, "config", "remote.origin.uploadpack", shell_trap(tmp_path, markers, "fetch"))
    done = run_rubric("score", "--base", base, "--head", "HEAD", cwd=repo)
    assert (done.returncode, done.stdout) == (2, "")
    assert "partial clone" in done.stderr


@pytest.mark.parametrize("source", ["folder", "working tree", "revision"])
def test_links_out_of_the_tree_are_not_followed(tmp_path, source):
    secret = "leaked = private_words\n"
    outside = write(tmp_path / "outside", {"secret.py": secret, "b.py": secret})
    files = {"a.py": "a = 1\n", "pkg/b.py": "b = 1\n"}
    before, repo = write(tmp_path / "before", files), tmp_path / "repo"
    base = commit(repo, files)
    git(repo, "rm", "-q", "-r", "pkg")
    git(repo, "reset", "-q")
    (repo / "pkg").symlink_to(outside)
    (repo / "loop").symlink_to(".")
    for name in ("link.py", "requirements.txt", "pyproject.toml", ".gitignore"):
        (repo / name).symlink_to(outside / "secret.py")
    write(repo, {"a.py": "import link\nimport pkg.secret\n\nprint(link.leaked)\n"})
    if source == "revision":
        commit(repo, {})
    modified = {"folder": repo, "working tree": WorkingTree(repo), "revision": Revision(repo)}

    report = score(before if source == "folder" else Revision(repo, base), modified[source])
    assert "private_words" not in repr(report)
    assert report.verdict != "pass"
    assert "link.py" in [gap.path for gap in report.unchecked]
    assert [file.status for file in report.files if file.path == "pkg/b.py"] == ["deleted"]


def test_a_patch_cannot_reach_through_a_link(tmp_path):
    outside = write(tmp_path / "outside", {"a.py": "a = 1\n"})
    tree = write(tmp_path / "tree", {"b.py": "", "c.py": ""})
    (tree / "pkg").symlink_to(outside)
    with pytest.raises(PatchError, match="not in the original"):
        score(tree, Patch("--- a/pkg/a.py\n+++ b/pkg/a.py\n@@\n-a = 1\n+a = 2\n"))
    with pytest.raises(PatchError, match="both a file and a folder"):
        score(tree, Patch("--- /dev/null\n+++ b/pkg/new.py\n@@\n+a = 2\n"))


def test_no_control_sequence_of_a_refused_patch_reaches_the_terminal(tmp_path):
    hostile = "\x1b]0;title\x07\x1b[2J\x9b\r\u202e"
    tree = write(tmp_path, {f"a{hostile}.py": f"a = '{hostile[:-2]}'\n", "b.py": ""})
    patch = f"--- a/a{hostile}.py\n+++ b/a{hostile}.py\n@@\n-b = '{hostile}'\n+b = 2\n"
    done = run_rubric("score", tree, "--patch", "-", stdin=patch)
    assert (done.returncode, done.stdout) == (2, "")
    assert "nearest text" in done.stderr
    assert done.stderr.replace("\n", "").isprintable()
