"""A change to a tree in a form that can be stored. Unlike a diff, it gives back the same bytes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rubric.model.file import MemoryFile, Mode
from rubric.model.tree import Tree


@dataclass(frozen=True)
class Edits:
    files: Mapping[str, str | None] = field(default_factory=dict)
    """The whole text of each changed file, or None for a deleted one."""
    modes: Mapping[str, Mode] = field(default_factory=dict)
    """Of those files, the ones that are executable or links."""

    @classmethod
    def between(cls, before: Tree, after: Tree) -> "Edits":
        contents = {path: after.read(path) for path in sorted({*before, *after})}
        files = {
            path: None if content is None else content.decode(errors="surrogateescape")
            for path, content in contents.items()
            if content != before.read(path) or _mode(before, path) != _mode(after, path)
        }
        modes = {path: x.mode for path, x in after.items() if path in files and x.mode != "file"}
        return cls(files, modes)

    def applied_to(self, tree: Tree) -> Tree:
        changed = {
            path: None
            if text is None
            else MemoryFile(text.encode(errors="surrogateescape"), self.modes.get(path, "file"))
            for path, text in self.files.items()
        }
        return tree.updated(changed)


def _mode(tree: Tree, path: str) -> str | None:
    return tree[path].mode if path in tree else None
