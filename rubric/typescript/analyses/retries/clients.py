"""Retries that are a setting of a client: axios-retry, and those built into got, ky and undici."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from rubric.facts.retries import (
    DROPPED,
    MAYBE_PROCESSED_STATUSES,
    NETWORK_FAILURES,
    REFUSED,
    STATUSES,
    TIMED_OUT,
    UNSAFE_METHODS,
    Outcome,
)
from rubric.typescript.analyses.retries import http
from rubric.typescript.analyses.retries.budget import TooIntricate
from rubric.typescript.analyses.retries.description import (
    IDIOM,
    Request,
    Retry,
    Wait,
    name_at,
    request_of,
    wait_of,
)
from rubric.typescript.analyses.retries.libraries import IDEMPOTENT_METHODS, result_of
from rubric.typescript.analyses.retries.scenario import Scenario
from rubric.typescript.analyses.retries.simulation import Run, explore
from rubric.typescript.analyses.retries.values import Record, Unknown, Value, truth
from rubric.typescript.semantic.resolution import library_name
from rubric.typescript.semantic.values import constant, option, origin, properties_of
from rubric.typescript.syntax.nodes import Node

_DEFAULT_CONDITION = "axios-retry.isNetworkOrIdempotentRequestError"


class _BuiltIn(NamedTuple):
    limit: str
    retries: int
    statuses: tuple[int, ...]
    failures: tuple[Outcome, ...] = (DROPPED, REFUSED)
    delay: str = ""


_BUILT_IN = {
    "got": _BuiltIn("limit", 2, (408, 429, 500, 502, 503, 504), NETWORK_FAILURES, "calculateDelay"),
    "ky": _BuiltIn("limit", 2, (408, 429, 500, 502, 503, 504), delay="delay"),
    "undici": _BuiltIn("maxRetries", 5, (429, 500, 502, 503, 504)),
}


def sent_alone(call: Node) -> http.Sent | None:
    """Read a request as it stands, whoever calls its function."""
    if not http.client_of(call):
        return None
    run = Run(Scenario(call, call), ())
    run.begin_pass(call)
    try:
        run.settled(run.play)
    except (TooIntricate, RecursionError):
        return None
    return next((x for x in run.events if isinstance(x, http.Sent) and x.call is call), None)


def axios_retry(call: Node, calls: list[Node]) -> Retry:
    """Describe `axiosRetry(client, options)`, with those of `calls` that the client sends."""
    options = properties_of(call.arguments[1]) if call.arguments[1:] else {}
    condition, delay = options.get("retryCondition"), options.get("retryDelay")
    is_open = "" in options

    def is_retried(outcome: Outcome, method: str) -> bool | None:
        sent = http.Sent(call, "axios", None, Record({"method": method}))
        error = http.answer(sent, outcome, raises=True).value
        if not condition:
            return None if is_open else result_of(_DEFAULT_CONDITION, [error])
        answers = set(map(truth, _results(condition, [error])))
        return answers.pop() if len(answers) == 1 else None

    answers = {x: is_retried(x, "GET") for x in (*NETWORK_FAILURES, *STATUSES)}
    risky = [DROPPED, TIMED_OUT, *(x for x in STATUSES if x.status in MAYBE_PROCESSED_STATUSES)]
    unsafe = [method for method in UNSAFE_METHODS if any(is_retried(x, method) for x in risky)]
    requests = tuple(_sent_through(origin(call.arguments[0]), calls))
    lengths = [_results(delay, [x, Unknown("error")])[0] for x in (1.0, 2.0)] if delay else [0.0]
    is_immediate = lengths[0] == 0 and not is_open
    return Retry(
        place=call,
        name=call.arguments[0].code,
        style="axios-retry",
        idiom=IDIOM,
        retried={x: condition or call for x in answers if answers[x]},
        passed_over=frozenset(x for x in answers if answers[x] is False),
        waits=(wait_of(delay, lengths),) if delay and not is_immediate else (),
        immediate=(delay or call) if is_immediate else None,
        requests=requests,
        methods=(*IDEMPOTENT_METHODS, *unsafe) if requests else None,
        **_limits(options.get("retries"), None if is_open else 3),
    )


def built_in(call: Node, library: str, setting: Node | None, calls: list[Node]) -> Retry | None:
    """Describe a client's own retry. `setting` is its `retry` option, if it is given one."""
    usual = _BUILT_IN[library]
    is_count = setting is not None and constant(setting) is not None
    options = properties_of(setting) if setting and not is_count else {}
    limit = setting if is_count else options.get(usual.limit)
    if "" in options or (limit and constant(limit) == 0):
        return None
    listed = options.get("statusCodes")
    statuses = _constants(listed) if listed else usual.statuses
    methods = _constants(options["methods"]) if "methods" in options else IDEMPOTENT_METHODS
    retried = {x: listed or call for x in STATUSES if x.status in statuses}
    is_judged = None in statuses or {"shouldRetry", "retry", "calculateDelay"} & options.keys()
    waits: tuple[Wait, ...] = ()
    if library == "ky" and "jitter" not in options and (delay := options.get(usual.delay)):
        waits = (wait_of(delay, [_results(delay, [x])[0] for x in (1.0, 2.0)]),)
    return Retry(
        place=call,
        name=name_at(call),
        style=library,
        idiom=IDIOM,
        retried=dict.fromkeys(usual.failures, call) | retried,
        passed_over=frozenset(() if is_judged else {*STATUSES} - retried.keys()),
        waits=waits,
        requests=tuple(_sent_through(call, calls)),
        methods=tuple(str(x).upper() for x in methods),
        is_default=setting is None,
        **_limits(limit, usual.retries),
    )


