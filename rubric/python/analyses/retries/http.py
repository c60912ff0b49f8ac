"""Recognises a call that sends an HTTP request, and reads its method, timeout and session."""

import ast
from typing import TypeGuard

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.analyses.retries.arguments import Configured, GivenPairs, configured
from rubric.python.analyses.retries.description import Request
from rubric.python.analyses.retries.libraries import GENERIC_SENDERS, HTTP_LIBRARIES, VERBS
from rubric.python.analyses.retries.sdks import sdk_request
from rubric.python.semantic.annotations import annotation
from rubric.python.semantic.calls import callee, resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.known_exceptions import package_of
from rubric.python.semantic.project import Located, Module, imported_paths
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import UNKNOWN, Given, constant, origins
from rubric.python.syntax.nodes import argument, last_word, walk

_SENDERS = (*VERBS, *GENERIC_SENDERS)
_SDK_IMPORT = regex(rb"(?:import|from) (?:openai|anthropic|groq|boto3)\b")
_RESPONSE_MEMBERS = ("status_code", "raise_for_status", "ok", "is_success")


def request_at(module: Module, call: ast.Call, given: Given) -> Request | None:
    return _request_at(module, call, tuple(given.items()))


@memoized
def _request_at(module: Module, call: ast.Call, pairs: GivenPairs) -> Request | None:
    given = dict(pairs)
    sending = Configured(module, call, given)
    home, sender = module, call.func
    if isinstance(sender, ast.Name) and len(found := origins(module, sender, given)) == 1:
        home, sender = found[0].module, found[0].node if _is_name(found[0].node) else sender
    name = external_name(home, sender) or ""
    verb = name.rpartition(".")[2] or getattr(sender, "attr", "")
    library: str | None = package_of(name)
    clients: list[Configured] = []
    if name:
        if library not in HTTP_LIBRARIES or verb not in _SENDERS:
            return None
    elif _may_use_sdk(module) and (request := sdk_request(module, call, given)):
        return request
    elif isinstance(sender, ast.Attribute) and verb in _SENDERS:
        library, clients = _client(home, sender.value, given)
        if library is None and not _gives_response(module, call, verb):
            return None
    elif _gives_response(module, call, ""):
        library = None
    else:
        return None
    known = HTTP_LIBRARIES.get(library or "")
    checks = [made.setting("raise_for_status", False) for made in (sending, *clients)]
    return Request(
        place=sending.place,
        library=library or imported_library(module),
        method=_method(sending, verb, library),
        has_timeout=_has_timeout(sending, verb, library, clients),
        raises=bool(known and known.always_raises) or True in checks,
        clients=tuple(client.place for client in clients),
        is_certain=library is not None,
    )


@memoized
def requests_in(module: Module) -> list[Request]:
    """Return the plain HTTP requests that a module sends."""
    if not any(name in module.source.text for name in HTTP_LIBRARIES):
        return []
    calls = module.source.named(_SENDERS, ast.Call)
    named = (call for call in calls if not _is_look_up(module, call))
    return [request for call in named if (request := request_at(module, call, {}))]


def _is_look_up(module: Module, call: ast.Call) -> bool:
    """Most calls of `get` are a dictionary's, and to follow each receiver would be slow."""
    key = getattr(call.args[0], "value", None) if call.args else None
    return last_word(call) == "get" and isinstance(key, str) and "/" not in key


@memoized
def _may_use_sdk(module: Module) -> bool:
    """It imports one, or a module that does and may hand it a ready client."""
    paths = (module.path, *imported_paths(module))
    return any(_SDK_IMPORT.search(module.project.tree.searchable(x)) for x in paths if x[-1] != "/")


def _is_name(node: ast.AST) -> TypeGuard[ast.expr]:
    return isinstance(node, ast.Name | ast.Attribute)


@memoized
def imported_library(module: Module) -> str | None:
    """Return the HTTP library that a module imports, if it imports just one."""
    names = [alias.name for node in module.source.nodes(ast.Import) for alias in node.names]
    names += [node.module or "" for node in module.source.nodes(ast.ImportFrom) if not node.level]
    tops = {package_of(name) for name in names if name not in ("urllib.parse", "urllib")}
    found = tops & HTTP_LIBRARIES.keys()
    # requests is configured with urllib3's classes.
    found -= {"urllib3"} if "requests" in found else set()
    return found.pop() if len(found) == 1 else None


def _client(module: Module, node: ast.AST, given: Given) -> tuple[str | None, list[Configured]]:
    """Return the library of a session, and the calls that make it."""
    for made in (clients := configured(module, node, given)):
        if library := _client_library(made.module, made.call.func):
            return library, clients
    for home, origin in origins(module, node, given):
        declared = origin.annotation if isinstance(origin, ast.arg) else None
        for form in annotation(home, declared) if declared else ():
            if form.head and (library := _client_library(*form.head)):
                return library, []
    return None, []


def _client_library(module: Module, node: ast.AST) -> str | None:
    match resolve(module, node):
        case Located(home, ast.ClassDef() as definition):
            names = Class(home, definition).outside_bases
        case other:
            names = [other] if isinstance(other, str) else []
    for name in names:
        library = HTTP_LIBRARIES.get(top := package_of(name))
        if library and name.rpartition(".")[2] in library.clients:
            return top
    return None


