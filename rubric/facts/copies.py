"""What counts as copied code, in any language."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeVar

from rubric.facts.definitions import CodeTokens, Definition, words_in

SHORTEST_RUN = 4
_FEWEST_DISTINCT = 3
_Line = TypeVar("_Line", bound=Hashable)


def runs_in(lines: Sequence[_Line]) -> Iterator[tuple[int, tuple[_Line, ...]]]:
    """Yield each shortest run that would be a copy if it stood elsewhere too, with its start."""
    for start in range(len(lines) - SHORTEST_RUN + 1):
        run = tuple(lines[start : start + SHORTEST_RUN])
        # A list of like calls or assignments is a table, not a copy.
        if len(set(run)) >= _FEWEST_DISTINCT:
            yield start, run


class Body:
    """A function's statements, with the names of its variables and parameters set aside."""

    def __init__(self, function: Definition) -> None:
        self.function = function
        self.statements = [x for x in function.statements if x.nesting[0]]
        blanked = list(map(function.blanked, self.statements))
        self.lines: list[CodeTokens] = [tokens for tokens, _ in blanked]
        self._variables = [name for _, names in blanked for name in names]

    @cached_property
    def runs(self) -> set[tuple[CodeTokens, ...]]:
        return {run for _, run in runs_in(self.lines)}

    @cached_property
    def form(self) -> Hashable:
        """Equal for two functions that differ only in their header and their variables' names."""
        order = {name: index for index, name in enumerate(dict.fromkeys(self._variables))}
        nesting = tuple(statement.nesting for statement in self.statements)
        return tuple(self.lines), nesting, tuple(map(order.get, self._variables))

    def words(self, part: range) -> frozenset[str]:
        """Return the names that any copy of these statements must spell."""
        return frozenset(word for index in part for word in words_in(self.lines[index]) if word)

    def weight(self, part: Sequence[int]) -> int:
        """Count the names, variables and literals in some statements."""
        return sum(self._weights[index] for index in part)

    @cached_property
    def _weights(self) -> list[int]:
        return [sum(x is ... or isinstance(x, str | tuple) for x in line) for line in self.lines]

    @property
    def whole(self) -> range:
        return range(len(self.lines))


class Overlap(NamedTuple):
    longest: range
    """The longest stretch of a body's statements that the other has too."""
    share: float
    """How much of the larger body, by weight, the two have in common."""


def overlap(body: Body, other: Body) -> Overlap:
    if body.form == other.form:
        return Overlap(body.whole, 1)
    starts = [start for start, run in runs_in(body.lines) if run in other.runs]
    stretches = [
        [start for _, start in group]
        for _, group in groupby(enumerate(starts), lambda pair: pair[1] - pair[0])
    ]
    longest = max((range(x[0], x[-1] + SHORTEST_RUN) for x in stretches), key=len, default=range(0))
    shared = {start + offset for start in starts for offset in range(SHORTEST_RUN)}
    larger = max(body.weight(body.whole), other.weight(other.whole), 1)
    return Overlap(longest, body.weight(sorted(shared)) / larger)
