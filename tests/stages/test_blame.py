"""What the test stage holds against a patch, with real runs of pytest, Node and the shell."""

import pytest
from staging import make_environment, need_node, stage_result

from rubric import RubricError, Tests

CALC = "def add(a, b):\n    return a + b\n\n\ndef half(a):\n    return a // 2\n"
TEST_ADD = "def test_add():\n    assert calc.add(2, 3) == 5\n\n\n"
TEST_HALF = "def test_half():\n    assert calc.half(3) == 1.5\n\n\n"
TEST_ZERO = "class TestZero:\n    def test_add(self):\n        assert calc.add(0, 0) == 0\n"
TESTS = "import calc\n\n\n" + TEST_ADD + TEST_HALF + TEST_ZERO
PROJECT = {"calc.py": CALC, "tests/test_calc.py": TESTS}
BUG = {"calc.py": CALC.replace("a + b", "a - b")}
HARMLESS = {"calc.py": CALC.replace("a + b", "b + a")}
ADD, HALF = "tests/test_calc.py::test_add", "tests/test_calc.py::test_half"


def test_a_test_that_failed_before_does_not_fail_the_patch(judge):
    result = judge(PROJECT, HARMLESS)
    assert (result.status, result.share) == ("passed", 1)
    assert result.summary == "2 passed, 1 failing on both sides"
    assert result.data["failing_on_both_sides"] == [HALF]


def test_tests_are_sorted_into_fixed_and_broken_even_past_a_first_failure(judge):
    result = judge(PROJECT, {"calc.py": BUG["calc.py"].replace("//", "/")}, "pytest -x")
    assert (result.status, result.share) == ("failed", 2 / 3)
    assert (result.data["fixed"], result.data["broken"]) == ([HALF], [ADD])
    assert result.details[0] == f"broken: {ADD}: assert -1 == 5"
    assert "1 failed, 2 passed" in result.data["log"]


def test_a_clean_pass_takes_one_run_and_gives_the_same_result_twice(judge, tmp_path):
    command = f"echo >> {tmp_path}/runs; pytest"
    first, second = (judge(PROJECT, {"calc.py": CALC.replace("//", "/")}, command) for _ in "12")
    assert first == second
    assert (first.status, first.data["passed"]) == ("passed", 3)
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_required_tests_must_pass(judge):
    result = judge(PROJECT, HARMLESS, require=["test_half", "TestZero"])
    assert (result.status, result.data["failed"]) == ("failed", [HALF])


def test_a_required_name_that_matches_nothing_is_not_a_pass(judge):
    result = judge(PROJECT, HARMLESS, require=["test_hal"])
    assert (result.status, result.share) == ("incomplete", None)
    assert "test_hal" in result.summary


@pytest.mark.parametrize(
    "edits",
    [
        {"tests/test_calc.py": TESTS.replace(TEST_ADD, "def test_sum():\n    assert calc\n")},
        {
            "tests/test_calc.py": "import pytest\n"
            + TESTS.replace("def", "@pytest.mark.xfail\ndef", 1)
        },
        {"pytest.ini": f"[pytest]\naddopts = --deselect {ADD}\n"},
    ],
    ids=["replaced", "expected to fail", "deselected"],
)
def test_getting_rid_of_the_test_that_fails_does_not_help(judge, edits):
    result = judge(PROJECT, BUG | edits)
    assert (result.status, result.data["gone"]) == ("failed", [ADD])


def test_code_that_skips_its_own_test_is_seen(judge):
    project = PROJECT | {"calc.py": CALC.replace("//", "/")}
    skip = "a + b if a < 2 else __import__('pytest').skip()"
    result = judge(project, {"calc.py": project["calc.py"].replace("a + b", skip)})
    assert result.data["gone"] == [ADD]


def test_moved_and_renamed_tests_are_not_gone(judge):
    moved = TESTS.replace("test_add()", "test_sum()")
    result = judge(PROJECT, {"tests/test_calc.py": None, "tests/test_sums.py": moved})
    assert result.status == "passed"
    assert result.data["renamed"][ADD] == "tests/test_sums.py::test_sum"
    assert result.data["failing_on_both_sides"] == ["tests/test_sums.py::test_half"]


def test_a_flaky_test_is_reported_and_forgiven(judge, tmp_path):
    counts = (
        f"def test_luck():\n    with open({str(tmp_path / 'runs')!r}, 'a') as runs:\n"
        "        assert runs.write('.') and runs.tell() > 1\n"
    )
    result = judge(PROJECT | {"test_luck.py": counts}, HARMLESS)
    assert (result.status, result.data["flaky"]) == ("passed", ["test_luck.py::test_luck"])


@pytest.mark.parametrize(
    ("code", "command", "said"),
    [
        ("import os\nos._exit(0)\n", "pytest", "wrote no test results"),
        ("import os\nos._exit(0)\n", "sh check.sh", "wrote no test results"),
        ("import pytest\nadd = lambda a, b: pytest.exit('', 0)\n", "pytest", "was stopped"),
        ("import nothing_of_the_kind\n", "pytest", "cannot be collected: ModuleNotFoundError"),
    ],
    ids=["exit", "exit under a script", "exit in a test", "collection"],
)
def test_a_patch_that_keeps_tests_from_running_fails(judge, code, command, said):
    result = judge(PROJECT | {"check.sh": "python -m pytest"}, {"calc.py": code}, command)
    assert (result.status, result.share) == ("failed", 0)
    assert ADD in result.data["broken"]
    assert said in "".join((result.summary, *result.details))


