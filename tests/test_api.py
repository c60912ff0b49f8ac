import json
import subprocess
import sys

import pytest

from rubric import Revision, RubricError, Task, score
from rubric.engine.stored import load_report
from rubric.render import markdown, text as terminal
from support import commit, git, run_rubric, write

LIBRARY = {
    "pyproject.toml": "[tool.rubric.severity]\ntypes = 'off'\nhallucination = 'off'\n",
    "shop/__init__.py": "from ._cart import Cart\n\n__all__ = ['Cart']\n",
    "shop/_cart.py": "class Cart:\n    def add(self, item, n=1): ...\n    def _sum(self): ...\n",
    "shop/tax.py": "def rate(country: str = 'NL') -> float:\n    return 0.2\n",
    "tests/test_tax.py": "def test_rate(): ...\n",
}


def api_findings(*sides, **options):
    return [finding for finding in score(*sides, **options).findings if finding.family == "api"]


def test_two_strings_are_declared_and_show_both_signatures():
    (finding,) = api_findings("def f(a, b=1): ...\n", "def f(a, c=1): ...\n")
    assert finding.severity == "error"
    assert finding.details == ("before: def f(a, b=1)", "after:  def f(a, c=1)")


def test_broken_caller_of_a_public_name_is_pointed_at():
    before = LIBRARY | {"shop/till.py": "from shop.tax import rate\n\nrate(country='DE')\n"}
    (finding,) = api_findings(before, before | {"shop/tax.py": "def rate(code='NL'): ...\n"})
    assert [(place.path, place.line) for place in finding.related] == [("shop/till.py", 3)]


def test_caller_left_behind_is_not_also_a_hallucination():
    before = {"tax.py": "def rate(a): ...\n", "till.py": "from tax import rate\n\nrate(1)\n"}
    findings = score(before, before | {"tax.py": "def rate(a, b): ...\n"}).findings
    assert [finding.rule for finding in findings] == ["api.changed-signature"]


def test_announced_change_is_in_the_table_once_and_costs_nothing():
    after = LIBRARY | {"shop/tax.py": "def rate() -> float:\n    return 0.2\n"}
    report = score(LIBRARY, after, task=Task("Drop `country` from rate", by_author=True))
    assert (report.findings, report.categories["constraints"]) == ((), 100)
    for shown in terminal.render(report), markdown.render(report):
        assert shown.count("API changes") == shown.count("shop.tax.rate") == 1
        assert "the description tells of it" in shown
    assert load_report(report.to_dict()).api_changes == report.api_changes


def test_lost_option_lists_only_the_lines_that_were_left_behind():
    parser = "import argparse\nargparse.ArgumentParser(prog='shop').add_argument('{}')\n"
    before = {"cli.py": parser.format("--loud"), "README.md": "shop --loud\n\nshop -n --loud\n"}
    after = {"cli.py": parser.format("--noisy"), "README.md": "#\nshop --noisy\n\nshop -n --loud\n"}
    (finding,) = api_findings(before, after)
    assert [(place.path, place.line) for place in finding.related] == [("README.md", 4)]


