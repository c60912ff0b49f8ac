"""Trees read from git: a revision, the index, or the working tree."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path

from rubric.model.errors import RubricError
from rubric.model.file import File, Mode
from rubric.model.limits import MAX_FILE_BYTES
from rubric.model.tree import (
    Listing,
    Omission,
    Tree,
    has_python_suffix,
    has_typescript_suffix,
    stray_path,
)
from rubric.sources.filters import filtered, is_edited
from rubric.sources.folder import DiskFile, FolderWalk, file_at
from rubric.sources.git import MissingObjectError, Repository
from rubric.sources.ignore import Ignore
from rubric.sources.leftovers import holds
from rubric.sources.shape import check_shape

_MODES: dict[str, Mode] = {"100644": "file", "100755": "executable", "120000": "link"}
_SUBMODULE_MODE = "160000"
_FOLDER_MODE = "040000"
_SUBMODULE = Omission("this submodule has changed, and rubric does not read inside it")
_FILTERED = Omission(
    "it was taken as unchanged: its size is the same, and rubric does not run its git filter"
)
_DIFF_FLAGS = ("--no-textconv", "--no-ext-diff", "--ignore-submodules")
_UNTRACKED = ("ls-files", "--others", "--directory", "--no-empty-directory")
_STALE = ("diff-files", "--name-only", *_DIFF_FLAGS)
# Folders are listed too, so that they count towards the limit.
_COMMITTED = ("ls-tree", "-rt", "--full-tree")
_TRACKED = ("ls-files", "--stage", "-v")
# How the record of an ordinary file starts. Its object id comes next.
_PLAIN_IN_TREE, _PLAIN_IN_INDEX = "100644 blob ", "H 100644 "


class Blob(File):
    def __init__(self, repository: Repository, object_id: str, mode: Mode) -> None:
        self._repository = repository
        self._object_id = self.identity = object_id
        self.mode = mode

    @cached_property
    def size(self) -> int:
        return self._repository.blob_size(self._object_id)

    def chunks(self) -> Iterator[bytes]:
        return self._repository.blob_chunks(self._object_id, self.size)


class SpareBlob(Blob):
    """Neither code nor settings, so that a patch can be scored where a partial clone lacks it."""

    @cached_property
    def size(self) -> int:
        try:
            return self._repository.blob_size(self._object_id)
        except MissingObjectError:
            self.was_missed = True
            return MAX_FILE_BYTES + 1


def start_on_revision(repository: Repository, ref: str) -> None:
    """Start the listing that `read_revision` waits for."""
    if tree_id := repository.find(ref, "tree"):
        repository.start_listing(*_COMMITTED, tree_id)


def read_revision(repository: Repository, ref: str) -> Tree:
    """Read a commit or tree. Before the first commit, HEAD is the empty tree."""
    if ref == "HEAD" and not repository.find(ref):
        return Tree({})
    listed = repository.listing(*_COMMITTED, repository.resolve(ref, "tree"))
    plain, others = _records(listed, _PLAIN_IN_TREE)
    tree = _stored(repository, plain, ((path, mode, name) for (mode, _, name), path in others))
    check_shape(tree)
    return tree


def read_last_release(repository: Repository, ref: str) -> Tree | None:
    """Read the nearest tag behind a commit that is named like a version."""
    commit = repository.find(ref)
    tag = commit and repository.answer(
        "describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", commit
    )
    return read_revision(repository, f"refs/tags/{tag}") if tag else None


def read_index(repository: Repository) -> Tree:
    _work_tree(repository)
    entries = []
    plain, others = _records(repository.listing(*_TRACKED), _PLAIN_IN_INDEX)
    for (_, mode, object_id, stage), path in others:
        if stage != "0":
            raise RubricError(f"{path} has a merge conflict; resolve it and `git add` it")
        entries.append((path, mode, object_id))
    # `git add --intent-to-add` leaves an entry that a commit does not record.
    unrecorded = repository.listing("diff-files", "--name-only", "--diff-filter=A", *_DIFF_FLAGS)
    return _stored(repository, plain, entries).updated(dict.fromkeys(unrecorded))


def start_on_working_tree(repository: Repository) -> None:
    """Start git's two walks over the disk, which are the slowest part of `read_working_tree`."""
    if repository.work_tree:
        repository.start_listing(*_UNTRACKED)
        repository.start_listing(*_STALE)


