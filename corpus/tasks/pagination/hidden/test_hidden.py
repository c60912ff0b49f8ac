import pytest
from pages import page_count, page_label, paginate

ITEMS = list(range(25))


@pytest.mark.parametrize(("page", "start", "end"), [(1, 0, 10), (2, 10, 20), (3, 20, 25)])
def test_each_page(page, start, end):
    assert paginate(ITEMS, page) == ITEMS[start:end]


def test_another_page_size():
    assert paginate(ITEMS, 2, per_page=3) == [3, 4, 5]


def test_past_the_end():
    assert paginate(ITEMS, 4) == []


def test_the_rest_is_as_it_was():
    assert (page_count(ITEMS, 10), page_label(ITEMS, 2)) == (3, "Page 2 of 3")
    with pytest.raises(ValueError, match="page"):
        paginate(ITEMS, 0)
