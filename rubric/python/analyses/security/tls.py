"""The settings that stop a client from checking whom it talks to."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.weaknesses import vocabulary, words_in
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.python.analyses.security.focus import asked_about, examined_modules, is_changed
from rubric.python.analyses.security.formatting import literal_text
from rubric.python.analyses.security.naming import has_word, name_of
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.calls import Callee, callee, resolve
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.exceptions import catches
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import (
    defaults,
    dotted,
    last_word,
    parameters,
    statements_in,
    walk,
)
from rubric.python.syntax.source import Source
from rubric.task import task_of

_CLIENTS = frozenset(
    (
        *("requests", "httpx", "aiohttp", "urllib3", "ssl", "niquests", "curl_cffi", "boto3"),
        *("botocore", "elasticsearch", "opensearchpy", "hvac", "tornado", "pymongo", "redis"),
    )
)
_REQUEST_METHODS = frozenset(
    ("get", "post", "put", "patch", "delete", "head", "options", "request", "send", "stream")
)
_NO_CERTIFICATE = ("ssl.CERT_NONE", "ssl.VerifyMode.CERT_NONE", "CERT_NONE", "NONE", "none")
_OFF: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("verify", "verify_ssl", "ssl_verify", "verify_certs", "ssl"), (False,)),
    **dict.fromkeys(("validate_cert", "check_hostname"), (False,)),
    **dict.fromkeys(("cert_reqs", "ssl_cert_reqs", "verify_mode"), _NO_CERTIFICATE),
    **dict.fromkeys(("tlsAllowInvalidCertificates", "tlsInsecure"), (True,)),
}
_UNVERIFIED = ("_create_unverified_context", "_create_stdlib_context")
_ON_PURPOSE = vocabulary("insecure unverified unsafe noverify")
_ABOUT_CHECKING = _ON_PURPOSE | vocabulary(
    "verify verified verification validate validation secure trust trusted untrusted signed ca"
    " cafile cacert cert certs certificate certificates hostname fingerprint sslmode side"
)
_ABOUT_TLS = vocabulary("ssl tls")
_LOOPBACK = regex(r"://(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)", re.MULTILINE)


class _Setting(NamedTuple):
    node: ast.AST
    name: str
    value: ast.expr


@memoized
def unchecked_connections(side: Side) -> list[Weakness]:
    found: dict[object, Weakness] = {}
    for module in examined_modules(side):
        for weakness in sorted(_weaknesses(module), key=lambda x: not x.is_proven):
            # `check_hostname = False` must come before `verify_mode`, and they are one decision.
            is_context = weakness.name in ("check_hostname", "verify_mode")
            scope = module.source.enclosing_function(weakness.node) or module
            found.setdefault(scope if is_context else weakness.node, weakness)
    return list(found.values())


@memoized
def _settings(source: Source) -> list[_Setting]:
    found = [_Setting(x, x.arg, x.value) for x in source.named(_OFF, ast.keyword) if x.arg]
    for statement in source.nodes_near(ast.Assign, words=_OFF):
        match statement.targets[0]:
            case ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(value=str(name))):
                found += [_Setting(statement, name, statement.value)] if name in _OFF else []
    for mapping in source.nodes_near(ast.Dict, words=_OFF):
        for key, value in zip(mapping.keys, mapping.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str) and key.value in _OFF:
                found.append(_Setting(key, key.value, value))
    for call in source.nodes_near(ast.Call, words=_OFF):
        match call:
            case ast.Call(args=[ast.Constant(value=str(name)), value]) if name in _OFF:
                found += [_Setting(call, name, value)] if last_word(call) == "setdefault" else []
    return found


def _weaknesses(module: Module) -> Iterator[Weakness]:
    source = module.source
    for setting in _settings(source):
        # A library that lets this be set may match the host's name itself.
        if setting.name == "check_hostname" and not isinstance(setting.value, ast.Constant):
            continue
        off = _turned_off(module, setting)
        is_sure = _is_for_client(module, setting) if off else None
        if off and is_sure is not None:
            # The patch may have changed only a constant that this module imports.
            place = off if is_changed(off.module) and not is_changed(module) else None
            what = f"`{setting.name}={ast.unparse(off.node)}` turns off the certificate check"
            is_sure &= setting.name != "check_hostname"
            weakness = Weakness(module, setting.node, setting.name, what, is_sure)
            cause = f"tls:{off.module.path}:{off.module.source.place(off.node)}"
            is_note = _follows_project(module, setting, off)
            yield from _judged(weakness._replace(is_note=is_note, cause=cause), place)
    if any(word in source.text for word in _UNVERIFIED):
        for node in (*source.nodes(ast.Attribute), *source.nodes(ast.Call)):
            used = node.func if isinstance(node, ast.Call) else node
            is_callee = isinstance(outer := source.parent(node), ast.Call) and outer.func is node
            name = (external_name(module, used) or "").removeprefix("ssl.")
            if name in _UNVERIFIED and not is_callee and not getattr(node, "keywords", None):
                what = f"`ssl.{name}` checks no certificate"
                yield from _judged(Weakness(module, node, name, what, is_proven=True), None)


def _follows_project(module: Module, setting: _Setting, off: Located) -> bool:
    """In review, a new request may pass the same old option as the file's other requests."""
    if task_of(module.project.context).exists or is_written(off.module, off.node):
        return False
    spelled = setting.name, dotted(setting.value)
    old = (x for x in _settings(module.source) if not is_written(module, x.node))
    return any(x != setting and (x.name, dotted(x.value)) == spelled for x in old if spelled[1])


