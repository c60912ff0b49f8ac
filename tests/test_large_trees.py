"""A tree answers as a look at every path would, and makes only the files that are used."""

import pytest

from rubric.model.errors import RubricError
from rubric.model.file import MemoryFile
from rubric.model.paths import Paths
from rubric.model.tree import Listing, Tree
from rubric.sources.compare import compare
from rubric.sources.memory import read_mapping

NAMES = [
    *(".envrc", "Pipfile", "a-b/c.py", "a.py", "a/.py", "a/b.d/run", "a/b/c/d.py", "a/b/x.Pipfile"),
    *("a/setup.py", "a0", "a1/e.j2", "é/f.txt"),
]
PATHS = Paths(reversed(NAMES))


@pytest.mark.parametrize(
    "text", ["", "a", "a/", "a/b", "a/b/", "/b/", ".py", "y", "Pipfile", ".j2", "d/run", "é/", "z"]
)
def test_a_search_gives_what_a_scan_would(text):
    assert PATHS.starting_with(text) == [x for x in NAMES if x.startswith(text)]
    assert PATHS.ending_with(text, ".txt") == [x for x in NAMES if x.endswith((text, ".txt"))]
    assert PATHS.containing(text) == [x for x in NAMES if text in x]
    assert PATHS.has_folder(text) == (text in PATHS.folders)


@pytest.mark.parametrize("depth", range(4))
def test_the_files_near_the_top(depth):
    assert list(PATHS.near_top(depth)) == [x for x in NAMES if x.count("/") <= depth]


def test_a_file_is_known_for_a_folder_too_with_other_paths_between():
    with pytest.raises(RubricError, match="a is both a file and a folder"):
        read_mapping({"a": "", "a-b": "", "a.py": "", "a/b": ""})


def listed(identities, made):
    def make(path, identity):
        made.append(path)
        file = MemoryFile(identity.encode())
        file.identity = identity
        return file

    return Tree({}, listing=Listing(identities, make))


def test_only_the_files_that_differ_are_made():
    made, same = [], {f"m{n}.py": f"id{n}" for n in range(50)}
    before = listed(same | {"edited.py": "old", "gone.py": "gone"}, made)
    after = listed(same | {"edited.py": "new", "added.py": "added"}, made)
    change = compare(before, after)
    assert list(change.by_path) == ["added.py", "edited.py", "gone.py"]
    assert change.before.python_paths == list(before)
    assert change.after.missed_paths() == []
    assert set(made) == set(change.by_path)
    assert change.before["m7.py"] is change.after["m7.py"]


def test_an_update_leaves_the_tree_as_it_was():
    tree = listed({"a.py": "a", "b.py": "b", "c.py": "c"}, [])
    updated = tree.updated({"a.py": MemoryFile(b"new"), "b.py": None, "0.py": MemoryFile(b"0")})
    assert {x: tree.read(x) for x in tree} == {"a.py": b"a", "b.py": b"b", "c.py": b"c"}
    assert [(x, updated.read(x)) for x in updated] == [
        ("0.py", b"0"),
        ("a.py", b"new"),
        ("c.py", b"c"),
    ]
    assert updated.may_differ_at(tree) == tree.may_differ_at(updated) == ["0.py", "a.py", "b.py"]
