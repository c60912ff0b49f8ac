"""Plays one pass of a retry with a chosen outcome for its attempt, and notes what the code does."""

import ast
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple

from rubric.facts.idempotency import names_key
from rubric.facts.retries import SUCCESS, Outcome
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.abstract_values import (
    Abstract,
    Error,
    Frame,
    Response,
    Trait,
    blend,
)
from rubric.python.analyses.retries.arguments import Entry, entered_by
from rubric.python.analyses.retries.description import Request
from rubric.python.analyses.retries.evaluation import value_of
from rubric.python.analyses.retries.http import request_at
from rubric.python.analyses.retries.idempotency import key_of
from rubric.python.analyses.retries.paths import Choice, Path
from rubric.python.analyses.retries.reach import DEEPEST_HELPER, LONGEST_HELPER
from rubric.python.analyses.retries.walk import TooIntricate, Walk
from rubric.python.semantic.calls import callee
from rubric.python.semantic.exceptions import exception_named
from rubric.python.semantic.flow.exits import PROCESS_EXITS
from rubric.python.semantic.known_exceptions import STATUS_CLASSES, package_of
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import MUTATORS, origins
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    argument,
    dotted,
    last_word,
    parameters,
    walk,
    walk_body,
)

ITEM = "the loop's item"
"""Stands among a value's variables for the target of a `for` loop."""
Repeats = Callable[[Frame, ast.Call, Path], Path | None]
"""Returns the path as it starts the next attempt, if this call starts one."""

_TAKES_PART = regex(
    r"(?<![a-z])(?:wait|sleep|back_?off|retr(?:y|ies)|pause|delay|throttle|(?:re)?raise|increment)"
)
_OBSERVES = regex(
    r"^_*(?:on_|log|warn|print|emit|debug|inc$|incr$|observe)"
    r"|callback|hook|notify|metric|record|report|capture|close|rollback"
)


class Attempt(NamedTuple):
    """What may fail in a pass: any HTTP request or, if `calls` are given, any of those."""

    calls: Collection[ast.Call] = ()
    library: str | None = None
    final: Collection[ast.AST] = ()
    """The calls that no other follows. In a failing pass, their success need not be played."""


_ANY_REQUEST = Attempt()


