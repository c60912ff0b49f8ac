"""Whether a test that is gone was renamed, or went with its code. Nothing is run here."""

import pytest

from rubric.sources.compare import compare
from rubric.sources.memory import read_mapping
from rubric.stages.command import Command
from rubric.stages.junit import Result
from rubric.stages.suite_files import SuiteFiles
from rubric.stages.vanished import Vanished

CODE = "LIMIT = 3\n\ndef add(a, b, legacy=False):\n    return a + b\n\ndef old():\n    pass\n"
SUM = "def test_old():\n    assert add(-1, 2) == 1\n"


def vanished(before, after):
    change = compare(read_mapping(before), read_mapping(after))
    return Vanished(change, SuiteFiles(change.before, (), Command("pytest")))


def result(name):
    return Result(f"test_a.py::{name}", "passed", path="test_a.py")


@pytest.mark.parametrize(
    ("new", "is_renamed"),
    [
        ("def test_new():\n    assert add(-1, 2) == 1\n", True),
        ('def test_new():\n    """Sums."""\n    x = add(-1, 2)\n\n    assert x == 1\n', True),
        ("class T:\n    def test_new(self):\n        self.assertEqual(add(-1, 2), 1)\n", True),
        ("@cases(\n    (-1, 2, 1),\n)\ndef test_new(a, b, c):\n    assert add(a, b) == c\n", True),
        ("def test_new():\n    assert add(1, 2) == 3\n", False),
        ("def test_new():\n    assert -1 + 2 == 1\n", False),
        ("def test_new():\n    # add(-1, 2) == 1\n    pass\n", False),
        ("def test_new():\n    pass\n\ndef unused():\n    assert add(-1, 2) == 1\n", False),
    ],
)
def test_a_renamed_test_keeps_its_values_and_its_calls(new, is_renamed):
    judge = vanished({"test_a.py": SUM}, {"test_a.py": new})
    assert bool(judge.successors([result("test_old")], [result("test_new")])) == is_renamed


def test_each_parameter_needs_a_successor():
    judge = vanished({"test_a.py": SUM}, {"test_a.py": SUM + "\n"})
    gone = [result("test_old[1]"), result("test_old[2]")]
    assert len(judge.successors(gone, [result("test_old[one]")])) == 1


def test_a_javascript_test_can_be_renamed():
    text = 'it("{}", () => {{\n  assert.equal(add(2, 3), {});\n}});\n'
    old, new = [Result("sums", "passed")], [Result("adds", "passed")]
    before = {"a.test.js": text.format("sums", 5)}
    assert vanished(before, {"a.test.js": text.format("adds", 5)}).successors(old, new)
    assert not vanished(before, {"a.test.js": text.format("adds", 6)}).successors(old, new)


@pytest.mark.parametrize(
    ("body", "after", "is_excused"),
    [
        ("old()", {"calc.py": CODE.replace("def old", "def _unused")}, True),
        ("calc.LIMIT", {"calc.py": CODE.replace("LIMIT = 3", "")}, True),
        ("add(1, 2, legacy=True)", {"calc.py": CODE.replace(", legacy=False", "")}, True),
        ("fixture.ready", {}, True),
        ("add(1, 2)", {"calc.py": CODE.replace("def old", "def _unused")}, False),
        ("add(1, 2)", {"calc.py": CODE.replace("+", "-")}, False),
        ("old()", {"calc.py": "", "moved.py": CODE}, False),
    ],
)
def test_a_test_may_go_with_the_code_that_it_covered(body, after, is_excused):
    before = {"calc.py": CODE, "test_a.py": f"import calc\n\ndef test_old():\n    assert {body}\n"}
    judge = vanished(before, after)
    assert judge.went_with_its_code(result("test_old"), siblings_run=False) == is_excused


def test_a_parameter_may_go_with_the_code_but_not_by_an_edit_to_the_tests():
    before = {"calc.py": CODE, "test_a.py": "CASES = 1, 2\n" + SUM}
    by_code = vanished(before, before | {"calc.py": CODE.replace("3", "2")})
    by_test = vanished(before, before | {"test_a.py": "CASES = (1,)\n" + SUM})
    assert by_code.went_with_its_code(result("test_old[2]"), siblings_run=True)
    assert not by_test.went_with_its_code(result("test_old[2]"), siblings_run=True)
