"""The calls that send text to a browser as HTML, redirect one, or fetch a URL."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.facts.weaknesses import vocabulary
from rubric.python.analyses.security.sanitisers import MARKUP_TYPES, names
from rubric.python.analyses.security.senders import HTTP_VERBS, in_http_handler, is_http_request
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.routes import routes_of, web_frameworks
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import Function, argument, dotted, last_word, returned_values, walk

VOUCHERS = MARKUP_TYPES | {"django.utils.html.format_html"}
"""These tell a template that their text needs no escaping."""
_HTML_UNLESS_TOLD = frozenset().union(
    names("django.http", "HttpResponse HttpResponseBadRequest HttpResponseNotFound"),
    names("django.http", "HttpResponseForbidden HttpResponseServerError"),
    *(names(owner, "Response make_response") for owner in ("flask", "quart")),
    names("fastapi.responses", "HTMLResponse") | names("starlette.responses", "HTMLResponse"),
    ("sanic.html", "sanic.response.html"),
)
_HTML_IF_TOLD = frozenset(
    f"{owner}.Response"
    for owner in ("aiohttp.web", "fastapi", "fastapi.responses", "starlette.responses", "litestar")
)
_REDIRECTS = frozenset().union(
    (f"{owner}.redirect" for owner in ("flask", "quart", "bottle", "django.shortcuts", "sanic")),
    names("django.http", "HttpResponseRedirect HttpResponsePermanentRedirect"),
    (f"{owner}.responses.RedirectResponse" for owner in ("fastapi", "starlette")),
    names("aiohttp.web", "HTTPFound HTTPSeeOther") | {"werkzeug.utils.redirect"},
)
_FETCHES = names("urllib.request", "urlopen urlretrieve") | {"feedparser.parse"}
_RETURNS_HTML = vocabulary("flask quart bottle")
WEB_FUNCTIONS = VOUCHERS | _HTML_UNLESS_TOLD | _HTML_IF_TOLD | _REDIRECTS | _FETCHES
WEB_METHODS = HTTP_VERBS | {"write", "finish", "redirect"}


class WebSink(NamedTuple):
    kind: Literal["html", "url", "redirect"]
    value: ast.expr


def web_sink(module: Module, call: ast.Call) -> WebSink | None:
    name, word = called_name(module, call), last_word(call)
    if name in _FETCHES or is_http_request(module, call):
        url = argument(call, int(word in ("request", "stream")), "url")
        return WebSink("url", url) if url else None
    in_handler = dotted(call.func) == f"self.{word}" and uses_library(module.source, "tornado")
    if name in _REDIRECTS or (in_handler and word == "redirect"):
        target = _first(call, "url", "location", "to")
        return WebSink("redirect", target) if target else None
    is_html = name in VOUCHERS or (in_handler and word in ("write", "finish"))
    if dotted(call.func) == "self.wfile.write" and in_http_handler(module, call):
        is_html = _announces_html(module, call)
    if name in _HTML_UNLESS_TOLD or name in _HTML_IF_TOLD:
        declared = (argument(call, None, x) for x in ("content_type", "mimetype", "media_type"))
        kinds = [str(constant(module, value)) for value in declared if value]
        is_html = "html" in kinds[0] if kinds else name in _HTML_UNLESS_TOLD
        is_html &= not _sets_content_type(module, call)
    text = _first(call, "content", "text", "body", "response") if is_html else None
    return WebSink("html", text) if text else None


def _first(call: ast.Call, *keywords: str) -> ast.expr | None:
    return next(filter(None, (argument(call, 0, keyword) for keyword in keywords)), None)


def _announces_html(module: Module, node: ast.AST) -> bool:
    texts = walk(module.source.enclosing_function(node) or node)
    return any(isinstance(x, ast.Constant) and str(x.value).startswith("text/html") for x in texts)


def _sets_content_type(module: Module, node: ast.AST) -> bool:
    for inner in walk(module.source.enclosing_function(node) or node):
        match inner:
            case ast.Constant(value=str(text)) if text.lower() == "content-type":
                return True
            case ast.Attribute(attr="mimetype" | "content_type", ctx=ast.Store()):
                return True
    return False


def returned_pages(module: Module, function: Function) -> Iterator[ast.expr]:
    """Yield what a view returns, where its framework serves a string as HTML."""
    if not (web_frameworks(module) and (routes := routes_of(module, function))):
        return
    options = (x for route in routes for x in getattr(route.place.node, "keywords", ()))
    is_declared = any(last_word(option.value) == "HTMLResponse" for option in options)
    if is_declared or not _RETURNS_HTML.isdisjoint(web_frameworks(module)):
        for value in returned_values(function):
            if not _sets_content_type(module, value):
                yield value.elts[0] if isinstance(value, ast.Tuple) and value.elts else value