def test_edited_body_does_not_load_griffe():
    program = (
        "import sys, rubric\n"
        "rubric.score('def f(a): return a', 'import os\\ndef f(a): return os.sep\\ndef g(): ...')\n"
        "print('griffe' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("library"), LIBRARY)
    assert run_rubric("snapshot", "-o", "api.json", cwd=folder).returncode == 0
    return folder / "api.json"


def test_snapshot_lists_public_names_one_a_line(stored):
    names = json.loads(stored.read_text())["names"]
    assert list(names) == ["shop", "shop.tax", "shop.tax:rate", "shop:Cart", "shop:Cart.add"]
    assert sum('"kind"' in line for line in stored.read_text().splitlines()) == len(names)


def test_snapshot_ignores_bodies_and_layout(stored, tmp_path):
    respelled = '\n\ndef rate(country: str = "NL") -> float:\r\n    return 0.21\r\n'
    write(tmp_path, LIBRARY | {"shop/tax.py": respelled})
    assert run_rubric("snapshot", tmp_path).stdout == stored.read_text()


def test_code_that_matches_its_snapshot_passes(stored):
    assert not api_findings(LIBRARY, LIBRARY, api_snapshot=stored)


@pytest.mark.parametrize("original_too", [False, True])
@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("shop/tax.py", "def rate(country: str = 'DE') -> float: ...\n", "api.changed-value"),
        ("shop/tax.py", "RATE = 1\n", "api.removed-name"),
        ("shop/tax.py", None, "api.removed-name"),
        ("shop/_cart.py", "class Cart:\n    def add(self, item): ...\n", "api.changed-signature"),
        ("shop/__init__.py", "from ._cart import Cart\n\n__all__ = []\n", "api.removed-name"),
    ],
)
def test_break_of_a_snapshot_is_one_error(stored, path, text, rule, original_too):
    broken = {name: content for name, content in (LIBRARY | {path: text}).items() if content}
    found = api_findings(broken if original_too else LIBRARY, broken, api_snapshot=stored)
    assert [(finding.rule, finding.severity) for finding in found] == [(rule, "error")]


def test_snapshot_saved_with_a_bom_and_crlf_reads_the_same(stored, tmp_path):
    saved = tmp_path / "api.json"
    saved.write_text(stored.read_text(), "utf-8-sig", newline="\r\n")
    changed = LIBRARY | {"shop/tax.py": "RATE = 1\n"}
    assert len(api_findings(changed, changed, api_snapshot=saved)) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"names"', "names", "is not JSON"),
        ("rubric-api-snapshot", "other", "was not written by"),
        ('"version": 1', '"version": 7', "has version 7"),
        ('"kind": "function"', '"kind": 3', "damaged entry for shop.tax:rate"),
        ('"optional": true', '"optional": "yes"', "damaged entry"),
        ('"names"', '"other"', "lists no names"),
    ],
)
def test_bad_snapshot_is_refused(stored, tmp_path, old, new, message):
    (tmp_path / "api.json").write_text(stored.read_text().replace(old, new))
    with pytest.raises(RubricError, match=message):
        score(LIBRARY, LIBRARY, api_snapshot=tmp_path / "api.json")


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"notes.txt": ""}, [], "no module with public names"),
        (LIBRARY, ["--package", "shops"], "no package or module shops"),
        (LIBRARY, ["shop"], "--package shop"),
        (LIBRARY, ["shop/tax.py"], "is a file"),
        (LIBRARY | {"shop/bad.py": "def ("}, [], "shop/bad.py"),
    ],
)
def test_snapshot_command_says_what_is_wrong(tmp_path, files, arguments, message):
    done = run_rubric("snapshot", *arguments, cwd=write(tmp_path, files))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_in_review_only_what_was_released_is_api(tmp_path):
    def library(*functions):
        code = "".join(f"def {function}: ...\n" for function in functions)
        names = [function.partition("(")[0] for function in functions]
        return {"kit/__init__.py": f"__all__ = {names}\n{code}"}

    commit(tmp_path, {"pyproject.toml": '[project]\nname = "kit"\n', **library("a()", "b(x)")})
    git(tmp_path, "tag", "v1.0")
    base = commit(tmp_path, library("a()", "b(x, y=1)", "c(z)"))
    commit(tmp_path, library("b(x)"))
    sides = Revision(tmp_path, base), Revision(tmp_path)

    report = score(*sides)
    assert [x.subject for x in report.findings if x.family == "api"] == ["kit.a"]
    assert {(x.subject, x.intent) for x in report.api_changes} == {
        ("kit.b", "it was never released"),
        ("kit.c", "it was never released"),
    }
    assert len(api_findings(*sides, task="Speed it up.")) == 3
