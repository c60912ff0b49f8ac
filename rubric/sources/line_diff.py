"""The hunks between two texts, in time that grows with their size and not with its square."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rubric.model.change import Hunk

# difflib is at least quadratic. A larger stretch with no unique line in common is one hunk.
_MOST_PAIRS_FOR_DIFFLIB = 250_000


def hunks_between(old: Sequence[str], new: Sequence[str]) -> tuple[Hunk, ...]:
    hunks = []
    old_at = new_at = 0
    for old_index, new_index in [*_matches(old, new), (len(old), len(new))]:
        if old_index > old_at or new_index > new_at:
            hunks.append(Hunk(range(old_at + 1, old_index + 1), range(new_at + 1, new_index + 1)))
        old_at, new_at = old_index + 1, new_index + 1
    return tuple(hunks)


def _matches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the lines that are kept, in order."""
    old_at = new_at = 0
    for old_index, new_index in [*_anchors(old, new), (len(old), len(new))]:
        if old_index > old_at and new_index > new_at:
            for i, j in _matches_in_gap(old[old_at:old_index], new[new_at:new_index]):
                yield old_at + i, new_at + j
        if old_index < len(old):
            yield old_index, new_index
        old_at, new_at = old_index + 1, new_index + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the longest ordered run of lines that occur once on each side (patience diff)."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: j for j, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    pile_tops: list[int] = []
    previous: dict[int, int] = {}
    old_index: dict[int, int] = {}
    for i, line in enumerate(old):
        if line.strip() and (j := place.get(line)) is not None:
            pile = bisect_left(pile_tops, j)
            previous[j] = pile_tops[pile - 1] if pile else -1
            old_index[j] = i
            pile_tops[pile : pile + 1] = [j]
    run = []
    last = pile_tops[-1] if pile_tops else -1
    while last >= 0:
        run.append((old_index[last], last))
        last = previous[last]
    return run[::-1]


def _matches_in_gap(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[~i] != new[~i]), shortest - head)
    yield from ((i, i) for i in range(head))
    old_rest, new_rest = old[head : len(old) - tail], new[head : len(new) - tail]
    if 0 < len(old_rest) * len(new_rest) <= _MOST_PAIRS_FOR_DIFFLIB:
        for i, j, size in SequenceMatcher(None, old_rest, new_rest).get_matching_blocks():
            yield from ((head + i + k, head + j + k) for k in range(size))
    yield from ((len(old) - k, len(new) - k) for k in range(tail, 0, -1))
