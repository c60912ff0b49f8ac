"""The only files that the compiler can read: the tree's, and installed packages."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from rubric.change.languages import is_typescript
from rubric.environments.places import checkouts
from rubric.model.context import Context, Side, memoized
from rubric.model.limits import MAX_SOURCE_BYTES
from rubric.typescript.compiler.process import compiler_of


def is_installed(path: str) -> bool:
    return "node_modules" in path.split("/")


@memoized
def mount_of(context: Context) -> str:
    """Return where the tree is: at its real place, since workspaces link there."""
    root = context.change.root
    return Path(os.path.realpath(root or "/project")).as_posix().rstrip("/")


@memoized
def installed_folders(context: Context) -> dict[str, Path]:
    """Map each folder of the tree, or above it in its repository, to its node_modules on disk."""
    change = context.change
    folders = {posixpath.dirname(x) for x in change.after if x.endswith("package.json")}
    return {
        folder: place
        for root in reversed(checkouts(context))
        for folder in sorted({"", *folders, *_above(root)})
        if (place := root / folder / "node_modules").is_dir()
        # Packages that come with the patch could link to any file on this machine.
        and not any(
            f"{x}/".startswith(posixpath.join(folder, "node_modules/")) for x in change.by_path
        )
    }


@memoized
def snapshot_of(side: Side) -> int:
    """Give the compiler one side's files, and return its handle for them."""
    context = side.context
    request: dict[str, object]
    if side.is_original:
        mount, after = mount_of(context), context.change.after
        files = {
            x: text
            for x in side.tree
            if side.tree[x] is not after.get(x) and (text := _text(side, x)) is not None
        }
        layer = {
            "kind": "layer",
            "files": {f"{mount}/{path}": text for path, text in files.items()},
            "removedPaths": [f"{mount}/{x}" for x in after if x not in side.tree],
        }
        request = over(snapshot_of(context.after), layer)
    else:
        request = {"kind": "full", "files": dict(_files(side)), "symlinks": dict(_links(context))}
    return int(compiler_of(context).ask("createSnapshot", fileSystem=request)["snapshot"])


def over(snapshot: int, layer: Mapping[str, object]) -> dict[str, object]:
    """Return a file system with a layer laid over that of a snapshot."""
    return {"kind": "snapshot", "snapshot": snapshot, "files": {}, "fileSystem": layer}


def _files(side: Side) -> Iterator[tuple[str, str]]:
    for path in side.tree:
        if (text := _text(side, path)) is not None:
            yield f"{mount_of(side.context)}/{path}", text


def _text(side: Side, path: str) -> str | None:
    is_data = path.endswith(".json") and not path.endswith("-lock.json")
    is_wanted = is_data or is_typescript(side.tree, path)
    return side.tree.text(path) if is_wanted and side.tree[path].size <= MAX_SOURCE_BYTES else None


def _links(context: Context) -> Iterator[tuple[str, dict[str, object]]]:
    mount, installation = mount_of(context), compiler_of(context).installation
    own, library = installation.modules, installation.program.parent
    places = {
        own.as_posix(): own,
        # The compiler finds its own library only by a link of exactly this name.
        library.as_posix(): library,
        # At the top of the disk, Node's types serve any project that lacks its own.
        Path(Path(mount or "/").anchor, "node_modules/@types/node").as_posix(): own / "@types/node",
    }
    for folder, place in installed_folders(context).items():
        real = place.resolve()
        places[posixpath.normpath(f"{mount}/{folder}/node_modules")] = places[real.as_posix()] = (
            real
        )
    for link, target in places.items():
        yield link, {"target": target.as_posix(), "host": True}


def _above(root: Path) -> list[str]:
    top = next((i for i, x in enumerate((root, *root.parents)) if (x / ".git").exists()), 0)
    return ["/".join([".."] * height) for height in range(1, top + 1)]
