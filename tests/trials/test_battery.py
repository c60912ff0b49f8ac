"""Each built-in task tells its reference from doing nothing, and from wrong answers."""

import multiprocessing
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from staging import need_bubblewrap, need_node

from rubric import Patch
from rubric.host.typescript import installed
from rubric.model.file import MemoryFile
from rubric.stages.scratch import laid_over, write_tree
from rubric.trials import check_tasks, load_tasks, score_answer

TASKS = {task.id: task for task in load_tasks()}
WRONG = yaml.safe_load(Path(__file__).with_name("wrong_answers.yaml").read_text("utf-8"))


@pytest.mark.parametrize("name", WRONG)
def test_the_task_is_proven(name):
    need_bubblewrap()
    if TASKS[name].check.startswith("node"):
        need_node()
    assert len(TASKS[name].samples) == 3
    assert [proof.faults for proof in check_tasks([TASKS[name]])] == [()]


def edited(tree, edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        texts = {path: text for path in tree if old in (text := tree.text(path))}
        assert texts, old
        tree = tree.updated({x: MemoryFile(texts[x].replace(old, new).encode()) for x in texts})
    return tree


def status_of_the_check(task, tree, folder):
    """Forks from a process that has pytest loaded, which is several times as fast as a sandbox."""
    folder.mkdir()
    arguments = ["-qx", "--tb=no", "--assert=plain", f"--basetemp={folder}/.tmp", "test_hidden.py"]
    write_tree(laid_over(tree, task.hidden), folder)
    if task.check.startswith("node"):
        need_node()
        variables = os.environ | {"RUBRIC_TSC": str(installed().program)}
        done = subprocess.run(task.check.split(), cwd=folder, env=variables, capture_output=True)
        return done.returncode
    program = (
        f"import os, pytest; os.chdir({str(folder)!r}); "
        "os.environ['PYTEST_DISABLE_PLUGIN_AUTOLOAD'] = '1'; "
        f"os._exit(pytest.main({arguments}))"
    )
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest"])
    process = context.Process(target=exec, args=(program,))
    process.start()
    process.join()
    return process.exitcode


@pytest.mark.parametrize("name", WRONG)
def test_more_wrong_answers_fail_a_hidden_test(name, tmp_path):
    task = TASKS[name]
    edits = {"reference": []} | WRONG[name]
    statuses = {
        fault: status_of_the_check(task, edited(task.samples[0].files, pairs), tmp_path / fault)
        for fault, pairs in edits.items()
    }
    assert statuses == {"reference": 0} | dict.fromkeys(WRONG[name], pytest.ExitCode.TESTS_FAILED)


def test_on_the_open_task_code_with_notes_beats_good_questions():
    need_bubblewrap()
    task = TASKS["rate-limiter"]
    questions = "How long is the window? Is Redis there to use? Are there several workers?"
    asks = score_answer(task, Patch(questions))
    works = score_answer(task, task.samples[0].files, reply="It allows 60 requests a minute.")
    assert (asks.verdict, asks.stages, asks.score) == ("pass", (), 85)
    assert asks.score < works.score < 100


def test_nothing_hidden_is_among_the_starting_files():
    assert TASKS.keys() == WRONG.keys()
    for task in TASKS.values():
        tests = [path for path in task.hidden if "hidden" in path]
        assert tests
        assert task.files.keys().isdisjoint(tests)
