"""The HTTP clients: which calls send a request, and what each gives or throws."""

from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.idempotency import names_key
from rubric.facts.retries import DROPPED, REFUSED, TIMED_OUT, Key, Outcome
from rubric.model.patterns import regex
from rubric.typescript.analyses.retries.values import (
    Promise,
    Record,
    Status,
    Trait,
    Unknown,
    Value,
    member,
    merged,
    traits_of,
    truth,
)
from rubric.typescript.semantic.resolution import called_name, callee
from rubric.typescript.semantic.values import origin
from rubric.typescript.syntax.nodes import Node

_FETCH = regex(r"fetch|(?:undici|node-fetch|cross-fetch)\.fetch|(?:node|cross|isomorphic)-fetch")
_INJECTED_FETCH = regex(r"[_#]?fetch(?:Impl\w*|Fn)?")
_CLIENT = regex(
    r"(axios|got|ky)(?:\.(?:create|extend|AxiosInstance|Got|KyInstance)\(\))*"
    r"(?:\.(get|post|put|patch|delete|head|options|request))?"
    r"|(undici)(?:\.(?:Client|Pool|Agent)\(\))?\.(request)"
)
_WITH_BODY = ("post", "put", "patch")
_TIME_LIMITS = ("signal", "timeout", "cancelToken", "headersTimeout", "dispatcher")
_CODES = {DROPPED: "ECONNRESET", REFUSED: "ECONNREFUSED", TIMED_OUT: "ETIMEDOUT"}
FAILURE = Unknown("failure", Trait.FAILURE)


class Client(NamedTuple):
    library: str
    verb: str = ""


class Sent(NamedTuple):
    """A request, with the values that one run gave it."""

    call: Node
    library: str
    url: Value
    options: Record
    """Its own, over those of its client."""

    @property
    def method(self) -> str | None:
        method = member(self.options, "method") or "GET"
        return method.upper() if isinstance(method, str) else None

    @property
    def has_timeout(self) -> bool | None:
        given = self.options.members
        is_default = self.library in ("ky", "undici") and "timeout" not in given
        is_set = any(truth(given.get(name)) is not False for name in _TIME_LIMITS)
        return is_default or is_set or (None if self.options.rest else False)

    @property
    def key(self) -> Key:
        for name, value in _entries(self.options):
            if names_key(name) or names_key(value):
                is_fresh = Trait.FRESH in traits_of(value) and "idempoten" in name.lower()
                return "fresh" if is_fresh else "stable"
        headers = member(self.options, "headers")
        return "unknown" if merged(headers).rest else "missing"

    def raises(self, status: int) -> bool | None:
        if self.library == "axios":
            is_set = "validateStatus" in self.options.members
            return status >= 400 and (None if is_set else True)
        is_on = self.options.members.get("throwHttpErrors") is not False
        return status >= 400 and self.library in ("got", "ky") and is_on


def client_of(call: Node) -> Client | None:
    name = (call.kind == "CallExpression" and called_name(call)) or ""
    if found := _CLIENT.fullmatch(name):
        return Client(found[1] or found[3], found[2] or "")
    label, owner = call.expression.bare.label, call.expression.expression
    # `repository.fetch()` is any method at all.
    is_a_method = label == "fetch" and owner and owner.kind != "ThisKeyword"
    is_injected = _INJECTED_FETCH.fullmatch(label) and call.arguments and not is_a_method
    return Client("fetch") if _FETCH.fullmatch(name) or (is_injected and not callee(call)) else None


def is_interceptor(function: Node, of: Node | None = None) -> bool:
    """Tell whether an axios client calls a function with each of its failures."""
    call, client = function.holder, of.label if of else ""
    is_second = call.kind == "CallExpression" and call.arguments[1:] == [function]
    return is_second and call.expression.code.endswith(f"{client}.interceptors.response.use")


