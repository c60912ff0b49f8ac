"""Checks that a set of paths could be written to a disk."""

from collections.abc import Collection

from rubric.model.errors import RubricError
from rubric.model.limits import MAX_PATH_LENGTH


def check_shape(paths: Collection[str], error: type[RubricError] = RubricError) -> None:
    """Refuse a file inside a file. If the outer is a link, writing the inner would follow it."""
    folders = set()
    for path in paths:
        if len(path) > MAX_PATH_LENGTH:
            raise error(f"the path {path[:60]!r}... is longer than {MAX_PATH_LENGTH:,} characters")
        while (path := path.rpartition("/")[0]) and path not in folders:
            if path in paths:
                raise error(f"{path} is both a file and a folder")
            folders.add(path)