class Simulation(Walk):
    def __init__(
        self, outcome: Outcome, attempt: Attempt = _ANY_REQUEST, repeats: Repeats | None = None
    ) -> None:
        super().__init__()
        self._outcome = outcome
        self._attempts, self._library, self._final = attempt
        self._repeats = repeats

    def call(self, frame: Frame, call: ast.Call, path: Path) -> list[Path]:
        module = frame.module
        name, word = called_name(module, call) or "", last_word(call)
        if self._repeats and (again := self._repeats(frame, call, path)):
            return [again._replace(ending="again", last=Located(module, call))]
        if name in PROCESS_EXITS:
            return [
                path._replace(ending="raise", result=Error(exception_named("builtins.SystemExit")))
            ]
        if is_sleep(frame, call):
            path = _slept(frame, call, path)
            return [path._replace(delegated=True) if _is_pacer(frame, call) else path]
        if is_log_call(module, call):
            return [path.setting(call, None)]
        if word == "raise_for_status" and isinstance(call.func, ast.Attribute):
            reply = value_of(frame, call.func.value, path.variables)
            if isinstance(reply, Response):
                return [self._checked(reply, path.setting(call, reply))]
        path = _mutated(frame, call, path)
        for keyword in call.keywords:
            if keyword.arg and names_key(keyword.arg) and not callee(module, call):
                path = _keyed(value_of(frame, keyword.value, path.variables), path)
        if path.failed:
            pure = package_of(name) in (*libraries.LOCAL_PACKAGES, "math", "time")
            path = path if pure else path._replace(recovery=path.recovery | {call})
        elif call in self._attempts:
            path = path._replace(inputs=blend([path.inputs, _inputs(frame, call, path)]))
            if self._outcome != SUCCESS:
                return self._either(call, None, path, path.setting(call, Abstract(Trait.FOREIGN)))
        entry = None if name else entered_by(module, call, frame.given)
        if not entry and not path.failed and (request := request_at(module, call, frame.given)):
            return self._send(frame, call, request, path)
        if entry and frame.depth < DEEPEST_HELPER and _is_readable(entry.module, entry.function):
            with suppress(TooIntricate), self.allowance(entry.function):
                variables = _bound(frame, call, entry, path)
                return self.enter(entry, variables, path, frame.depth + 1, call)
        if entry and path.failed and _may_sleep(entry.module, entry.function):
            return [path._replace(delegated=True)]
        return [_delegating(frame, call, path)]

    def stored(self, frame: Frame, key: ast.AST, value: Any, path: Path) -> Path:
        return _keyed(value, path) if names_key(value_of(frame, key, path.variables)) else path

    def enter(
        self,
        entry: Entry,
        arguments: dict[str | ast.AST, Any],
        path: Path,
        depth: int = 0,
        call: ast.Call | None = None,
    ) -> list[Path]:
        """Run a function. With `call`, the paths that return go on in the caller."""
        module, function, given = entry
        frame = Frame(module, given, depth)
        entered = path.entered | {Located(module, function)}
        inside = path._replace(variables=arguments, entered=entered)
        if isinstance(function, ast.Lambda):
            done = self.evaluate(frame, function.body, inside)
            paths = [p if p.ending else p._replace(ending="return", result=x) for x, p in done]
        else:
            paths = self.block(frame, function.body, [inside])
        paths = [p if p.ending else p._replace(ending="return", result=None) for p in paths]
        if call is None:
            return paths
        return [
            p._replace(variables=path.variables, ending="").setting(call, p.result)
            if p.ending == "return"
            else p._replace(variables=path.variables)
            for p in paths
        ]

    def _send(self, frame: Frame, call: ast.Call, request: Request, path: Path) -> list[Path]:
        key = "fresh" if path.fresh_key else key_of(request, frame.given, path.entered)
        path = path._replace(
            requests=(*path.requests, request._replace(key=key)),
            inputs=blend([path.inputs, _inputs(frame, call, path)]),
        )
        success = path.setting(call, Response(200, request.library or self._library))
        if self._outcome == SUCCESS or self._attempts:
            return [success]
        return self._either(call, request, path, success)

    def _either(
        self, call: ast.Call, request: Request | None, path: Path, success: Path
    ) -> list[Path]:
        failure = self._fail(call, request, path)
        return [failure] if call in self._final else [failure, success]

    def _fail(self, call: ast.Call, request: Request | None, path: Path) -> Path:
        name, status, kind = self._outcome
        library = (request and request.library) or self._library
        path = path._replace(failed=True)
        if status:
            reply = Response(status, library)
            path = path.setting(call, reply)
            return self._checked(reply, path) if not request or request.raises else path
        kind = kind or exception_named(getattr(libraries.CLIENTS[library or "requests"], name))
        return path._replace(ending="raise", result=Error(kind))

    def _checked(self, reply: Response, path: Path) -> Path:
        return path if reply.status < 400 else path._replace(ending="raise", result=error_of(reply))


def error_of(reply: Response) -> Error:
    """Return what a client raises for a status that tells of failure."""
    library = libraries.CLIENTS[reply.library or "requests"]
    own = library.has_class_per_status and STATUS_CLASSES.get(min(reply.status, 500))
    return Error(exception_named(f"{reply.library}.{own}" if own else library.status_error), reply)


def is_sleep(frame: Frame, call: ast.Call) -> bool:
    """A sleep may be injected, so that tests can replace it, or be an event's timed wait."""
    module, sleeps = frame.module, (*libraries.SLEEPS, *libraries.ASYNC_SLEEPS)
    if name := called_name(module, call):
        return name in sleeps
    is_named = last_word(call).lstrip("_") in ("sleep", "wait", "sleeper", "sleep_fn", "sleep_func")
    may_be = (call.args or call.keywords) and (is_named or isinstance(call.func, ast.Name))
    if not may_be or callee(module, call):
        return False
    if is_named:
        return True
    found = origins(module, call.func, frame.given)
    return any(external_name(*place) in sleeps for place in found)


def _is_pacer(frame: Frame, call: ast.Call) -> bool:
    """An object that was made to do the sleeping may also count, and raise at its limit."""
    match call.func:
        case ast.Attribute(value=ast.Name() as owner, attr="sleep"):
            return any(isinstance(x.node, ast.Call) for x in origins(frame.module, owner))
    return False


def _slept(frame: Frame, call: ast.Call, path: Path) -> Path:
    module = frame.module
    is_coroutine = called_name(module, call) in libraries.ASYNC_SLEEPS
    if is_coroutine and isinstance(module.source.parent(call), ast.Expr):
        return path
    length = argument(call, 0) or next((keyword.value for keyword in call.keywords), None)
    value = value_of(frame, length, path.variables) if length else Abstract(Trait.FOREIGN)
    if called_name(module, call) is None and last_word(call) != "sleep" and len(call.args) > 1:
        value = blend([value], Trait.FOREIGN)
    return (
        path if value == 0 else path._replace(waits=(*path.waits, (Located(module, call), value)))
    )


