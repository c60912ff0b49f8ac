"""Retries that are written, but that cannot fire or cannot succeed."""

import ast
from collections.abc import Collection, Iterable, Sequence

from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.arguments import Entry, configured, passed
from rubric.python.analyses.retries.description import Request
from rubric.python.semantic.exceptions import ExceptionClass, exception_classes, exception_named
from rubric.python.semantic.known_exceptions import package_of
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import MUTATORS, Given, origins
from rubric.python.syntax.nodes import FUNCTIONS, is_generator, last_word, walk, walk_body

_HARMLESS = (*libraries.LOCAL_PACKAGES, *libraries.CLIENTS, "time", "math", "datetime", "logging")
_STREAMS = ("builtins.open", "io.open", "io.BytesIO", "io.StringIO")


def never_raised(
    named: Sequence[ExceptionClass], requests: Sequence[Request], code: Iterable[Located]
) -> str:
    """Say why a retry's classes miss its requests' failures, given that none was retried."""
    used = {request.library for request in requests}
    if len(used) != 1 or not named or not (library := used.pop()):
        return ""
    if not all(request.is_certain for request in requests):
        return ""
    known = libraries.CLIENTS[library]
    status_error = exception_named(known.status_error)[0]
    usual = {
        x for name in (known.refused, known.dropped, known.timed_out) for x in exception_named(name)
    }
    names = [kind[0] for kind in named]
    foreign = [
        kind[0]
        for kind in named
        if not {*kind}.isdisjoint(libraries.NETWORK_EXCEPTIONS)
        or package_of(kind[0]) in libraries.CLIENTS
        if kind[0] not in usual and package_of(kind[0]) != library
        # The standard library's client lets the socket's own errors through.
        if not (library == "urllib" and package_of(kind[0]) == "builtins")
    ]
    if not {*names} <= {*foreign, *usual, status_error}:
        return ""
    if any(_may_raise(place, names) for place in code):
        return ""
    shown = " or ".join(dict.fromkeys(name.removeprefix("builtins.") for name in names))
    if len(foreign) == len(names):
        return f"it waits for {shown}, and {library} raises classes of its own"
    return f"the request's failures never reach it as {shown}"


def _may_raise(place: Located, names: Collection[str]) -> bool:
    """Tell whether anything but the request may raise one of these."""
    module, holder = place
    body = getattr(holder, "body", [])
    for node in walk_body(*(body if isinstance(body, list) else [body])):
        if isinstance(node, ast.Raise) and node.exc:
            raised = exception_classes(module, getattr(node.exc, "func", node.exc))
            if any(name in kind for kind in raised for name in names):
                return True
        elif isinstance(node, ast.Call) and not is_log_call(module, node):
            name = called_name(module, node)
            if name and package_of(name) not in _HARMLESS and name not in libraries.ASYNC_SLEEPS:
                return True
            is_statement = isinstance(module.source.parent(node), ast.Expr)
            if (
                not name
                and is_statement
                and last_word(node) not in (*libraries.VERBS, *MUTATORS, "raise_for_status")
            ):
                return True
    return False


def only_starts(work: Entry, wrapper: Located | None) -> str:
    """Say why calling a function does none of its work. `wrapper` is a decorator's own cycle."""
    function = work.function
    if not isinstance(function, FUNCTIONS):
        return ""
    is_awaited = True
    if wrapper:
        module, cycle = wrapper
        nodes = list(walk_body(*getattr(cycle, "body", ())))
        asks = ("iscoroutine", "isawaitable", "isgenerator", "isasyncgen")
        if any(word in module.source.text for word in asks) or not _hands_back(module, nodes):
            return ""
        is_awaited = any(isinstance(x, ast.Await) for x in nodes)
    if is_generator(function):
        return "it wraps only the making of a generator, and failures come while that is read"
    if isinstance(function, ast.AsyncFunctionDef) and not is_awaited:
        return "it wraps only the making of a coroutine, and failures come when that is awaited"
    return ""


def _hands_back(module: Module, nodes: list[ast.AST]) -> bool:
    """The wrapper returns what the wrapped function gives, with no `list` or `run` around it."""
    calls = [x for x in nodes if isinstance(x, ast.Call) and x.args]
    passing_on = [x for x in calls if isinstance(x.args[-1], ast.Starred)]
    holders = [module.source.parent(call) for call in passing_on]
    reads = any(isinstance(x, ast.Yield | ast.YieldFrom) for x in nodes)
    return bool(holders) and not reads and all(isinstance(x, ast.Return) for x in holders)


def spent_body(cycle: Located, requests: Iterable[Request], given: Given) -> Located | None:
    """Return a request whose body is a stream that is opened once, before the first attempt."""
    module, node = cycle
    inside = set(walk(node))
    if any(last_word(x) in ("seek", "reset", "rewind") for x in inside):
        return None
    for request in (x for x in requests if x.place.node in inside):
        call = request.place.node
        assert isinstance(call, ast.Call)
        bodies = (passed(module, call, given, name) for name in ("data", "content", "files"))
        # httpx rewinds the files of a form.
        for body in list(bodies)[: 2 if request.library == "httpx" else 3]:
            streams = _streams_in(body, given) if isinstance(body, Located) else []
            if any(x.module is module and x.node not in inside for x in streams):
                return request.place
    return None


def _is_read_once(made: Located) -> bool:
    """aiohttp can send a form again only if it holds no file."""
    if called_name(*made) != "aiohttp.FormData":
        return called_name(*made) in _STREAMS
    scope = made.module.source.enclosing_function(made.node) or made.node
    return any(isinstance(x, ast.keyword) and x.arg == "filename" for x in walk(scope))


def _streams_in(body: Located, given: Given, depth: int = 3) -> list[Located]:
    found = [x.place for x in configured(*body, given) if _is_read_once(x.place)]
    for home, origin in origins(*body, given) if depth else ():
        parts = getattr(origin, "values", None) or getattr(origin, "elts", ())
        found += [x for part in parts for x in _streams_in(Located(home, part), given, depth - 1)]
    return found
