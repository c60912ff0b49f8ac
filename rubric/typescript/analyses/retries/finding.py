"""The provider of retries. What describes one is loaded only if there may be one in sight."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from rubric.facts.retries import BUG
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.retries.reach import is_in_reach
from rubric.typescript.semantic.project import product_sources
from rubric.typescript.semantic.resolution import called_name, callee
from rubric.typescript.semantic.values import option
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, LOOPS, Node
from rubric.typescript.syntax.source import Source

if TYPE_CHECKING:
    from rubric.typescript.analyses.retries.description import Request, Retry

_RETRYING = regex(r"(?i)retr(?!ie[fv]|a[ci])|back_?off|attempt|resilien")
_FAILING = regex(r"\bcatch\b|\.ok\b|\bstatus(?:Code)?\b")
_WAITING = regex(r"\bawait\b|\.(?:then|catch)\(|\btry\s*\{\s*return\b")
_SCHEDULE = regex(r"(?i)delay|back_?off|attempt|retr|wait|^\[[\d\s,_]+\]$")
_PACKAGES = regex(
    r"""["'](?:p-retry|async-retry|exponential-backoff|axios-retry|got|ky|undici)["']"""
)
_SENDING = regex(r"fetch\(|axios|\bgot\b")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "request")
_UNDICI = {"undici.RetryAgent": 1, "undici.interceptors.retry": 0}
_PAUSING = regex(r"(?i)sleep|delay|\bwait|setTimeout")
_LONGEST_CYCLES = (25, 45, 90, 200)
"""In lines, by the number of signs that one retries."""


@memoized
def retries_in(side: Side) -> "list[Retry]":
    sources = product_sources(side)
    uses = [retry for source in sources for retry in _uses(source)]
    used = {retry.helper.place for retry in uses if retry.helper}
    alone = (
        _alone(x)
        for source in sources
        for x in cycles_in(source)
        if x not in used and is_in_reach(x)
    )
    settings = [retry for source in sources for retry in _settings(source, sources)]
    found = [*filter(None, alone), *uses]
    return [*(replace(x, inner=tuple(_inside(x, settings))) for x in found), *settings]


def leads_to_retry(handler: Node) -> bool:
    return any(x.holds(handler) and _alone(x) for x in cycles_in(handler.source))


@memoized
def requests_in(source: Source) -> "list[Request]":
    """Return a file's requests as they stand, whoever calls their functions."""
    if not _SENDING.search(source.text):
        return []
    from rubric.typescript.analyses.retries.clients import sent_alone
    from rubric.typescript.analyses.retries.description import name_at, request_of

    found = filter(None, map(sent_alone, _may_send(source)))
    return [request_of(sent, name_at(sent.call)) for sent in found]


@memoized
def cycles_in(source: Source) -> list[Node]:
    """Return the loops, recursions and calls of libraries that look as if they could retry."""
    loops = [x for x in source.nodes(*LOOPS) if x.kind != "ForInStatement" and _is_schedule(x)]
    recursions = dict.fromkeys(filter(None, map(caller_called, source.nodes("CallExpression"))))
    found = list(filter(_may_retry, (*loops, *recursions)))
    if "interceptors.response" in source.text:
        from rubric.typescript.analyses.retries.http import is_interceptor

        found += filter(is_interceptor, source.nodes("ArrowFunction", "FunctionExpression"))
    if _PACKAGES.search(source.text):
        from rubric.typescript.analyses.retries.libraries import WRAPPERS

        calls = (x for x in source.nodes("CallExpression") if x.expression.kind == "Identifier")
        found += [x for x in calls if x.arguments and called_name(x) in WRAPPERS]
    return found


def caller_called(call: Node) -> Node | None:
    """Return the function around a call that the call runs again, at once or after a timeout."""
    named = call.expression
    named = call.arguments[0] if named.text == "setTimeout" and call.arguments else named
    is_own = named.kind == "Identifier" or (named.expression or named).kind == "ThisKeyword"
    around = (x for x in call.ancestors() if x.kind in FUNCTIONS) if is_own and named.label else ()
    function = next((x for x in around if x.label == named.label), None)
    if function is None:
        return None
    is_method = function.kind == "MethodDeclaration" or function.holder.kind.startswith("Property")
    return function if is_method != (named.kind == "Identifier") else None


