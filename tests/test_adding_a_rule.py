"""The rule that docs/adding-a-rule.md builds works as the page says, and so does the seam."""

import re
import shutil
import tomllib

import pytest

from cases import Case
from rubric.engine import catalog
from support import ROOT, write

PAGE = (ROOT / "docs/adding-a-rule.md").read_text("utf-8")
FILES = {
    path: text
    for path, _, text in re.findall(r"(\S+\.\w+):\n\n(`+)\w+\n(.*?)^\2$", PAGE, re.M | re.S)
}
CASES = [Case(**case) for case in tomllib.loads(FILES["corpus/cases/results.toml"])["case"]]


def forget_the_catalog():
    catalog.rule_files.cache_clear()
    catalog.families.cache_clear()


@pytest.fixture
def _with_the_new_family(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "rules", tmp_path / "rules")
    monkeypatch.setattr(catalog, "_FOLDER", write(tmp_path, FILES) / "rules")
    forget_the_catalog()
    yield
    forget_the_catalog()


@pytest.mark.usefixtures("_with_the_new_family")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_the_example(case):
    assert case.marked_by(case.score()) == case.diff
