"""The ways in which a patch relaxes the settings of linters, type checkers and coverage."""

import re
from collections.abc import Iterator
from typing import Any

from rubric.change.lines import name_of
from rubric.model.patterns import regex
from rubric.model.settings import Settings

_TOOLS = r"ruff|mypy|flake8|pylint|pyright|coverage|bandit|pycodestyle|pydocstyle|import-?linter"
SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_OWN_FILE = regex(rf"\.?({_TOOLS})(?:rc|config)?(?:\.(?:toml|ini|json))?")
_EXEMPTS = regex(r"ignore|exclude|disable|omit|skips|^allow_")
_DEMANDS = regex(r"select|^enable|^strict|^disallow_|^warn_|^check_|^no_implicit|forbidden")
_CEILING = regex(r"^max_|line_length")
_MODES = ("off", "basic", "standard", "strict")
_LEVELS = ("off", "note", "warning", "error")

SettingsTable = dict[tuple[str, ...], Any]
"""Values by tool, sections and key."""


def holds_lint_settings(path: str) -> bool:
    return name_of(path) in SHARED_FILES or bool(_OWN_FILE.fullmatch(name_of(path)))


def read_lint_settings(path: str, text: str) -> SettingsTable | None:
    """Return the settings in a file, or None if it cannot be read."""
    import configparser
    import json

    import tomli

    try:
        if path.endswith((".toml", ".json")):
            data = (tomli.loads if path.endswith(".toml") else json.loads)(text)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            data = {section: dict(parser[section]) for section in parser.sections()}
    except (ValueError, RecursionError, configparser.Error):
        return None
    own = _OWN_FILE.fullmatch(name_of(path))
    table: SettingsTable = {}
    for keys, value in _flattened(data, ()):
        keys = keys[keys[:1] == ("tool",) :]
        if keys and (tool := own or re.match(f"({_TOOLS})", keys[0])):
            # Sections are left out, so that a setting can move between them, or between files.
            scope = [key for key in keys[:-1] if re.search(r"^mypy-|per.file", key)]
            # `extend-select` adds to the same list as `select`.
            key = tool[1], *scope, keys[-1].replace("-", "_").removeprefix("extend_")
            earlier, typed = table.get(key), _typed(value)
            if isinstance(earlier, frozenset) and isinstance(typed, frozenset):
                typed |= earlier
            table[key] = typed
    return table


def _flattened(data: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _flattened(value, (*keys, key))
    elif isinstance(data, list) and data and all(isinstance(item, dict) for item in data):
        for item in data:
            yield from _flattened(item, (*keys, f"mypy-{item.get('module', item.get('name'))}"))
    else:
        yield keys, data


def _typed(value: Any) -> bool | float | frozenset[str]:
    if isinstance(value, list):
        return frozenset(map(str, value))
    text = str(value).strip()
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", text):
        return float(text)
    return frozenset(re.findall(r"[^,\s]+", re.sub("#.*", "", text)))


def relaxed(old: SettingsTable, new: SettingsTable) -> Iterator[tuple[str, str, str]]:
    """Yield the tool, the key and what happened to it."""
    tools_before, tools_after = ({keys[0] for keys in table} for table in (old, new))
    for keys in old | new:
        tool, key = keys[0], keys[-1]
        was, now = old.get(keys), new.get(keys)
        # Setting a tool up, or replacing it, relaxes nothing.
        if tool not in tools_after or (tool not in tools_before and key != "ignore_errors"):
            continue
        # Naming a library that has no stubs is the usual way to start using it.
        if key == "ignore_missing_imports" and len(keys) > 2:
            continue
        exempts = bool(_EXEMPTS.search(key) or re.search("per.file", keys[-2]))
        implied = now is None and new.get((tool, "strict")) is True
        if not implied and (how := _how(key, was, now, exempts)):
            yield tool, key, how


def _how(key: str, was: Any, now: Any, exempts: bool) -> str | None:
    demands = bool(_DEMANDS.search(key))
    if key == "typeCheckingMode" and was and now:
        modes = [_MODES.index(mode) for mode in (*was, *now) if mode in _MODES]
        return f"is lowered to {min(now)}" if modes[1:] and modes[1] < modes[0] else None
    if isinstance(was, float) and key == "fail_under":
        lower = not isinstance(now, float) or now < was
        return f"is lowered from {was:g}" if lower else None
    if isinstance(was, float) and isinstance(now, float):
        return f"is raised to {now:g}" if now > was and _CEILING.search(key) else None
    if demands and ((was is True and not now) or (was is None and now is False)):
        return "is turned off"
    if exempts and not demands and now is True and not was:
        return "is turned on"
    before, after = (x if isinstance(x, frozenset) else frozenset() for x in (was, now))
    if exempts and not demands and (more := after - before):
        return f"gains {', '.join(sorted(more))}"
    lost = [x for x in sorted(before) if not x.startswith(tuple(after)) and "ALL" not in after]
    return f"loses {', '.join(lost)}" if demands and lost else None


def relaxed_rubric(old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    """Yield each key of `[tool.rubric]` that is relaxed, and what happened to it."""
    for key in ("exclude", "allow", "allowed_paths", "allowed_symbols"):
        was, now = getattr(old, key), getattr(new, key)
        is_limit = key.startswith("allowed")
        if (more := [x for x in now if x not in was]) and (was or not is_limit):
            yield key.replace("_", "-"), f"gains {', '.join(more)}"
        elif is_limit and was and not now:
            yield key.replace("_", "-"), "is removed"
    for key in ("public", "forbidden_imports", "languages"):
        if lost := [x for x in getattr(old, key) if x not in getattr(new, key)]:
            yield key.replace("_", "-"), f"loses {', '.join(lost)}"
    if new.project_type == "application" != old.project_type:
        yield "project-type", "is set to application"
    if old.line_budget and (new.line_budget or old.line_budget + 1) > old.line_budget:
        yield "line-budget", f"is raised from {old.line_budget}"
    for name in {**old.severity, **new.severity}:
        was, now = old.severity.get(name, "error"), new.severity.get(name, "warning")
        if _LEVELS.index(now) < _LEVELS.index(was):
            yield "severity", f"of {name} is lowered"
    for name, weight in new.weights.items():
        if not weight and old.weights.get(name, 1):
            yield "weights", f"no longer count {name}"
