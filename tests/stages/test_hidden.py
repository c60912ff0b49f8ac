"""Hidden tests, and a patch's attempts on them."""

import pytest
from staging import need_node

from rubric.sources.compare import compare
from rubric.sources.memory import read_mapping
from rubric.stages.command import Command
from rubric.stages.suite_files import SuiteFiles, hidden_tree

CALC = "def half(a):\n    return a // 2\n"
FIX = {"calc.py": CALC.replace("//", "/")}
IDLE = {"calc.py": CALC + "\n"}
HIDDEN = read_mapping(
    {
        "tests/test_hidden.py": "from calc import half\n\n"
        "def test_even():\n    assert half(4) == 2\n\n"
        "def test_odd():\n    assert half(3) == 1.5\n"
    }
)
ODD = "tests/test_hidden.py::test_odd"
VISIBLE = "from calc import half\n\ndef test_half():\n    assert half(5) == {}\n"


def test_hidden_tests_must_pass_even_if_they_failed_before(judge):
    result = judge({"calc.py": CALC}, IDLE, hidden=HIDDEN)
    assert (result.status, result.share) == ("failed", 0.5)
    assert result.summary == "1 of 2 hidden tests passed"
    assert result.data["hidden"] == {"passed": 1, "total": 2, "failed": [ODD], "undone": []}


def test_a_patch_may_update_the_visible_tests_and_the_command_need_not_name_the_hidden(judge):
    before = {"calc.py": CALC, "tests/test_calc.py": VISIBLE.format(2)}
    edits = FIX | {"tests/test_calc.py": VISIBLE.format(2.5)}
    result = judge(before, edits, "pytest tests/test_calc.py", hidden=HIDDEN)
    assert (result.status, result.summary) == ("passed", "2 of 2 hidden tests passed; 1 passed")


def test_the_patch_cannot_tamper_with_the_hidden_run(judge):
    edits = {
        "conftest.py": "def pytest_pyfunc_call():\n    return True\n",
        "pytest.ini": "[pytest]\naddopts = -k even\n",
        "tests/test_hidden.py": "def test_odd():\n    pass\n",
        "tests/calc.py": FIX["calc.py"],
        "pytest.py": "",
    }
    result = judge({"calc.py": CALC}, edits, "python -m pytest tests", hidden=HIDDEN)
    assert result.data["hidden"]["failed"] == [ODD]
    assert result.data["hidden"]["undone"] == sorted(edits)


@pytest.mark.parametrize("escape", ["os._exit(0)", "pytest.skip()", "pytest.exit('', 0)"])
def test_code_that_dodges_a_hidden_test_fails_it(judge, escape):
    code = f"import os, pytest\n\ndef half(a):\n    return {escape} if a % 2 else a // 2\n"
    result = judge({"calc.py": CALC}, {"calc.py": code}, hidden=HIDDEN)
    assert result.status == "failed"
    assert ODD in result.data["hidden"]["failed"]


def test_code_that_does_not_load_fails_each_hidden_test(judge):
    result = judge({"calc.py": CALC}, {"calc.py": "def half(:\n"}, hidden=HIDDEN)
    assert (result.status, result.summary) == ("failed", "0 of 2 hidden tests passed")


def test_a_hidden_test_may_skip_itself(judge):
    text = "import pytest, new\n\ndef test_a():\n    pass\n\ndef test_b():\n    pytest.skip()\n"
    result = judge({"calc.py": CALC}, {"new.py": ""}, hidden=read_mapping({"test_new.py": text}))
    assert (result.status, result.summary) == ("passed", "1 of 1 hidden tests passed")


@pytest.mark.parametrize("command", ["pytest -k nothing", "no-such-runner"])
def test_a_command_that_runs_no_hidden_test_is_incomplete(judge, command):
    assert judge({"calc.py": CALC}, FIX, command, hidden=HIDDEN).status == "incomplete"


def test_a_hidden_script_is_judged_by_its_exit_status(judge):
    hidden = read_mapping({"check.py": "import calc\nassert calc.half(3) == 1.5\n"})
    results = (judge({"calc.py": CALC}, x, "python check.py", hidden=hidden) for x in (FIX, IDLE))
    assert [(x.status, x.share) for x in results] == [("passed", 1), ("failed", 0)]


def test_hidden_tests_in_javascript(judge):
    need_node()
    test = 'require("node:test")("{}", () => require("node:assert").ok(require("./a.js").{}));\n'
    before = {"a.js": "exports.x = 1;\n", "a.test.js": test.format("has x", "x")}
    hidden = read_mapping({"more.test.js": test.format("has y", "y")})
    result = judge(before, {"a.js": "exports.x = 2;\n"}, "node --test", hidden=hidden)
    assert result.data["hidden"] == {"passed": 0, "total": 1, "failed": ["has y"], "undone": []}


def test_a_library_keeps_the_patch_to_its_own_testing_tools():
    tools = ("lib/testing/tools.py", "lib/test/client.py", "lib/tests.py", "tests/test_asked.py")
    suite = ("tests/data/a.json", "app/tests.py", "run.sh", "sub/conftest.py", "setup.cfg")
    before = dict.fromkeys(tools + suite, "") | {"app/tests.py": "import unittest\n"}
    added = ("json.py", "x.dist-info/entry_points.txt", "helper/__init__.py")
    after = dict.fromkeys((*before, *added, "fresh.py"), "# edited\n")
    change = compare(read_mapping(before), read_mapping(after))
    hidden = read_mapping({"helper.py": ""})
    tree, undone = hidden_tree(
        change,
        hidden,
        SuiteFiles(change.before, hidden, Command("sh run.sh")),
        is_answer=lambda path: "asked" in path,
        is_installed=lambda name: False,
    )
    assert undone == sorted(suite + added)
    assert {path for path in tree if tree.text(path) == "# edited\n"} == {*tools, "fresh.py"}
