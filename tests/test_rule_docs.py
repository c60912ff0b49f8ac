"""Every rule's docstring has the standard parts, and its examples do what it says."""

import re

import pytest

from cases import trees_of
from rubric import score
from rubric.engine.catalog import all_rules, load_part, part_files, rule_files

RULES = all_rules()
PARTS = [load_part(rule_id, "typescript") for rule_id in part_files("typescript")]
FILES = {"python": "app.py", "typescript": "app.ts", "tsx": "app.tsx", "javascript": "app.js"}
EXAMPLE = re.compile(
    r"^(?P<label>Flagged|Accepted)(?:, for the task \"(?P<task>.+?)\")?"
    r"(?:, with the reply \"(?P<reply>.+?)\")?:\n\n"
    r"```(?P<language>python|typescript|tsx|javascript|diff)\n(?P<code>.*?)^```",
    re.MULTILINE | re.DOTALL,
)


def sides_of(example):
    """A `diff` block is read as a case's, and any other is a new file."""
    code, language = example["code"], example["language"]
    return trees_of(code) if language == "diff" else ({}, {FILES[language]: code})


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_docstring(rule):
    assert rule.summary.endswith(".")
    assert_examples_hold(rule)


@pytest.mark.parametrize("part", PARTS, ids=lambda part: f"typescript-{part.id}")
def test_docstring_of_a_part(part):
    assert part.id in rule_files()
    assert_examples_hold(part)


def assert_examples_hold(rule):
    assert "\n\nLimits: " in rule.doc
    examples = list(EXAMPLE.finditer(rule.doc))
    assert [example["label"] for example in examples] == ["Flagged", "Accepted"]
    for example in examples:
        task = example["task"] and " ".join(example["task"].split())
        report = score(*sides_of(example), task=task, reply=example["reply"])
        assert not [gap for gap in report.unchecked if gap.rule]
        assert report.verdict != "incomplete", report.unchecked
        found = [finding for finding in report.findings if finding.rule == rule.id]
        assert bool(found) == (example["label"] == "Flagged"), report.findings
        assert all(finding.hint for finding in found)
