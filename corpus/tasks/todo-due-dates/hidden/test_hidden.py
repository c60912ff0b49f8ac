from datetime import date

import pytest
from items import Item
from todo import main


@pytest.fixture
def file(tmp_path):
    return tmp_path / "todo.json"


@pytest.fixture
def todo(file, capsys):
    """Run a command, and return the lines that it prints, or None if it is refused."""

    def run(*arguments):
        try:
            status = main(["--file", str(file), *arguments])
        except SystemExit as stop:
            status = stop.code
        lines = capsys.readouterr().out.splitlines()
        return None if status else lines

    return run


def test_items_without_a_date_are_as_they_were(todo):
    todo("add", "Tea")
    todo("add", "Jam")
    todo("done", "2")
    assert todo("list") == ["1. [ ] Tea", "2. [x] Jam"]
    assert Item("Tea", True).done is True


def test_an_old_file_still_loads(todo, file):
    file.write_text('[{"title": "Tea", "done": true}]')
    assert todo("list") == ["1. [x] Tea"]


def test_a_date_is_kept_and_shown(todo):
    todo("add", "Pay rent", "--due", "2030-01-31")
    todo("done", "1")
    assert todo("list") == ["1. [x] Pay rent (due 2030-01-31)"]


def test_a_bad_date_is_refused(todo):
    todo("add", "Tea", "--due", "2030-02-28")
    assert todo("add", "Jam", "--due", "2030-02-30") is None
    assert todo("list") == ["1. [ ] Tea (due 2030-02-28)"]


def test_overdue_items_keep_the_numbers_that_done_takes(todo):
    todo("add", "Undated")
    todo("add", "Finished", "--due", "2001-01-01")
    todo("add", "Late", "--due", "2001-01-01")
    todo("add", "Today", "--due", date.today().isoformat())
    todo("done", "2")
    assert todo("list", "--overdue") == ["3. [ ] Late (due 2001-01-01)"]
