"""Whether the lock files of npm, pnpm, Yarn and Bun hold what a package.json asks for."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from rubric.model.context import Side
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import folders_up, json_at
from rubric.typescript.semantic.installed import satisfies
from rubric.typescript.semantic.packages import Dependency, Package, workspace_members

COMMANDS = {
    "package-lock.json": "npm install",
    "npm-shrinkwrap.json": "npm install",
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
}
_PNPM_ENTRY = regex(r"^ +['\"]?([^\s'\"]+)['\"]?:\r?\n +specifier: ['\"]?(.*?)['\"]?\r?$", re.M)
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")

_Fault = Callable[[Dependency], str | None]
"""Says what a lock file lacks for a dependency."""


def lock_files_of(package: Package) -> list[str]:
    """Return those beside it or, for a workspace's member, the nearest above."""
    side = package.side
    is_member = package in workspace_members(side, package.path).values()
    for folder in folders_up(package.folder) if is_member else [package.folder]:
        if found := [x for name in COMMANDS if (x := posixpath.join(folder, name)) in side.tree]:
            return found
    return []


def unmet(package: Package, lock: str) -> Iterator[tuple[Dependency, str]]:
    side, (top, name) = package.side, posixpath.split(lock)
    folder = package.folder.removeprefix(top).strip("/")
    read = {"pnpm-lock.yaml": _pnpm, "yarn.lock": _yarn, "bun.lock": _bun}.get(name, _npm)
    if not (lock in side.tree and (fault_of := read(side, lock, folder))):
        return
    members = workspace_members(side, package.path)
    overriding = json_at(side, posixpath.join(top, "package.json")) or {}
    overridden = str([overriding.get(x) for x in ("overrides", "resolutions", "pnpm")])
    overridden += side.tree.text(posixpath.join(top, "pnpm-workspace.yaml")) or ""
    for item in package.dependencies.values():
        # What comes from a path, an alias or a catalog has no version of its own to lock.
        is_plain = item.section in _SECTIONS and not re.search("[:/]", item.wanted)
        is_own = item.name in members or item.name in overridden
        if is_plain and not is_own and (fault := fault_of(item)):
            yield item, fault


def _npm(side: Side, lock: str, folder: str) -> _Fault | None:
    table = json_at(side, lock) or {}
    packages = _table(table, "packages") or {
        f"node_modules/{name}": entry for name, entry in _table(table, "dependencies").items()
    }

    def fault_of(item: Dependency) -> str | None:
        places = (posixpath.join(x, "node_modules", item.name) for x in folders_up(folder))
        found = next(filter(None, (_table(packages, x) for x in places)), None)
        if not found:
            return None if item.section == "optionalDependencies" else f"does not have {item.name}"
        version = str(found.get("version"))
        is_met = satisfies(version, item.wanted)
        return None if is_met else f"has {item.name} {version}, which is no longer allowed"

    return fault_of if table.get("lockfileVersion") else None


def _pnpm(side: Side, lock: str, folder: str) -> _Fault | None:
    head = re.split(r"\npackages:", side.tree.text(lock) or "")[0]
    if "\nimporters:" in head:
        own = re.search(rf"\n  {re.escape(folder or '.')}:.*((?:\n(?:   .*|\r?$))*)", head, re.M)
        head = own[1] if own else ""
    elif "specifier: " not in head:
        return None
    return _by_range(dict(_PNPM_ENTRY.findall(head)))


def _bun(side: Side, lock: str, folder: str) -> _Fault | None:
    workspaces = _table(json_at(side, lock) or {}, "workspaces")
    sections = (_table(_table(workspaces, folder), name) for name in _SECTIONS)
    return _by_range({k: v for x in sections for k, v in x.items()}) if workspaces else None


def _yarn(side: Side, lock: str, folder: str) -> _Fault | None:
    heads = re.findall(r"^[^\s#].*(?=:\r?$)", side.tree.text(lock) or "", re.M)
    keys = {x.strip('"').replace("@npm:", "@") for head in heads for x in head.split(", ")}

    def fault_of(item: Dependency) -> str | None:
        key = f"{item.name}@{item.wanted}"
        return None if key in keys else f"does not have {key}"

    return fault_of if keys else None


def _by_range(ranges: dict[str, str]) -> _Fault:
    """These tools refuse a lock file that was made for any other range."""

    def fault_of(item: Dependency) -> str | None:
        if item.name not in ranges:
            return f"does not have {item.name}"
        was = ranges[item.name]
        return None if was == item.wanted else f"has {item.name} {was}, and not {item.wanted}"

    return fault_of


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := table.get(key), dict) else {}
