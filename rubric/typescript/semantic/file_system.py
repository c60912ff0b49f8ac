"""The files that a program can read: its packages in the tree, and installed ones."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from rubric.model.context import Context, Side, memoized
from rubric.model.limits import MAX_SOURCE_BYTES
from rubric.typescript.compiler.process import compiler_of
from rubric.typescript.semantic.files import (
    DECLARATION_FILES,
    installed_folders,
    is_installed,
    mount_of,
)
from rubric.typescript.semantic.installed import unread_packages
from rubric.typescript.semantic.modules import is_relative, module_path, specifiers_in
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.suppressions import unsuppressed

MANY_FILES = 500
"""In a tree with more, the cost must follow the packages at issue."""


def file_system(side: Side, roots: list[str], added: Mapping[str, str]) -> dict[str, object]:
    """Return what the compiler needs for a program of these files, with some that are `added`."""
    is_large = sum(map(len, _files_by_package(side).values())) > MANY_FILES
    own = (x for x in roots if not x.endswith(DECLARATION_FILES) or x in side.changed)
    folders = _needed(side, frozenset(home_of(side, x) for x in own)) if is_large else None
    # A package of another version than the project's proves nothing, so it counts as absent.
    stale = unread_packages(side.context.after, roots[0]).values() if roots else ()
    mount = mount_of(side.context)
    removed = [posixpath.normpath(f"{mount}/{x.folder}") for x in stale if x]
    layer = {"kind": "layer", "files": added, "removedPaths": removed}
    return _over(_snapshot(side, folders), layer)


def home_of(side: Side, path: str) -> str:
    """Return the folder of a file's package."""
    package = package_for(side, path)
    return package.folder if package else ""


@memoized
def _files_by_package(side: Side) -> dict[str | None, list[str]]:
    """Under None are those that any package may need without importing them."""
    found = defaultdict(list)
    for path in side.tree:
        is_data = path.endswith(".json") and not path.endswith("-lock.json")
        if is_data or side.tree.is_typescript(path):
            is_shared = path.endswith(("package.json", *DECLARATION_FILES)) or is_installed(path)
            found[None if is_shared else home_of(side, path)].append(path)
    return dict(found)


@memoized
def _needed(side: Side, homes: frozenset[str]) -> frozenset[str] | None:
    """Return these packages and all that they import, or None for the whole tree."""
    if homes >= _files_by_package(side).keys() - {None}:
        return None
    pending = sorted(homes)
    for folder in pending:
        pending += sorted(_imported_by(side, folder).difference(pending))
    return frozenset(pending)


@memoized
def _imported_by(side: Side, folder: str) -> set[str]:
    importers: dict[str, str] = {}
    for path in _files_by_package(side).get(folder, ()):
        for specifier in () if path.endswith(".json") else specifiers_in(side, path):
            place = posixpath.normpath(posixpath.join(posixpath.dirname(path), specifier))
            if not is_relative(specifier) or home_of(side, f"{place}/") != folder:
                importers[specifier] = path
    found = (module_path(side, path, specifier) for specifier, path in importers.items())
    return {home_of(side, path) for path in found if path}


@memoized
def _snapshot(side: Side, folders: frozenset[str] | None) -> int:
    context, mount = side.context, mount_of(side.context)
    groups = _files_by_package(side)
    paths = [x for k in groups if k is None or folders is None or k in folders for x in groups[k]]
    request: dict[str, object]
    if side.is_original:
        after = context.change.after
        changed = (x for x in paths if side.tree[x] is not after.get(x))
        removed = [f"{mount}/{x}" for x in after if x not in side.tree]
        layer = {"kind": "layer", "files": dict(_texts(side, changed)), "removedPaths": removed}
        request = _over(_snapshot(context.after, folders), layer)
    else:
        files = dict(_texts(side, paths))
        request = {"kind": "full", "files": files, "symlinks": dict(_links(context))}
    return int(compiler_of(context).ask("createSnapshot", fileSystem=request)["snapshot"])


def _over(snapshot: int, layer: Mapping[str, object]) -> dict[str, object]:
    return {"kind": "snapshot", "snapshot": snapshot, "files": {}, "fileSystem": layer}


def _texts(side: Side, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    mount, changed = mount_of(side.context), set(side.changed)
    for path in paths:
        if side.tree[path].size <= MAX_SOURCE_BYTES and (text := side.tree.text(path)) is not None:
            yield f"{mount}/{path}", unsuppressed(text) if path in changed else text


def _links(context: Context) -> Iterator[tuple[str, dict[str, object]]]:
    mount, installation = mount_of(context), compiler_of(context).installation
    own, library = installation.modules, installation.program.parent
    places = {
        own.as_posix(): own,
        # The compiler finds its own library only by a link of exactly this name.
        library.as_posix(): library,
    }
    # At the top of the disk, Node's types serve any project that lacks its own.
    for name in "@types/node", "undici-types":
        places[Path(Path(mount or "/").anchor, "node_modules", name).as_posix()] = own / name
    for folder, place in installed_folders(context).items():
        real = place.resolve()
        places[posixpath.normpath(f"{mount}/{folder}/node_modules")] = places[real.as_posix()] = (
            real
        )
    for link, target in places.items():
        yield link, {"target": target.as_posix(), "host": True}
