"""Reads the cases in corpus/cases and the examples in rules' docstrings.

docs/adding-a-rule.md gives the format.
"""

import re
import tomllib
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple
from unittest import mock

from rubric import Task, score
from rubric.engine.catalog import rule_files
from support import ROOT

_MARK = re.compile(r"  #! (?:error|warning|note) .*")


class Line(NamedTuple):
    written: str
    """As the diff has it, without its mark."""
    path: str
    old: int | None = None
    new: int | None = None


def lines_of(diff):
    path, old, new = "app.py", 0, 0
    for written in _MARK.sub("", diff).removesuffix("\n").split("\n"):
        if written.startswith("@@ "):
            path, old, new = written.removeprefix("@@ "), 0, 0
            yield Line(written, path)
        else:
            assert written[:1] in " +-", f"a line starts with a space, + or -: {written!r}"
            was, stays = not written.startswith("+"), not written.startswith("-")
            old, new = old + was, new + stays
            yield Line(written, path, old if was else None, new if stays else None)


def trees_of(diff):
    """A file is absent from a side on which it has no line. With none at all, it is empty."""
    lines = list(lines_of(diff))
    empty = {line.path for line in lines} - {line.path for line in lines if line.old or line.new}
    before, after = (dict.fromkeys(sorted(empty), "") for _ in range(2))
    for line in lines:
        for tree, number in (before, line.old), (after, line.new):
            if number:
                tree[line.path] = f"{tree.get(line.path, '')}{line.written[1:]}\n"
    return before, after


@dataclass(frozen=True)
class Case:
    id: str
    about: list[str]
    diff: str
    why: str = ""
    task: str = ""
    given: dict = field(default_factory=dict)
    reply: str | None = None
    is_fragment: bool = False

    def is_about(self, rule):
        return not {rule, rule.partition(".")[0]}.isdisjoint(self.about)

    def score(self):
        own = {rule: path for rule, path in rule_files().items() if self.is_about(rule)}
        alone = mock.patch("rubric.engine.planning.rule_files", return_value=own)
        with alone if self.is_fragment else nullcontext():
            return score(*trees_of(self.diff), task=Task(self.task, **self.given), reply=self.reply)

    def marked_by(self, report):
        """Return the diff with a mark for each of a report's findings that the case is about."""
        lines = list(lines_of(self.diff))
        marks = [[] for _ in lines]
        for finding in (*report.findings, *report.api_changes):
            if self.is_about(finding.rule):
                marks[_index_of(finding, lines)].append(f"{finding.severity} {finding.rule}")
        return "".join(
            f"{line.written}  #! {', '.join(sorted(found))}\n" if found else f"{line.written}\n"
            for line, found in zip(lines, marks, strict=True)
        )


def _index_of(finding, lines):
    """A finding on no line of the diff, such as one about a deleted file, marks the file's head."""
    own = [index for index, line in enumerate(lines) if line.path == finding.path] or [0]
    if not finding.removed:
        return next((index for index in own if lines[index].new == finding.line), own[0])
    same = [i for i, line in enumerate(lines) if line.old and line.written[1:] == finding.source]

    def distance(index):
        line = lines[index]
        above = sum(bool(lines[i].new) for i in own if i < index)
        return line.path != finding.path, bool(line.new), abs(above + 1 - finding.line)

    return min(same, key=distance, default=own[0])


def _read(path):
    document = tomllib.loads(path.read_text("utf-8"))
    shared = {"is_fragment": document.get("fragments", False), "about": document.get("about")}
    shared["task"] = document.get("task", "")
    return [
        Case(**shared | case | {"id": f"{path.stem}/{case['id']}"}) for case in document["case"]
    ]


CASES = [case for path in sorted((ROOT / "corpus/cases").glob("*.toml")) for case in _read(path)]
