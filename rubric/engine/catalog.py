"""Finds the rules. A rule is the file rules/<family>/<name>.py, and there is no registry.

Its part for another language than Python is rules/<family>/<language>/<name>.py.
"""

import importlib.util
import sys
import threading
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import tomli

from rubric.model.errors import RubricError
from rubric.model.rule import Check, Family, Rule
from rubric.model.settings import FINDING_CATEGORIES

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the rules inside the package, and a checkout beside it.
_FOLDER = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent / "rules"
_LOADING = threading.Lock()


@cache
def rule_files() -> dict[str, Path]:
    """Map each rule's id to its file, without loading any."""
    return {
        f"{path.parent.name}.{path.stem.replace('_', '-')}": path
        for path in sorted(_FOLDER.glob("*/[a-z]*.py"))
    }


@cache
def part_files(language: str) -> dict[str, Path]:
    """Map the id of each rule that has a part for a language to that part's file."""
    return {
        f"{path.parts[-3]}.{path.stem.replace('_', '-')}": path
        for path in sorted(_FOLDER.glob(f"*/{language}/[a-z]*.py"))
    }


@cache
def families() -> dict[str, Family]:
    """Read each folder's family.toml."""
    names = sorted({rule_id.partition(".")[0] for rule_id in rule_files()})
    return {name: _family(_FOLDER / name / "family.toml") for name in names}


def family_of(rule_id: str) -> Family:
    return families()[rule_id.partition(".")[0]]


def is_listed(rule_id: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(rule_id.partition(".")[2], glob) for glob in globs)


def _family(path: Path) -> Family:
    try:
        table = tomli.loads(path.read_text("utf-8"))
        family = Family(**{key.replace("-", "_"): value for key, value in table.items()})
    except (OSError, ValueError, TypeError) as error:
        raise RubricError(f"cannot read the family in {path}: {error}") from error
    if family.category not in FINDING_CATEGORIES:
        raise RubricError(f"{path}: the category is one of {', '.join(FINDING_CATEGORIES)}")
    return family


def load_rule(rule_id: str) -> Rule:
    with _LOADING:
        return _load(rule_id)


def load_part(rule_id: str, language: str) -> Check:
    with _LOADING:
        return _load_part(rule_id, language)


def all_rules() -> list[Rule]:
    return [load_rule(rule_id) for rule_id in rule_files()]


@cache
def _load(rule_id: str) -> Rule:
    module = _module(rule_files()[rule_id])
    return Rule(severity=module.SEVERITY, **_fields(rule_id, module))


@cache
def _load_part(rule_id: str, language: str) -> Check:
    return Check(**_fields(rule_id, _module(part_files(language)[rule_id])))


def _module(path: Path) -> ModuleType:
    # By path, because `rules` is another project's import name.
    name = ".".join(("rubric.rules", *path.relative_to(_FOLDER).with_suffix("").parts))
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _fields(rule_id: str, module: ModuleType) -> dict[str, Any]:
    found = {x: getattr(module, x, None) for x in ("check_state", "check_change", "prepare")}
    if (found["check_state"] is None) == (found["check_change"] is None):
        raise TypeError(f"{rule_id} must define one of check_state and check_change")
    return {"id": rule_id, "doc": (module.__doc__ or "").strip(), **found}
