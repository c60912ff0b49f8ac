"""The word index answers alike with any cache, and reads only the files that it has not seen."""

import pytest

from rubric.change.word_index import WordIndex
from rubric.host.cache import Cache
from rubric.model.file import MemoryFile
from rubric.sources.memory import read_mapping
from rubric.task.mentions import Mentions

TEXTS = {f"shop/m{n}.py": f"def step_{n}():\n    return step_{n + 1}()\n" for n in range(40)}


def index_of(texts, cache=None):
    """Return an index, and the list of the paths that it reads."""
    files, read = {path: MemoryFile(text.encode()) for path, text in texts.items()}, []

    def reader(path):
        read.append(path)
        return files[path].content

    return WordIndex(files, reader, cache), read


@pytest.fixture
def filled(tmp_path):
    index_of(TEXTS, Cache(tmp_path))[0].files_with("def")
    return Cache(tmp_path)


def test_it_tells_who_defines_a_function_from_who_mentions_it():
    index, _ = index_of(TEXTS)
    assert index.files_with("step_3") == ["shop/m2.py", "shop/m3.py"]
    assert index.files_defining("step_3") == ["shop/m3.py"]


def test_of_a_later_commit_only_the_new_contents_are_read(filled):
    later = TEXTS | {"shop/m5.py": "fresh = 1\n", "shop/moved.py": TEXTS["shop/m5.py"]}
    index, read = index_of(later, filled)
    assert index.files_with("fresh") == ["shop/m5.py"]
    assert index.files_defining("step_5") == ["shop/moved.py"]
    assert read == ["shop/m5.py"]


def test_another_project_with_the_same_paths_gets_its_own_words(filled):
    index, _ = index_of({x: text.replace("step", "stage") for x, text in TEXTS.items()}, filled)
    assert (index.files_with("step_3"), index.files_defining("stage_3")) == ([], ["shop/m3.py"])


def test_a_damaged_cache_is_read_as_an_empty_one(filled, tmp_path):
    for entry in tmp_path.glob("*/*"):
        entry.write_bytes(entry.read_bytes().replace(b"step", b"stop"))
    index, read = index_of(TEXTS, filled)
    assert index.files_defining("step_3") == ["shop/m3.py"]
    assert len(read) == len(TEXTS)


@pytest.mark.parametrize(
    ("part", "paths"),
    [
        (" price ", ["z.py"]),
        (" price", ["z.py", "a.py"]),
        ("price ", ["z.py", "m.py"]),
        ("ric", ["z.py", "a.py", "m.py"]),
        (" pric ", []),
        ("1", ["m.py"]),
        (" é ", ["a.py"]),
        ("\udc80", []),
    ],
)
def test_a_part_of_a_word_is_found_in_the_order_of_the_files(part, paths):
    index, _ = index_of({"z.py": "price", "a.py": "prices é", "m.py": "x1_price", "e.py": ""})
    assert index.files_with_part(part) == paths
    assert [path for path in index.files if index.has_part(path, part)] == paths


def test_copies_of_a_file_are_read_once():
    index, read = index_of({"a.py": "price", "b.py": "price"})
    assert (index.files_with("price"), read) == (["a.py", "b.py"], ["a.py"])


def test_through_a_long_history_the_answers_hold_and_old_files_stay_unread(tmp_path):
    texts = {f"shop/m{n}.py": f"common old_{n}" for n in range(2000)}
    index_of(texts, Cache(tmp_path))[0].files_with("common")
    for commit in range(30):
        edited = {f"shop/m{commit * 15 + n}.py": f"common new_{commit} at_{n}" for n in range(20)}
        texts |= edited
        index, read = index_of(texts, Cache(tmp_path))
        assert index.files_with("common") == list(texts)
        assert index.files_with(f"new_{commit}") == list(edited)
        assert not index.files_with(f"old_{commit * 15}")
        assert "shop/m1999.py" not in read
        again, read = index_of(texts, Cache(tmp_path))
        assert (again.files_with("old_1999"), read) == (["shop/m1999.py"], [])


def test_projects_with_the_same_folders_keep_their_tables(filled):
    index_of({x: text.replace("step", "stage") for x, text in TEXTS.items()}, filled)[0].files_with(
        "x"
    )
    index, read = index_of(TEXTS, filled)
    assert (index.files_defining("step_3"), read) == (["shop/m3.py"], [])


@pytest.mark.parametrize("lost", [0, 1])
def test_any_one_entry_may_vanish(filled, tmp_path, lost):
    sorted(tmp_path.glob("*/*"))[lost].unlink()
    assert index_of(TEXTS, filled)[0].files_defining("step_3") == ["shop/m3.py"]
    index, read = index_of(TEXTS, filled)
    assert (index.files_defining("step_3"), read) == (["shop/m3.py"], [])


@pytest.mark.parametrize("gap", [0, 150, 3000])
def test_a_pattern_is_tried_at_every_mention_of_its_word(gap):
    mentions = ("total = price\n" + "#\n" * gap) * 3
    index, _ = index_of({"a.py": f"{mentions}wrap(\n    price)\n", "b.py": mentions})
    assert index.matching("price", r"wrap\(\s*WORD\)") == ["a.py"]


def test_a_function_is_sought_only_where_it_is_defined(filled):
    index, read = index_of(TEXTS, filled)
    assert index.has_function("step_3", r"def WORD\(\)")
    assert not index.has_function("step_3", r"async def WORD\(")
    assert set(read) == {"shop/m3.py"}


def test_a_name_in_a_prompt_is_found_without_reading_known_files(tmp_path):
    def resolve():
        tree = read_mapping(TEXTS)
        read, searchable = [], tree.searchable
        tree.searchable = lambda path: read.append(path) or searchable(path)
        mentions = Mentions("Make step_3 return early", "", tree, cache=tmp_path)
        return mentions.symbols, mentions.homes("step_3"), read

    resolve()
    assert resolve() == (["step_3"], ["shop/m3.py"], [])
