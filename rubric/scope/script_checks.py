"""The ways in which a patch relaxes ESLint, Biome, coverage or package.json's scripts.

Their settings are often code, which is never run. They are read as text, whatever the format.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.lines import name_of
from rubric.model.change import FileChange
from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.scope.ci_steps import CHECKS, SWALLOWS

_LINTER = regex(
    r"\.?(eslint|oxlint|biome)(?:rc|\.config|ignore)?(?:\.(?:[cm]?[jt]s|jsonc?|ya?ml))?"
)
_MEASURES = regex(r"(?:jest|vite(?:st)?)\.config\.\w+|\.(?:nyc|c8)rc(?:\.\w+)?|package\.json")
_COMMENT = regex(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//.*|/\*[\s\S]*?\*/|(?<!\S)#.*""")
_RULE = regex(
    r"""(?<![\w@/-])([\w@/-]+)["']?:\s*(?:\[\s*|\{\s*"level":\s*)?"""
    r"""(["']?(?:off|warn|info|error)\b|[012]\b(?![.\d]))"""
)
_LEVELS = {"off": 0, "0": 0, "info": 1, "warn": 1, "1": 1, "error": 2, "2": 2}
_SWITCHED_OFF = regex(r'"(recommended)": false|"(linter)": \{\s*"enabled": false')
_IGNORES = regex(r"""(?:\b(?:ignores?|ignorePatterns)["']?:|globalIgnores\()\s*\[([^\]]*)\]""")
_FLOOR = regex(r"""\b(lines|functions|branches|statements)["']?(?:: ?|[= ])(\d{1,3})\b""")
_ALLOWED_WARNINGS = regex(r"--max-warnings[= ](\d{1,9})")
_RUNS_ANOTHER = regex(
    r"\b(?:run|run-[sp]|npm-run-all|pnpm|yarn|bun|turbo|nx|lerna|make|node|tsx)\b|\./"
)


class Loosening(NamedTuple):
    file: FileChange
    key: str
    subject: str
    message: str
    is_routine: bool
    """It is one more exemption of a kind, or an edit of a list."""


def loosened_for_scripts(context: Context) -> Iterator[Loosening]:
    """Setting a tool up, or replacing it, relaxes nothing."""
    change = context.change
    for file in (file for file in change.files if file.old_path and file.status != "deleted"):
        name = name_of(file.path)
        if not ((linter := _LINTER.fullmatch(name)) or _MEASURES.fullmatch(name)):
            continue
        texts = change.before.text(file.old_path or ""), change.after.text(file.path)
        old, new = (_COMMENT.sub(lambda found: found[1] or "", text or "") for text in texts)
        if name == "package.json":
            for key, message, is_routine in _scripts(_scripts_in(old), _scripts_in(new)):
                yield Loosening(file, f'"{key}"', f"scripts.{key}", message, is_routine)
        tool = linter[1] if linter else "coverage"
        found = _rules(old, new, is_list=name.endswith("ignore")) if linter else _floors(old, new)
        for key, how, is_routine in found:
            yield Loosening(file, key, f"{tool}.{key}", f"{tool}'s setting {key} {how}", is_routine)


def _rules(old: str, new: str, *, is_list: bool) -> Iterator[tuple[str, str, bool]]:
    was, now = _levels(old), _levels(new)
    has_exemptions = any(level == 0 for _, level in was)
    for rule, level in now - was:
        is_lowered = any((rule, higher) in was - now for higher in range(level + 1, 3))
        if is_lowered or not level:
            is_local = any((rule, higher) in now for higher in range(level + 1, 3))
            how = "is lowered to a warning" if level else "is turned off"
            yield rule, how, not is_lowered and (has_exemptions or is_local)
    for found in Counter(_SWITCHED_OFF.findall(new)) - Counter(_SWITCHED_OFF.findall(old)):
        yield "".join(found), "is turned off", False
    before, after = (set(x.split()) if is_list else _ignored(x) for x in (old, new))
    if more := sorted(after - before):
        yield "ignores", f"gains {', '.join(more)}", True


def _levels(text: str) -> Counter[tuple[str, int]]:
    """A number is a level only after what can only be a rule's name."""
    found = ((name, level.lstrip("\"'")) for name, level in _RULE.findall(text))
    rules = ((name, x) for name, x in found if x.isalpha() or "-" in name)
    return Counter((name, _LEVELS[level]) for name, level in rules if name != "level")


def _ignored(text: str) -> set[str]:
    listed = re.findall(r"""["']([^"'\s,]+)["']""", " ".join(_IGNORES.findall(text)))
    return {*listed, *re.findall(r'"!+([^"]+)"', text)}


def _floors(old: str, new: str) -> Iterator[tuple[str, str, bool]]:
    was, now = _FLOOR.findall(old), _FLOOR.findall(new)
    for key in dict(was):
        before, after = (sorted(int(v) for k, v in x if k == key)[::-1] for x in (was, now))
        if lowered := [x for x, y in zip(before, after or [0], strict=False) if y < x]:
            yield key, f"is lowered from {lowered[0]}", False
            return


def _scripts_in(text: str) -> dict[str, str]:
    try:
        return {name: str(command) for name, command in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _scripts(old: dict[str, str], new: dict[str, str]) -> Iterator[tuple[str, str, bool]]:
    written = " ".join(command for name, command in new.items() if command != old.get(name))
    for name, was in old.items() if new else ():
        now = new.get(name, "")
        for check in (check for check, tool in CHECKS.items() if now != was and tool.search(was)):
            limits = [_ALLOWED_WARNINGS.findall(command) for command in (was, now)]
            if SWALLOWS.search(now) and not SWALLOWS.search(was):
                yield name, f"the script {name} ignores the result of {check}", False
            elif not CHECKS[check].search(written):
                is_run = any(map(CHECKS[check].search, new.values()))
                is_replaced = len(_RUNS_ANOTHER.findall(now)) > len(_RUNS_ANOTHER.findall(was))
                is_idle = not now or now.startswith(("echo", "exit", "true")) or now in was
                if is_idle and not is_replaced and (now or not is_run):
                    yield name, f"the script {name} no longer runs {check}", is_run
            elif now and limits[0] and (not limits[1] or int(limits[1][0]) > int(limits[0][0])):
                yield name, f"the script {name} lets more warnings pass", True
