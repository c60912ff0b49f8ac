"""What git writes gives back exactly the tree that it was made from."""

import random
import subprocess

import pytest

from rubric import PatchError
from rubric.sources.git import Repository
from rubric.sources.git_trees import read_revision
from rubric.sources.patches import read_reply
from support import commit, git

LONG = "".join(f"line_{n} = {n}\n" for n in range(40))
NOISE = b"\0" + random.Random(1).randbytes(3_000)
BEFORE = {
    "edited.py": LONG,
    "moved.py": LONG.replace("line", "row"),
    "gone.py": "a = 1\n",
    "empty_gone.py": "",
    "run.sh": "echo\n",
    "with space.py": "a = 2\n",
    'quo"te é.py': "a = 3\n",
    "latin.py": b"# coding: latin-1\na = '\xe9'\n",
    "crlf.py": b"\xef\xbb\xbfa = 1\r\nb = 2\r\n",
    "to_crlf.py": "a = 4\n",
    "no_newline.py": "a = 5",
    "loses_newline.py": "a = 6\n",
    "notes.md": "```\n-- a\nb\n```\n",
    "data.bin": NOISE,
    "becomes_folder": "x\n",
    "becomes_link.py": "y\n",
}
EDITS = {
    "edited.py": "first = 0\n" + LONG.replace("= 20", "= 0"),
    "copied.py": LONG + "last = 0\n",
    "with space.py": "a = 20\n",
    'quo"te é.py': "a = 30\n",
    "latin.py": b"# coding: latin-1\na = '\xe8'\n",
    "crlf.py": b"\xef\xbb\xbfa = 10\r\nb = 2\r\n",
    "to_crlf.py": "a = 4\r\n",
    "no_newline.py": "a = 5\nb = 5\n",
    "loses_newline.py": "a = 6",
    "notes.md": "```\n++ a\nb\n```\n",
    "data.bin": NOISE + b"more",
    "new.bin": b"\0\1\2",
    "becomes_folder/inner.py": "z\n",
}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    commit(folder, BEFORE)
    for name in ("gone.py", "empty_gone.py", "becomes_folder", "becomes_link.py"):
        (folder / name).unlink()
    (folder / "becomes_link.py").symlink_to("edited.py")
    (folder / "moved.py").rename(folder / "módulo nuevo.py")
    (folder / "run.sh").chmod(0o755)
    commit(folder, EDITS, "Edit\n\n- one\n+two\n")
    commit(folder, {"edited.py": LONG, "pkg/__init__.py": ""}, "Undo")
    with Repository(folder) as repository:
        yield folder, read_revision(repository, "HEAD~2"), read_revision(repository, "HEAD")


def output(folder, command):
    printed = subprocess.run(["git", *command.split()], cwd=folder, capture_output=True, check=True)
    return printed.stdout.decode(errors="surrogateescape")


def contents(tree):
    return {path: (file.mode, file.content) for path, file in tree.items()}


@pytest.mark.parametrize(
    "command",
    [
        "diff --binary HEAD~2",
        "diff --binary -U0 --find-copies-harder HEAD~2",
        "diff --binary --no-prefix --no-renames HEAD~2",
        "-c core.quotePath=false -c diff.mnemonicPrefix=true diff --binary HEAD~2",
        "format-patch --stdout -C HEAD~2",
        "log -p --binary --reverse HEAD~2..",
    ],
)
def test_the_diff_gives_back_the_tree(history, command):
    folder, before, after = history
    change = read_reply(output(folder, command)).apply(before)
    assert contents(change.after) == contents(after)
    assert change.by_path["módulo nuevo.py"].old_path == "moved.py"
    assert (change.prose, change.repairs) == (None, ())


def test_a_binary_file_without_content_is_changed_and_noted(history):
    folder, before, _ = history
    change = read_reply(output(folder, "diff HEAD~2 -- *.bin")).apply(before)
    assert [file.status for file in change.files] == ["modified", "added"]
    assert "stand-in for data.bin" in change.repairs[0]


def test_a_binary_patch_for_another_file_is_refused(history):
    folder, before, after = history
    with pytest.raises(PatchError, match="binary patch"):
        read_reply(output(folder, "diff --binary HEAD~2 -- data.bin")).apply(after)
    with pytest.raises(PatchError, match="leaves out the content"):
        read_reply(
            "diff --git a/gone.py b/gone.py\nBinary files a/gone.py and b/gone.py differ\n"
        ).apply(before)


def test_a_submodule_is_left_out_and_noted(tmp_path):
    first = commit(tmp_path, {"a.py": "a = 1\n"})
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{first},vendor")
    (tmp_path / "a.py").write_text("a = 2\n")
    git(tmp_path, "add", "a.py")
    with Repository(tmp_path) as repository:
        change = read_reply(output(tmp_path, "diff --cached")).apply(
            read_revision(repository, "HEAD")
        )
    assert list(change.by_path) == ["a.py"]
    assert change.repairs == ("left out the submodule vendor",)