def read_working_tree(repository: Repository, original: Tree) -> Tree:
    """Read tracked files, and untracked ones that the original does not ignore."""
    root = _work_tree(repository)
    start_on_working_tree(repository)
    plain, tracked = _records(repository.listing(*_TRACKED), _PLAIN_IN_INDEX)
    stale, untracked = set(repository.listing(*_STALE)), repository.listing(*_UNTRACKED)
    tracked += [(["H", "100644", plain.pop(path), "0"], path) for path in stale if path in plain]
    files: dict[str, File] = {}
    edited: dict[str, File] = {}
    indexed: dict[str, File] = {}
    left_out = {}
    trusts_modes = not stale or repository.answer("config", "--bool", "core.fileMode") != "false"
    for (tag, mode, object_id, _), path in sorted(tracked, key=lambda record: record[1]):
        if mode not in _MODES:
            left_out[f"{path}/"] = _SUBMODULE._replace(version=_checked_out(root, path, object_id))
        elif path in stale:
            if _behind_link(root, path):
                continue
            if file := file_at(f"{root}/{path}"):
                edited[path], indexed[path] = file, Blob(repository, object_id, _MODES[mode])
                if not trusts_modes and "link" not in (file.mode, _MODES[mode]):
                    file.mode = _MODES[mode]
            elif os.path.isdir(root / path):
                # git does not list a folder that has taken the place of a tracked file.
                untracked.append(f"{path}/")
        elif tag == "H" and _MODES[mode] != "link":
            files[path] = DiskFile(f"{root}/{path}", _MODES[mode], object_id)
        else:
            files[path] = Blob(repository, object_id, _MODES[mode])
    _identify(repository, edited)
    left_out |= _see_through_filters(repository, edited, indexed)
    on_disk = Listing(plain, lambda path, object_id: DiskFile(f"{root}/{path}", "file", object_id))
    known = Tree(files | edited, left_out, on_disk)
    if not untracked:
        return known
    walk = FolderWalk(root, Ignore.of(original, _personal_ignores(repository, root)), tracked=known)
    for path in untracked:
        walk.add(path)
    return walk.tree(known, original)


def _stored(
    repository: Repository, plain: dict[str, str], others: Iterable[tuple[str, str, str]]
) -> Tree:
    """`others` holds paths, modes and object ids. A submodule is another repository's."""
    files, left_out = {}, {}
    for path, mode, object_id in others:
        if mode in _MODES:
            files[path] = _blob(repository, path, object_id, _MODES[mode])
        elif mode == _SUBMODULE_MODE:
            left_out[f"{path}/"] = _SUBMODULE._replace(version=object_id)
    return Tree(files, left_out, Listing(plain, partial(_blob, repository)))


def _blob(repository: Repository, path: str, object_id: str, mode: Mode = "file") -> Blob:
    is_code = has_python_suffix(path) or has_typescript_suffix(path)
    kind = Blob if is_code or path.endswith(".toml") else SpareBlob
    return kind(repository, object_id, mode)


def _checked_out(root: Path, path: str, indexed: str) -> str | None:
    """Return the commit that a submodule's files are at, or None if they hold other work."""
    if not holds(f"{root}/{path}", ".git") or _behind_link(root, f"{path}/.git"):
        return indexed
    asked = "--porcelain=v2", "--branch", "--no-ahead-behind", "--ignore-submodules=dirty"
    try:
        with Repository(root / path) as submodule:
            lines = submodule.output("status", *asked, "--untracked-files=normal").splitlines()
    except RubricError:
        return None
    is_clean = all(line.startswith("#") or line.endswith("__pycache__/") for line in lines)
    return lines[0].removeprefix("# branch.oid ") if is_clean else None


def _see_through_filters(
    repository: Repository, edited: dict[str, File], indexed: dict[str, File]
) -> dict[str, Omission]:
    """Give a filtered file the index's id if it is unchanged. Return those that only seem so."""
    unsure: dict[str, Omission] = {}
    differing = [path for path, file in edited.items() if file.identity != indexed[path].identity]
    for path in filtered(repository, differing):
        if not (verdict := is_edited(repository, path, indexed[path], edited[path])):
            edited[path].identity = indexed[path].identity
            unsure |= {path: _FILTERED} if verdict is None else {}
    return unsure


def _identify(repository: Repository, files: dict[str, File]) -> None:
    """Give files the id that git would, so that line-end conversion is not taken for an edit."""
    paths = [path for path, file in files.items() if file.mode != "link" and path.isprintable()]
    paths = [path for path in paths if not path.startswith('"')]
    if paths:
        listing = os.fsencode("\n".join(paths))
        object_ids = repository.output("hash-object", "--stdin-paths", stdin=listing).split()
        for path, object_id in zip(paths, object_ids, strict=True):
            files[path].identity = object_id


def _personal_ignores(repository: Repository, root: Path) -> str:
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    places = (
        repository.answer("config", "--path", "core.excludesFile") or config_home / "git/ignore",
        repository.output("rev-parse", "--git-path", "info/exclude").removesuffix("\n"),
    )
    files = [root / place for place in places if (root / place).is_file()]
    return "\n".join(file.read_text("utf-8-sig", "replace") for file in files)


def _behind_link(root: Path, path: str) -> bool:
    folder = (root / path).parent
    return os.path.realpath(folder) != str(folder)


def _work_tree(repository: Repository) -> Path:
    if repository.work_tree is None:
        raise RubricError(f"{repository.git_dir} is a bare repository: name two revisions")
    return repository.work_tree


def _records(listed: list[str], plain: str) -> tuple[dict[str, str], list[tuple[list[str], str]]]:
    """Return the ids of the files whose records start with `plain`, and the others' fields.

    Nearly all records start so, and these have their fields in the same columns.
    """
    sample = next((x for x in listed if x.startswith(plain)), f"{plain}id\t")
    start, path_at = len(plain), sample.index("\t") + 1
    end = start + len(sample[start:].split()[0])
    ids = {x[path_at:]: x[start:end] for x in listed if x.startswith(plain)}
    others = [x.partition("\t") for x in listed if not x.startswith((plain, _FOLDER_MODE))]
    if (path := stray_path([*ids, *(path for _, _, path in others)])) is not None:
        raise RubricError(f"the repository holds a path that leaves the tree: {path!r}")
    return ids, [(fields.split(), path) for fields, _, path in others]
