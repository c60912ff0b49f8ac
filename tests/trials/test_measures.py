import pytest

from rubric.model.file import MemoryFile
from rubric.model.tree import Tree
from rubric.trials.sequences.measures import Measures, measure

TOTAL = """
def total_{0}(rows):
    {0} = 0
    for row in rows:
        if row.kind == "{0}":
            {0} += row.size
    return {0}
"""


def tree(**files):
    return Tree({f"{name}.py": MemoryFile(text.encode()) for name, text in files.items()})


def measured(**files):
    return measure(tree(), tree(**files))


def branches(count):
    cases = "".join(f"    if kind == {n}:\n        return {n}\n" for n in range(count))
    return f"def pick(kind):\n{cases}"


def test_a_copy_is_found_across_files_under_other_names_literals_and_layout():
    reworded = TOTAL.format("b").replace("= 0\n", "= (\n        0)  # start\n\n    'said'\n")
    assert measured(a=TOTAL.format("a")).duplication == 0
    assert measured(a=TOTAL.format("a"), b=reworded).duplication == pytest.approx(10 / 12, abs=1e-4)


def test_a_table_of_like_calls_is_no_copy():
    assert measured(a="".join(f"parser.add('--{n}')\n" for n in range(12))).duplication == 0


def test_erosion_is_the_share_of_functions_past_a_complexity_of_ten():
    assert measured(a=branches(9)).erosion == 0
    heavy, light = 11 * 21**0.5, 2 * 3**0.5
    expected = pytest.approx(heavy / (heavy + light), abs=1e-4)
    assert measured(a=branches(10), b=branches(1)).erosion == expected


def test_branches_cannot_hide_in_a_class_or_at_the_top_level():
    method = "class A:\n    " + branches(10).replace("\n", "\n    ")
    script = "if a == 0:\n    b()\n" + "elif a == 1:\n    b()\n" * 10
    assert (measured(a=method).erosion, measured(a=script).erosion) == (1, 1)


def test_tests_are_not_measured():
    assert measured(a=branches(1), test_a=branches(30)) == measured(a=branches(1))


def test_code_that_does_not_parse_is_not_called_clean():
    measures = measure(tree(a=branches(1), b="x = 1\n"), tree(a=branches(1), b="x = (\n"))
    assert measures == Measures(lines_changed=2, duplication=None, erosion=None)
