"""The accuracy benchmark breaks code in the ways that it says."""

import ast
import runpy
import sys
from pathlib import Path

import pytest

from support import ROOT

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks/accuracy.py"))
SOURCE = """
import os


class Shelf:
    @staticmethod
    def locate(name):
        return os.path.abspath("é" + name)

    def first(self):
        return self.locate("a")
"""


@pytest.mark.parametrize("kind", BENCHMARK["BREAKAGES"])
def test_a_breakage_parses_and_is_caught(kind):
    release = BENCHMARK["Release"]("shelf", {"shelf.py": SOURCE}, {}, Path(sys.prefix))
    sites = list(BENCHMARK["BREAKAGES"][kind](release))
    assert sites
    for site in sites:
        assert ast.dump(ast.parse(site.applied(SOURCE))) != ast.dump(ast.parse(SOURCE))
        assert BENCHMARK["outcome_of"](release, site) == "error"
