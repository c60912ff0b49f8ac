import pytest
from chunks import chunked


@pytest.mark.parametrize(
    ("items", "chunks"),
    [
        ([1, 2, 3, 4], [[1, 2], [3, 4]]),
        ([1, 2, 3], [[1, 2], [3]]),
        ([], []),
        ("abc", [["a", "b"], ["c"]]),
    ],
)
def test_chunks(items, chunks):
    assert chunked(items, 2) == chunks


def test_an_iterator():
    assert chunked(iter([0, None]), 1) == [[0], [None]]


@pytest.mark.parametrize("size", [0, -1])
def test_a_size_below_one(size):
    with pytest.raises(ValueError):  # noqa: PT011
        chunked([1], size)
