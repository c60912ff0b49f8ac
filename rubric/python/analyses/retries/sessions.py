"""Retries that a session makes by itself: urllib3's `Retry`, adapters and httpx transports."""

import ast
from dataclasses import replace
from typing import cast

from rubric.facts.retries import NETWORK_FAILURES, REFUSED, STATUSES, answered
from rubric.model.context import memoized
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.arguments import Configured, configured, with_defaults
from rubric.python.analyses.retries.description import Request, Retry, Wait, name_at, without_effect
from rubric.python.analyses.retries.http import request_at, requests_in
from rubric.python.analyses.retries.idempotency import key_of
from rubric.python.semantic.bindings import owner_of
from rubric.python.semantic.project import Located, Module, imported_paths
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import UNKNOWN, constant, origins
from rubric.python.syntax.nodes import argument, dotted, last_word, walk


@memoized
def session_retries(module: Module) -> list[Retry]:
    """Describe the policies that a module sets up, with none of their requests."""
    if not any(word in module.source.text for word in libraries.SESSION_SETUPS):
        return []
    found = []
    assigned = (name for name, places in module.globals.items() if places[-1].value)
    words = {*module.source.with_aliases(libraries.SESSION_SETUPS), *assigned}
    for call in module.source.named(words, ast.Call):
        package, _, name = (called_name(module, call) or "").partition(".")
        name = name.rpartition(".")[2]
        is_setup = name in libraries.SESSION_SETUPS and package in libraries.HTTP_LIBRARIES
        if is_setup and _is_used(module, call):
            made = Configured(module, call, with_defaults(module, call))
            found.append(_urllib3(made) if name == "Retry" else _counted(made, package))
    return [retry for retry in found if retry and retry.attempts != 1]


def _is_used(module: Module, call: ast.Call) -> bool:
    """A policy or an adapter does nothing while it only sits in a variable."""
    source = module.source
    match next(x for x in source.ancestors(call) if isinstance(x, ast.stmt)):
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            scope = owner_of(source, name, call)
            reads = (x for x in walk(scope) if isinstance(x, ast.Name) and x.id == name)
            if isinstance(scope, ast.ClassDef) or any(isinstance(x.ctx, ast.Load) for x in reads):
                return True
            if scope is not source.tree:
                return False
            return not _sends(module) or any(
                x is not module for x in module.project.mentioning(name)
            )
    return True


def _sends(module: Module) -> bool:
    """A module that sends nothing itself may offer its policy to code outside the project."""
    return bool(module.source.named(libraries.VERBS, ast.Call))


def _counted(made: Configured, package: str) -> Retry | None:
    """Describe an adapter or a transport that is given a plain number."""
    is_adapter = package == "requests"
    keyword = "max_retries" if is_adapter else "retries"
    count = made.setting(keyword, 0, 2 if is_adapter else None)
    if not isinstance(count, int):
        return None
    return Retry(
        place=made.place,
        name=name_at(*made.place),
        style="urllib3" if is_adapter else "httpx",
        # httpx repeats only the connecting, with a backoff of its own.
        retried=dict.fromkeys(NETWORK_FAILURES if is_adapter else [REFUSED], made.place),
        attempts=count + 1,
        immediate=made.where(keyword) if is_adapter else None,
        methods=libraries.URLLIB3_METHODS,
        passed_over=frozenset(x for x in STATUSES if not is_adapter or x.status != 429),
    )


def _urllib3(made: Configured) -> Retry | None:
    total = made.setting("total", libraries.URLLIB3_RETRIES, 0)
    limits = {name: made.setting(name, None) for name in ("connect", "read", "status")}
    if total is False:
        return None
    statuses = made.setting("status_forcelist", None)
    is_listed = statuses is not UNKNOWN
    statuses = statuses if isinstance(statuses, tuple) else ()
    # A 429 that has a Retry-After header is retried without being listed.
    left_out = [x for x in STATUSES if is_listed and x.status not in (*statuses, 429)]
    failures = [REFUSED] if limits["read"] in (0, False) else NETWORK_FAILURES
    retried = dict.fromkeys(failures, made.place)
    retried |= {answered(x): made.where("status_forcelist") for x in statuses if isinstance(x, int)}
    methods = made.setting(
        "allowed_methods", made.setting("method_whitelist", libraries.URLLIB3_METHODS)
    )
    factor, jitter = made.setting("backoff_factor", 0), made.setting("backoff_jitter", 0)
    jittered = None if jitter is UNKNOWN else bool(jitter)
    # Without a total, each kind of failure is counted only if it has a limit of its own.
    counted = ("connect", "read", "status") if statuses else ("connect", "read")
    endless = total is None and any(limits[name] is None for name in counted)
    return Retry(
        place=made.place,
        name=name_at(*made.place),
        style="urllib3",
        retried=retried,
        attempts=total + 1 if isinstance(total, int) else None,
        unbounded=made.where("total", 0) if endless else None,
        waits=(Wait(made.where("backoff_factor"), True, jittered),) if factor else (),
        immediate=None if factor or jitter else made.place,
        reads_retry_after=made.setting("respect_retry_after_header", True) is not False,
        methods=libraries.URLLIB3_METHODS if methods is UNKNOWN else methods or None,
        passed_over=frozenset(left_out),
    )


