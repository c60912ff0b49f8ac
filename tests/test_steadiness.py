"""A report depends on the code alone: not on how it was saved, on threads or on earlier calls."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest

from rubric import TimeLimitError, score
from rubric.host.interrupts import interrupts_held
from support import commit, rules_of, write

BEFORE = """\
# A shop.
import os
import subprocess


def café(name):
    return f"Olé {name}"


def total(prices: list[int]) -> int:
    return sum(prices)
"""
AFTER = """\
# A shop.
import os
import subprocess


def café(name):
    subprocess.run("é " + input(), shell=True)
    return "Olé", os.path.is_file(name), größe


def total(prices: list[int], tax) -> int:
    try:
        print(sum(prices))
    except Exception:
        pass
    return "none"
"""
SAVED_AS = {
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "mixed line ends": lambda text: text.replace(":\n", ":\r\n").replace("os\n", "os\r").encode(),
    "tabs and form feeds": lambda text: text.replace("    ", "\t").replace("\n\n\n", "\n\f\n\n"),
    "latin-1": lambda text: text.replace("A shop.", "coding: latin-1").encode("latin-1"),
    "newer syntax": lambda text: text.replace("\n\n\ndef total", "\n\ntype X = int\ndef total[T]"),
}


def places(save):
    report = score({"shop.py": save(BEFORE)}, {"shop.py": save(AFTER)})
    assert not report.unchecked
    return [(finding.rule, finding.line) for finding in report.findings]


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_gives_the_same_findings_however_it_is_saved(save):
    clean = places(str)
    families = {rule.partition(".")[0] for rule, _ in clean}
    assert families >= {"api", "errors", "hallucination", "security", "types"}
    assert places(save) == clean


def test_threads_give_the_reports_of_serial_calls():
    def report(n):
        return score(BEFORE, AFTER.replace("is_file", f"missing_{n}") + "\n" * n)

    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(report, range(3)))
    assert threaded == [report(n) for n in range(3)]
    assert all(f"missing_{n}" in repr(threaded[n].findings) for n in range(3))


def test_hundreds_of_branches_are_scored_fully():
    branches = "".join(f"    elif n == {n}:\n        return {n}\n" for n in range(1, 500))
    before = f"def name(n):\n    # Look it up.\n    if n == 0:\n        return 0\n{branches}"
    report = score(before, before.replace("return 499", "return missing"))
    assert "hallucination.undefined-name" in rules_of(report.findings)
    assert not report.unchecked


@pytest.mark.parametrize("text", ["x = 1" + " + 1" * 20_000, "x = 1\n" * 400_000], ids=len)
def test_a_file_past_a_limit_is_unchecked(text):
    report = score("x = 1\n", text + "\n")
    assert report.verdict == "incomplete"
    assert [gap.path for gap in report.unchecked] == ["module.py"]


def test_a_timeout_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(TimeLimitError):
        score(BEFORE, AFTER, cache=False, timeout=0.2)
    assert os.listdir(tmp_path) == []


def processes_that_name(folder):
    listing = subprocess.check_output(["ps", "axeww", "-o", "pid=,command="], text=True)
    return [line for line in listing.splitlines() if f"TMPDIR={folder}" in line]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("script", ["run_mypy.py", "run_astroid.py"])
def test_a_tool_that_starts_with_interrupts_held_can_be_ended(script):
    command = [sys.executable, "-I", str(files("rubric.python.tools") / script)]
    with interrupts_held():
        process = subprocess.Popen(command, stdin=subprocess.PIPE)
    with process:
        process.terminate()
    assert process.returncode == -signal.SIGTERM


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("interrupt", ["SIGINT", "SIGTERM"])
def test_an_interrupt_leaves_no_process_folder_or_damage(tmp_path, interrupt):
    repo, temporary = tmp_path / "repo", write(tmp_path / "temporary", {})
    commit(repo, {"shop.py": BEFORE})
    write(repo, {"shop.py": AFTER})
    command = [sys.executable, "-I", "-m", "rubric", "score"]
    variables = os.environ | {"TMPDIR": str(temporary), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    with subprocess.Popen(command, cwd=repo, env=variables, stderr=subprocess.PIPE) as process:
        while not any("mypy" in line.split("=")[0] for line in processes_that_name(temporary)):
            assert process.poll() is None, "the type checker never started"
            time.sleep(0.01)
        process.send_signal(getattr(signal, interrupt))
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode not in (0, 1)
    assert processes_that_name(temporary) == []
    assert os.listdir(temporary) == []
    again = subprocess.run(command, cwd=repo, env=variables, capture_output=True, text=True)
    assert "types.new-error" in again.stdout
