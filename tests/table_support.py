"""Tables of small patches, which run one family of rules and so are far cheaper than the corpus.

A row is `== what it shows`, then `expect:` and perhaps `task:`, then a diff in which `@@ path`
starts a file. `expect` lists every finding as `name:severity`, or says `nothing`.
"""

import re
from pathlib import Path

import pytest

from rubric.catalog import load_rule, rule_files
from rubric.model.context import Context
from rubric.model.finding import Hit
from rubric.sources.compare import compare
from rubric.sources.memory import read_mapping
from rubric.sources.settings import settings_for
from rubric.sources.task import read_tasks

ROW = re.compile(r"== (.+)\nexpect: (.+)\n(?:task: (.+)\n)?((?:(?!== ).*\n)*)")


def rows(family):
    paths = sorted(Path(__file__).parent.glob(f"tables/{family}-*.txt"))
    found = [row for path in paths for row in ROW.findall(path.read_text("utf-8"))]
    return [
        pytest.param(diff, task, sorted(expected.removeprefix("nothing").split()), id=title)
        for title, expected, task, diff in found
    ]


def trees(diff, path):
    before, after = {}, {}
    for line in diff.splitlines():
        if line.startswith("@@ "):
            path = line.removeprefix("@@ ")
        elif line:
            for tree, absent in (before, "+"), (after, "-"):
                if line[0] != absent:
                    tree[path] = f"{tree.get(path, '')}{line[1:]}\n"
    return before, after


def results(family, before, after, task=""):
    """Return what a family's rules yield, each with its rule."""
    change = compare(read_mapping(before), read_mapping(after))
    settings = settings_for(change, rule_files())
    context = Context(
        change=change, settings=settings, task=read_tasks(task, settings, change.before)[1]
    )
    rules = [load_rule(name) for name in rule_files() if name.startswith(f"{family}.")]
    return [(rule, item) for rule in rules for item in rule.check_change(context)]


def verdicts(family, before, after, task=""):
    return sorted(
        f"{rule.id.partition('.')[2]}:{hit.severity or rule.severity}"
        for rule, hit in results(family, before, after, task)
        if isinstance(hit, Hit)
    )
