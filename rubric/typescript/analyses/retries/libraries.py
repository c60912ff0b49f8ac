"""What retry libraries do by default, and what their options change."""

from math import inf
from typing import NamedTuple

from rubric.typescript.analyses.retries.values import (
    Record,
    Trait,
    Unknown,
    Value,
    computed,
    derived,
    is_number,
    member,
    truth,
)

IDEMPOTENT_METHODS = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")
_USUAL_ATTEMPTS = 4


class Wrapper(NamedTuple):
    """A function that repeats its first argument. The strings are the names of its options."""

    style: str
    limit: str = "retries"
    first_wait: str = "minTimeout"
    factor: str = "factor"
    jitter: str = "randomize"
    judge: str = ""
    observer: str = ""
    """It ends the retry by throwing."""
    has_jitter: bool = False
    bails: bool = False
    """The work is given a function that ends the retry."""


WRAPPERS = {
    "p-retry": Wrapper("p-retry", judge="shouldRetry", observer="onFailedAttempt"),
    "async-retry": Wrapper("async-retry", has_jitter=True, bails=True),
    "exponential-backoff.backOff": Wrapper(
        "exponential-backoff", "numOfAttempts", "startingDelay", "timeMultiple", "jitter", "retry"
    ),
}


class Policy(NamedTuple):
    attempts: float
    is_assumed: bool
    is_bounded: bool
    first_wait: Value
    factor: Value
    is_jittered: bool | None

    def wait(self, attempt: int) -> Value:
        length = computed("*", self.first_wait, computed("**", self.factor, attempt - 1.0))
        if self.is_jittered is False or length == 0:
            return length
        return derived("jitter", length, traits=Trait.RANDOM if self.is_jittered else Trait.FOREIGN)


def policy_of(kind: Wrapper, options: Record) -> Policy:
    def setting(name: str, default: Value) -> Value:
        return default if (value := member(options, name)) is None else value

    limit = setting(kind.limit, 10.0)
    attempts = limit + (kind.limit == "retries") if is_number(limit) else _USUAL_ATTEMPTS
    attempts = inf if member(options, "forever") is True else attempts
    is_timed = any(member(options, x) for x in ("maxRetryTime", "signal"))
    jitter = setting(kind.jitter, kind.has_jitter)
    return Policy(
        attempts,
        is_assumed=not is_number(limit),
        is_bounded=attempts < inf or is_timed,
        first_wait=setting(kind.first_wait, 1000.0),
        factor=setting(kind.factor, 2.0),
        is_jittered=jitter != "none" and truth(jitter),
    )


def result_of(name: str, given: list[Value]) -> Value:
    """Return what a function of axios, axios-retry or ky gives, or NotImplemented."""
    package, _, function = name.partition(".")
    first = given[0] if given else None
    if package == "axios-retry" and function in ("exponentialDelay", "linearDelay()"):
        traits = Trait.RANDOM if function == "exponentialDelay" else Trait.NONE
        return derived(function, first, traits=traits)
    if not isinstance(first, Record):
        return NotImplemented
    if package in ("axios", "ky") and function.startswith("is"):
        return function.removeprefix("is") in first.classes
    return _is_retried(function, first) if package == "axios-retry" else NotImplemented


def _is_retried(test: str, error: Record) -> Value:
    status, code = member(member(error, "response"), "status"), member(error, "code")
    method = member(member(error, "config"), "method")
    if isinstance(status, Unknown) or not isinstance(method, str):
        return NotImplemented
    is_network = not status and code != "ECONNABORTED"
    may_pass = is_network or status == 429 or (status or 0) >= 500
    is_idempotent = may_pass and method.upper() in IDEMPOTENT_METHODS
    return {
        "isNetworkError": is_network,
        "isRetryableError": may_pass,
        "isSafeRequestError": may_pass and method.upper() in IDEMPOTENT_METHODS[:3],
        "isIdempotentRequestError": is_idempotent,
        "isNetworkOrIdempotentRequestError": is_network or is_idempotent,
    }.get(test, NotImplemented)
