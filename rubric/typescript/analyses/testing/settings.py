"""What the settings of jest, vitest and mocha keep out of a run."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.globs import path_matcher
from rubric.model.context import Side
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import json_at
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.nodes import STRINGS

_CONFIG = regex(r"(?:jest|vitest|vite)\.config\.(?:[cm]?[jt]s|json)|\.mocharc\.(?:c?js|json)")
_BY_PATTERN = ("testPathIgnorePatterns", "modulePathIgnorePatterns")
_SETTINGS = (*_BY_PATTERN, "exclude", "ignore", "testNamePattern")
_CHOICES = regex(r"\{([^{}]*)\}")


class Exclusion(NamedTuple):
    setting: str
    value: str

    def hides(self, path: str) -> bool:
        """Tell whether it bears on a test file, given by its path from the settings' folder."""
        if self.setting == "testNamePattern":
            return True
        value = self.value.replace("<rootDir>", "")
        if self.setting in _BY_PATTERN:
            # The patch chose the pattern, so it is not run: only its plain pieces are looked for.
            pieces = re.split(r"[.*+?^$()\[\]]+", value.replace("\\", ""))
            return all(piece in f"/{path}" for piece in pieces)
        return path_matcher(_expanded(value.strip("!\\ ")))(path)


def exclusions_in(side: Side, path: str) -> Iterator[Exclusion]:
    name = posixpath.basename(path)
    if name != "package.json" and not _CONFIG.fullmatch(name):
        return
    if name.endswith(".json"):
        table = json_at(side, path) or {}
        for part in (table.get("jest"), table.get("mocha")) if name == "package.json" else [table]:
            for setting in _SETTINGS:
                given = part.get(setting, []) if isinstance(part, dict) else []
                values = given if isinstance(given, list) else [given]
                yield from (Exclusion(setting, x) for x in values if isinstance(x, str))
    elif source := project_of(side).source(path):
        for entry in source.nodes("PropertyAssignment"):
            # vitest's `coverage` and vite's `optimizeDeps` have an `exclude` too.
            owner = entry.holder.holder
            is_for_tests = owner.kind != "PropertyAssignment" or owner.label == "test"
            if (
                entry.label in _SETTINGS
                and is_for_tests
                and (entry.label != "exclude" or owner.name)
            ):
                texts = entry.initializer.walk(*STRINGS)
                yield from (Exclusion(entry.label, x.text) for x in texts)


def _expanded(glob: str) -> list[str]:
    if not (found := _CHOICES.search(glob)):
        return [glob]
    return [_CHOICES.sub("*", glob.replace(found[0], x, 1)) for x in found[1].split(",")]
