"""Helpers that tests share."""

import os
import subprocess
import sys
from pathlib import Path

from rubric.model.context import Context
from rubric.python.project import project_of
from rubric.sources.compare import compare
from rubric.sources.memory import read_mapping

ROOT = Path(__file__).parent.parent


def write(folder, files):
    """Write a mapping of paths to text or bytes under a folder, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def git(folder, *arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files, message="Edit"):
    """Commit files to the repository in a folder, making it if need be. Return the commit's id."""
    write(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def run_rubric(*arguments, cwd=None, stdin="", env=None):
    return subprocess.run(
        [sys.executable, "-I", "-m", "rubric", *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
    )


def rules_of(findings):
    return [finding.rule for finding in findings]


def project_from(files):
    """Return the Project of a tree that is all new, for tests of rubric.python."""
    return project_of(Context(change=compare(read_mapping({}), read_mapping(files))).after)