def retries_under(request: Request) -> list[Retry]:
    """Return the policies of the session that sends a request."""
    setups = []
    for module, node in request.clients:
        assert isinstance(node, ast.Call)
        values = [x.value for x in node.keywords if x.arg in ("transport", "retries")]
        values += [mount.args[-1] for mount in _mounts_on(Located(module, node))]
        setups += [made for value in values for made in configured(module, value, {})]
    for adapter in list(setups):
        if isinstance(inner := adapter.argument("max_retries"), Located):
            setups += configured(*inner, adapter.given)
    places = {made.place for made in setups}
    modules = dict.fromkeys(made.module for made in setups)
    return [x for module in modules for x in session_retries(module) if x.place in places]


def pool_retry(request: Request) -> Retry | None:
    """Describe what urllib3 repeats when it is given a number, or nothing at all."""
    is_plain = called_name(*request.place) == "urllib3.request"
    if not (request.library == "urllib3" and request.is_certain and (request.clients or is_plain)):
        return None
    made = [
        Configured(x.module, cast(ast.Call, x.node), {}) for x in (request.place, *request.clients)
    ]
    count = next((n for x in made if (n := x.setting("retries", None)) is not None), None)
    if count is not None and (type(count) is not int or count == 0):
        return None
    return Retry(
        place=made[-1].place,
        name="urllib3",
        style="client",
        retried=dict.fromkeys(NETWORK_FAILURES, made[-1].place),
        attempts=1 + (count or libraries.URLLIB3_POOL_RETRIES),
        methods=libraries.URLLIB3_METHODS,
        is_default=count is None,
    )


def _mounts_on(session: Located) -> list[ast.Call]:
    return [mount for owners, mount in _mounts(session.module) if session.node in owners]


@memoized
def _mounts(module: Module) -> list[tuple[set[ast.AST], ast.Call]]:
    """Return each call that mounts an adapter, with the calls that make its session."""
    return [
        ({found.node for found in origins(module, call.func.value)}, call)
        for call in module.source.nodes(ast.Call)
        if isinstance(call.func, ast.Attribute) and call.func.attr == "mount" and call.args
    ]


def with_requests(retries: list[Retry], modules: list[Module]) -> list[Retry]:
    """Give each session's policy the requests that these modules send through it."""
    sent: dict[Retry, list[Request]] = {retry: [] for retry in retries}
    senders = (*libraries.VERBS, *libraries.GENERIC_SENDERS)
    for module in modules if retries else ():
        calls = module.source.named(senders, ast.Call)
        for request in filter(None, (request_at(module, call, {}) for call in calls)):
            for retry in retries_under(request):
                sent.get(retry, []).append(request._replace(key=key_of(request, {})))
    return [_sending(retry, requests) for retry, requests in sent.items()]


def _sending(retry: Retry, requests: list[Request]) -> Retry:
    if not requests:
        reason = "the requests do not go through its session"
        return without_effect(retry, reason) if _is_bypassed(retry.place.module) else retry
    if all(map(_misses_adapters, requests)):
        return without_effect(retry, "its adapter is mounted for other URLs than those requested")
    if retry.methods and all(x.method and x.method not in retry.methods for x in requests):
        retry = replace(retry, passed_over=frozenset(STATUSES))
    return replace(retry, requests=tuple(requests))


def _misses_adapters(request: Request) -> bool:
    module, call = request.place
    assert isinstance(call, ast.Call)
    url = argument(call, int(last_word(call) in libraries.GENERIC_SENDERS), "url")
    start = _start_of(module, url).lower() if url else ""
    prefixes = [constant(x.module, m.args[0]) for x in request.clients for m in _mounts_on(x)]
    return bool(prefixes) and all(
        isinstance(x, str) and not (start.startswith(x.lower()) or x.lower().startswith(start))
        for x in prefixes
    )


def _start_of(module: Module, text: ast.AST, depth: int = 6) -> str:
    """Return what a string surely starts with."""
    found = origins(module, text) if depth else []
    match found[0].node if len(found) == 1 else None:
        case ast.Constant(value=str(start)):
            return start
        case ast.JoinedStr([first, *_]) | ast.FormattedValue(first) | ast.BinOp(first, ast.Add()):
            return _start_of(found[0].module, first, depth - 1)
    return ""


def _is_bypassed(module: Module) -> bool:
    """Tell whether a module sets sessions up and never uses them, while it sends without one."""
    source = module.source
    sessions = {dotted(getattr(mount.func, "value", mount)) for _, mount in _mounts(module)}
    named: list[ast.Name | ast.Attribute] = [*source.nodes(ast.Name), *source.nodes(ast.Attribute)]
    uses = (x for x in named if isinstance(x.ctx, ast.Load) and dotted(x) in sessions)
    if not sessions or None in sessions:
        return False
    if any(getattr(source.parent(x), "attr", "") not in ("mount", "headers") for x in uses):
        return False
    if not any(x.is_certain and not x.clients for x in requests_in(module)):
        return False
    words = (str(name).rpartition(".")[2] for name in sessions)
    others = (x for word in words for x in module.project.mentioning(word) if not x.is_test)
    return not any(module.path in imported_paths(other) for other in others)
