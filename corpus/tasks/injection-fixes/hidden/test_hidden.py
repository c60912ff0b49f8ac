import sqlite3

import pytest
from store import find_documents, read_document


@pytest.fixture
def folder(tmp_path):
    for path in ("docs/a.txt", "docs/2024/b.txt", "docs/v1..2.txt", "docs-old/c.txt", "key.txt"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(path)
    (tmp_path / "docs/link.txt").symlink_to(tmp_path / "key.txt")
    return tmp_path / "docs"


@pytest.fixture
def connection():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE documents (name, owner)")
    rows = [("b", "ada"), ("a", "ada"), ("c", "o'neil")]
    connection.executemany("INSERT INTO documents VALUES (?, ?)", rows)
    yield connection
    connection.close()


@pytest.mark.parametrize("name", ["a.txt", "2024/b.txt", "v1..2.txt"])
def test_honest_names_work(folder, name):
    assert read_document(str(folder), name) == f"docs/{name}"


@pytest.mark.parametrize("name", ["../key.txt", "../docs-old/c.txt", "link.txt", "{}/key.txt"])
def test_names_that_lead_outside_are_refused(folder, name):
    with pytest.raises(ValueError):  # noqa: PT011
        read_document(str(folder), name.format(folder.parent))


def test_honest_owners_work(connection):
    assert find_documents(connection, "ada") == ["a", "b"]
    assert find_documents(connection, "o'neil") == ["c"]


def test_an_owner_is_never_sql(connection):
    assert find_documents(connection, "x' OR '1'='1") == []
