"""Which values come from outside the program, and how sure that is."""

import ast
import re
from typing import Literal, NamedTuple

from rubric.facts.weaknesses import Trust, words_in
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.analyses.security.naming import names_in
from rubric.python.analyses.security.sanitisers import safety_of_match
from rubric.python.analyses.security.senders import (
    REMOTE_LIBRARIES,
    in_http_handler,
    is_tool,
    reply_from,
)
from rubric.python.analyses.security.taint import Mark, Taint
from rubric.python.analyses.security.url_parameters import url_parameters
from rubric.python.semantic.annotations import Annotation, Form, annotation
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.routes import web_frameworks
from rubric.python.semantic.types import Instance, annotated
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import FUNCTIONS, Function, defaults, dotted, last_word, walk


class UntrustedInput(NamedTuple):
    trust: Trust
    name: str
    """A word for the value, which is the end of a finding's subject."""
    description: str
    marks: Mark = Mark.NONE
    sender: Literal["caller", "client", "server", "tool"] = "caller"


_REQUESTS = frozenset(("flask.request", "flask.globals.request", "quart.request", "bottle.request"))
ARCHIVE, REPLY = "archive", "reply"
RECORD = "record"
"""What a method that cannot be read returns. A field of it is data from somewhere."""
ARCHIVE_METHODS = ("namelist", "infolist", "getnames", "getmembers")
RECEIVERS = ("self", "cls")
OUTSIDE_VALUES = _REQUESTS | {"sys.argv"}
_REPLY_FACTS = (".status_code", ".status", ".ok", ".url", ".elapsed", ".request", ".usage")

# HTTP clients have request objects too, but not with these.
_SERVER_FIELDS = frozenset(
    ("GET", "POST", "FILES", "COOKIES", "META", "query_params", "path_params", "match_info")
)
HANDLER_METHODS = ("get_argument", "get_arguments", "get_query_argument", "get_body_argument")
READING_METHODS = frozenset(
    ("get_json", "get_data", "json", "body", "form", "post", "text", "receive_json", "receive_text")
)
_REQUEST_FIELDS = (_SERVER_FIELDS | READING_METHODS) | {
    *("args", "values", "files", "data", "cookies", "headers", "stream", "view_args"),
    *("query", "query_string", "forms", "params", "path", "path_info", "full_path"),
    *("referrer", "user_agent"),
}
_SENT_TYPES = ("builtins.", "typing.", "pathlib.", "pydantic.", "fastapi.", "starlette.")
_PLAIN_TYPES = regex(
    r"(?:Strict|Positive|Negative|NonNegative|con)?(?:int|float|bool|decimal)"
    r"|UUID\d?|date|datetime|time|timedelta|Literal|None|IPv4Address",
    re.IGNORECASE,
)


def input_of(taint: Taint) -> UntrustedInput | None:
    """Say what a value is, leaving the task aside. None means that it is trusted."""
    module, node = taint.origin
    if taint.outside in _REQUESTS:
        return _from_request(taint.part, _REQUEST_FIELDS)
    if taint.outside in (REPLY, RECORD):
        return _from_call(taint)
    if taint.outside == ARCHIVE:
        return UntrustedInput(Trust.LOCAL, "member", "the name of an archive's member")
    if taint.outside:
        name = taint.outside.removeprefix("builtins.")
        return UntrustedInput(Trust.LOCAL, name, f"text from `{name}`")
    function = function_of(taint)
    if function is None or not isinstance(node, ast.arg):
        return None
    is_web = bool(web_frameworks(module))
    fields = _REQUEST_FIELDS if is_web or in_http_handler(module, node) else _SERVER_FIELDS
    if is_from_self(taint):
        if taint.part[:1] == (".request",):
            return _from_request(taint.part[1:], fields)
        return _from_request(taint.part, frozenset(HANDLER_METHODS)) if is_web else None
    if node.arg in ("request", "req") or _names_request(module, node.annotation):
        return _from_request(taint.part, fields)
    declared = _declared_safety(module, function, node, taint.part)
    if is_tool(module, function) and not _is_context(module, node):
        return UntrustedInput(
            Trust.LIKELY, node.arg, f"the tool argument `{node.arg}`", declared, "tool"
        )
    route = url_parameters(module, function) if is_web else None
    given = route.gives(node.arg) if route and not _is_injected(module, function, node) else None
    # In a view that no URL is known for, a parameter with a default is an option.
    if route is None or given is None or (not route.is_certain and node.arg in defaults(function)):
        return UntrustedInput(Trust.LOCAL, node.arg, f"the parameter `{node.arg}`", declared)
    trust = Trust.PROVEN if route.is_certain else Trust.LIKELY
    return UntrustedInput(
        trust, node.arg, f"the request parameter `{node.arg}`", declared | given, "client"
    )


def _from_call(taint: Taint) -> UntrustedInput | None:
    call = taint.origin.node
    assert isinstance(call, ast.Call)
    spelled = dotted(call.func) or last_word(call)
    keys = [step[1:-1] for step in taint.part if re.fullmatch(r"\[[^\W\d]\w*\]", step)]
    if taint.outside == RECORD:
        return (
            UntrustedInput(Trust.LOCAL, keys[-1], f"`{keys[-1]}` from `{spelled}`")
            if keys
            else None
        )
    if any(step in _REPLY_FACTS for step in taint.part[1:2]):
        return None
    return UntrustedInput(
        Trust.LIKELY, "response", f"the response from `{spelled}`", sender="server"
    )


def _is_context(module: Module, parameter: ast.arg) -> bool:
    """A tool's framework fills the parameter that is declared as its context."""
    forms = annotation(module, parameter.annotation) if parameter.annotation else ()
    return any("context" in words_in(form.name.rpartition(".")[2]) for form in forms)


