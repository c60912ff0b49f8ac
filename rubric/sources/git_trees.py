"""Trees read from git: a revision, the index, or the working tree."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from rubric.model.errors import RubricError
from rubric.model.tree import File, Mode, Tree, is_tree_path
from rubric.sources.folder import DiskFile, file_at, walk
from rubric.sources.git import Repository
from rubric.sources.ignore import Ignore
from rubric.sources.shape import check_shape

# Submodules have another mode. They are other repositories, and not part of the tree.
_MODES: dict[str, Mode] = {"100644": "file", "100755": "executable", "120000": "link"}
_DIFF_FLAGS = ("--no-textconv", "--no-ext-diff", "--ignore-submodules")


class Blob(File):
    def __init__(self, repository: Repository, object_id: str, mode: Mode) -> None:
        self._repository = repository
        self._object_id = self.identity = object_id
        self.mode = mode

    @cached_property
    def size(self) -> int:
        return self._repository.blob_size(self._object_id)

    def chunks(self) -> Iterator[bytes]:
        return self._repository.blob_chunks(self._object_id)


def read_revision(repository: Repository, ref: str) -> Tree:
    """Read a commit or tree. Before the first commit, HEAD is the empty tree."""
    if ref == "HEAD" and not repository.find(ref):
        return Tree({})
    # Folders are listed too, so that they count towards the limit.
    tree_id = repository.resolve(ref, "tree")
    files: dict[str, File] = {
        path: Blob(repository, object_id, _MODES[mode])
        for (mode, _, object_id), path in _records(
            repository, "ls-tree", "-rt", "--full-tree", tree_id
        )
        if mode in _MODES
    }
    check_shape(files)
    return Tree(files)


def read_index(repository: Repository) -> Tree:
    _work_tree(repository)
    repository.disable_filters()
    files: dict[str, File] = {}
    for (mode, object_id, stage), path in _records(repository, "ls-files", "--stage"):
        if stage != "0":
            raise RubricError(f"{path} has a merge conflict; resolve it and `git add` it")
        if mode in _MODES:
            files[path] = Blob(repository, object_id, _MODES[mode])
    # `git add --intent-to-add` leaves an entry that a commit does not record.
    unrecorded = repository.listing("diff-files", "--name-only", "--diff-filter=A", *_DIFF_FLAGS)
    return Tree(files).updated(dict.fromkeys(unrecorded))


def read_working_tree(repository: Repository, original: Tree) -> Tree:
    """Read tracked files, and untracked ones that the original does not ignore."""
    root = _work_tree(repository)
    repository.disable_filters()
    stale = set(repository.listing("diff-files", "--name-only", *_DIFF_FLAGS))
    files: dict[str, File] = {}
    edited: dict[str, File] = {}
    now_folders = []
    trusts_modes = not stale or repository.answer("config", "--bool", "core.fileMode") != "false"
    for (tag, mode, object_id, _), path in _records(repository, "ls-files", "--stage", "-v"):
        if mode not in _MODES:
            continue
        if path in stale:
            if _behind_link(root, path):
                continue
            if file := file_at(f"{root}/{path}"):
                edited[path] = file
                if not trusts_modes and "link" not in (file.mode, _MODES[mode]):
                    file.mode = _MODES[mode]
            elif os.path.isdir(root / path):
                # git does not list a folder that has taken the place of a tracked file.
                now_folders.append(f"{path}/")
        elif tag == "H" and _MODES[mode] != "link":
            files[path] = DiskFile(f"{root}/{path}", _MODES[mode], object_id)
        else:
            files[path] = Blob(repository, object_id, _MODES[mode])
    _identify(repository, edited)
    return Tree(files | edited | _untracked(repository, root, original, now_folders))


def _identify(repository: Repository, files: dict[str, File]) -> None:
    """Give files the id that git would, so that line-end conversion is not taken for an edit."""
    paths = [path for path, file in files.items() if file.mode != "link" and path.isprintable()]
    paths = [path for path in paths if not path.startswith('"')]
    if paths:
        listing = os.fsencode("\n".join(paths))
        object_ids = repository.output("hash-object", "--stdin-paths", stdin=listing).split()
        for path, object_id in zip(paths, object_ids, strict=True):
            files[path].identity = object_id


def _untracked(
    repository: Repository, root: Path, original: Tree, folders: list[str]
) -> dict[str, File]:
    paths = repository.listing("ls-files", "--others", "--directory", "--no-empty-directory")
    paths += folders
    if not paths:
        return {}
    ignore = Ignore.of(original, _personal_ignores(repository, root))
    files: dict[str, File] = {}
    for path in paths:
        if not path.endswith("/"):
            if not ignore.hides_file(path) and (file := file_at(f"{root}/{path}")):
                files[path] = file
        elif not ignore.hides_folder(path[:-1], root / path):
            nested_repository = (root / path / ".git").exists()
            files |= {} if nested_repository else walk(root, path, ignore)
    return files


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


def _records(
    repository: Repository, command: str, *arguments: str
) -> Iterator[tuple[list[str], str]]:
    for record in repository.listing(command, *arguments):
        fields, _, path = record.partition("\t")
        if not is_tree_path(path):
            raise RubricError(f"the repository holds a path that leaves the tree: {path!r}")
        yield fields.split(), path
