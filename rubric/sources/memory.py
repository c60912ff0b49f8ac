"""Trees given as strings."""

import os
import posixpath
from collections.abc import Mapping
from typing import Any

from rubric.model.errors import RubricError
from rubric.model.file import File, MemoryFile, source_encoding
from rubric.model.limits import MAX_FILES
from rubric.model.tree import Tree, has_python_suffix, is_tree_path
from rubric.sources.shape import check_shape

SOURCE_NAME = "module.py"
"""The path that a bare source string goes by."""


def read_source(source: str, path: str = SOURCE_NAME) -> Tree:
    if "\n" not in source and os.path.exists(source):
        raise RubricError(
            f"{source!r} names a file or folder, but a str is source code; pass Path({source!r})"
        )
    return read_mapping({path: source})


def read_mapping(contents: Mapping[Any, Any]) -> Tree:
    if len(contents) > MAX_FILES:
        raise RubricError(f"the tree holds more than {MAX_FILES:,} files")
    files: dict[str, File] = {}
    for key, content in contents.items():
        if not isinstance(key, str | os.PathLike) or not isinstance(content, str | bytes):
            raise RubricError(f"a tree maps paths to str or bytes, and the entry {key!r} does not")
        path = posixpath.normpath(os.fsdecode(key).replace("\\", "/"))
        if not is_tree_path(path):
            raise RubricError(f"{os.fsdecode(key)!r} is not a relative path inside the tree")
        if path in files:
            raise RubricError(f"{path} is in the tree twice")
        files[path] = MemoryFile(content if isinstance(content, bytes) else _encode(path, content))
    tree = Tree(files)
    check_shape(tree)
    return tree


def _encode(path: str, text: str) -> bytes:
    """Return the bytes that the text would be saved as, which follow its coding line."""
    try:
        content = text.encode()
        if not has_python_suffix(path) or content.isascii():
            return content
        encoding = source_encoding(content)
        return content if encoding == "utf-8-sig" else text.encode(encoding)
    except (SyntaxError, LookupError):
        # An unknown coding line is a fault in the code, which the rules report.
        return content
    except UnicodeError as error:
        raise RubricError(f"{path} holds text that its encoding cannot: {error}") from error
