"""What a run of a cycle assumes, and what can happen in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from rubric.facts.retries import SUCCESS, Outcome
from rubric.typescript.analyses.retries import http
from rubric.typescript.analyses.retries.budget import Budget
from rubric.typescript.analyses.retries.values import Value
from rubric.typescript.syntax.nodes import Node

_Kind = TypeVar("_Kind")


class Attempted(NamedTuple):
    passes: int
    work: int
    """Equal for two attempts at the same thing."""


class Waited(NamedTuple):
    call: Node
    length: Value


class Called(NamedTuple):
    """A call of code that is out of sight."""

    call: Node
    is_guarded: bool


class Caught(NamedTuple):
    handler: Node


Event = Attempted | Waited | Called | Caught | http.Sent


@dataclass(frozen=True)
class Scenario:
    entry: Node
    """The cycle itself, or a call of the helper that holds it."""
    cycle: Node
    """A loop, a function that calls itself, or a call of a library's wrapper."""
    target: Node | None = None
    """The call that fails."""
    outcome: Outcome = SUCCESS
    most_passes: int = 3
    longest_helper: int = 60
    budget: Budget = field(default_factory=Budget)
    settled: Mapping[Node, bool] = field(default_factory=dict)
    """Tests on the way to the target, which need not be tried both ways again."""


def of_kind(kind: type[_Kind], events: list[Event]) -> list[_Kind]:
    return [x for x in events if isinstance(x, kind)]
