"""Long work ends: by its steps, by its deadline, and in sight of whoever waits."""

import io
import threading

import pytest

from rubric import TimeLimitError, score
from rubric.cli import _progress
from rubric.model.context import memoized
from rubric.model.deadline import Deadline
from rubric.model.file import MemoryFile
from rubric.model.limits import QUERY_STEPS, TRACE_STEPS
from support import rules_of

INJECTION = "def unpack(name):\n    os.system(f'tar xf {name}')\n"


def reasons(report):
    return [gap.reason for gap in report.unchecked]


def test_a_value_with_too_many_sources_is_listed_and_the_rest_is_checked():
    sprawl = f"def run(a):\n    os.system(' '.join([{'a, ' * TRACE_STEPS}]))\n"
    report = score("import os\n", f"import os\n{sprawl}{INJECTION}")
    expected = (
        "run was not checked in full: it takes too many steps to find where a value comes from"
    )
    assert expected in reasons(report)
    assert "security.shell-injection" in rules_of(report.findings)


def test_a_name_with_too_many_meanings_is_listed():
    choices = " or ".join(f"A{n}()" for n in range(30))
    classes = "".join(f"class A{n}: ...\n" for n in range(30))
    modified = f"{classes}def pick():\n    return ({choices}).size\n"
    assert not reasons(score(classes, modified))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rubric.python.semantic.project.QUERY_STEPS", QUERY_STEPS // 200)
        assert any(x.startswith("pick was not checked") for x in reasons(score(classes, modified)))


def test_no_new_fact_is_worked_out_past_the_deadline():
    size, known, fresh = memoized(lambda file: file.size), MemoryFile(b"a"), MemoryFile(b"ab")
    size(known)
    with Deadline(0).in_force():
        assert size(known) == 1
        with pytest.raises(TimeLimitError):
            size(fresh)
    assert size(fresh) == 2


def test_progress_counts_the_rules():
    told = []
    score("", "x = 1\n", progress=lambda done, total: told.append((done, total)))
    assert told == [(done, len(told) - 1) for done in range(len(told))]
    assert len(told) > 50


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.counted = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "3/7" in text:
            self.counted.set()
        return super().write(text)


def test_a_terminal_is_shown_slow_work_only(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", 600)
    with _progress.shown_if_slow() as progress:
        progress(3, 7)
    assert terminal.getvalue() == ""
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", 0)
    with _progress.shown_if_slow() as progress:
        progress(3, 7)
        assert terminal.counted.wait(60)