@memoized
def _is_readable(
    module: Module, function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
) -> bool:
    """Constructors, generators and methods that are left to subclasses are not followed."""
    if not isinstance(function, FUNCTIONS):
        return True
    if function.name == "__init__" or (function.end_lineno or 0) - function.lineno > LONGEST_HELPER:
        return False
    nodes = list(walk_body(*function.body))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
    is_empty = all(isinstance(node, ast.Pass | ast.Expr | ast.Constant) for node in nodes)
    return not (is_generator or is_empty or "NotImplementedError" in names)


@memoized
def _may_sleep(module: Module, function: ast.AST) -> bool:
    return any("sleep" in last_word(node) for node in walk(function))


def _bound(frame: Frame, call: ast.Call, entry: Entry, path: Path) -> dict[str | ast.AST, Any]:
    """Return the variables with which a function starts."""
    names = [parameter.arg for parameter in parameters(entry.function)]
    # A nested function or a lambda sees the variables around it.
    caller = frame.module.source.enclosing_function(call)
    nested = any(outer is caller for outer in entry.module.source.ancestors(entry.function))
    found = {k: v for k, v in path.variables.items() if nested and k not in names}
    if called := callee(frame.module, call):
        written = {*call.args, *(keyword.value for keyword in call.keywords)}
        pairs = [(k, node) for k, (_, node) in called.arguments.items() if node in written]
    else:
        own = names[names[:1] in (["self"], ["cls"]) :]
        pairs = [
            *zip(own, call.args, strict=False),
            *((x.arg, x.value) for x in call.keywords if x.arg in own and x.arg),
        ]
    return found | {name: value_of(frame, node, path.variables) for name, node in pairs}


def _inputs(frame: Frame, call: ast.Call, path: Path) -> Abstract:
    incidental = ("timeout", "headers", "auth", "proxies")
    nodes = [*call.args, *(x.value for x in call.keywords if x.arg not in incidental)]
    inputs = blend(value_of(frame, node, path.variables) for node in nodes)
    # A session may be replaced between attempts, so only a loop's own item counts as a receiver.
    receiver = blend([value_of(frame, call.func, path.variables)])
    return blend([inputs, Abstract(variables=receiver.variables & {ITEM})])


def changed_by(call: ast.Call) -> ast.expr | None:
    """Return the collection or iterator that a call changes."""
    if isinstance(call.func, ast.Attribute):
        return call.func.value if call.func.attr in MUTATORS else None
    return argument(call, 0) if last_word(call) == "next" else None


def _mutated(frame: Frame, call: ast.Call, path: Path) -> Path:
    if (holder := changed_by(call)) and (name := dotted(holder)):
        parts = [value_of(frame, node, path.variables) for node in (holder, *call.args)]
        return path.setting(name, blend(parts, Trait.STATE))
    return path


def _keyed(key: Any, path: Path) -> Path:
    if not isinstance(key, Abstract):
        return path
    # A drawn key that also comes from an earlier pass is made once, as in `key = key or uuid4()`.
    return path._replace(fresh_key=(Trait.FRESH in key.traits) != bool(key.variables))


def _delegating(frame: Frame, call: ast.Call, path: Path) -> Path:
    """Allow for a call that cannot be read: it may wait, or end the retry by raising."""
    name, word = called_name(frame.module, call) or "", last_word(call)
    if name == "builtins.next":
        return path._replace(delegated=path.delegated or len(call.args) == 1)
    is_plain = package_of(name) in (
        *libraries.LOCAL_PACKAGES,
        "math",
        "time",
        "datetime",
        "email",
    )
    observes = _OBSERVES.search(word) or re.search("metric|stats", dotted(call.func) or "")
    if is_plain or word in MUTATORS or observes or word[:1].isupper():
        return path
    nodes = (*call.args, *(keyword.value for keyword in call.keywords))
    is_statement = isinstance(frame.module.source.parent(call), ast.Expr | ast.Await)
    handed = blend(
        value_of(frame, x, path.variables) for x in nodes if path.failed and is_statement
    )
    if Trait.FAILURE in handed.traits:
        path = path._replace(decisions=(*path.decisions, Choice(call, True, handed)))
    elif not (handed.variables or _TAKES_PART.search((dotted(call.func) or word).lower())):
        return path
    return path._replace(delegated=True)
