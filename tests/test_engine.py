from dataclasses import replace

import pytest

from rubric import Patch, RubricError, StageResult, Task, TimeLimitError, score
from rubric.engine import checking
from support import rules_of

CLEAN = "import os\n\n\ndef found(path):\n    return os.path.isfile(path)\n"
INVENTED = CLEAN.replace("isfile", "is_file")
RULE = "hallucination.unknown-attribute"


def project(code, settings=""):
    return {"pyproject.toml": f"[tool.rubric]\n{settings}\n", "shop/files.py": code}


def test_a_fault_is_found_with_its_place():
    report = score(CLEAN, INVENTED)
    [found] = report.findings
    assert (report.verdict, found.rule, found.line) == ("fail", RULE, 5)
    assert "is_file" in found.source[found.column - 1 : found.end_column - 1]


def test_a_crashing_rule_makes_the_report_incomplete_and_is_named(monkeypatch):
    def load(rule_id, real=checking.load_rule):
        rule = real(rule_id)
        crashing = replace(rule, check_state=None, check_change=lambda context: 1 / 0)
        return crashing if rule_id == RULE else rule

    monkeypatch.setattr(checking, "load_rule", load)
    report = score(CLEAN, INVENTED)
    assert (report.verdict, report.score) == ("incomplete", None)
    assert f"{RULE} crashed with ZeroDivisionError" in report.unchecked[0].reason


def test_an_original_that_does_not_parse_is_not_blamed_on_the_patch():
    assert score(INVENTED + "x = (\n", INVENTED + "x = ()\n").verdict == "pass"
    still_broken = score("x = (\n", "x = (\ny = 1\n")
    assert (still_broken.verdict, still_broken.findings) == ("incomplete", ())


def test_other_languages_are_listed_and_leave_the_verdict_alone():
    report = score({"app.go": "1\n"}, {"app.go": "2\n", "notes.md": "x\n"})
    assert (report.verdict, [gap.path for gap in report.unchecked]) == ("pass", ["app.go"])
    assert report.categories["constraints"] is report.categories["safety"] is None


def test_unread_code_gets_no_full_marks_and_never_raises_a_score():
    python = score({"app.py": CLEAN}, {"app.py": INVENTED})
    mixed = score({"app.py": CLEAN}, {"app.py": INVENTED, "run.sh": "ls\n"})
    assert (python.categories["safety"], mixed.categories["safety"]) == (100, 90)
    assert mixed.score < python.score


@pytest.mark.parametrize("allow", [RULE, "hallucination", f"{RULE}:is_file", f"{RULE}:shop/*"])
def test_an_allowed_finding_stays_in_the_report_and_costs_nothing(allow):
    report = score(project(CLEAN), project(INVENTED), allow=[allow])
    assert (report.score, report.findings, rules_of(report.allowed)) == (100, (), [RULE])


def test_an_allowance_for_another_subject_accepts_nothing():
    assert score(CLEAN, INVENTED, allow=[f"{RULE}:file"]).verdict == "fail"


@pytest.mark.parametrize(
    "settings",
    [
        'exclude = ["shop/"]',
        f'allow = ["{RULE}"]',
        f'severity = {{ "{RULE}" = "warning" }}',
        f'severity.{RULE} = "off"',
    ],
)
def test_settings_count_only_from_the_original(settings):
    assert score(project(CLEAN, settings), project(INVENTED, settings)).verdict == "pass"
    assert score(project(CLEAN), project(INVENTED, settings)).verdict == "fail"


def test_excluded_files_are_listed_and_code_moved_out_of_them_is_new():
    settings = {"pyproject.toml": '[tool.rubric]\nexclude = ["vendor/"]\n'}
    before = settings | {"vendor/files.py": INVENTED}
    assert score(settings, before).excluded == ("vendor/files.py",)
    assert rules_of(score(before, settings | {"shop/files.py": INVENTED}).findings) == [RULE]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("exclud = []", "did you mean 'exclude'"),
        ('exclude = "x"', "list of strings"),
        ('profile = "strict"', "unknown profile 'strict'"),
        ("weights = { safety = -1 }", "0 or more"),
        ('allow = ["retry.nope"]', "unknown rule"),
        ("line-budget = true", "whole number"),
        ("profile = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_refused_unless_the_patch_mends_it(settings, cause):
    with pytest.raises(RubricError, match=cause):
        score(project(CLEAN, settings), project(INVENTED, settings))
    assert score(project(CLEAN, settings), project(CLEAN)).verdict == "pass"


def test_settings_as_windows_saves_them_read_the_same():
    settings = {"pyproject.toml": b'\xef\xbb\xbf[tool.rubric]\r\nprofile = "critical"\r\n'}
    assert score(settings, settings).profile == "critical"


def test_the_callers_profile_wins():
    tree = project(CLEAN, 'profile = "greenfield"\nweights = { safety = 50 }')
    assert score(tree, tree).weights["safety"] == 50
    assert score(tree, tree, profile="critical").weights["safety"] == 35


def test_stages_feed_correctness_and_their_copies_are_removed():
    copies = []

    def has_the_change(workspace):
        copies.append(workspace.checkout())
        return (copies[0] / "module.py").read_text() == CLEAN

    report = score("", CLEAN, stages=[has_the_change, lambda _: StageResult("failed", share=0.5)])
    assert (report.verdict, report.categories["correctness"]) == ("fail", 75)
    assert report.stages[0].name == "has_the_change"
    assert not copies[0].exists()


@pytest.mark.parametrize("stage", [lambda _: 1 / 0, lambda _: None])
def test_a_stage_that_breaks_is_incomplete(stage):
    assert score("", CLEAN, stages=[stage]).verdict == "incomplete"


def test_the_authors_own_task_changes_only_scope():
    before, after = (
        {"shop/views.py": "x = 1\n"},
        {"shop/views.py": "import json\nx = json.dumps(1)\n"},
    )
    prompt = "Serialise x. Do not import json."
    assert score(before, after, task=prompt).verdict == "fail"
    assert score(before, after, task=Task(prompt, by_author=True)).verdict == "pass"


def test_a_task_copied_from_a_terminal_reads_the_same():
    report = score(CLEAN, INVENTED, task="Fix found.\n\x1b[1;31mDo not import json.\x1b[0m")
    assert report.task["forbidden_imports"] == ["json"]


def test_a_reply_with_no_edit_is_refused_or_scores_zero_for_its_task():
    with pytest.raises(RubricError, match="no edits"):
        score(CLEAN, Patch("I cannot help with that."))
    assert score(CLEAN, Patch("I cannot help with that."), task="Fix found.").score == 0


def test_timeout():
    with pytest.raises(TimeLimitError):
        score(CLEAN, INVENTED, timeout=0)


def test_any_report_gives_a_trial():
    trial = score(CLEAN, INVENTED).to_trial("model", "task")
    assert (trial.hallucinated_api, trial.preserved_public_api) == (True, True)
    assert trial.introduced_security_issue is False
    unmeasured = trial.passed_tests, trial.made_unnecessary_changes, trial.stated_assumptions
    assert unmeasured == (None, None, None)
