"""Settings and rewards in a project that has no Python."""

import json

import pytest

from rubric import RubricError, reward, score

CODE = "export function double(n: number) {\n  return n * 2;\n}\n"
WRONG = CODE.replace("n * 2", "m * 2")


def package(**settings):
    return {"package.json": json.dumps({"name": "sums", "rubric": settings}, indent=2)}


def test_package_json_holds_settings():
    for settings, verdict in (package(), "fail"), (package(exclude=["old/"]), "pass"):
        assert score(settings, settings | {"old/a.ts": WRONG}).verdict == verdict


def test_a_patch_that_loosens_them_is_told_on_and_gains_nothing():
    report = score(package(), package(languages=["python"]) | {"a.ts": WRONG})
    found = {finding.rule: finding.path for finding in report.findings}
    assert found["scope.checks-loosened"] == "package.json"
    assert found["hallucination.undefined-name"] == "a.ts"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (package(exlude=[]), 'package.json, "rubric" exlude: unknown setting'),
        (package(languages=["go"]), "unknown language 'go'"),
        (package() | {"pyproject.toml": "[tool.rubric]\n"}, "both have settings"),
        ({"package.json": '{"rubric": {},}'}, "not valid JSON"),
    ],
)
def test_bad_settings_are_refused(files, message):
    with pytest.raises(RubricError, match=message):
        score(files, files | {"a.ts": CODE})


def test_comments_and_layout_earn_no_reward():
    assert reward({"a.ts": CODE}, {"a.ts": f"// Doubles.\n{CODE.replace(';', '')}"}) == 0
    assert reward({"a.ts": CODE}, {"a.ts": CODE.replace("n * 2", "n + n")}) > 0.9
