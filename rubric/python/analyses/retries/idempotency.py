"""Whether a request carries a key by which the server can recognise a repeat."""

import ast
import re
from collections.abc import Iterable, Iterator

from rubric.facts import idempotency
from rubric.facts.idempotency import names_key
from rubric.facts.retries import UNSAFE_METHODS, Key
from rubric.model.context import memoized
from rubric.python.analyses.retries.arguments import GivenPairs, passed
from rubric.python.analyses.retries.description import Request
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.values import UNKNOWN, Given, origins
from rubric.python.syntax.nodes import FUNCTIONS, children, dotted, walk

_MOST_NODES = 400


def key_of(request: Request, given: Given, entered: Iterable[Located] = ()) -> Key:
    """Return `stable` for any key: whether it is made anew is for a simulation to find."""
    if request.method not in UNSAFE_METHODS:
        return "unknown"
    return _key_of(request.place.module, request, tuple(given.items()), frozenset(entered))


@memoized
def _key_of(
    module: Module, request: Request, pairs: GivenPairs, entered: frozenset[Located]
) -> Key:
    call, given = request.place.node, dict(pairs)
    assert isinstance(call, ast.Call)
    sent = [Located(module, node) for node in (*call.args, *call.keywords)]
    parts = list(_ingredients([*sent, *request.clients], given))
    names = {dotted(node) for _, node in (*parts, *_receiver(request))}
    homes = {Located(home, _scope(Located(home, node))) for home, node in (request.place, *parts)}
    edits = [x for home in {*homes, *entered} for name, x in _edits(*home) if name in names]
    for _, node in (*parts, *_ingredients(edits, given)):
        text = node.arg if isinstance(node, ast.keyword) else getattr(node, "value", None)
        if names_key(text):
            return "stable"
    is_hidden = passed(module, call, given, "headers") is UNKNOWN
    if is_hidden or any(_is_callers_headers(node) for _, node in parts):
        return "stable" if _makes_keys(module) else "unknown"
    return "missing"


@memoized
def _makes_keys(module: Module) -> bool:
    """Tell whether the module's code, and not just its prose, has an idempotency key."""
    source = module.source
    texts = [x.value for x in source.nodes(ast.Constant)] + [x.id for x in source.nodes(ast.Name)]
    texts += [x.attr for x in source.nodes(ast.Attribute)]
    return any(names_key(text) and "idempoten" in str(text).lower() for text in texts)


def only_reads(request: Request, sender: str) -> bool | None:
    """Tell whether a POST only asks or computes, by its URL and its sender. None means perhaps."""
    module, call = request.place
    assert isinstance(call, ast.Call)
    target = [Located(module, node) for node in call.args[:2]]
    texts = [getattr(node, "value", None) for _, node in _ingredients(target, {})]
    return idempotency.only_reads(sender, (x for x in texts if isinstance(x, str)))


def _receiver(request: Request) -> list[Located]:
    sender = getattr(request.place.node, "func", None)
    return (
        [Located(request.place.module, sender.value)] if isinstance(sender, ast.Attribute) else []
    )


def _scope(place: Located) -> ast.AST:
    source = place.module.source
    function = source.enclosing_function(place.node)
    return source.enclosing_class(place.node) or function or place.node


@memoized
def _edits(module: Module, holder: ast.AST) -> list[tuple[str, Located]]:
    """Return what `headers[name] = ...` or `headers.update(...)` puts into each variable."""
    found = []
    for node in walk(holder) if isinstance(holder, (*FUNCTIONS, ast.ClassDef)) else ():
        match node:
            case ast.Subscript(ctx=ast.Store(), value=owner, slice=key):
                added: list[ast.AST] = [key]
            case ast.Call(
                func=ast.Attribute(value=owner, attr="update" | "setdefault" | "add_header")
            ):
                added = [*node.args, *node.keywords]
            case _:
                continue
        if name := dotted(owner):
            names = {name, name.removesuffix(".headers")}
            found += [(x, Located(module, part)) for x in names for part in added]
    return found


def _ingredients(roots: list[Located], given: Given) -> Iterator[Located]:
    """Yield the nodes that these expressions are made of, through variables and helpers."""
    pending = list(roots)
    seen: set[Located] = set()
    while pending and len(seen) < _MOST_NODES:
        if (place := pending.pop()) in seen or isinstance(place.node, ast.stmt):
            continue
        seen.add(place)
        yield place
        pending += [Located(place.module, child) for child in children(place.node)]
        if isinstance(place.node, ast.Name | ast.Attribute | ast.Call):
            pending += origins(*place, given)


def _is_callers_headers(node: ast.AST) -> bool:
    return isinstance(node, ast.arg) and bool(re.search(r"headers?$|^kw|kw(?:args|ds)?$", node.arg))
