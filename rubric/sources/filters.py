"""Tells whether a file under a clean filter has changed, without running the filter."""

from collections.abc import Collection

from rubric.model.file import File
from rubric.model.patterns import regex
from rubric.model.tree import Tree
from rubric.sources.git import Repository

_LFS_POINTER = regex(rb"version https://git-lfs\S+\noid sha256:(\w{64})\nsize (\d+)\n")


def filtered(repository: Repository, paths: Collection[str]) -> list[str]:
    """Return the paths that git would pass through a filter."""
    if not (paths and repository.filters):
        return []
    listing = "\0".join(paths).encode(errors="surrogateescape")
    fields = repository.output("check-attr", "-z", "--stdin", "filter", stdin=listing).split("\0")
    drivers = zip(fields[::3], fields[2::3], strict=False)
    return [path for path, driver in drivers if driver in repository.filters]


def is_edited(repository: Repository, path: str, stored: File, on_disk: File) -> bool | None:
    """Compare a file with what the filter made of it for the index. None if there is no telling."""
    if pointer := _LFS_POINTER.match(stored.content or b""):
        return on_disk.size != int(pointer[2]) or on_disk.sha256 != pointer[1].decode()
    before, after = Tree({path: stored}), Tree({path: on_disk})
    if (old := before.notebook(path)) and (new := after.notebook(path)):
        return (old.code, old.prose) != (new.code, new.prose)
    entry = repository.output("--literal-pathspecs", "ls-files", "--debug", "--", path)
    if f"  size: {on_disk.size % 2**32}\t" not in entry:
        return True
    # A filter that kept the size and the text most likely left this file alone.
    is_alike = after.is_code(path) or not set(before.lines(path)).isdisjoint(after.lines(path))
    return True if stored.size == on_disk.size and is_alike else None
