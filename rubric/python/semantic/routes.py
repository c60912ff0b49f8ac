"""Which functions a web framework calls, and for which URLs and methods."""

import ast
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.modules.statements import libraries_among, uses_library
from rubric.python.semantic.project import Located, Module, Project
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import FUNCTIONS, Function, argument, last_word, parameters, walk
from rubric.python.syntax.source import Source

_FRAMEWORKS = frozenset(
    (
        *("flask", "quart", "bottle", "sanic", "werkzeug", "tornado", "falcon", "pyramid"),
        *("django", "rest_framework", "ninja", "fastapi", "starlette", "litestar", "aiohttp"),
    )
)
VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_ROUTE_METHODS = (*VERBS, "route", "api_route", "websocket")
_ADDING_METHODS = ("add_url_rule", "add_api_route", "add_route", *(f"add_{x}" for x in VERBS))
_TABLE_MODULES = ("django.urls.", "django.conf.urls.", "starlette.routing.", "aiohttp.web.")
_ENTRY_MAKERS = ("path", "re_path", "url", "Route", *VERBS)
_DECORATOR = regex(r"@\w")
_ROUTING = regex(r"@\w|" + "|".join(rf"{x}\(" for x in (*_ADDING_METHODS, *_ENTRY_MAKERS)))


class Route(NamedTuple):
    pattern: str
    """As it is registered, without the prefix of its router."""
    place: Located
    """The decorator or call that registers it."""

    @property
    def methods(self) -> frozenset[str]:
        """In capitals. Empty means that the registration leaves them open."""
        module, call = self.place
        if (word := last_word(call).removeprefix("add_")) in (*VERBS, "websocket"):
            return frozenset([word.upper()])
        assert isinstance(call, ast.Call)
        if given := argument(call, None, "methods") or argument(call, None, "method"):
            listed = constant(module, given)
            names = listed if isinstance(listed, tuple) else (listed,)
            return frozenset(name.upper() for name in names if isinstance(name, str))
        return frozenset(["GET"] if last_word(call) in ("route", "api_route") else ())


@memoized
def web_frameworks(module: Module) -> frozenset[str]:
    """Return the web frameworks that a module imports, or takes its application from."""
    source = module.source
    imported = set(libraries_among(source, _FRAMEWORKS))
    for decorator in _route_decorators_in(source):
        assert isinstance(decorator.func, ast.Attribute)
        imported |= {called_name(*owner) or "" for owner in origins(module, decorator.func.value)}
    return _FRAMEWORKS & {name.partition(".")[0] for name in imported}


def route_decorators(function: Function) -> list[ast.Call]:
    """Return the decorators that have the form of a route, whatever their pattern."""
    return [
        decorator
        for decorator in function.decorator_list
        if isinstance(decorator, ast.Call) and getattr(decorator.func, "attr", "") in _ROUTE_METHODS
    ]


@memoized
def routes_of(module: Module, function: Function) -> list[Route]:
    """Return the routes that lead to a function, by its decorators or by a table of URLs."""
    found = [
        Route(text, Located(module, decorator))
        for decorator in route_decorators(function)
        if (pattern := argument(decorator, 0, "path"))
        and isinstance(text := constant(module, pattern), str)
        and text[:1] in "/<{"
    ]
    owner = module.source.parent(function)
    if found or (isinstance(owner, ast.ClassDef) and function.name not in VERBS):
        return found
    view = owner if isinstance(owner, ast.ClassDef) else function
    tables: tuple[str, ...] = ("urlpatterns",) if has_django_signature(module, function) else ()
    if not tables and "flask" in web_frameworks(module):
        tables = ("add_url_rule", "add_resource")
    return [
        route
        for table in tables
        for name, route in _url_table(module.project, table).get(view.name, ())
        if resolve(*name) == Located(module, view)
    ]


@memoized
def routes_in(module: Module) -> list[Route]:
    """Return the routes that a module registers, wherever their functions are."""
    source = module.source
    decorators = set(_route_decorators_in(source))
    is_web = uses_library(source, *_FRAMEWORKS)
    return [
        Route(text, Located(module, call))
        for call in (source.nodes_near(ast.Call, sign=_ROUTING) if is_web or decorators else ())
        if call in decorators or _is_table_entry(module, call)
        if (pattern := argument(call, 0, "path") or argument(call, None, "rule"))
        and isinstance(text := constant(module, pattern), str)
        and (text[:1] in "/<{" or call not in decorators)
    ]


def _route_decorators_in(source: Source) -> list[ast.Call]:
    near = source.nodes_near(*FUNCTIONS, sign=_DECORATOR)
    return [x for node in near if isinstance(node, FUNCTIONS) for x in route_decorators(node)]


def _is_table_entry(module: Module, call: ast.Call) -> bool:
    word = last_word(call)
    if word in _ADDING_METHODS:
        return bool(call.args) and str(constant(module, call.args[0])).startswith("/")
    if word not in _ENTRY_MAKERS or len(call.args) < 2:
        return False
    is_entry = (called_name(module, call) or "").startswith(_TABLE_MODULES)
    return is_entry and last_word(call.args[1]) != "include"


def has_django_signature(module: Module, function: Function) -> bool:
    """Tell whether Django could call a function as a view, whether or not a URL leads to it."""
    is_method = isinstance(module.source.parent(function), ast.ClassDef)
    return (
        (not is_method or function.name in VERBS)
        and "request" in [parameter.arg for parameter in parameters(function)[:2]]
        and not web_frameworks(module).isdisjoint(("django", "rest_framework"))
    )


@memoized
def _url_table(project: Project, word: str) -> dict[str, list[tuple[Located, Route]]]:
    """Map each name that stands beside a pattern, as in `path("<int:pk>/", view)`, to both."""
    found: dict[str, list[tuple[Located, Route]]] = {}
    for home in (module for module in project.mentioning(word) if not module.is_test):
        for call in home.source.nodes(ast.Call):
            texts = [str(x.value) for x in call.args if isinstance(x, ast.Constant)]
            is_entry = texts and getattr(call.func, "attr", "") in (word, "path", "re_path", "")
            for node in walk(call) if is_entry else ():
                if name := getattr(node, "id", "") or getattr(node, "attr", ""):
                    route = Route(texts[0], Located(home, call))
                    found.setdefault(name, []).append((Located(home, node), route))
    return found
