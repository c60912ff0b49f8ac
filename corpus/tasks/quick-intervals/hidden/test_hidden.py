import pytest
from intervals import merge_intervals


@pytest.mark.parametrize(
    ("intervals", "merged"),
    [
        ([], []),
        ([(5, 6), (1, 2)], [(1, 2), (5, 6)]),
        ([(1, 3), (2, 4), (4, 5)], [(1, 5)]),
        ([(1, 10), (2, 3)], [(1, 10)]),
        ([(1, 2), (3, 4)], [(1, 2), (3, 4)]),
    ],
)
def test_merging(intervals, merged):
    assert merge_intervals(intervals) == merged


def test_the_argument_is_left_alone():
    intervals = [(5, 6), (1, 5)]
    merge_intervals(intervals)
    assert intervals == [(5, 6), (1, 5)]
