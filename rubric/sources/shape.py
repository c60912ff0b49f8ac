"""Checks that a set of paths could be written to a disk."""

from itertools import compress

from rubric.model.errors import RubricError
from rubric.model.limits import MAX_PATH_LENGTH
from rubric.model.tree import Tree


def check_shape(tree: Tree, error: type[RubricError] = RubricError) -> None:
    """Refuse a file inside a file. If the outer is a link, writing the inner would follow it."""
    paths = tree.paths.sorted
    if len(longest := max(paths, key=len, default="")) > MAX_PATH_LENGTH:
        raise error(f"the path {longest[:60]!r}... is longer than {MAX_PATH_LENGTH:,} characters")
    # In sorted order, such a file's path is the start of the next one.
    for path in compress(paths, map(str.startswith, paths[1:], paths)):
        if tree.paths.has_folder(f"{path}/"):
            raise error(f"{path} is both a file and a folder")
