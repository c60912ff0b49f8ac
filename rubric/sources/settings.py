"""Reads `[tool.rubric]` from pyproject.toml, or `"rubric"` from package.json."""

import json
import math
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from typing import Any, get_args

from rubric.model.change import Change
from rubric.model.errors import RubricError
from rubric.model.finding import SEVERITIES
from rubric.model.settings import CATEGORIES, LANGUAGES, PROFILES, ProjectType, Settings
from rubric.model.tree import Tree

SETTINGS_FILES = ("pyproject.toml", "package.json")


def settings_for(change: Change, rule_ids: Collection[str]) -> Settings:
    """Return the original's settings. A bad one is an error, unless the patch mends it."""
    settings, problems = read_settings(change.before, rule_ids)
    if problems and read_settings(change.after, rule_ids)[1]:
        raise RubricError(problems[0])
    return settings


def read_settings(tree: Tree, rule_ids: Collection[str]) -> tuple[Settings, list[str]]:
    """Return the settings that are valid, and a message for each that is not."""
    try:
        found = {place: table for place, table in _tables(tree) if table is not None}
    except RubricError as error:
        return Settings(), [str(error)]
    if len(found) > 1:
        return Settings(), ["pyproject.toml and package.json both have settings; keep one of them"]
    place, table = next(iter(found.items()), ("", {}))
    if not isinstance(table, dict):
        return Settings(), [f"{place} must be a table"]

    readers: dict[str, Callable[[Any], object]] = {
        "profile": lambda value: one_of(value, PROFILES, "profile"),
        "weights": checked_weights,
        "severity": lambda value: _severities(value, rule_ids),
        "exclude": _strings,
        "allow": lambda value: checked_allowances(_strings(value), rule_ids),
        "public": _strings,
        "project-type": lambda value: one_of(value, get_args(ProjectType), "project type"),
        "allowed-paths": _strings,
        "allowed-symbols": _strings,
        "forbidden-imports": _strings,
        "line-budget": _positive,
        "languages": _languages,
    }
    values: dict[str, Any] = {}
    problems = []
    for key, value in table.items():
        try:
            read = readers[one_of(key.replace("_", "-"), readers, "setting")]
            values[key.replace("-", "_")] = read(value)
        except RubricError as error:
            problems.append(f"{place} {key}: {error}")
    return Settings(**values), problems


def _tables(tree: Tree) -> Iterator[tuple[str, object]]:
    """Yield each place for settings, with what it holds. A file that has none is not parsed."""
    if text := _text_with("rubric", tree, "pyproject.toml"):
        import tomli

        try:
            tools = tomli.loads(text).get("tool")
        except (ValueError, RecursionError) as error:
            raise RubricError(f"pyproject.toml is not valid TOML: {error}") from error
        if isinstance(tools, dict):
            yield "pyproject.toml, [tool.rubric]", tools.get("rubric")
    if text := _text_with('"rubric"', tree, "package.json"):
        try:
            package = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise RubricError(f"package.json is not valid JSON: {error}") from error
        if isinstance(package, dict):
            yield 'package.json, "rubric"', package.get("rubric")


def _text_with(word: str, tree: Tree, path: str) -> str:
    content = tree.read(path) or b""
    try:
        return content.decode("utf-8-sig") if word.encode() in content.replace(b"\0", b"") else ""
    except UnicodeError as error:
        raise RubricError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def one_of(value: object, choices: Collection[str], what: str) -> str:
    if isinstance(value, str) and value in choices:
        return value
    if nearest := get_close_matches(str(value), choices, n=1):
        raise RubricError(f"unknown {what} {value!r}; did you mean {nearest[0]!r}?")
    advice = "see `rubric rules`" if what == "rule" else f"choose from {', '.join(choices)}"
    raise RubricError(f"unknown {what} {value!r}; {advice}")


def checked_weights(value: object) -> dict[str, float]:
    weights = {}
    for name, weight in _table(value).items():
        if type(weight) not in (int, float) or not 0 <= weight < math.inf:
            raise RubricError(f"the weight of {name} must be a number, 0 or more")
        weights[one_of(name.replace("-", "_"), CATEGORIES, "category")] = float(weight)
    return weights


def checked_allowances(entries: tuple[str, ...], rule_ids: Collection[str]) -> tuple[str, ...]:
    for entry in entries:
        _rule_or_family(entry.partition(":")[0], rule_ids)
    return entries


def _rule_or_family(name: str, rule_ids: Collection[str]) -> str:
    return one_of(name, {*rule_ids, *(rule.partition(".")[0] for rule in rule_ids)}, "rule")


def _severities(value: object, rule_ids: Collection[str]) -> dict[str, str]:
    flat: dict[str, object] = {}
    for name, level in _table(value).items():
        # An unquoted `retry.no-jitter = ...` is a nested table in TOML.
        nested = isinstance(level, dict)
        flat |= {f"{name}.{key}": level[key] for key in level} if nested else {name: level}
    return {
        _rule_or_family(name, rule_ids): one_of(level, (*SEVERITIES, "off"), "severity")
        for name, level in flat.items()
    }


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise RubricError(f"must be a table, not {value!r}")
    return value


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise RubricError(f"must be a list of strings, not {value!r}")
    return tuple(value)


def _languages(value: object) -> tuple[str, ...]:
    names = [name.lower().replace("javascript", "typescript") for name in _strings(value)]
    if not names:
        raise RubricError("must name a language, or nothing would be checked")
    return tuple(sorted({one_of(name, LANGUAGES, "language") for name in names}))


def _positive(value: object) -> int:
    if type(value) is not int or value < 1:
        raise RubricError(f"must be a whole number above 0, not {value!r}")
    return value
