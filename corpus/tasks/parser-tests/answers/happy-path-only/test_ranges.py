from ranges import parse_ranges


def test_one_page():
    assert parse_ranges("2", 10) == [2]


def test_a_range():
    assert parse_ranges("1-3, 7", 10) == [1, 2, 3, 7]