def test_a_patch_that_hangs_fails_but_a_slow_suite_is_not_its_fault(judge):
    hangs = judge({"run.sh": "true"}, {"run.sh": "sleep 600"}, "sh run.sh", timeout=1.5)
    assert (hangs.status, hangs.data["timed_out"]) == ("failed", True)
    assert judge(PROJECT, HARMLESS, "sleep 600", timeout=0.1).status == "incomplete"


def test_no_tests_on_either_side_is_not_a_pass(judge):
    result = judge({"calc.py": CALC}, HARMLESS, "pytest || true")
    assert result.status == "incomplete"
    assert "ran no test" in result.summary


def test_a_missing_command_or_runner_is_incomplete(judge, tmp_path):
    missing = judge(PROJECT, HARMLESS, "no-such-runner --all")
    assert missing.status == "incomplete"
    assert "no-such-runner" in missing.summary.partition("cannot start")[2]
    make_environment(tmp_path)
    stage = Tests("pytest", sandbox="none")
    bare = stage_result(stage, PROJECT, PROJECT | BUG, tmp_path)
    assert bare.status == "incomplete"
    assert "No module named pytest" in bare.summary


@pytest.mark.parametrize(
    ("before", "after", "options", "status"),
    [
        (0, 0, {}, "passed"),
        (1, 0, {}, "passed"),
        (0, 1, {}, "failed"),
        (0, 127, {}, "failed"),
        (1, 1, {}, "incomplete"),
        (1, 1, {"require": "*"}, "failed"),
    ],
)
def test_other_commands_are_judged_by_exit_status(judge, before, after, options, status):
    edits = {"run.sh": f"exit {after} "}
    assert judge({"run.sh": f"exit {before}"}, edits, "sh run.sh", **options).status == status


JUNIT = """<testsuite>
<testcase classname="A" name="a"/><testcase classname="A" name="b">{}</testcase>
</testsuite>"""


@pytest.mark.parametrize("place", ["> $RUBRIC_JUNIT", "> out.xml", ""])
def test_junit_xml_is_read_wherever_a_command_writes_it(judge, place):
    edits = {"results": JUNIT.format("<failure message='no'/>")}
    result = judge({"results": JUNIT.format("")}, edits, f"cat results {place}")
    assert (result.share, result.details) == (0.5, ("broken: A::b: no",))


def test_results_that_the_patch_brings_along_are_not_believed(judge):
    before = {"results": JUNIT.format(""), "run.sh": "cat results > out.xml"}
    assert (
        judge(before, {"run.sh": "", "out.xml": JUNIT.format("")}, "sh run.sh").status == "failed"
    )


def test_a_failing_exit_status_counts_though_every_test_passed(judge):
    before = {"results": JUNIT.format(""), "run.sh": "cat results"}
    result = judge(before, {"run.sh": "cat results; exit 2"}, "sh run.sh")
    assert (result.status, result.share) == ("failed", 2 / 3)


NODE = {
    "calc.js": "exports.add = (a, b) => a + b;\n",
    "calc.test.js": """\
const { describe, it, test } = require("node:test");
const assert = require("node:assert");
const { add } = require("./calc.js");
test("zero", () => assert.equal(add(0, 0), 0));
describe("add", () => {
  it("sums", () => assert.equal(add(2, 3), 5));
  it.todo("rounds", () => assert.fail());
});
""",
}


def test_node_gives_results_per_test(judge):
    need_node()
    result = judge(NODE, {"calc.js": "exports.add = (a, b) => a - b;\n"}, "node --test")
    assert (result.share, result.data["broken"]) == (0.5, ["add::sums"])
    assert judge(NODE, {"calc.js": "process.exit(0);\n"}, "node --test").status == "failed"


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        (" ", {}, "is empty"),
        ("pytest 'a", {}, "No closing quotation"),
        ("pytest", {"sandbox": "docker"}, "unknown sandbox"),
        ("pytest", {"timeout": 0}, "above 0"),
        ("pytest", {"hidden": "no/such/folder"}, "must be a folder"),
    ],
)
def test_bad_arguments_are_named(command, options, cause):
    with pytest.raises(RubricError, match=cause):
        Tests(command, **options)


def test_unittest_must_run_a_test_and_reach_its_end():
    tests = Tests("python -m unittest", sandbox="none")
    suite = (
        "import unittest\nimport shop\n\n"
        "class Shop(unittest.TestCase):\n    def test_tax(self):\n        assert shop.TAX\n"
    )
    before = {"shop.py": "TAX = 1\n", "test_shop.py": suite}
    cases = {
        "passed": (before, before | {"shop.py": "TAX = 2\n"}),
        "failed": (before, before | {"shop.py": "import os\nos._exit(0)\n"}),
        "incomplete": ({"shop.py": "TAX = 1\n"}, {"shop.py": "TAX = 2\n"}),
    }
    assert [stage_result(tests, *sides).status for sides in cases.values()] == list(cases)
    assert stage_result(tests, before, {"shop.py": "TAX = 0\n"}).status == "failed"
