"""A command shares the rules with a copy of its process, and reports what one process would."""

import json
import subprocess
import sys

import pytest

from rubric import Revision, WorkingTree, score
from support import commit, git, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

BEFORE = {"shop.py": "import os\n\n\ndef total(prices: list[int]) -> int:\n    return 0\n"}
FAULTY = """

def unpack(name: str) -> int:
    os.system(f"tar xf {name}")
    return os.path.joinpath(name)
"""
# The test runner has threads, so each call gets a process of its own.
WATCHED = """
import os, sys
from rubric.cli import main
from rubric.engine import checking

first, run_aside = os.getpid(), checking._run_aside

def watched(*given):
    print("first" if os.getpid() == first else "copy", file=sys.stderr, flush=True)
    {fault}
    return run_aside(*given)

def no_room():
    raise BlockingIOError

checking._run_aside = watched
{setup}
main()
"""


def run(repo, *options, fault="", setup=""):
    code = WATCHED.format(fault=fault, setup=setup)
    command = sys.executable, "-c", code, "score", "--format=json", *options
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    return done.stderr.split(), json.loads(done.stdout)


def by_one_process(repo):
    return json.loads(json.dumps(score(Revision(repo), WorkingTree(repo)).to_dict()))


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path, BEFORE)
    return write(tmp_path, {"shop.py": BEFORE["shop.py"] + FAULTY})


def test_both_processes_findings_are_reported(repo):
    workers, report = run(repo)
    assert (workers, report) == (["copy"], by_one_process(repo))
    families = {finding["rule"].partition(".")[0] for finding in report["findings"]}
    assert families >= {"security", "hallucination"}


def test_the_rules_of_a_copy_that_dies_are_run_again(repo):
    workers, report = run(repo, fault="os.getpid() == first or os.kill(os.getpid(), 9)")
    assert (workers, report) == (["copy", "first"], by_one_process(repo))


def test_with_no_room_for_a_process_one_does_it_all(repo):
    assert run(repo, setup="os.fork = no_room") == (["first"], by_one_process(repo))


def test_no_copy_is_made_beside_another_thread(repo):
    waiting = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
    assert run(repo, setup=waiting) == ([], by_one_process(repo))


def test_a_file_that_only_the_copy_found_missing_is_listed(tmp_path):
    commit(tmp_path, BEFORE | {"AGENTS.md": "Never add a dependency.\n"})
    blob = git(tmp_path, "rev-parse", "HEAD:AGENTS.md")
    commit(tmp_path, {"shop.py": BEFORE["shop.py"] + FAULTY})
    (tmp_path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    workers, report = run(tmp_path, "--base=HEAD^", "--head=HEAD")
    assert workers == ["copy"]
    assert "AGENTS.md" in [x["path"] for x in report["unchecked"] if "partial" in x["reason"]]
