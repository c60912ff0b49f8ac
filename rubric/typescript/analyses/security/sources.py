"""Which values come from outside the program, and how sure that is."""

from typing import Literal, NamedTuple

from rubric.facts.weaknesses import Trust, vocabulary
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.taint import Steps, Taint
from rubric.typescript.semantic.values import origin
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import FUNCTIONS, STRINGS, Node


class UntrustedInput(NamedTuple):
    trust: Trust
    name: str
    """A word for the value, which is the end of a finding's subject."""
    description: str
    sender: Literal["caller", "client", "browser", "server", "tool"] = "caller"


OUTSIDE_SIGN = regex(
    r"\b(?:req|request|ctx)\.|\b(?:location|document)\.[shU]|[pP]arams\b|\bfetch\(|axios|[tT]ool\(|CallTool"
    r"|@(?:Query|Body|Param)|(?:String|path)Parameters|Request\b|\(.connection\b"
)
"""A file with none of these reads nothing from outside."""
_ADDRESSES = vocabulary("url originalUrl path nextUrl")
_FIELDS = _ADDRESSES | vocabulary(
    "query params body headers cookies payload querystring searchParams file files get() header()"
    " json() text() formData() query() queries() param() parseBody() queryStringParameters"
    " pathParameters"
)
# A parser of uploads chooses the rest itself.
_OF_UPLOADS = ("originalname", "name")
_ROUTES = vocabulary("get post put patch delete all use options head")
_HANDLERS = vocabulary("GET POST PUT PATCH DELETE loader action load getServerSideProps")
_REQUEST_TYPES = regex(
    r"(?:\w+\.)?(?:(?:Next(?:Api)?|Fastify|Express|Auth\w*|Vercel)?Request|IncomingMessage"
    r"|APIGatewayProxyEvent\w*)\b"
)
_USUAL = (("query",), ("body",), ("params",))
_REPLIES = ("res", "response", "reply", "_res", "next")
_DECORATORS = ("Query", "Body", "Param", "Headers")
_TOOL_CALLS = ("tool", "registerTool", "addTool", "defineTool")
_CONSTRAINT = regex(
    r"\b(?:number|int|integer|boolean|enum|nativeEnum|literal|uuid|cuid|regex|pattern|refine"
    r"|transform|date|datetime)\b"
)
_PROSE = regex(r"""\.describe\([\s\S]*|description:.*""")
PAGE_GLOBALS = {
    "location": ("search", "hash", "href"),
    "document": ("URL", "documentURI", "referrer"),
}
PAGE_HOOKS = ("useSearchParams", "useParams")


def input_of(taint: Taint) -> UntrustedInput | None:
    """Say what a value is, leaving the task aside. None means that it is trusted."""
    node, part = taint.origin, taint.part
    name = next((x for x in reversed(part) if x.isidentifier()), "")
    if node.kind == "Identifier" or (node.expression and node.expression.text in PAGE_HOOKS):
        return UntrustedInput(Trust.PROVEN, name or "address", "the page's address", "browser")
    if node.kind == "CallExpression":
        is_body = part[:1] in (("json()",), ("text()",), ("data",))
        reply = UntrustedInput(Trust.LIKELY, name or "reply", "a server's reply", "server")
        return reply if is_body else None
    function, name = node.holder, name or node.label
    if any(x.expression and x.code[1:].startswith(_DECORATORS) for x in node.modifiers):
        is_piped = any(x.expression and x.expression.arguments[1:] for x in node.modifiers)
        trust = Trust.LIKELY if part else Trust.PROVEN
        return None if is_piped else UntrustedInput(trust, name, _called("value", name), "client")
    if (steps := _within_request(node, part)) is not None:
        return _from_request(function, steps)
    if registration := _tool_registration(node, part):
        tool = UntrustedInput(Trust.LIKELY, name, f"the tool argument `{name}`", "tool")
        return None if is_constrained(registration.arguments, name) else tool
    if any(step.endswith("()") for step in part):
        return None
    if _is_message(node):
        # Like a tool, a socket that takes a whole command or path exists to do so.
        return UntrustedInput(Trust.LIKELY, name, f"`{name}` in a client's message", "tool")
    shown = ".".join(filter(None, (node.label, *part)))
    return UntrustedInput(Trust.LOCAL, name, f"the parameter `{shown}`") if shown else None


def _called(kind: str, name: str) -> str:
    return f"the request's {kind} `{name}`"