def _turned_off(module: Module, setting: _Setting) -> Located | None:
    """Return the value that turns a setting off, if it is the default or a fallback."""
    values = []
    for home, value in origins(module, setting.value):
        function = home.source.enclosing_function(value) if isinstance(value, ast.arg) else None
        if function and isinstance(value, ast.arg):
            value = defaults(function).get(value.arg, value)
        known = external_name(home, value) or constant(home, value)
        is_off = any(type(known) is type(off) and known == off for off in _OFF[setting.name])
        if is_off and _is_fallback(home, value):
            return Located(home, value)
        values.append(Located(home, value) if is_off else None)
    return values[0] if values and all(values) else None


def _is_fallback(module: Module, node: ast.AST) -> bool:
    """Trying again unchecked gives way to the very attack that made the check fail."""
    handlers = (x for x in module.source.ancestors(node) if isinstance(x, ast.ExceptHandler))
    return any(not catches(module, x.type, ImportError, broad=False) for x in handlers)


def _is_for_client(module: Module, setting: _Setting) -> bool | None:
    """Tell whether a setting surely, or only probably, is for TLS. None means that it is not."""
    source = module.source
    match setting.node, source.parent(setting.node):
        case ast.keyword(), ast.Call() as call:
            if last_word(call) in ("dict", "update", "partial"):
                return False if _uses_client(module) and setting.name != "ssl" else None
            return _takes_setting(module, call, setting.name)
        case ast.Assign(targets=[ast.Attribute(value=owner)]), _:
            made = {_library(*origin) for origin in origins(module, owner)}
            if setting.name in ("verify_mode", "check_hostname"):
                scope = source.enclosing_function(owner) or source.tree
                words = {getattr(node, "attr", "") for node in walk(scope)}
                is_server = words & {"PROTOCOL_TLS_SERVER", "CLIENT_AUTH"}
                return None if is_server or dotted(owner) == "self" else "ssl" in made
            if setting.name != "ssl" and made & _CLIENTS:
                return True
            is_session = (dotted(owner) or "").lower().endswith("session")
            is_session |= (
                _uses_client(module) and setting.name == "verify" and dotted(owner) != "self"
            )
            return False if is_session and setting.name != "ssl" else None
    is_unpacked = any(keyword.arg is None for keyword in source.nodes(ast.keyword))
    return False if is_unpacked and _uses_client(module) and setting.name != "ssl" else None


def _takes_setting(module: Module, call: ast.Call, name: str) -> bool | None:
    if _LOOPBACK.search("\n".join(literal_text(module, value) for value in call.args[:2])):
        return None
    if called := callee(module, call):
        return False if _hands_on(called, name) else None
    receivers = origins(module, call.func.value) if isinstance(call.func, ast.Attribute) else []
    makers = {_library(module, call), *(_library(*receiver) for receiver in receivers)}
    if name == "ssl":
        # Elsewhere it means a connection with no TLS at all.
        is_request = last_word(call) in _REQUEST_METHODS and uses_library(module.source, "aiohttp")
        return "aiohttp" in makers or (False if is_request else None)
    if makers & _CLIENTS:
        return True
    is_unknown = not isinstance(resolve(module, call.func), Located)
    is_request = last_word(call) in _REQUEST_METHODS
    return False if is_unknown and (is_request or name != "verify") else None


def _hands_on(called: Callee, name: str) -> bool:
    """Tell whether a project function gives its parameter to a client as such a setting."""
    module, source = called.module, called.module.source
    wanted = {Located(module, x) for x in parameters(called.function) if x.arg == name}
    for setting in _settings(source):
        call = source.parent(setting.node)
        is_direct = not (isinstance(call, ast.Call) and callee(module, call))
        if is_direct and not wanted.isdisjoint(origins(module, setting.value)):
            return _is_for_client(module, setting) is not None
    return False


def _library(module: Module, node: ast.AST) -> str:
    annotation = node.annotation if isinstance(node, ast.arg) else None
    name = called_name(module, node) or external_name(module, annotation or node)
    return (name or "").partition(".")[0]


def _uses_client(module: Module) -> bool:
    return uses_library(module.source, *_CLIENTS)


def _judged(weakness: Weakness, place: Located | None) -> Iterator[Weakness]:
    module, node = weakness.module, weakness.node
    # A test that raises leaves no way round the setting.
    tests = [x for x in conditions(module, node) if not _only_raises(module, x.holder, node)]
    # A library lets its caller choose, and that is the caller's decision.
    is_chosen = any(_chooses_no_check(test, holds) for test, holds, _ in tests)
    if is_chosen and not _is_fallback(module, node):
        return
    definition = module.source.definition_name(node)
    words = words_in(definition)
    is_announced = not _ON_PURPOSE.isdisjoint(words) or {"no", "verify"} <= {*words}
    is_proven = weakness.is_proven and not tests and not is_announced
    asked = bool(asked_about(module, node, "tls"))
    module, node = place or (module, node)
    yield weakness._replace(module=module, node=node, is_proven=is_proven, asked_to_fix=asked)


def _chooses_no_check(test: ast.AST, holds: bool) -> bool:
    """`if use_tls:` asks for TLS, and not for TLS unchecked."""
    asks_for_tls = holds and bool(name_of(test))
    return has_word(_ABOUT_CHECKING, test) or (has_word(_ABOUT_TLS, test) and not asks_for_tls)


def _only_raises(module: Module, holder: ast.AST, node: ast.AST) -> bool:
    if not isinstance(holder, ast.stmt) or holder in module.source.ancestors(node):
        return False
    return not any(isinstance(x, ast.Return | ast.Continue) for x in statements_in([holder]))
