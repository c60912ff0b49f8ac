"""The source files behind what a package offers, which package.json names as they are built."""

import posixpath
import re
from collections.abc import Iterator

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import configs_in
from rubric.typescript.semantic.packages import Package

_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".d.mts")
"""In the order in which they are tried."""
SUFFIX = regex(r"(?:\.d)?\.[cm]?[jt]sx?$")
_FORMAT = regex(r"\.(?:esm?|cjs|umd|min|module|modern)$")
_OUTPUT = regex(r"[._]?(?:dist|build|lib|out(?:put)?|bin|esm?\d*|[cm]js|commonjs|d?ts|typ\w+s)\b.*")
_SOURCE_FOLDERS = ("src", "source", "lib", "")
_MAIN_FIELDS = ("source", "types", "typings", "module", "main")


def entry_points(package: Package) -> dict[str, str]:
    """Map each subpath that can be imported, such as `.` or `./client`, to its source file."""
    return _entry_points(package.side, package)


def executables(package: Package) -> dict[str, str]:
    """Map each command in `bin` to its source file."""
    listed = package.table.get("bin")
    commands = listed if isinstance(listed, dict) else {package.name: listed}
    return {k: path for k, v in commands.items() if (path := source_of(package, v))}


def subpaths(package: Package) -> dict[str, object]:
    """Return `exports` by subpath, or what stands for it."""
    listed = package.table.get("exports")
    if isinstance(listed, dict) and any(key.startswith(".") for key in listed):
        return listed
    return {".": listed or [*filter(None, map(package.table.get, _MAIN_FIELDS))] or "index"}


def source_of(package: Package, target: object) -> str | None:
    """Return the file that a target is built from. Of several conditions, the first with one."""
    stems = (stem for x in targets(target) for stem in _stems(package, x))
    return next(filter(None, (file_at(package.side, stem) for stem in stems)), None)


def targets(target: object) -> Iterator[str]:
    if isinstance(target, str):
        yield target
    elif isinstance(target, list | dict):
        for inner in target.values() if isinstance(target, dict) else target:
            yield from targets(inner)


def file_at(side: Side, stem: str) -> str | None:
    """Return the code at a path that lacks its suffix, or its `/index`."""
    stems = ["index"] if stem in ("", ".") else [stem, f"{stem}/index"]
    return next((x + y for x in stems for y in _SUFFIXES if x + y in side.tree), None)


@memoized
def _entry_points(side: Side, package: Package) -> dict[str, str]:
    found, listed = dict[str, str](), subpaths(package)
    for subpath, target in listed.items():
        if "*" in subpath:
            parts = next(filter(None, (_expanded(package, x) for x in targets(target))), {})
            found = {subpath.replace("*", part): path for part, path in parts.items()} | found
        elif path := source_of(package, target):
            found[subpath] = path
    closed = [re.escape(k).replace(r"\*", ".*") for k, target in listed.items() if target is None]
    return {k: v for k, v in found.items() if not any(re.fullmatch(x, k) for x in closed)}


def _expanded(package: Package, target: str) -> dict[str, str]:
    """Map what a target's `*` can stand for to the source file that it then means."""
    if SUFFIX.search(target) or target.endswith("*"):
        for head, _, tail in (x.partition("*") for x in _stems(package, target)):
            paths = (x for x in package.side.tree if x.startswith(head) and SUFFIX.search(x))
            stems = sorted({SUFFIX.sub("", x) for x in paths})
            files = {x: file_at(package.side, x) for x in stems if x.endswith(tail)}
            if found := {x[len(head) :].removesuffix(tail): v for x, v in files.items() if v}:
                return found
    return {}


def _stems(package: Package, target: str) -> Iterator[str]:
    """Yield where a built file's source may be, by the tsconfig and then by custom."""

    def inside(*parts: str) -> str:
        return posixpath.normpath(posixpath.join(package.folder, *parts))

    relative = posixpath.normpath(SUFFIX.sub("", target))
    if re.search(r"(?<!\.d)\.[cm]?tsx?$", target):
        yield inside(relative)
    stem = inside(relative := _FORMAT.sub("", relative))
    for options in (config.options for config in configs_in(package.side, package.folder)):
        for output in filter(None, map(options.get, ("outDir", "declarationDir"))):
            if stem.startswith(f"{output}/"):
                roots = [options["rootDir"]] if "rootDir" in options else []
                for root in roots or map(inside, _SOURCE_FOLDERS):
                    yield posixpath.normpath(f"{root}/{stem.removeprefix(f'{output}/')}")
    yield stem
    folder, _, rest = relative.partition("/")
    while rest and _OUTPUT.fullmatch(folder):
        yield from (inside(x, rest) for x in _SOURCE_FOLDERS if x or not rest.startswith("*"))
        folder, _, rest = rest.partition("/")
    yield inside("src", relative)