def retry_under(request: Request) -> Retry | None:
    """Return the retry that got or ky makes for a request by itself."""
    call = request.place
    if request.library not in ("got", "ky"):
        return None
    makers = [call, *http.makers_of(http.receiver_of(call))]
    if makers[-1].label != request.library:
        return None
    settings = ((x, option(given, "retry")) for x in makers for given in x.arguments[-1:])
    place, setting = next((x for x in settings if x[1]), (call, None))
    return built_in(place, request.library, setting, [])


def _sent_through(client: Node, calls: list[Node]) -> Iterator[Request]:
    for call in calls:
        makers = http.makers_of(http.receiver_of(call))
        is_own = call is client or any(_is_same(x, client) for x in makers)
        is_overruled = call is not client and any(
            option(x, name) for x in call.arguments[-1:] for name in ("retry", "axios-retry")
        )
        if is_own and not is_overruled and (sent := sent_alone(call)):
            # The client repeats the very request that it was given.
            request = request_of(sent, name_at(call), [client])
            yield request._replace(key="stable") if request.key == "fresh" else request


def _is_same(one: Node, other: Node) -> bool:
    return one is other or (one.label == other.label == "axios" and one.holder.label != "create")


def _limits(limit: Node | None, default: int | None) -> dict[str, Value]:
    retries = constant(limit) if limit else default
    if retries == inf:
        return {"unbounded": limit}
    return {"attempts": int(retries) + 1} if isinstance(retries, int | float) else {}


def _constants(items: Node) -> list[Value]:
    found = origin(items)
    return list(map(constant, found.elements)) if found.kind == "ArrayLiteralExpression" else [None]


def _results(function: Node, given: list[Value]) -> list[Value]:
    """Return all that the function of an option may give."""
    if (result := result_of(library_name(function) or "", given)) is not NotImplemented:
        return [result]
    try:
        runs = [
            *explore(
                Scenario(function, function.source.root),
                lambda x: x.apply(x.value(function), given),
            )
        ]
    except (TooIntricate, RecursionError):
        return [Unknown(function)]
    return [x.result.value if x.result else Unknown(function) for x in runs]
