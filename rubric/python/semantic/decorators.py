"""Tells decorators that leave a definition as it is written from those that may change it."""

import ast
import re

from rubric.model.context import memoized
from rubric.python.semantic.bindings import Binding, lookup
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import Bound, definitions, opened, qualified_name
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    dotted,
    returned_values,
    walk,
    without_call,
)

RECORD_MAKERS = frozenset(
    {
        *("dataclasses.dataclass", "pydantic.dataclasses.dataclass"),
        *(
            f"{package}.{name}"
            for package in ("attr", "attrs")
            for name in ("s", "attrs", "define", "frozen", "mutable", "dataclass")
        ),
    }
)
_HARMLESS = frozenset(
    {
        *("builtins.staticmethod", "builtins.classmethod", "abc.abstractmethod"),
        *("typing.overload", "typing.final", "typing.override", "typing.runtime_checkable"),
        *("typing.type_check_only", "typing.disjoint_base", "typing.deprecated"),
        *("warnings.deprecated", "functools.cache", "functools.lru_cache"),
        *("functools.total_ordering", "enum.unique", *RECORD_MAKERS),
    }
)
_CONTEXT_MANAGERS = ("contextlib.contextmanager", "contextlib.asynccontextmanager")
_VERBS = ("get", "post", "put", "patch", "delete")
_REGISTRARS = {
    ("typer", "Typer"): ("command", "callback"),
    ("flask", "Flask"): ("route", *_VERBS),
    ("flask", "Blueprint"): ("route", *_VERBS),
    ("fastapi", "FastAPI"): ("api_route", "websocket", *_VERBS),
    ("fastapi", "APIRouter"): ("api_route", "websocket", *_VERBS),
}
"""The methods of a package's class that take note of a function, and hand it back as it is."""


def decorator_names(module: Module, node: Function | ast.ClassDef) -> list[str]:
    return [qualified_name(module, decorator) for decorator in node.decorator_list]


def is_property(module: Module, function: Function) -> bool:
    """Projects write their own cached properties, and name them so."""
    names = decorator_names(module, function)[:1]
    return any(name.endswith((".property", ".cached_property", ".reify")) for name in names)


def is_accessor(function: Function) -> bool:
    names = (getattr(decorator, "attr", "") for decorator in function.decorator_list)
    return not {"setter", "deleter"}.isdisjoint(names)


def altering(module: Module, node: Function | ast.ClassDef) -> list[ast.expr]:
    """Return the decorators that are not known to leave a definition's members and result."""
    return [x for x in node.decorator_list if qualified_name(module, x) not in _HARMLESS]


def keeps_signature(module: Module, node: Function | ast.ClassDef) -> bool:
    return all(
        qualified_name(module, decorator) in _CONTEXT_MANAGERS
        or _only_registers(module, decorator)
        or _passes_through(module, decorator)
        for decorator in altering(module, node)
    )


def _only_registers(module: Module, decorator: ast.expr) -> bool:
    if not (isinstance(decorator, ast.Call) and isinstance(decorator.func, ast.Attribute)):
        return False
    match opened(module.project, definitions(module, decorator.func.value)):
        case [Bound(home, Binding(value=ast.Call() as made))]:
            parts = qualified_name(home, made).split(".")
            return decorator.func.attr in _REGISTRARS.get((parts[0], parts[-1]), ())
    return False


def keeps_result(module: Module, function: Function) -> bool:
    """Tell whether a call gives what the function returns. It may take other arguments."""
    return all(_hands_result_on(module, x, function) for x in altering(module, function))


def _hands_result_on(module: Module, decorator: ast.expr, function: Function) -> bool:
    if not (found := _function_behind(module, decorator)):
        return False
    home, outer = found
    is_factory = isinstance(decorator, ast.Call)
    match outer.returns, outer.args.posonlyargs + outer.args.args:
        case ast.Subscript(slice=ast.Tuple([ast.List([taken]), given])), _ if is_factory:
            return _is_same_variable(home, taken, given)
        case given, [ast.arg(annotation=ast.expr() as taken), *_] if given and not is_factory:
            return _is_same_variable(home, taken, given)
    made = _returned(home, outer) if is_factory else [outer]
    return bool(made) and all(isinstance(x, FUNCTIONS) and _relays(home, x, function) for x in made)