def _may_retry(cycle: Node) -> bool:
    """The longer it is, the more plainly it must say so: playing it costs more."""
    code, lines = cycle.code, len(cycle.lines)
    if not (_FAILING.search(code) and _WAITING.search(code)):
        return False
    name = _function_of(cycle).label
    is_named = bool(_RETRYING.search(name + code.partition("{")[0]))
    signs = is_named + bool(_RETRYING.search(code)) + bool(_PAUSING.search(code))
    return lines <= _LONGEST_CYCLES[signs]


def _is_schedule(loop: Node) -> bool:
    """A loop over items is no retry, unless they are its waits or its attempts."""
    if loop.kind != "ForOfStatement":
        return True
    return any(_SCHEDULE.search(x.code) for x in (loop.initializer, loop.expression))


@memoized
def _alone(cycle: Node) -> "Retry | None":
    from rubric.typescript.analyses.retries.cycles import describe

    return describe(cycle, cycle)


def _uses(source: Source) -> "Iterator[Retry]":
    """Describe each call of a helper that retries, with what the caller gives it."""
    own = {_function_of(x).label for x in cycles_in(source)}
    for call in source.nodes("CallExpression"):
        label = call.expression.label
        is_candidate = call.arguments and label and (label in own or _RETRYING.search(label))
        function = callee(call) if is_candidate and is_in_reach(call) else None
        if not function or function.holds(call):
            continue
        from rubric.typescript.analyses.retries.cycles import describe

        for cycle in _cycles_of(function)[:1]:
            helper = _alone(cycle)
            if (helper or _RETRYING.search(label)) and (retry := describe(call, cycle)):
                is_reached = cycle.path in source.side.changed
                yield replace(retry, helper=helper and replace(helper, is_reached=is_reached))


def _function_of(cycle: Node) -> Node:
    return cycle if cycle.kind in FUNCTIONS else cycle.enclosing(*FUNCTIONS) or cycle


def _cycles_of(function: Node) -> list[Node]:
    return [x for x in cycles_in(function.source) if function.holds(x)]


def _may_send(source: Source) -> list[Node]:
    calls = (x for x in source.nodes("CallExpression") if x.arguments)
    return [x for x in calls if x.expression.label in _VERBS or _is_client(x.expression)]


def _is_client(name: Node) -> bool:
    declared = binding(name)
    is_made = declared and declared.initializer and declared.initializer.kind == "CallExpression"
    return name.label in ("fetch", "axios", "got", "ky") or bool(is_made)


def _settings(source: Source, sources: list[Source]) -> "Iterator[Retry]":
    """Describe the retries that a file sets on a client, with the requests of the changed files."""
    if not (_PACKAGES.search(source.text) and "retry" in source.text.lower()):
        return
    from rubric.typescript.analyses.retries.clients import axios_retry, built_in

    calls = [call for each in sources for call in _may_send(each)]
    for call in (x for x in source.nodes(*CALLS) if x.arguments):
        label, name = call.expression.label, ""
        if "retry" in label.lower() or "retry" in call.arguments[-1].code.lower():
            name = called_name(call) or ""
        library, found = name.partition(".")[0], None
        if name == "axios-retry":
            found = axios_retry(call, calls)
        elif name in _UNDICI:
            found = built_in(call, "undici", next(iter(call.arguments[_UNDICI[name] :]), None), [])
        elif library in ("got", "ky") and (setting := option(call.arguments[-1], "retry")):
            found = built_in(call, library, setting, calls)
        yield from filter(None, [found])


def _inside(outer: "Retry", settings: "list[Retry]") -> "Iterator[Retry]":
    from rubric.typescript.analyses.retries.clients import retry_under

    sent = {x.place for x in outer.requests}
    cycles = sorted(outer.entered, key=lambda x: (x.path, x.index))
    found = [_alone(x) for x in cycles if x in cycles_in(x.source)]
    found += [x for x in settings if any(request.place in sent for request in x.requests)]
    for inner in filter(None, (*found, *map(retry_under, outer.requests))):
        methods = {x.method for x in outer.requests}
        is_repeated = not inner.methods or not methods.isdisjoint(inner.methods)
        ours, theirs = set(outer.retried), set(inner.retried)
        if is_repeated and ours and theirs and (ours & theirs or BUG in ours | theirs):
            yield inner
