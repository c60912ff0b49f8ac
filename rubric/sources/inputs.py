"""From the two arguments of `score()` to a Change."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rubric.model.change import Change, Patch, Revision, Staged, WorkingTree
from rubric.model.errors import PatchError, RubricError
from rubric.model.tree import Tree, has_python_suffix, has_typescript_suffix
from rubric.sources.compare import compare
from rubric.sources.conversions import is_conversion
from rubric.sources.folder import DiskFile, read_folder
from rubric.sources.git import Repository
from rubric.sources.git_trees import (
    read_index,
    read_last_release,
    read_revision,
    read_working_tree,
    start_on_working_tree,
)
from rubric.sources.memory import SOURCE_NAME, read_mapping, read_source


class Loaded(NamedTuple):
    """A side that has been read. Many calls can share one, and so its parses."""

    tree: Tree
    root: Path | None = None
    single_file: bool = False
    last_release: Callable[[], Tree | None] = lambda: None


_FromGit = Revision | Staged | WorkingTree
Input = str | Mapping[str, str | bytes] | os.PathLike[str] | Tree | Loaded | _FromGit


def read_change(original: Input, modified: Input | Patch, cleanup: ExitStack) -> Change:
    """Return the change. Its files can be read until `cleanup` is closed."""
    if isinstance(original, Patch):
        raise RubricError("a Patch is the second argument; the first is the code that it changes")
    name = _single_name(original, modified)
    if isinstance(modified, Patch):
        return _patched(original, modified, cleanup, name)

    if isinstance(original, _FromGit) and isinstance(modified, _FromGit):
        original, modified = _opened_together(original, modified, cleanup)
    before = load(original, cleanup, name=_name_before(original, name))
    after = load(modified, cleanup, name=name, original=before.tree)
    if before.single_file != after.single_file:
        raise RubricError("one side is a single file and the other is a tree; give two of a kind")
    change = replace(compare(before.tree, after.tree), last_release=before.last_release)
    return replace(change, root=after.root or before.root, single_file=after.single_file)


def _opened_together(
    original: _FromGit, modified: _FromGit, cleanup: ExitStack
) -> tuple[_FromGit, _FromGit]:
    """Open a repository once for both sides. git can walk the disk while the original is read."""
    first = _opened(original, cleanup)
    second = first if original.repository == modified.repository else _opened(modified, cleanup)
    if isinstance(modified, WorkingTree):
        start_on_working_tree(second)
    return replace(original, repository=first), replace(modified, repository=second)


def _opened(source: _FromGit, cleanup: ExitStack) -> Repository:
    given = source.repository
    return given if isinstance(given, Repository) else cleanup.enter_context(Repository(given))


def _patched(original: Input, patch: Patch, cleanup: ExitStack, name: str) -> Change:
    from rubric.sources.patches import Reply, read_fuzzy, read_reply

    def applied(reply: Reply) -> Change:
        tree, root, single_file, last_release = load(original, cleanup, name=name, keep=reply.paths)
        change = reply.apply(tree, single_file=single_file, root=root)
        return replace(change, root=root, single_file=single_file, last_release=last_release)

    try:
        return applied(read_reply(patch.text))
    except PatchError:
        if patch.fuzzy:
            with suppress(PatchError):
                return applied(read_fuzzy(patch.text))
        raise


def load(
    source: object,
    cleanup: ExitStack,
    *,
    name: str = SOURCE_NAME,
    original: Tree | None = None,
    keep: Sequence[str] = (),
) -> Loaded:
    """Read one side. `original` is the other side, if this is the modified one."""
    match source:
        case Loaded():
            return source
        case str():
            return Loaded(read_source(source, name), single_file=True)
        case Tree():
            return Loaded(source)
        case Mapping():
            return Loaded(read_mapping(source))
        case Revision() | Staged() | WorkingTree():
            repository = _opened(source, cleanup)
            ref = source.ref if isinstance(source, Revision) else "HEAD"
            return Loaded(
                _read_git(repository, source, original),
                repository.work_tree,
                last_release=partial(read_last_release, repository, ref),
            )
        case os.PathLike():
            path = Path(os.path.realpath(source))
            if path.is_dir():
                return Loaded(read_folder(path, original=original, keep=keep), path)
            if path.is_file():
                return Loaded(Tree({name: DiskFile(str(path))}), path.parent, single_file=True)
            problem = "is not a file or folder" if os.path.exists(source) else "does not exist"
            raise RubricError(f"{os.fspath(source)} {problem}")
    raise RubricError(
        f"cannot score a {type(source).__name__}: "
        "give source text, a mapping of paths to text, a Path, a Revision or a Patch"
    )


def _read_git(repository: Repository, source: _FromGit, original: Tree | None) -> Tree:
    match source:
        case Revision():
            return read_revision(repository, source.ref)
        case Staged():
            return read_index(repository)
        case WorkingTree():
            baseline = read_revision(repository, "HEAD") if original is None else original
            return read_working_tree(repository, baseline)


def _single_name(original: object, modified: object) -> str:
    """Name both sides of a one-file change alike, so that `old.py` and `new.py` are one module."""
    names = [Path(side).name for side in (modified, original) if isinstance(side, os.PathLike)]
    code = (*filter(has_python_suffix, names), *filter(has_typescript_suffix, names))
    return next(iter((*code, *names)), SOURCE_NAME)


def _name_before(original: object, name: str) -> str:
    """JavaScript that has become TypeScript must still be read as what it was."""
    suffix = Path(original).suffix if isinstance(original, os.PathLike) else ""
    own = os.path.splitext(name)[0] + suffix
    return own if is_conversion(own, name) else name