def _is_same_variable(module: Module, taken: ast.expr, given: ast.expr) -> bool:
    """`F` to `F`, or `Callable[P, R]` to `Callable[P, R]`, is a promise to keep the result."""
    if ast.dump(taken) != ast.dump(given):
        return False
    if isinstance(given, ast.Subscript) and isinstance(given.slice, ast.Tuple):
        given = given.slice.elts[-1] if given.slice.elts else given
    match opened(module.project, definitions(module, given)):
        case [Bound(home, Binding(value=ast.Call() as made))]:
            return qualified_name(home, made) == "typing.TypeVar"
    return False


def _relays(module: Module, decorator: Function, function: Function) -> bool:
    """Recognise one that returns the function, or a wrapper that returns only its result."""
    if len(decorator.args.args) != 1 or not (results := _returned(module, decorator)):
        return False
    given = decorator.args.args[0]

    def is_relay(wrapper: ast.AST | None) -> bool:
        if not isinstance(wrapper, FUNCTIONS) or type(wrapper) is not type(function):
            return False
        calls = [x.value if isinstance(x, ast.Await) else x for x in returned_values(wrapper)]
        return bool(calls) and all(
            isinstance(x, ast.Call) and dotted(x.func) == given.arg for x in calls
        )

    return all(x is given or is_relay(x) for x in results)


def _function_behind(module: Module, decorator: ast.expr) -> tuple[Module, Function] | None:
    match opened(module.project, definitions(module, without_call(decorator))):
        case [Bound(home, Binding(node=ast.FunctionDef() as function))]:
            return home, function
    return None


def is_marker(module: Module, decorator: ast.expr) -> bool:
    """Recognise a project's decorator that hands a class back, and sets no computed name on it."""
    named = decorator.func if isinstance(decorator, ast.Call) else decorator
    match definitions(module, named):
        case [Bound(home, _)] if not re.search(r"setattr|__dict__|__bases__", home.source.text):
            return _passes_through(module, decorator)
    return False


@memoized
def _passes_through(module: Module, decorator: ast.expr) -> bool:
    """Recognise one that returns what it is given, or a wrapper that forwards every argument."""
    if not (found := _function_behind(module, decorator)):
        return False
    home, function = found
    made = _returned(home, function) if isinstance(decorator, ast.Call) else [function]
    return bool(made) and all(isinstance(x, FUNCTIONS) and _decorates(home, x) for x in made)


def _returned(module: Module, function: Function) -> list[ast.AST | None]:
    """Return the parameter or inner function that each `return` names."""
    found = (
        lookup(module.source, value.id, value) if isinstance(value, ast.Name) else ()
        for value in returned_values(function)
    )
    return [places[0].node if len(places) == 1 else None for places in found]


def _decorates(module: Module, decorator: Function) -> bool:
    results = _returned(module, decorator)
    if len(decorator.args.args) != 1 or not results:
        return False
    given = decorator.args.args[0]
    return all(x is given or (isinstance(x, FUNCTIONS) and _forwards(x, given)) for x in results)


def _forwards(wrapper: Function, wrapped: ast.arg) -> bool:
    spec = wrapper.args
    if not (spec.vararg and spec.kwarg) or spec.args or spec.posonlyargs or spec.kwonlyargs:
        return False
    nodes = [node for statement in wrapper.body for node in walk(statement)]
    wanted = f"{wrapped.arg}(*{spec.vararg.arg}, **{spec.kwarg.arg})"
    calls = sum(isinstance(node, ast.Call) and ast.unparse(node) == wanted for node in nodes)
    uses = sum(isinstance(x, ast.Name) and x.id in (spec.vararg.arg, spec.kwarg.arg) for x in nodes)
    return calls > 0 and uses == 2 * calls
