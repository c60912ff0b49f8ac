"""Revisions, the index and the working tree."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from rubric import Revision, RubricError, Staged, WorkingTree
from rubric.sources.git import Repository
from rubric.sources.inputs import read_change
from support import commit, git, write

BODY = "".join(f"value_{n} = {n}\n" for n in range(10))


@pytest.fixture
def repo(tmp_path):
    folder = tmp_path / "repo"
    commit(folder, {"a.py": "a = 1\n", "pkg/b.py": BODY, ".gitignore": "*.log\n"})
    return folder


def changes(original, modified):
    """Map each changed path to its status and its new bytes."""
    with ExitStack() as cleanup:
        change = read_change(original, modified, cleanup)
        return {file.path: (file.status, change.after.read(file.path)) for file in change.files}


def uncommitted(folder):
    return changes(Revision(folder), WorkingTree(folder))


def test_the_working_tree_and_the_index_differ(repo):
    write(repo, {"a.py": "a = 2\n", "promised.py": "p\n"})
    git(repo, "add", "a.py")
    git(repo, "add", "--intent-to-add", "promised.py")
    write(repo, {"a.py": "a = 3\n", "new/é x.py": "n\n", "new/x.log": ""})
    assert changes(Revision(repo), Staged(repo)) == {"a.py": ("modified", b"a = 2\n")}
    assert uncommitted(repo / "pkg") == {
        "a.py": ("modified", b"a = 3\n"),
        "new/é x.py": ("added", b"n\n"),
        "promised.py": ("added", b"p\n"),
    }


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_odd_names_and_modes_are_listed_alike_on_every_side(tmp_path, object_format):
    git(tmp_path, "init", f"--object-format={object_format}")
    names = [" lead.py", "a\tb.py", "c d.py", "e\nf.py", "run", "é.py"]
    commit(tmp_path, dict.fromkeys(names, BODY))
    (tmp_path / "run").chmod(0o755)
    write(tmp_path, {"a\tb.py": "a = 2\n"})
    git(tmp_path, "add", "-A")
    for side in Staged, WorkingTree:
        with ExitStack() as cleanup:
            change = read_change(Revision(tmp_path), side(tmp_path), cleanup)
            assert list(change.before) == list(change.after) == names
            assert list(change.by_path) == ["a\tb.py", "run"]
            assert change.before["c d.py"] is change.after["c d.py"]
            assert change.after.text(" lead.py") == BODY


def test_an_open_repository_stands_for_its_folder_and_sees_later_edits(repo):
    with Repository(repo) as repository:
        sides = Revision(repository), WorkingTree(repository)
        assert changes(*sides) == {}
        write(repo, {"new.py": "n = 1\n"})
        assert changes(*sides) == {"new.py": ("added", b"n = 1\n")}


def test_before_the_first_commit_everything_is_new(tmp_path):
    git(write(tmp_path, {"a.py": "a\n"}), "init", "-q")
    assert uncommitted(tmp_path) == {"a.py": ("added", b"a\n")}
    assert changes(Revision(tmp_path), Staged(tmp_path)) == {}


def test_a_move_is_a_rename_even_before_it_is_staged(repo):
    (repo / "pkg/b.py").rename(repo / "c.py")
    assert uncommitted(repo) == {"c.py": ("renamed", BODY.encode())}


def test_files_and_folders_can_swap_names(repo):
    (repo / "a.py").unlink()
    shutil.rmtree(repo / "pkg")
    write(repo, {"a.py/inner.py": "i\n", "pkg": "p\n"})
    assert {path: status for path, (status, _) in uncommitted(repo).items()} == {
        "a.py": "deleted",
        "a.py/inner.py": "added",
        "pkg": "added",
        "pkg/b.py": "deleted",
    }


def test_a_patch_cannot_ignore_its_own_files(repo):
    write(repo, {".gitignore": "*.py\n", "hidden.py": "h\n", "x.log": "", "forced.log": "f\n"})
    write(repo, {"env/pyvenv.cfg": "", "env/lib/x.py": "", "mine.txt": "", "build/lib/a.py": ""})
    write(repo, {".git/info/exclude": "mine.txt\n"})
    git(repo, "add", "-f", "forced.log")
    assert list(uncommitted(repo)) == [".gitignore", "forced.log", "hidden.py"]


def test_converted_line_ends_and_untrusted_modes_are_no_edit(repo):
    git(repo, "config", "core.autocrlf", "true")
    git(repo, "config", "core.fileMode", "false")
    write(repo, {"a.py": "a = 1\r\n"})
    (repo / "a.py").chmod(0o755)
    assert uncommitted(repo) == {}


def test_a_linked_worktree_has_its_own_changes(repo, tmp_path):
    git(repo, "worktree", "add", "-q", tmp_path / "linked")
    write(tmp_path / "linked", {"a.py": "a = 2\n"})
    assert list(uncommitted(tmp_path / "linked")) == ["a.py"]
    assert uncommitted(repo) == {}


def test_a_bare_repository_has_revisions_only(repo, tmp_path):
    commit(repo, {"a.py": "a = 2\n" * 300_000})
    bare = tmp_path / "bare.git"
    git(repo, "clone", "-q", "--bare", ".", bare)
    expected = {"a.py": ("modified", b"a = 2\n" * 300_000)}
    assert changes(Revision(bare, "HEAD~"), Revision(bare)) == expected
    with pytest.raises(RubricError, match="bare repository"):
        uncommitted(bare)


def test_the_merge_base_is_found_or_the_clone_is_called_too_shallow(repo, tmp_path):
    base = git(repo, "rev-parse", "HEAD")
    git(repo, "checkout", "-q", "-b", "topic")
    commit(repo, {"t.py": ""})
    git(repo, "checkout", "-q", "main")
    commit(repo, {"m.py": ""})
    with Repository(repo) as repository:
        assert repository.merge_base("main", "topic") == base
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    with Repository(tmp_path / "shallow") as shallow, pytest.raises(RubricError, match="unshallow"):
        shallow.merge_base("origin/main", "origin/topic")


def test_a_conflict_cannot_be_scored_as_staged(repo):
    git(repo, "checkout", "-q", "-b", "topic")
    commit(repo, {"a.py": "a = 2\n"})
    git(repo, "checkout", "-q", "main")
    commit(repo, {"a.py": "a = 3\n"})
    git(repo, "read-tree", "-m", "HEAD~", "HEAD", "topic")
    with pytest.raises(RubricError, match="merge conflict"):
        changes(Revision(repo), Staged(repo))


@pytest.mark.parametrize("ref", ["absent", "--output=x", "a\0b"])
def test_an_unknown_revision_is_named(repo, ref):
    with pytest.raises(RubricError, match="unknown revision"):
        changes(Revision(repo, ref), Revision(repo))


def test_a_folder_outside_git_is_named(tmp_path):
    with pytest.raises(RubricError, match="not in a git repository"):
        uncommitted(tmp_path)


def test_the_repository_is_never_written_to(repo):
    def state():
        files = (path for path in repo.rglob("*") if path.is_file())
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}

    write(repo, {"a.py": "a = 2\n", "new.py": "n\n"})
    os.utime(repo / "pkg/b.py", (1, 1))
    before = state()
    assert list(uncommitted(repo)) == ["a.py", "new.py"]
    assert changes(Revision(repo), Staged(repo)) == {}
    assert state() == before


def made_tree(repo, *entries):
    listing = "".join(f"{entry}\n" for entry in entries)
    return subprocess.check_output(["git", "mktree"], cwd=repo, input=listing, text=True).strip()


def test_a_small_tree_that_lists_billions_of_folders_is_refused(repo):
    tree = made_tree(repo)
    for _ in range(10):
        tree = made_tree(repo, *(f"040000 tree {tree}\td{n}" for n in range(10)))
    with pytest.raises(RubricError, match="more than 200,000 files"):
        changes(Revision(repo), Revision(repo, tree))


@pytest.mark.parametrize(("name", "message"), [("link", "and a folder"), ("..", "leaves the tree")])
def test_a_tree_that_no_disk_could_hold_is_refused(repo, name, message):
    blob, folder = git(repo, "rev-parse", "HEAD:a.py", "HEAD:pkg").split()
    tree = made_tree(repo, f"120000 blob {blob}\tlink", f"040000 tree {folder}\t{name}")
    with pytest.raises(RubricError, match=message):
        changes(Revision(repo), Revision(repo, tree))


def test_an_ignore_file_that_lists_what_to_keep(repo):
    commit(repo, {".gitignore": "*\n!*/\n!*.py\n!.gitignore\n"})
    write(repo, {"new/inner/a.py": "a\n", "new/a.txt": ""})
    assert list(uncommitted(repo)) == ["new/inner/a.py"]
