"""Decides whether a test that no longer runs was renamed, or went with the code that it covered.

This reads text rather than syntax trees, since tests may be in any language.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from operator import attrgetter
from pathlib import PurePosixPath

from rubric.model.change import Change
from rubric.model.tree import Tree
from rubric.stages.junit import Result
from rubric.stages.suite_files import SuiteFiles

_REMARK = re.compile(r'^[ \t]*(""".*?"""|(#|//)[^\n]*)$', re.MULTILINE | re.DOTALL)
_LITERAL = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|(?<![\w.])(-?\d[\w.]*)""")
_CALL = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*)\(")
_TESTING_WORD = re.compile(r"(?i:assert|expect|raises|test|parametrize)|it$|to[A-Z]|.*[eE]qual")
_DEFINITION = re.compile(
    r"\b(?:def|class|function|func|fn)[ \t]+(\w+)"
    r"|^(?:export )?(?:const |let |var )?(\w+)[ \t]*(?::[^=\n]+)?=",
    re.MULTILINE,
)
_SIGNATURE = re.compile(r"\bdef \w+\(([^()]*)")
_PARAMETER = re.compile(r"(?:^|,)\s*(\w+)")
_IMPORT = re.compile(r"^[ \t]*(?:from|import) .*|require\(.*", re.MULTILINE)


@dataclass(frozen=True)
class _Substance:
    """What a test checks: the values in it, and what it calls."""

    literals: frozenset[str]
    calls: frozenset[str]
    words: frozenset[str]
    """Every name in it. A keyword argument is there with its `=` too."""
    text: str

    def lives_on_in(self, other: "_Substance") -> bool:
        if not (self.literals or self.calls):
            return bool(self.text) and self.text == other.text
        return self.literals <= other.literals and self.calls <= other.calls


class Vanished:
    def __init__(self, change: Change, suite: SuiteFiles) -> None:
        self._change = change
        self._suite = suite
        self._lines: dict[tuple[int, str], list[str]] = {}

    def successors(self, gone: Sequence[Result], new: Sequence[Result]) -> dict[str, str]:
        """Map the ids of tests that are gone to those of the new tests that took their place."""
        found: dict[str, str] = {}
        # First those that only moved to another file, since names repeat across classes.
        for key in (_place_in_file, attrgetter("name")):
            taken = set(found.values())
            free = _grouped((test for test in new if test.id not in taken), key)
            for old in gone:
                if old.id not in found and (cases := free.get(key(old))):
                    found[old.id] = cases.pop().id
        rest = [old for old in gone if old.id not in found]
        unclaimed = (test for cases in free.values() for test in cases if rest)
        left = _grouped(unclaimed, lambda test: test.id.partition("[")[0]).values()
        heirs = [(self._substance(self._change.after, cases[0]), cases) for cases in left]
        for old in rest:
            substance = self._substance(self._change.before, old)
            if cases := next((x for heir, x in heirs if x and substance.lives_on_in(heir)), None):
                # Several tests can be merged into one, but each parameter needs a case.
                found[old.id] = (cases.pop() if old.id.endswith("]") else cases[0]).id
        return found

    def went_with_its_code(self, test: Result, *, siblings_run: bool) -> bool:
        """`siblings_run` tells that other cases of the same parametrized test still run."""
        before = self._change.before
        if siblings_run and not self._suite_lost_lines:
            # Its parameters come from the code, which now has fewer.
            return True
        if test.path and "." in test.name:
            # A doctest, named for what it documents.
            return test.name.rpartition(".")[2] in self._removed
        if not self._removed.isdisjoint(self._substance(before, test).words):
            return True
        paths = [path for path in self._files_of(before, test) if path not in self._change.after]
        imports = " ".join(x for path in paths for x in _IMPORT.findall(before.text(path) or ""))
        return not self._removed_modules.isdisjoint(re.findall(r"\w+", imports))

    @cached_property
    def _suite_lost_lines(self) -> bool:
        return any(
            self._suite.is_setting(file.path) or file.removed_lines or file.status == "deleted"
            for file in self._change.files
            if file.path in self._suite
        )

    @cached_property
    def _removed_modules(self) -> set[str]:
        deleted = (x.path for x in self._change.files if x.status == "deleted")
        paths = [PurePosixPath(path) for path in deleted if path not in self._suite]
        code = [x for x in paths if x.suffix in (".py", ".js", ".mjs", ".cjs", ".ts")]
        return {x.parent.name if x.stem in ("__init__", "index") else x.stem for x in code}

    @cached_property
    def _removed(self) -> set[str]:
        """The names that the changed code defined, and no longer does."""
        change = self._change
        old = self._defined(change.before, change.by_old_path)
        return (old | self._removed_modules) - self._defined(change.after, change.by_path)

    def _defined(self, tree: Tree, paths: Iterable[str]) -> set[str]:
        text = "\n".join(tree.text(path) or "" for path in paths if path not in self._suite)
        signatures = _SIGNATURE.findall(text)
        return {
            *("".join(groups) for groups in _DEFINITION.findall(text)),
            *(f"{name}=" for signature in signatures for name in _PARAMETER.findall(signature)),
        }

    def _files_of(self, tree: Tree, test: Result) -> list[str]:
        if test.path:
            return [test.path]
        changed = {*self._change.by_path, *self._change.by_old_path}
        tests = sorted(filter(self._suite.is_test, changed))
        return [path for path in tests if test.name in (tree.text(path) or "")]

    def _substance(self, tree: Tree, test: Result) -> _Substance:
        blocks = (_block(self._read(tree, path), test) for path in self._files_of(tree, test))
        text = _REMARK.sub("", "\n".join(next(filter(None, blocks), []))).replace(test.name, "", 1)
        calls = _CALL.findall(text)
        return _Substance(
            literals=frozenset("".join(groups) for groups in _LITERAL.findall(text)) - {""},
            calls=frozenset(name for name in calls if not _TESTING_WORD.match(name)),
            words=frozenset(re.findall(r"\w+", text) + re.findall(r"\b\w+=(?!=)", text)),
            text="".join(text.split()),
        )

    def _read(self, tree: Tree, path: str) -> list[str]:
        if (id(tree), path) not in self._lines:
            self._lines[id(tree), path] = tree.lines(path)
        return self._lines[id(tree), path]


def _place_in_file(test: Result) -> str:
    return test.id.removeprefix(test.path or "")


def _grouped(tests: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for test in tests:
        groups.setdefault(key(test), []).append(test)
    return groups


def _block(lines: list[str], test: Result) -> list[str]:
    """Return the lines of a test, with its decorators, or none if it is not there."""
    name = re.escape(test.name)
    heading = re.compile(rf"\b(def|func|fn|void) {name}\(|\(\s*['\"`]{name}['\"`]")
    owner = test.id.partition("[")[0].split("::")[-2:][0]
    first = next((n for n, x in enumerate(lines) if f"class {owner}" in x), 0) if test.path else 0
    places = (*range(first, len(lines)), *range(first))
    start = next((n for n in places if test.name in lines[n] and heading.search(lines[n])), None)
    if start is None:
        return []
    depth = _indent(lines[start])

    def continues(line: str) -> bool:
        return not line.strip() or _indent(line) > depth or line.lstrip()[0] in ")]"

    body = takewhile(continues, lines[start + 1 :])
    return [*_decorators(lines[:start], depth), lines[start], *body]


def _decorators(above: list[str], depth: int) -> Iterator[str]:
    pending = []
    for line in takewhile(str.strip, reversed(above)):
        pending.append(line)
        if line.lstrip().startswith("@"):
            yield from pending
            pending = []
        elif _indent(line) <= depth and line.lstrip()[0] not in ")]":
            return


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
