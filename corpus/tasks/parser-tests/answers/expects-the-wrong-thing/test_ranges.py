import pytest
from ranges import parse_ranges


@pytest.mark.parametrize(
    ("text", "pages"),
    [
        ("1", [1]),
        ("10", [10]),
        ("2-4", [2, 3, 4]),
        ("3-3", [3]),
        ("8-", [8, 9, 10]),
        (" 1 , 9- ", [1, 9, 10]),
        ("9,2", [9, 2]),
        ("1-3,2-4", [1, 2, 3, 4]),
        ("", []),
        ("  ", []),
    ],
)
def test_pages(text, pages):
    assert parse_ranges(text, 10) == pages


@pytest.mark.parametrize("text", ["4-2", "0", "11", "9-11", "1,,2", "one"])
def test_bad_text_is_refused(text):
    with pytest.raises(ValueError, match=r"backwards|outside|invalid"):
        parse_ranges(text, 10)