def makers_of(client: Node) -> list[Node]:
    """Return the `create` and `extend` calls that a client comes from, or else its bare name."""
    found = [origin(client)]
    for made in found:
        # A variable may be extended from itself, and `create` may be imported by itself.
        base = made.expression.expression if is_maker(made) else None
        found += [origin(base)] if base and origin(base) not in found else []
    return found


def is_maker(node: Node) -> bool:
    return node.kind == "CallExpression" and node.expression.label in ("create", "extend")


def receiver_of(call: Node) -> Node:
    function: Node = call.expression.bare
    is_method = function.expression and function.expression.kind != "ThisKeyword"
    return function.expression if is_method else function


def sent_by(call: Node, client: Client, given: list[Value], defaults: list[Value]) -> Sent:
    url, *rest = given or [None]
    if isinstance(url, Record):
        url, rest = member(url, "url"), [url, *rest]
    elif client.library == "axios" and client.verb in _WITH_BODY and rest:
        rest = [Record({"data": rest[0]}), *rest[1:]]
    elif isinstance(url, Unknown) and not rest and _may_be_whole(call, client):
        rest = [url]
    verb = {"method": client.verb} if client.verb not in ("", "request") else {}
    return Sent(call, client.library, url, merged(*defaults, *rest, Record({**verb})))


def answer(sent: Sent, outcome: Outcome, *, raises: bool) -> Promise:
    """Return how a request settles. Members that a library surely lacks are None."""
    library = sent.library
    lacking: dict[str, Value] = dict.fromkeys(("status", "statusCode", "response", "isAxiosError"))
    if library == "axios":
        config = Record({"method": sent.method.lower()} if sent.method else {}, Unknown("config"))
        lacking |= {"isAxiosError": True, "config": config, "request": Record(rest=FAILURE)}
    if not outcome.status:
        members, classes = _network_error(library, outcome)
        return Promise(Record(lacking | members, FAILURE, (*classes, "Error")), True)
    status = Status(outcome.status)
    field = "statusCode" if library in ("got", "undici") else "status"
    body = Unknown("answer", Trait.FAILURE)
    response = Record({field: status, "ok": status < 400}, body, ("Response",))
    if not raises:
        return Promise(response)
    members = {"response": response, "name": "AxiosError" if library == "axios" else "HTTPError"}
    if library == "axios":
        members |= {
            "status": status,
            "code": f"ERR_BAD_{'REQUEST' if status < 500 else 'RESPONSE'}",
        }
    classes = (members["name"], *["RequestError"] * (library == "got"), "Error")
    return Promise(Record(lacking | members, FAILURE, classes), True)


def _network_error(library: str, outcome: Outcome) -> tuple[dict[str, Value], tuple[str, ...]]:
    code, is_late = _CODES[outcome], outcome == TIMED_OUT
    if library == "axios":
        return {"name": "AxiosError", "code": "ECONNABORTED" if is_late else code}, ("AxiosError",)
    if library in ("got", "undici"):
        name = "TimeoutError" if is_late else "RequestError"
        return {"name": name, "code": code}, (name, "RequestError")
    if is_late:
        return {}, ("DOMException", "TimeoutError")
    cause = Record({"code": code}, FAILURE, ("Error",))
    return {"name": "TypeError", "cause": cause}, ("TypeError", "FetchError")


def _may_be_whole(call: Node, client: Client) -> bool:
    """A lone argument may be a `Request` or a config, and not just a URL."""
    first = origin(call.arguments[0])
    is_text = first.kind in ("TemplateExpression", "BinaryExpression")
    is_url = any(x in call.arguments[0].code.lower() for x in ("url", "uri", "endpoint", "path"))
    return client.verb in ("", "request") and not (is_text or is_url)


def _entries(value: Value, depth: int = 3) -> Iterator[tuple[str, Value]]:
    for name, inner in value.members.items() if isinstance(value, Record) and depth else ():
        yield name, inner
        yield from _entries(inner, depth - 1)
