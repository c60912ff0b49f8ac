"""The whole paths that a module's routes answer, through the routers that they are mounted on."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.project import Located, Module, Project
from rubric.python.semantic.resolution import called_name, imported
from rubric.python.semantic.routes import Route, routes_in
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import argument, last_word

UNREAD = "\N{HORIZONTAL ELLIPSIS}"
"""Stands for a part of a path that is computed."""
FIELD = "{}"
MOUNTING_WORDS = ("include_router", "register_blueprint", "include")

_ROUTERS = ("APIRouter", "Blueprint")
_FIELD = regex(r"\(\?P<\w+>[^()]*\)|<[^<>]*>|\{[^{}]*\}")
_DEEPEST = 5


class Url(NamedTuple):
    path: str
    """With `{}` for each field, and no final slash."""
    route: Route
    through: tuple[Located, ...]
    """The routers and the mounting calls that give it its prefix."""


class _Mount(NamedTuple):
    call: Located
    prefix: str | None
    parent: Located


def urls_in(module: Module) -> list[Url]:
    return [
        Url(normal_path(f"{prefix}/{route.pattern.lstrip('^')}"), route, through)
        for route in routes_in(module)
        for prefix, through in _prefixes(router_of(route.place), _DEEPEST)
    ]


def normal_path(pattern: str) -> str:
    parts = _FIELD.sub(FIELD, pattern).removesuffix("$").replace("/?", "/").split("/")
    return "/" + "/".join(filter(None, parts))


def router_of(registration: Located) -> Located:
    """Return what makes the object that a call registers on. Django's tables are their modules."""
    module, call = registration
    assert isinstance(call, ast.Call)
    if isinstance(call.func, ast.Attribute) and not called_name(module, call):
        return origins(module, call.func.value)[0]
    return Located(module, module.source.tree)


def _prefixes(router: Located, depth: int) -> Iterator[tuple[str, tuple[Located, ...]]]:
    module, node = router
    own = _prefix_in(router) or ""
    known, has_unread = mounts(module.project)
    for mount in known.get(router, ()) if depth else ():
        # Flask lets the prefix that a blueprint is registered with replace its own.
        is_replaced = last_word(node) == "Blueprint" and mount.prefix is not None
        inner = f"{mount.prefix or ''}/{'' if is_replaced else own}"
        for outer, through in _prefixes(mount.parent, depth - 1):
            yield f"{outer}/{inner}", (router, mount.call, *through)
    if router in known:
        return
    is_router = isinstance(node, ast.Call) and last_word(node) in _ROUTERS
    if isinstance(node, ast.Module) or (called_name(module, node) and not is_router):
        yield own, ()
    elif not is_router or has_unread or not _makes_application(module.project):
        yield f"{UNREAD}/{own}", (router,)


def _makes_application(project: Project) -> bool:
    """Otherwise its routers are for others to mount."""
    return any(project.index.has_match(name, r"WORD\(") for name in ("FastAPI", "Flask", "Quart"))


def _prefix_in(place: Located) -> str | None:
    module, call = place
    if not isinstance(call, ast.Call):
        return None
    given = argument(call, None, "prefix") or argument(call, None, "url_prefix")
    return _text_of(module, given) if given else None


def _text_of(module: Module, node: ast.expr) -> str:
    """A prefix that is a setting is taken at its default."""
    values = (constant(*origin) for origin in origins(module, node))
    return next((value for value in values if isinstance(value, str)), UNREAD)


@memoized
def mounts(project: Project) -> tuple[dict[Located, list[_Mount]], bool]:
    """Return the calls that mount each router, and whether one mounts what cannot be followed."""
    found: dict[Located, list[_Mount]] = {}
    has_unread = False
    words = ("include_router", "register_blueprint", "urlpatterns")
    for module in dict.fromkeys(x for word in words for x in project.mentioning(word)):
        for call in module.source.nodes(ast.Call) if not module.is_test else ():
            if last_word(call) not in MOUNTING_WORDS or not call.args:
                continue
            here, entry = Located(module, call), module.source.parent(call)
            if last_word(call) != "include":
                routers = origins(module, call.args[0])
                has_unread |= not all(last_word(x.node) in _ROUTERS for x in routers)
                mount = _Mount(here, _prefix_in(here), router_of(here))
            elif called_name(module, call) and isinstance(entry, ast.Call) and entry.args:
                routers = _included(module, call.args[0])
                prefix = _text_of(module, entry.args[0]).lstrip("^")
                mount = _Mount(Located(module, entry), prefix, Located(module, module.source.tree))
            else:
                continue
            for router in routers:
                found.setdefault(router, []).append(mount)
    return found, has_unread


def _included(module: Module, given: ast.expr) -> list[Located]:
    match given.elts[0] if isinstance(given, ast.Tuple) and given.elts else given:
        case ast.Constant(str(name)):
            home = imported(module, name)
            return [Located(home, home.source.tree)] if isinstance(home, Module) else []
        case ast.Attribute(router, "urls") if not resolve(module, given):
            return origins(module, router)
        case named:
            found = resolve(module, named)
            return [found] if isinstance(found, Located) else []
