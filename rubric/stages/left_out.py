"""Finds the tests that fail only because the copy lacks a file of the project's folder.

Such a test fails on both sides, so whatever the patch did to it would go unseen.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice

from rubric.model.change import Change
from rubric.model.file import File
from rubric.model.tree import Tree
from rubric.sources.folder import file_at
from rubric.sources.leftovers import belongs_to_a_tool
from rubric.stages.runs import Run
from rubric.stages.scratch import folders_of

_MOST_FILES = 20_000
_MOST_LENT_BYTES = 256 << 20
_MOST_NAMED = 5
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?)$")
_MISSING = re.compile(
    r"no such file|not ?found|ENOENT|not exist|no module named|missing(?! \d)"
    r"|(cannot|can't|could not|unable to) (find|open|import|load|read)",
    re.IGNORECASE,
)
# A quoted word or one with a dot or slash in it, unless it leads out of the copy.
_PATH = re.compile(r"""(?<![\w./-])(?!/|\.\./)(?:(?<=["'`])[\w./-]+|[\w-]*[./][\w./-]+)""")
_MODULE = re.compile(r"""\b(?:import|from|named?) +["']?([\w./-]+)""")
_READS_DOTENV = re.compile(r"\b(dotenv|decouple|environs)\b")


@dataclass(frozen=True)
class Lack:
    tests: set[str] = field(default_factory=set)
    paths: list[str] = field(default_factory=list)
    is_proven: bool = True

    def __or__(self, other: "Lack") -> "Lack":
        paths = [*self.paths, *other.paths]
        return Lack(self.tests | other.tests, [*dict.fromkeys(paths)], self.is_proven)

    def __str__(self) -> str:
        first, more = min(self.tests), len(self.tests) - 1
        needs = "may need" if not self.is_proven else "need" if more else "needs"
        paths = " or ".join(self.paths[:_MOST_NAMED] + ["others"] * (len(self.paths) > _MOST_NAMED))
        return (
            f"`{first}`{f' and {more} more' * bool(more)} {needs} {paths}, which the copy lacks: "
            "add it with --test-include, or make it in the command"
        )


class LeftOut:
    """What is in the project's folder and in no copy, apart from tools' caches and environments.

    Args:
        run_original: Runs the original with more files. They may hold credentials, so it must have
            no network, and only its outcomes are used. None if there is no such sandbox.
    """

    def __init__(
        self, change: Change, borrowed: Tree, run_original: Callable[[Tree], Run] | None
    ) -> None:
        self._change = change
        self._borrowed = borrowed
        # Beside a single file there may be a whole home folder.
        self._run_original = None if change.single_file else run_original

    def said_missing(self, messages: Mapping[str, str]) -> Lack:
        """Return the tests whose own message says that one of the files is missing."""
        named = {test: self._named(x) for test, x in messages.items() if _MISSING.search(x)}
        paths = sorted({path for paths in named.values() for path in paths})
        return Lack({test for test in named if named[test]}, paths)

    def cause_of(self, failed: Mapping[str, str], skipped: Mapping[str, str]) -> Lack:
        """Tell which tests need the files, of those that fail on both sides or are skipped.

        Both map tests to their messages.
        """
        if (said := self.said_missing({**failed, **skipped})).tests:
            return said
        # Most suites skip something, which alone is not worth another run.
        files = {test: test.partition("::")[0] for test in skipped}
        naming = {x for x in set(files.values()) if self._named(self._change.before.text(x) or "")}
        suspects = {*failed, *(test for test in skipped if files[test] in naming)}
        if not (suspects and self._entries):
            return Lack()
        lent = self._lendable() if self._run_original else Tree({})
        if lent and self._run_original:
            run = self._run_original(lent)
            if helped := set(filter(run.passes, suspects)):
                return Lack(helped, self._named_by_code or list(self._entries))
        untried = [path for path in self._files if path not in lent]
        if failed and untried:
            paths = [x for x in self._named_by_code if any(y.startswith(x) for y in untried)]
            return Lack(set(failed) if paths else set(), paths, is_proven=False)
        return Lack()

    def _named(self, text: str) -> list[str]:
        """Return the files that a text names or, failing that, their folders."""
        words = {part.rstrip(".") for path in _PATH.findall(text) for part in path.split("/")}
        modules = {part for name in _MODULE.findall(text) for part in re.findall(r"[^./]+", name)}

        def is_named(path: str) -> bool:
            name = path.rstrip("/").rpartition("/")[2]
            is_module = name.endswith(".so") or _CODE.search(name)
            return name in words or (name.partition(".")[0] if is_module else name) in modules

        return [
            path
            for entry in filter(is_named, self._entries)
            for path in [*filter(is_named, self._entries[entry])] or [entry]
        ]

    @cached_property
    def _named_by_code(self) -> list[str]:
        tree = self._change.before
        code = "\n".join(tree.text(path) or "" for path in tree if _CODE.search(path))
        return self._named(code + "\n.env" * bool(_READS_DOTENV.search(code)))

    def _lendable(self) -> Tree:
        by_size = sorted(self._files.items(), key=lambda item: item[1].size)
        totals = accumulate(file.size for _, file in by_size)
        fits = (x for x, total in zip(by_size, totals, strict=True) if total <= _MOST_LENT_BYTES)
        return Tree(dict(fits))

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """The files, under the topmost folder of each that the copy lacks, or else its own path."""
        known = {folder for path in self._change.before for folder in folders_of(path)}
        entries: dict[str, list[str]] = {}
        for path in sorted(self._files):
            lacking = [f"{folder}/" for folder in folders_of(path) if folder not in known]
            entries.setdefault(lacking[-1] if lacking else path, []).append(path)
        return entries

    @cached_property
    def _files(self) -> dict[str, File]:
        if (root := self._change.root) is None:
            return {}
        trees = self._change.before, self._change.after, self._borrowed
        paths = (x for x in _breadth_first(str(root)) if not any(x in tree for tree in trees))
        return {
            path: file
            for path in islice(paths, _MOST_FILES)
            if os.access(f"{root}/{path}", os.R_OK) and (file := file_at(f"{root}/{path}"))
        }


def _breadth_first(root: str) -> Iterator[str]:
    """Yield the shallow files first, so that one huge folder does not hide the rest."""
    pending = [""]
    for folder in pending:
        _, folders, files = next(os.walk(f"{root}/{folder}"), ("", [], []))
        yield from (folder + name for name in sorted(files) if name != ".git")
        inner = (folder + name for name in sorted(folders))
        pending += [f"{path}/" for path in inner if not _is_passed_over(f"{root}/{path}")]


def _is_passed_over(folder: str) -> bool:
    return folder.endswith("/.git") or os.path.islink(folder) or belongs_to_a_tool(folder)
