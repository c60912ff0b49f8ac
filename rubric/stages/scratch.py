"""Scratch copies: a tree on disk, with the ignored files that its tests need."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rubric.change.globs import path_matcher
from rubric.model.change import Change
from rubric.model.file import File
from rubric.model.tree import Tree
from rubric.sources.folder import file_at

# Named one by one, since other ignored code, such as local_settings.py, often holds secrets.
_VERSIONS = ("version.py", "_version.py", "__version__.py", "_version_meson.py", "_scm_version.py")
_SOURCES_OF_BUILT = {
    ("*.so", "*.so.[0-9]*", "*.dylib"): (
        *(".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".cu"),
        *(".pyx", ".pxd", ".pxi", ".rs", ".f", ".f90"),
    ),
    ("*.mo",): (".po",),
    ("*_pb2.py", "*_pb2_grpc.py"): (".proto",),
}
_NODE_CACHES = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest")
_METADATA = ("PKG-INFO", "entry_points.txt", "top_level.txt")


def write_tree(tree: Tree, folder: Path) -> None:
    """Write a tree into an empty folder. Links that lead out of it are left out."""
    links = []
    for path, file in tree.items():
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.mode == "link":
            links.append((target, os.fsdecode(file.content or b"")))
            continue
        with target.open("xb") as stream:
            stream.writelines(file.chunks())
        target.chmod(0o755 if file.mode == "executable" else 0o644)
    # Links come last, so that nothing is written through one.
    for link, destination in links:
        link.symlink_to(destination)
    inside = os.path.realpath(folder)
    for link in [x for x, _ in links if not Path(os.path.realpath(x)).is_relative_to(inside)]:
        link.unlink()


def link_node_modules(folder: Path, copy: Path) -> bool:
    """Give a folder of the copy the packages of the real one, and tell whether there are any.

    Each is linked by itself, so that a runner can write beside them, as vitest does its config.
    """
    modules = folder / "node_modules"
    is_plain = all(Path(os.path.realpath(x)) == x and x.is_dir() for x in (modules, copy))
    if is_plain and not os.path.lexists(copy / modules.name):
        _link_entries(modules, copy / modules.name)
    return is_plain


def _link_entries(real: Path, copy: Path) -> None:
    copy.mkdir()
    for entry in real.iterdir():
        if entry.is_symlink():
            # A workspace's package is a relative link, which now leads to the copy's version.
            (copy / entry.name).symlink_to(entry.readlink())
        elif entry.name.startswith("@") and entry.is_dir():
            _link_entries(entry, copy / entry.name)
        elif entry.name not in _NODE_CACHES:
            (copy / entry.name).symlink_to(entry)


def laid_over(tree: Tree, top: Tree) -> Tree:
    """Return both trees' files. Where one has a file and the other a folder, `top` wins."""
    folders = {folder for path in top for folder in folders_of(path)}
    clear = {
        path: file
        for path, file in tree.items()
        if path not in folders and not any(folder in top for folder in folders_of(path))
    }
    return Tree({**clear, **top})


def folders_of(path: str) -> Iterator[str]:
    """Yield the folders that a path is in, innermost first, and not the top."""
    while path := path.rpartition("/")[0]:
        yield path


def borrowed_files(change: Change, include: Sequence[str]) -> Tree:
    """Return the files on disk, in neither tree, that a build made or that `include` names.

    A build whose sources the patch edits is left out: both sides would test the same one.
    """
    root = change.root
    if root is None or (change.single_file and not include):
        return Tree({})
    current = [
        glob
        for globs, sources in _SOURCES_OF_BUILT.items()
        if not any(path.lower().endswith(sources) for path in change.by_old_path)
        for glob in globs
    ]
    is_built, is_included = path_matcher((*_VERSIONS, *current)), path_matcher(include)
    known = {"", *(folder for path in change.before for folder in folders_of(path))}
    files: dict[str, File] = {}
    for place, folders, names in os.walk(root):
        folder = "/".join(Path(place).relative_to(root).parts)
        is_metadata = folder.endswith(".egg-info")
        folders[:] = [
            name
            for name in folders
            if name != ".git"
            and (include or name.endswith(".egg-info") or f"{folder}/{name}".lstrip("/") in known)
        ]
        for name in names:
            path = f"{folder}/{name}".lstrip("/")
            if path in change.before or path in change.after:
                continue
            built = (folder in known and is_built(name)) or (is_metadata and name in _METADATA)
            if (built or is_included(path)) and (file := file_at(f"{place}/{name}")):
                files[path] = file
    return Tree(files)
