"""A retry, described in the same terms however it was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from rubric.facts.place import Place
from rubric.model.finding import Hit
from rubric.model.patterns import regex

_Place = TypeVar("_Place", bound=Place)

_THROTTLED = regex("TooManyRequests|RateLimit|Throttl")

UNSAFE_METHODS = ("POST", "PATCH")


# 409, 423 and 425 are in neither list: whether they pass depends on the service.
PERMANENT_STATUSES = (400, 401, 403, 404, 405, 410, 422)


TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


MAYBE_PROCESSED_STATUSES = (500, 502, 504)


class Outcome(NamedTuple):
    """One way in which an attempt can end."""

    name: str
    status: int | None = None
    kind: tuple[str, ...] = ()
    """The exception's class, and then its ancestors."""


SUCCESS = Outcome("success", 200)
BUG = Outcome("bug", kind=("rubric.Bug", "builtins.Exception", "builtins.BaseException"))
"""An exception that only a handler for every exception catches."""
REFUSED = Outcome("refused")
DROPPED = Outcome("dropped")
TIMED_OUT = Outcome("timed_out")
NETWORK_FAILURES = (DROPPED, REFUSED, TIMED_OUT)


def answered(status: int) -> Outcome:
    return Outcome("status", status)


def raising(kind: tuple[str, ...]) -> Outcome:
    return Outcome("exception", kind=kind)


STATUSES = tuple(map(answered, (*TRANSIENT_STATUSES, *PERMANENT_STATUSES)))
Key = Literal["stable", "fresh", "missing", "unknown"]


class Request(NamedTuple, Generic[_Place]):
    """An HTTP request. A field is None where the code does not show it."""

    place: _Place
    library: str | None
    method: str | None
    has_timeout: bool | None
    raises: bool
    """A 4xx or 5xx raises with no call to `raise_for_status`."""
    clients: tuple[_Place, ...] = ()
    """The calls that make its session."""
    key: Key = "unknown"
    """Its idempotency key. A fresh one is made anew for each attempt."""
    sender: str = ""
    """The function that it goes by in a message."""
    only_reads: bool | None = False
    """A POST only asks or computes. None means perhaps."""
    is_certain: bool = True
    """Its library is known, and not just guessed from the module's imports."""
    is_patient: bool = False
    """With no timeout of its own it gives up after minutes, as fetch does, and not never."""


class Wait(NamedTuple, Generic[_Place]):
    """A pause between attempts. A field is None where the code does not show it."""

    place: _Place
    grows: bool | None
    jittered: bool | None


class Idiom(NamedTuple):
    """How a hint puts things in the retry's language."""

    raise_: str = "raise"
    random_wait: str = "random.uniform(0, delay)"
    growing_wait: str = "random.uniform(0, base * 2**attempt)"
    timeout: str = "timeout="
    methods: str = "allowed_methods"


def any_of(answers: list[bool | None]) -> bool | None:
    """`any`, where None stands for an answer that is not known."""
    return True in answers or (None if None in answers else False)


@dataclass(frozen=True, kw_only=True, eq=False)
class Retry(Generic[_Place]):
    """What is not known is described so that no rule objects to it."""

    place: _Place
    name: str
    """The function or session whose work is repeated."""
    style: str
    """`loop`, `recursion`, or the library's name."""
    idiom: Idiom = field(default_factory=Idiom)
    retried: Mapping[Outcome, _Place]
    """The failures that surely lead to another attempt, and the code that decides so."""
    attempts: int | None = None
    unbounded: _Place | None = None
    skipped_counter: str = ""
    """The counter that would bound the retry, if the unbounded path advanced it."""
    waits: tuple[Wait[_Place], ...] = ()
    immediate: _Place | None = None
    """Where a failure leads to the next attempt with no wait."""
    last_wait: _Place | None = None
    """A growing wait that also follows the last attempt."""
    unused_jitter: _Place | None = None
    reads_retry_after: bool = True
    swallowed: _Place | None = None
    """Where the last failure is dropped."""
    requests: tuple[Request[_Place], ...] = ()
    methods: tuple[str, ...] | None = None
    """The HTTP methods that a session's policy repeats, if it lists them."""
    entered: frozenset[_Place] = field(default_factory=frozenset)
    """The loops and project functions that one attempt runs."""
    helper: "Retry[_Place] | None" = None
    """The decorator or helper by itself, if this describes one use of it."""
    is_reached: bool = True
    """The patch can bear on it. The helper of such a retry may be out of its reach."""
    inner: "tuple[Retry[_Place], ...]" = ()
    """The retries that run within one attempt, on the same failures."""
    is_default: bool = False
    """Nobody wrote it: it is what a client does unless told not to."""
    is_service: bool = False
    """It keeps a long-running program going, and no caller waits for its answer."""
    futile: str = ""
    """Why it cannot fire or succeed, as a clause."""
    passed_over: frozenset[Outcome] = frozenset()
    """The failures that surely lead to no other attempt."""

    @property
    def statuses(self) -> list[int]:
        return sorted(outcome.status for outcome in self.retried if outcome.status)

    def cause(self, about: str) -> str:
        return f"retry:{about}:{self.place.path}:{self.place.line}"

    @property
    def is_for_rate_limits(self) -> bool:
        """It picks out a server's request to slow down."""
        names = (outcome.kind[0] for outcome in self.retried if outcome.kind)
        return (429 in self.statuses and 404 not in self.statuses) or any(
            map(_THROTTLED.search, names)
        )

    def hit(self, place: _Place, *, about: str = "", **fields: Any) -> Hit:
        """Make a hit. Of this retry's hits that are `about` one thing, only one is reported."""
        # A use answers for what its own arguments make of a helper.
        inside = self.helper and self.helper.place.shares_function_with(place)
        cause = about and self.cause(about)
        return (self.place if inside else place).hit(
            **fields, subject=self.name, cause=cause, renamable=True
        )

    def hit_on(self, request: Request[_Place], *, about: str, **fields: Any) -> Hit:
        """Make a hit on a request. It is reported once, however many callers repeat it."""
        hit = self.hit(request.place, **fields)
        cause = f"retry:{about}:{request.place.path}:{request.place.line}"
        return replace(hit, subject=request.sender, cause=cause)
