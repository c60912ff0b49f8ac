"""What package.json files declare. None of it needs the compiler."""

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import folders_up, json_at, strings
from rubric.typescript.semantic.files import is_installed

BUILTINS = frozenset(
    {
        *("assert", "assert/strict", "async_hooks", "buffer", "child_process", "cluster"),
        *("console", "constants", "crypto", "dgram", "diagnostics_channel", "dns", "dns/promises"),
        *("domain", "events", "fs", "fs/promises", "http", "http2", "https", "inspector"),
        *("inspector/promises", "module", "net", "os", "path", "path/posix", "path/win32"),
        *("perf_hooks", "process", "punycode", "querystring", "readline", "readline/promises"),
        *("repl", "stream", "stream/consumers", "stream/promises", "stream/web", "string_decoder"),
        *("sys", "timers", "timers/promises", "tls", "trace_events", "tty", "url", "util"),
        *("util/types", "v8", "vm", "wasi", "worker_threads", "zlib"),
    }
)
"""Node's modules that can be imported without `node:`."""
_SECTIONS = ("devDependencies", "optionalDependencies", "peerDependencies", "dependencies")
_PACKAGE_NAME = regex(r"(?:@[\w-][\w.-]*/)?[a-zA-Z0-9][\w.-]*(?=/|\?|$)")
_PNPM_PACKAGES = regex(r"^packages:((?:.*)(?:\n(?:[\s#-].*)?)*)", re.MULTILINE)


class Dependency(NamedTuple):
    name: str
    wanted: str
    """The range of versions, or a place such as `workspace:*`."""
    section: str
    path: str
    line: int


@dataclass(frozen=True, eq=False)
class Package:
    side: Side
    path: str
    """Of its package.json."""
    table: dict[str, Any]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def name(self) -> str:
        return name if isinstance(name := self.table.get("name"), str) else ""

    @cached_property
    def dependencies(self) -> dict[str, Dependency]:
        text, found = self.side.tree.text(self.path) or "", {}
        for section in _SECTIONS:
            listed, start = self.table.get(section), max(text.find(f'"{section}"'), 0)
            for name, wanted in listed.items() if isinstance(listed, dict) else ():
                line = text.count("\n", 0, max(text.find(f'"{name}"', start), start)) + 1
                found[name] = Dependency(name, str(wanted), section, self.path, line)
        return found

    def holds(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")


def is_builtin(specifier: str) -> bool:
    return specifier.startswith("node:") or specifier in BUILTINS


def package_name(specifier: str) -> str | None:
    """Return `@scope/name` for `@scope/name/part`, and None for what no package can be called."""
    return found[0] if (found := _PACKAGE_NAME.match(specifier)) else None


@memoized
def package_at(side: Side, folder: str) -> Package | None:
    path = posixpath.join(folder, "package.json")
    return Package(side, path, json_at(side, path) or {}) if path in side.tree else None


def packages_above(side: Side, path: str) -> list[Package]:
    """Return them nearest first, without those that only set the type of a folder's modules."""
    return _packages_from(side, posixpath.dirname(path))


@memoized
def _packages_from(side: Side, folder: str) -> list[Package]:
    found = filter(None, (package_at(side, x) for x in folders_up(folder)))
    return [x for x in found if x.table.keys() - {"type", "sideEffects"} or not x.folder]


def package_for(side: Side, path: str) -> Package | None:
    return next(iter(packages_above(side, path)), None)


@memoized
def packages_in(side: Side) -> list[Package]:
    paths = (x for x in side.tree if posixpath.basename(x) == "package.json")
    folders = (posixpath.dirname(x) for x in paths if not is_installed(x))
    return list(filter(None, (package_at(side, folder) for folder in folders)))


def declared_for(side: Side, path: str) -> dict[str, Dependency]:
    """Return what a file may import: the dependencies of its package, and of those above it."""
    return {k: v for x in reversed(packages_above(side, path)) for k, v in x.dependencies.items()}


def workspace_members(side: Side, path: str) -> dict[str, Package]:
    """Return the packages of the tree that a file can import by name, its own among them."""
    return _members(side, tuple(packages_above(side, path)))


@memoized
def _members(side: Side, above: tuple[Package, ...]) -> dict[str, Package]:
    found = {x.name: x for x in above[:1] if "exports" in x.table}
    for folder in folders_up(above[0].folder if above else ""):
        found = _listed_in(side, folder) | found
    for item in (x for package in reversed(above) for x in package.dependencies.values()):
        protocol, _, place = item.wanted.partition(":")
        if protocol in ("file", "link", "portal"):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(item.path), place))
            if linked := package_at(side, "" if folder == "." else folder):
                found[item.name] = linked
        elif item.name in found and _is_released(item, found[item.name]):
            del found[item.name]
    return {name: package for name, package in found.items() if name}


def _is_released(item: Dependency, member: Package) -> bool:
    """A member may depend on a release of another, and not on its code in the tree."""
    wanted = re.fullmatch(r"[~^]?(\d+)[.\w-]*", item.wanted)
    own = re.match(r"\d+", str(member.table.get("version")))
    return item.wanted.startswith("npm:") or bool(wanted and own and wanted[1] != own[0])


@memoized
def _listed_in(side: Side, root: str) -> dict[str, Package]:
    package = package_at(side, root)
    listed = package.table.get("workspaces") if package else None
    globs = strings(listed.get("packages") if isinstance(listed, dict) else listed)
    globs += strings((json_at(side, posixpath.join(root, "lerna.json")) or {}).get("packages"))
    pnpm = side.tree.text(posixpath.join(root, "pnpm-workspace.yaml")) or ""
    if section := _PNPM_PACKAGES.search(pnpm):
        globs += re.findall(r"[\w.*!@][^\s'\",\]]*", re.sub("#.*", "", section[1]))

    def matches(folder: str, glob: str) -> bool:
        whole = posixpath.normpath(posixpath.join(root, glob))
        is_as_deep = "**" in whole or whole.count("/") == folder.count("/")
        return is_as_deep and fnmatchcase(folder or ".", whole.replace("**/", "*"))

    return {
        x.name: x
        for x in (packages_in(side) if globs else ())
        if x is package or any(matches(x.folder, glob) for glob in globs)
        if not any(matches(x.folder, glob[1:]) for glob in globs if glob.startswith("!"))
    }
