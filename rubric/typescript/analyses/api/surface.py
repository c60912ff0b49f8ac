"""Which exports a package offers to its users, and under which names."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from rubric.change.manual import pages
from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.model.settings import ProjectType
from rubric.typescript.semantic.affected import importers
from rubric.typescript.semantic.entry_points import SUFFIX, entry_points, executables, subpaths
from rubric.typescript.semantic.exports import WHOLE, Export, export_named, exports_of
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.packages import Package, package_for
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.source import Source

DEEPEST = 3
"""Of modules that are exported as objects, one in another."""
_PASSES_ON = regex(r"export(?:\s*(?:type\s*)?[{*]| default \w+;?$|s\b)", re.M)
_NOT_OFFERED = regex(
    r"(?:^|/)(?:examples?|docs?|scripts|benchmarks?|fixtures|templates?)/|\.config\."
)
_STARTS_A_PROGRAM = ("Dockerfile", "Procfile", "action.yml", "action.yaml")


class Access(NamedTuple):
    """A name that can be imported from a file."""

    path: str
    names: tuple[str, ...]
    """More than one lead through `export * as`."""


def follow(source: Source, names: tuple[str, ...]) -> Export | None:
    found = export_named(source, names[0])
    if found and names[1:]:
        is_module = found.value and found.value.kind == "SourceFile"
        return (
            follow(found.value.source, names[1:])
            if found.value and is_module
            else Export(found.place)
        )
    return found


@memoized
def offered_as(side: Side, first: Access) -> list[Access]:
    """Return the names under which an export is offered, the shortest module's first."""
    found = [first]
    for path, names in found if project_type(side, first.path) != "application" else ():
        for source in () if is_declared(side, first) else _passers(side, path):
            passed = (x for x in _passed(source, path, names) if len(x.names) <= DEEPEST)
            found += (x for x in passed if x not in found)
    declared = (x for x in found if is_declared(side, x))
    return sorted(declared, key=lambda x: len(module_name(side, x.path) or ""))


@memoized
def _passers(side: Side, path: str) -> list[Source]:
    code = (x for x in importers(side, path) if not is_test_path(x))
    paths = (x for x in code if _PASSES_ON.search(side.tree.text(x) or ""))
    return list(project_of(side).sources(paths))


def _passed(source: Source, path: str, names: tuple[str, ...]) -> Iterator[Access]:
    own = exports_of(source)
    for alias, (_, _, link) in own.names.items():
        if (
            link
            and link.name in (names[0], WHOLE)
            and module_path(source.side, source.path, link.specifier.text) == path
        ):
            is_same = link.name != WHOLE or (own.is_common and names[0] == "default")
            yield Access(source.path, (alias, *names[is_same:]))
    is_starred = any(module_path(source.side, source.path, x.text) == path for x in own.stars)
    if is_starred and names[0] not in own.names and (names[0] != "default" or own.is_common):
        yield Access(source.path, names)


def project_type(side: Side, path: str) -> ProjectType | None:
    """Judge the package that holds a file. None if there is none."""
    context = side.context
    if context.settings.project_type:
        return context.settings.project_type
    if context.change.single_file or any(map(_is_of_scripts, context.settings.public)):
        return "library"
    package = package_for(side, path)
    return _type_of(side, package) if package else None


@memoized
def _type_of(side: Side, package: Package) -> ProjectType:
    table = package.table
    if (
        table.get("private") in (True, "true")
        or not entry_points(package)
        or _NOT_OFFERED.search(package.path)
    ):
        return "application"
    is_run = executables(package) or "vscode" in str(table.get("engines"))
    if {"exports", "types", "typings", "files"}.isdisjoint(table):
        # `npm init` writes a `main` for every project.
        starters = (posixpath.join(package.folder, x) for x in _STARTS_A_PROGRAM)
        is_run = (
            is_run
            or "'start'" in str(table.get("scripts"))
            or any(x in side.tree for x in starters)
        )
    imported = re.compile(rf"""(?:from |require\()['"]{re.escape(package.name)}['"/]""")
    is_imported = not is_run or any(map(imported.search, pages(side, folder_of(package)).values()))
    return "library" if is_imported else "application"


def folder_of(package: Package | None) -> str:
    return f"{package.folder}/" if package and package.folder else ""


def module_name(side: Side, path: str) -> str | None:
    """Return what a package's users write to import a file, if they can."""
    package = package_for(side, path)
    names = (k for k, v in entry_points(package).items() if v == path) if package else ()
    subpath = min(names, key=len, default=None)
    return f"{package.name or '.'}{subpath[1:]}" if package and subpath else None


def is_declared(side: Side, access: Access) -> bool:
    """Tell whether a name is offered: by the settings, by an entry point, or by a lone file."""
    context, path = side.context, access.path
    if listed := list(filter(_is_of_scripts, context.settings.public)):
        homes = (SUFFIX.sub("", path), module_name(side, path))
        names = [f"{home}:{'.'.join(access.names)}" for home in homes if home]
        wanted = (SUFFIX.sub("", x.removeprefix("./").rstrip("/")) for x in listed)
        return any(fnmatchcase(f"{x}/", f"{y}[/:.]*") for y in wanted for x in names)
    if not is_exposed(access):
        return False
    package = package_for(side, path)
    if package is None or not entry_points(package):
        return project_type(side, path) != "application"
    return project_type(side, path) == "library" and module_name(side, path) is not None


def is_listed(side: Side, path: str) -> bool:
    """Tell whether a package names a file as an entry point, and not only by a pattern."""
    package = package_for(side, path)
    return path in map(entry_points(package).get, subpaths(package)) if package else False


def is_exposed(access: Access) -> bool:
    """Tell whether a name is meant for the project's other code, at least."""
    is_private = any(name.startswith("_") for name in access.names)
    return not (is_private or is_test_path(access.path) or _NOT_OFFERED.search(access.path))


def _is_of_scripts(public: str) -> bool:
    """Python's entries in the `public` setting are dotted names."""
    return bool(re.search("[/:]", public) or SUFFIX.search(public))


def path_now(context: Context, old_path: str) -> str | None:
    """Return the file that now answers for one: by its entry point, or under another suffix."""
    package, after = package_for(context.before, old_path), context.after
    now = package and package_for(after, old_path)
    for subpath, path in entry_points(package).items() if package and now else ():
        if path == old_path and now and project_type(context.before, path) == "library":
            return entry_points(now).get(subpath)
    stem = posixpath.basename(SUFFIX.sub("", old_path))
    return old_path if old_path in after.tree else module_path(after, old_path, f"./{stem}")