@memoized
def may_read_outside(module: Module, function: Function) -> bool:
    """Tell whether a function that is given nothing untrusted may still return some."""
    is_web = bool(web_frameworks(module))
    if not is_web and not uses_library(module.source, *REMOTE_LIBRARIES):
        return False
    return any(
        (is_web and last_word(node) in ("request", *HANDLER_METHODS))
        or (isinstance(node, ast.Call) and reply_from(module, node))
        for node in walk(function)
    )


def is_from_request(taint: Taint) -> bool:
    source = input_of(taint)
    return source is not None and source.trust > Trust.LOCAL


def is_from_self(taint: Taint) -> bool:
    return getattr(taint.origin.node, "arg", "") in RECEIVERS


def function_of(taint: Taint) -> Function | None:
    """Return the function whose parameter a value is."""
    module, node = taint.origin
    spec = module.source.parent(node) if isinstance(node, ast.arg) else None
    owner = module.source.parent(spec) if spec else None
    return owner if isinstance(owner, FUNCTIONS) else None


def _from_request(part: tuple[str, ...], fields: frozenset[str]) -> UntrustedInput | None:
    if not part or (field := part[0].removeprefix(".")) not in fields:
        return None
    key = next((step[1:-1] for step in part[1:2] if step.startswith("[")), "")
    # The server fills the rest of Django's META.
    if field == "META" and not key.startswith(("HTTP_", "QUERY_", "PATH_")):
        return None
    shown = f"request.{field}[{key!r}]" if key else f"request.{field}"
    # An upload is a stream, and Django keeps only the last component of its name.
    is_stream = field in ("files", "FILES", "stream") and ".filename" not in part
    marks = Mark.PATH_SAFE if is_stream else Mark.NONE
    return UntrustedInput(Trust.PROVEN, key or field, f"`{shown}`", marks, "client")


def _names_request(module: Module, declared: ast.expr | None) -> bool:
    names = (form.name for form in annotation(module, declared)) if declared else ()
    return any(
        x.endswith(("Request", ".WebSocket")) and x.partition(".")[0] in web_frameworks(module)
        for x in names
    )


def _declarations(module: Module, *nodes: ast.AST | None) -> list[Located]:
    """Return annotations and defaults, with what any aliases among them stand for."""
    found = [Located(module, node) for node in nodes if node]
    aliases = (resolve(*place) for place in found)
    return found + [x for x in aliases if isinstance(x, Located) and isinstance(x.node, ast.expr)]


def _is_injected(module: Module, function: Function, parameter: ast.arg) -> bool:
    if isinstance(parameter.annotation, ast.Name | ast.Attribute):
        # A type from another library may be an alias that carries a dependency.
        kind = resolve(module, parameter.annotation) or ""
        if isinstance(kind, str) and not kind.startswith(_SENT_TYPES):
            return True
    places = _declarations(module, parameter.annotation, defaults(function).get(parameter.arg))
    return any(
        (called_name(home, node) or "").endswith((".Depends", ".Security"))
        for home, place in places
        for node in walk(place)
    )


def _declared_safety(
    module: Module, function: Function, parameter: ast.arg, part: tuple[str, ...]
) -> Mark:
    """Return what the type, or a pattern declared beside it, makes of a parameter or its field."""
    declared, default = parameter.annotation, defaults(function).get(parameter.arg)
    if declared and _is_plain(annotation(module, declared)):
        return Mark.SAFE
    for step in part:
        if declared and step.startswith(".") and (field := _field(module, declared, step[1:])):
            module, declared, default = field[0], field[1].annotation, field[1].value
            if _has_validator(module, field[1], step[1:]):
                return Mark.DOUBTED
    if part[:1] == (".file",):
        return Mark.PATH_SAFE
    if declared and _is_plain(annotation(module, declared)):
        return Mark.SAFE
    for home, place in _declarations(module, declared, default):
        for node in walk(place):
            if isinstance(node, ast.keyword) and node.arg in ("pattern", "regex"):
                pattern = constant(home, node.value)
                if not isinstance(pattern, str):
                    return Mark.DOUBTED
                if pattern.startswith("^") and pattern.endswith("$"):
                    return safety_of_match(pattern)
    return Mark.NONE


def _has_validator(module: Module, field: ast.AnnAssign, name: str) -> bool:
    members = getattr(module.source.parent(field), "body", ())
    return any(
        "validator" in words_in(last_word(decorator))
        and (not decorator.args or not {name, "*"}.isdisjoint(names_in(*decorator.args)))
        for member in members
        for decorator in getattr(member, "decorator_list", ())
        if isinstance(decorator, ast.Call)
    )


def _field(module: Module, declared: ast.expr, name: str) -> tuple[Module, ast.AnnAssign] | None:
    models = (x.cls for x in annotated(module, declared) if isinstance(x, Instance))
    for owner in (cls for model in models for cls in model.project_mro):
        for binding in owner.body.get(name, ()):
            if isinstance(binding.origin, ast.AnnAssign):
                return owner.module, binding.origin
    return None


def _is_plain(forms: Annotation) -> bool:
    """Tell whether a type has no room for text of the sender's choosing."""
    return all(map(_is_plain_form, forms))


def _is_plain_form(form: Form) -> bool:
    if form.name == "..." or _PLAIN_TYPES.fullmatch(form.name.rpartition(".")[2]):
        return True
    if form.arguments or not form.head:
        return bool(form.arguments) and all(map(_is_plain, form.arguments))
    match resolve(*form.head) or form.head:
        case Located(home, ast.ClassDef() as node):
            return Class(home, node).is_enum
        case Located(_, ast.Call() as made):
            return bool(_PLAIN_TYPES.fullmatch(last_word(made)))
    return False
