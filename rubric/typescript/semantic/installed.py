"""Which packages are installed and locked, and whether the two agree with package.json."""

import posixpath
import re
from collections import defaultdict

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import folders_up, json_at, module_folders
from rubric.typescript.semantic.packages import (
    Dependency,
    Package,
    declared_for,
    package_for,
    workspace_members,
)

_PLAIN_RANGE = regex(r"(\^|~|>=|)(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_NAME = r"((?:@[\w.-]+/)?[\w.-]+)"
_NPM = rf'(?:node_modules/|  "){_NAME}": \{{\s*(?:"name": .*\s*)?"version": "([^"]+)'
_LOCKS = {
    "package-lock.json": _NPM,
    "pnpm-lock.yaml": rf"\n  ['\"]?/?{_NAME}[@/](\d[\w.+-]*)",
    "yarn.lock": rf'\n"?{_NAME}@.*\n +version:? "?([^"\s]+)',
    "bun.lock": rf': \["{_NAME}@([^"]+)',
    "deno.lock": rf'"(?:npm:)?{_NAME}@(\d[\w.+-]*)": \{{',
    "npm-shrinkwrap.json": _NPM,
}


def installed_package(side: Side, path: str, name: str) -> Package | None:
    """Return the package in node_modules that a file would load by a name."""
    return _installed(side, posixpath.dirname(path), name)


@memoized
def _installed(side: Side, folder: str, name: str) -> Package | None:
    places = (f"{x}/{name}/package.json" for x in module_folders(side, folder))
    tables = ((place, json_at(side, place)) for place in places)
    return next((Package(side, x, table) for x, table in tables if table is not None), None)


def locked_versions(side: Side, path: str) -> dict[str, set[str]] | None:
    """Return what the nearest lock file above a file resolves, or None if there is none."""
    folders = folders_up(posixpath.dirname(path))
    paths = (posixpath.join(folder, name) for folder in folders for name in _LOCKS)
    lock = next((x for x in paths if x in side.tree), None)
    return _locked_in(side, lock) if lock else None


@memoized
def _locked_in(side: Side, lock: str) -> dict[str, set[str]]:
    found = defaultdict(set)
    for name, version in re.findall(_LOCKS[posixpath.basename(lock)], side.tree.text(lock) or ""):
        found[name].add(version)
    return dict(found)


def unread_packages(side: Side, path: str) -> dict[str, Package | None]:
    """Map each dependency of a file that is not installed as declared to what is there instead."""
    package = package_for(side, path)
    return _unread(side, package.path) if package else {}


@memoized
def _unread(side: Side, manifest: str) -> dict[str, Package | None]:
    members, found = workspace_members(side, manifest), {}
    for name, item in declared_for(side, manifest).items():
        if name not in members:
            package = installed_package(side, manifest, name)
            if not (package and _agrees(side, item, str(package.table.get("version", "")))):
                found[name] = package
    return found


def _agrees(side: Side, item: Dependency, version: str) -> bool:
    locked = (locked_versions(side, item.path) or {}).get(item.name)
    return not version or (satisfies(version, item.wanted) and (not locked or version in locked))


def satisfies(version: str, wanted: str) -> bool:
    """A range of any but the plain forms is taken to be met."""
    plain, own = _PLAIN_RANGE.fullmatch(wanted), _PLAIN_RANGE.match(version)
    if not (plain and own):
        return True
    least, given = ([*map(int, x.groups()[1:])] for x in (plain, own))
    first_set = next((i for i, x in enumerate(least) if x), 2)
    fixed = {"^": first_set + 1, "~": 2, ">=": 0, "": 3}[plain[1]]
    return given >= least and given[:fixed] == least[:fixed]


def compiler_version(side: Side, path: str) -> tuple[int, int] | None:
    """Return the version of TypeScript that a file's project is written for."""
    item = declared_for(side, path).get("typescript")
    versions = [item.wanted] if item and re.match(r"[~^]?\d", item.wanted) else []
    locked = (locked_versions(side, path) or {}).get("typescript", ()) if item else ()
    versions += [x for x in locked if not versions or x[0] == versions[0].lstrip("~^")[0]]
    found = filter(None, (re.search(r"(\d+)(?:\.(\d+))?", x) for x in versions))
    return max(((int(x[1]), int(x[2] or 0)) for x in found), default=None)