def _from_request(function: Node, steps: Steps) -> UntrustedInput | None:
    if not steps or steps[0] not in _FIELDS:
        return None
    if steps[0] in ("file", "files") and (len(steps) < 2 or steps[-1] not in _OF_UPLOADS):
        return None
    name = next((x for x in reversed(steps) if x.isidentifier()), steps[0].removesuffix("()"))
    route = function.holder
    checks = [x for x in route.arguments if x is not function] if _is_route(route) else []
    if is_constrained(checks, name) or any(map(_validates, checks)):
        return None
    is_whole = name in _FIELDS or f"{name}()" in _FIELDS
    description = f"the request's `{name}`" if is_whole else _called("value", name)
    return UntrustedInput(Trust.PROVEN, name, description, "client")


def _validates(middleware: Node) -> bool:
    code = middleware.code.lower() if middleware.kind not in (*STRINGS, *FUNCTIONS) else ""
    return any(word in code for word in ("valid", "sanitiz", "celebrate"))


def is_own_address(taint: Taint) -> bool:
    """It says where the request went to, and is none of its parameters."""
    return not _ADDRESSES.isdisjoint(taint.part[-1:]) and _FIELDS.isdisjoint(taint.part[-2:-1])


def _within_request(parameter: Node, part: Steps) -> Steps | None:
    """Return the steps that a value lies below a request, if this parameter holds one."""
    function, name = parameter.holder, parameter.label
    names = [x.label for x in function.parameters]
    is_first = function.parameters[0] is parameter
    is_handler = function.label in _HANDLERS or _is_route(function.holder)
    annotation = parameter.type.code if parameter.type else ""
    is_context = is_handler or (
        name in ("c", "ctx") and (not annotation or "Context" in annotation)
    )
    if is_context and part[:1] in (("req",), ("request",)):
        return part[1:]
    if function.label in _HANDLERS and part[:1] in (("params",), ("url",), ("query",)):
        return part
    if part[:1] in (("searchParams",), ("params",)) and "/page." in parameter.path:
        return part
    if part[:1] in (("queryStringParameters",), ("pathParameters",)):
        return part
    is_request = (
        (is_first and _is_route(function.holder))
        or bool(_REQUEST_TYPES.match(annotation))
        or (name in ("req", "request") and (is_handler or not {*names}.isdisjoint(_REPLIES)))
        or (name in ("req", "ctx") and annotation[:1] in ("", "{") and part[:1] in _USUAL)
        or (name == "ctx" and is_context and "koa" in parameter.source.text)
    )
    return part if is_request else None


def _is_route(call: Node) -> bool:
    if call.kind != "CallExpression" or not call.arguments:
        return False
    word, first = call.expression.label, call.arguments[0]
    is_path = first.kind in STRINGS and first.text.startswith(("/", "*"))
    return word == "createServer" or (word in _ROUTES and (is_path or _follows_route(call)))


def _follows_route(call: Node) -> bool:
    """As in `router.route("/films").get(list).post(add)`."""
    earlier = call.expression.expression
    if not earlier or earlier.kind != "CallExpression":
        return False
    return earlier.expression.label == "route" or _follows_route(earlier)


def _is_message(parameter: Node) -> bool:
    """Tell whether it is what a client sends over a socket that a server has accepted."""
    call = parameter.holder.holder
    if _event_of(call) in ("", "close", "error", "disconnect"):
        return False
    socket = binding(call.expression.expression)
    is_first = parameter.holder.parameters[0] is parameter
    return bool(is_first and socket and _event_of(socket.holder.holder) == "connection")


def _event_of(call: Node) -> str:
    is_listener = call.kind == "CallExpression" and call.expression.label in ("on", "once")
    return (
        call.arguments[0].text
        if is_listener and call.expression.expression and call.arguments
        else ""
    )


def _tool_registration(parameter: Node, part: Steps) -> Node | None:
    """Return the call that offers a function to a model, if it fills this parameter."""
    function = parameter.holder
    call = function.holder
    if function.label in ("execute", "handler"):
        call = function.enclosing("CallExpression") or call
    if call.kind != "CallExpression" or function.parameters[0] is not parameter:
        return None
    is_dispatch = call.expression.label == "setRequestHandler" and "arguments" in part[:2]
    return call if is_dispatch or call.expression.label in _TOOL_CALLS else None


def is_constrained(schemas: list[Node], key: str) -> bool | None:
    """Tell whether a schema allows less than any text for a key. None if it is not in sight."""
    for schema in (x for x in schemas if x.kind not in FUNCTIONS):
        named = (origin(x) for x in schema.walk("Identifier", into_functions=False))
        for whole in (schema, *named) if schema.kind != "Identifier" else named:
            for entry in whole.walk("PropertyAssignment", into_functions=False):
                if entry.label == key:
                    rule = origin(entry.initializer).code
                    return "string" not in rule or bool(_CONSTRAINT.search(_PROSE.sub("", rule)))
    return None
