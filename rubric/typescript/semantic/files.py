"""Where the tree and its installed packages are on disk."""

import os
import posixpath
from pathlib import Path

from rubric.environments.places import checkouts
from rubric.model.context import Context, memoized

DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")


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


def _above(root: Path) -> list[str]:
    top = next((i for i, x in enumerate((root, *root.parents)) if (x / ".git").exists()), 0)
    return ["/".join([".."] * height) for height in range(1, top + 1)]