def _gives_response(module: Module, call: ast.Call, verb: str) -> bool:
    """Tell whether a call on an object of unknown type is used as only a request is."""
    source = module.source
    keywords = {keyword.arg for keyword in call.keywords}
    holder = next(x for x in source.ancestors(call) if not isinstance(x, ast.Await))
    is_addressed = verb or "url" in keywords
    members = (*_RESPONSE_MEMBERS, "status", "json") if is_addressed else _RESPONSE_MEMBERS[:2]
    match holder:
        case ast.Attribute(attr=member):
            used = member in members
        case (
            ast.Assign([ast.Name(name)])
            | ast.AnnAssign(ast.Name(name))
            | ast.withitem(optional_vars=ast.Name(id=name))
        ):
            used = any((name, member) in _members_read(module, call) for member in members)
        case _:
            used = False
    sends = bool(verb and keywords & {"json", "headers"})
    return (used or sends) and not callee(module, call)


def _members_read(module: Module, call: ast.Call) -> frozenset[tuple[str, str]]:
    return _members_in(module, module.source.enclosing_function(call) or module.source.tree)


@memoized
def _members_in(module: Module, scope: ast.AST) -> frozenset[tuple[str, str]]:
    return frozenset(
        (node.value.id, node.attr)
        for node in walk(scope)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    )


def _method(sending: Configured, verb: str, library: str | None) -> str | None:
    if verb in VERBS:
        return verb.upper()
    if library == "urllib":
        return _urllib_method(sending)
    method = sending.setting("method", None, 0 if verb in GENERIC_SENDERS else None)
    return method.upper() if isinstance(method, str) else None


def _urllib_method(sending: Configured) -> str | None:
    target = argument(sending.call, 0, "url")
    made = configured(sending.module, target, sending.given) if target else []
    built = [x for x in made if called_name(x.module, x.call) == "urllib.request.Request"]
    if method := built and built[0].setting("method", None):
        return method.upper() if isinstance(method, str) else None
    for call in (sending, *built):
        if isinstance(body := call.argument("data", 1), Located):
            optional = any(isinstance(x.node, ast.arg) for x in origins(*body, call.given))
            if constant(*body, call.given) is not None:
                return None if optional else "POST"
    return "GET"


def _has_timeout(
    sending: Configured, verb: str, library: str | None, clients: list[Configured]
) -> bool | None:
    module, call, _ = sending
    if library is None and verb in VERBS and isinstance(call.func, ast.Attribute):
        # A session that is handed in belongs to the library whose exceptions the module names.
        handed_in = all(isinstance(x.node, ast.arg) for x in origins(module, call.func.value))
        library = imported_library(module) if handed_in and not _is_relative(call) else None
    if library is None:
        return None
    for made in (sending, *clients):
        position = 2 if library == "urllib" and made is sending else None
        value = made.setting("timeout", ..., position)
        if value is UNKNOWN:
            return False if _is_unlimited(made) else None
        if value is not ...:
            # Of a pair, the second is the time to read.
            return (value[-1] if value and isinstance(value, tuple) else value) is not None
    if (
        HTTP_LIBRARIES[library].has_default_timeout
        or called_name(module, call) == "urllib3.request"
    ):
        return True
    homes = {module, *(client.module for client in clients)}
    subclassed = any(called_name(client.module, client.call) is None for client in clients)
    unpacks = any(keyword.arg is None for keyword in call.keywords)
    return None if subclassed or any(_sets_timeouts(x, unpacks) for x in homes) else False


def _is_relative(call: ast.Call) -> bool:
    """Only a client with settings of its own, a base URL among them, takes a bare path."""
    match argument(call, 0, "url"):
        case ast.Constant(str(start)) | ast.JoinedStr([ast.Constant(str(start)), *_]):
            return start.startswith("/")
    return False


def _is_unlimited(made: Configured) -> bool:
    """Tell whether a library's timeout object puts no limit on the wait for an answer."""
    given = made.argument("timeout")
    objects = configured(*given, made.given) if isinstance(given, Located) else []
    match objects, called_name(*objects[0].place) or "" if objects else "":
        case [timeout], "httpx.Timeout":
            return timeout.setting("read", timeout.setting("timeout", UNKNOWN, 0)) is None
        case [timeout], "aiohttp.ClientTimeout":
            return not (timeout.setting("total", None, 0) or timeout.setting("sock_read", None, 2))
        case [timeout], name if name.startswith("urllib3.") and name.endswith(".Timeout"):
            return not (timeout.setting("total", None, 0) or timeout.setting("read", None, 2))
    return False


@memoized
def _sets_timeouts(module: Module, unpacks: bool) -> bool:
    """Tell whether a module gives timeouts in some way other than an argument of the request."""
    source = module.source
    if unpacks and any(node.value == "timeout" for node in source.nodes(ast.Constant)):
        return True
    for call in source.nodes(ast.Call):
        name = last_word(call)
        timed = any(keyword.arg == "timeout" for keyword in call.keywords)
        if name == "setdefaulttimeout" or (name == "partial" and timed):
            return True
        adapters = configured(module, call.args[-1], {}) if name == "mount" and call.args else []
        if any(not (called_name(*x.place) or "").startswith("requests.") for x in adapters):
            return True
    return False
