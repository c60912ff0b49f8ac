"""The cases in corpus/cases get exactly the findings that they mark."""

import pytest

from cases import CASES, trees_of
from rubric import score
from rubric.engine.catalog import families, rule_files

WHOLE = [case for case in CASES if not case.is_fragment]
# Scoring is most of the suite's time, so the costlier properties take a spread of the cases.
SAMPLE = WHOLE[::12]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_case(case):
    report = case.score()
    assert not [gap for gap in report.unchecked if gap.rule]
    assert case.marked_by(report) == case.diff, [finding.message for finding in report.findings]
    assert "  #! " in case.diff or report.verdict != "incomplete", report.unchecked

    for tree in () if case.is_fragment else trees_of(case.diff):
        same = score(tree, tree)
        assert (same.findings, same.verdict) == ((), "pass")


@pytest.mark.parametrize("case", CASES[::3], ids=lambda case: case.id)
@pytest.mark.usefixtures("every_body_folded")
def test_case_gives_the_same_findings_as_in_a_long_file(case):
    assert case.marked_by(case.score()) == case.diff


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case.id)
def test_same_input_gives_same_report(case):
    assert case.score() == case.score()


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case.id)
def test_old_faults_are_not_blamed_on_a_patch_that_shifts_them(case):
    tree = trees_of(case.diff)[1]
    shifted = {path: "\n" * path.endswith(".py") + text for path, text in tree.items()}
    assert [f for f in score(tree, shifted).findings if f.family != "scope"] == []


def test_cases_are_well_formed():
    assert len({case.id for case in CASES}) == len(CASES)
    for case in CASES:
        assert case.about, case.id
        assert {*case.about} <= {*rule_files(), *families()}, case.id


@pytest.mark.parametrize("rule", rule_files())
def test_rule_has_a_case_and_a_near_miss(rule):
    assert any(f" {rule}" in case.diff for case in CASES)
    assert any(rule in case.about and f" {rule}" not in case.diff for case in CASES)
