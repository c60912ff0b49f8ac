"""Which file of the tree a specifier means. It loads no program, and is lenient like a bundler."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import TypeVar

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.entry_points import (
    SUFFIX,
    entry_points,
    file_at,
    source_of,
    targets,
)
from rubric.typescript.semantic.files import is_installed
from rubric.typescript.semantic.packages import (
    is_builtin,
    package_at,
    package_for,
    package_name,
    workspace_members,
)

_Target = TypeVar("_Target")
_LOADS = regex(rb"""(?:from|import|require|reference path=)\s*\(?\s*["'`]([^"'`\n]+)["'`]""")
_SOURCES = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts", ".d.mts")}
_SOURCES[".cjs"] = (".cts", ".d.cts")


@memoized
def module_path(side: Side, importer: str, specifier: str) -> str | None:
    """Return the file that an import loads, of whatever kind, if it is the project's own."""
    found = (_file(side, place) for place in places(side, importer, specifier))
    return next((path for path in found if path and not is_installed(path)), None)


@memoized
def specifiers_in(side: Side, path: str) -> list[str]:
    """Return what a file seems to import, without parsing it."""
    return [x.decode(errors="replace") for x in _LOADS.findall(side.tree.searchable(path))]


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def places(side: Side, importer: str, specifier: str) -> Iterator[str]:
    """Yield each path that a specifier may stand for, whether or not a file is there."""
    specifier = specifier.partition("?")[0]
    config = config_for(side, importer)
    options = config.options if config else {}
    if is_relative(specifier):
        yield (place := posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier)))
        roots = [f"{x}/".removeprefix("./") for x in options.get("rootDirs", ())]
        yield from (y + place.removeprefix(x) for x in roots if place.startswith(x) for y in roots)
        return
    if is_builtin(specifier):
        return
    if alias := matched(options.get("paths", {}), specifier):
        yield from (posixpath.normpath(x.replace("*", alias[1])) for x in alias[0])
    if "baseUrl" in options:
        yield posixpath.normpath(f"{options['baseUrl']}/{specifier}")
    package = package_for(side, importer)
    own = package.table.get("imports") if package else None
    if package and isinstance(own, dict) and (private := matched(own, specifier)):
        filled = [x.replace("*", private[1]) for x in targets(private[0])]
        yield from filter(None, [source_of(package, filled)])
        yield from (posixpath.normpath(posixpath.join(package.folder, x)) for x in filled)
    name = package_name(specifier) or ""
    if member := workspace_members(side, importer).get(name):
        subpath, offered = f".{specifier.removeprefix(name)}", entry_points(member)
        yield from filter(None, [offered.get(subpath) or offered.get(SUFFIX.sub("", subpath))])
        if "exports" not in member.table and subpath != ".":
            yield from filter(None, [source_of(member, subpath)])
            yield posixpath.normpath(posixpath.join(member.folder, subpath))


def source_aliases(side: Side, path: str) -> dict[str, list[str]]:
    """Map the workspace's packages to their sources, which need be neither linked nor built."""
    return {
        name + subpath[1:]: [source]
        for name, member in workspace_members(side, path).items()
        for subpath, source in entry_points(member).items()
    }


def matched(patterns: Mapping[str, _Target], specifier: str) -> tuple[_Target, str] | None:
    """Return the target of the pattern that fits best, and what its `*` stands for."""
    if specifier in patterns:
        return patterns[specifier], ""
    for pattern in sorted(patterns, key=lambda x: -x.find("*")):
        head, star, tail = pattern.partition("*")
        if star and specifier.startswith(head) and specifier[len(head) :].endswith(tail):
            return patterns[pattern], specifier[len(head) :].removesuffix(tail)
    return None


def _file(side: Side, place: str) -> str | None:
    stem, suffix = posixpath.splitext(place)
    named = (*(stem + x for x in _SOURCES.get(suffix, ())), place)
    if found := next((x for x in named if x in side.tree), None) or file_at(side, place):
        return found
    if package := package_at(side, "" if place == "." else place):
        return entry_points(package).get(".")
    others = (f"{place}.json", *([f"{stem}.jsx"] if suffix == ".js" else []))
    return next((x for x in others if x in side.tree), None)
