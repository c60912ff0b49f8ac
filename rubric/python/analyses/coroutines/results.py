"""Whether a call gives a coroutine, or a value that cannot be awaited."""

import ast
from collections.abc import Iterator
from typing import Literal

from rubric.python.analyses.coroutines.libraries import (
    BLOCKERS,
    CALLERS_BACK,
    COROUTINES,
    KEEP_COROUTINES,
    PLAIN_CALLS,
    TAKE_COROUTINES,
    TASK_STARTERS,
    known_call,
)
from rubric.python.analyses.coroutines.uses import is_for_async_callers
from rubric.python.semantic.annotations import NONE, annotation
from rubric.python.semantic.calls import callee, callees, resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.decorators import altering
from rubric.python.semantic.inference import member, type_of
from rubric.python.semantic.library import library_index
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.members.mentions import is_in_library
from rubric.python.semantic.members.usage import handle, is_named_after
from rubric.python.semantic.modules.statements import importers_of
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import qualified_name
from rubric.python.semantic.routes import route_decorators
from rubric.python.semantic.search import FEW_FILES, calls_of, subclasses
from rubric.python.semantic.types import Instance, Routine
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    argument,
    dotted,
    is_generator,
    last_word,
    returned_values,
    walk,
)

Certainty = Literal["proven", "likely"] | None

_ASYNC_DEF, _PLAIN_DEF = r"async def WORD\(", r"def WORD\((?<!async def WORD\()"
_PLAIN_TYPES = frozenset(
    {
        NONE,
        *(
            f"builtins.{x}"
            for x in ("bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple")
        ),
    }
)
_PLAIN_VALUES = (
    *(ast.Constant, ast.JoinedStr, ast.Compare, ast.UnaryOp, ast.BinOp, ast.Tuple),
    *(ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp),
)


def gives_coroutine(module: Module, call: ast.Call) -> Certainty:
    """`likely` is for a receiver whose class is not known."""
    routines = _routines(module, call, _ASYNC_DEF)
    if routines and all(_makes_coroutine(x.module, x.function) for x in routines):
        return None if _is_made_plain(module, call, routines[0].module) else "proven"
    if known_call(module, call, COROUTINES):
        return "proven"
    return "likely" if not routines and _seems_a_coroutine(module, call) else None


def _is_made_plain(module: Module, call: ast.Call, home: Module) -> bool:
    """Importing `telethon.sync` makes that library's methods wait, where no loop is running."""
    is_plain = not isinstance(module.source.enclosing_function(call), ast.AsyncFunctionDef)
    is_telethon = home.name.partition(".")[0] == "telethon"
    return is_plain and is_telethon and any(importers_of(module.project.side, "telethon.sync"))


def gives_plain_value(module: Module, call: ast.Call) -> Certainty:
    """`likely` is for a receiver of several classes, of which only some give a plain value."""
    routines = _routines(module, call, _PLAIN_DEF)
    plain = [x for x in routines if is_plain_function(x.module, x.function)]
    if plain and not any(map(_has_async_override, plain)):
        return "proven" if plain == routines else "likely"
    return "proven" if any(known_call(module, call, x) for x in (*BLOCKERS, PLAIN_CALLS)) else None


def gives_async_generator(module: Module, call: ast.Call) -> bool:
    routines = _routines(module, call, _ASYNC_DEF)
    return bool(routines) and all(
        isinstance(x.function, ast.AsyncFunctionDef) and is_plain_function(x.module, x.function)
        for x in routines
    )


def coroutine_as_callback(module: Module, call: ast.Call) -> ast.expr | None:
    """Return the coroutine function that a call gives to a thread or a hook, which cannot await."""
    work = _callback(module, call)
    return work if work and names_coroutine_function(module, work) else None


def task_in_callback(module: Module, call: ast.Call) -> ast.expr | None:
    """Return the work of which a timer or a hook makes a task, only to drop that task."""
    for index, given in enumerate(call.args):
        match given:
            case ast.Lambda(body=ast.Call(args=[work, *_]) as start):
                if _callback(module, call) is given and starts_task(module, start):
                    return work
            case ast.Name() | ast.Attribute() if last_word(given).endswith(("_task", "_future")):
                is_starter = any(map(TASK_STARTERS.fullmatch, library_paths(module, given)))
                if is_starter and _callback(module, call) is given:
                    return next(iter(call.args[index + 1 :]), None)
    return None


def _callback(module: Module, call: ast.Call) -> ast.expr | None:
    positions = (at for known, at in CALLERS_BACK.items() if known_call(module, call, known))
    position = 1 if last_word(call) == "run_in_executor" else next(positions, None)
    return None if position is None else argument(call, position, "target")


def uncalled_coroutine(module: Module, call: ast.Call) -> ast.expr | None:
    """Return the coroutine function that a call is given in place of a coroutine."""
    work = argument(call, 0)
    is_wanted = isinstance(work, ast.Name | ast.Attribute) and known_call(
        module, call, TAKE_COROUTINES
    )
    return work if work and is_wanted and names_coroutine_function(module, work) else None


def names_coroutine_function(module: Module, node: ast.expr) -> bool:
    found = type_of(module, node)
    return bool(found) and all(
        isinstance(x, Routine) and is_coroutine_function(x.module, x.function) for x in found
    )


def starts_task(module: Module, call: ast.Call) -> bool:
    """A task group keeps its tasks, so its `create_task` is not one of these."""
    if known_call(module, call, TASK_STARTERS):
        return True
    match call.func:
        case ast.Attribute(owner, "create_task") if library_paths(module, owner) == [""]:
            is_unknown = not any(type_of(module, owner))
            return is_unknown and last_word(owner).rpartition("_")[2] == "loop"
    return False


def hands_over_task(module: Module, call: ast.Call) -> bool:
    """Tell whether a call runs a helper that starts a task, and only returns it."""
    found = callee(module, call)
    if not found or not isinstance(found.function, ast.FunctionDef):
        return False
    values = returned_values(found.function)
    return bool(values) and all(
        isinstance(x, ast.Call) and starts_task(found.module, x) for x in values
    )


def is_coroutine_function(module: Module, function: Function) -> bool:
    return (
        isinstance(function, ast.AsyncFunctionDef)
        and not is_generator(function)
        and not _declares_generator(module, function)
        and all(_keeps_coroutine(module, function, x) for x in altering(module, function))
    )


def _declares_generator(module: Module, function: Function) -> bool:
    """A stub or an abstract method does not yield, and tells only by what it returns."""
    is_empty = module.is_stub or all(map(_does_nothing, function.body))
    return is_empty and "Async" in ast.unparse(function.returns or ast.Pass())


def is_plain_function(module: Module, function: Function) -> bool:
    """Tell whether nothing that a function returns can be awaited."""
    if altering(module, function) or function.name == "__init__":
        return False
    if isinstance(function, ast.AsyncFunctionDef) or is_generator(function):
        return isinstance(function, ast.AsyncFunctionDef) and is_generator(function)
    values = returned_values(function)
    if function.returns and not any(
        isinstance(x, ast.Call) and _is_async(module, x) for x in values
    ):
        return all(form.name in _PLAIN_TYPES for form in annotation(module, function.returns))
    is_placeholder = all(map(_does_nothing, function.body))
    ends = (origin.node for value in values for origin in _direct_origins(module, value))
    return not is_placeholder and all(isinstance(end, _PLAIN_VALUES) for end in ends)


def _direct_origins(module: Module, value: ast.expr) -> list[Located]:
    """`origins` looks into a coroutine's body, whether or not it is awaited."""
    holds_call = any(isinstance(x, ast.Call) for x in walk(value))
    is_local = isinstance(value, ast.Name) and all(
        origin.shares_function_with(Located(module, value)) for origin in origins(module, value)
    )
    return origins(module, value) if is_local and not holds_call else [Located(module, value)]


def _is_async(module: Module, call: ast.Call) -> bool:
    return any(
        isinstance(x.function, ast.AsyncFunctionDef) for x in _routines(module, call, _ASYNC_DEF)
    )


def _does_nothing(statement: ast.stmt) -> bool:
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or isinstance(statement, ast.Pass | ast.Raise)


@query(False)
def _makes_coroutine(module: Module, function: Function) -> bool:
    """A plain function may hand on the coroutine of another."""
    if isinstance(function, ast.AsyncFunctionDef) or altering(module, function):
        return is_coroutine_function(module, function)
    values = returned_values(function)
    return bool(values) and all(
        isinstance(x, ast.Call)
        and gives_coroutine(module, x) == "proven"
        and not is_for_async_callers(module, x)
        for x in values
    )


def _keeps_coroutine(module: Module, function: Function, decorator: ast.expr) -> bool:
    if KEEP_COROUTINES.fullmatch(qualified_name(module, decorator)):
        return True
    named = decorator.func if isinstance(decorator, ast.Call) else decorator
    if not isinstance(found := resolve(module, named), Located):
        return decorator in route_decorators(function)
    wrappers = [
        node
        for node in walk(found.node)
        if isinstance(node, FUNCTIONS) and (node.args.vararg or node.args.kwarg)
        if node is not found.node
    ]
    return bool(wrappers) and all(isinstance(x, ast.AsyncFunctionDef) for x in wrappers)


@query([])
def _routines(module: Module, call: ast.Call, sought: str) -> list[Routine]:
    """Return everything that a call may run, or nothing if some of it is unknown.

    An unknown receiver is traced only if the project has a definition of the `sought` kind.
    """
    found, index = type_of(module, call.func), module.project.index
    is_unknown = not any(found)
    if (
        is_unknown
        and isinstance(call.func, ast.Attribute)
        and index.has_function(call.func.attr, sought)
    ):
        receivers = list(_receivers(module, call.func.value))
        found = tuple(x for receiver in receivers for x in member(receiver, call.func.attr))
    routines = [x for x in found if isinstance(x, Routine)]
    return routines if len(routines) == len(found) else []


def _receivers(module: Module, value: ast.expr) -> Iterator[Instance | None]:
    """Yield what a value is made as, or what the project's calls pass for it as a parameter."""
    for home, origin in origins(module, value):
        function = home.source.enclosing_function(origin)
        sources: list[Located | None] = [Located(home, origin)]
        if isinstance(origin, ast.arg) and function and not origin.annotation:
            calls = (x for x in calls_of(home, function) or () if not x[0].is_test)
            sources = [x.arguments.get(origin.arg) for call in calls for x in callees(*call)]
        for source in sources or [None]:
            if source and isinstance(source.node, ast.expr):
                kinds = type_of(source.module, source.node)
                yield from (x if isinstance(x, Instance) else None for x in kinds)
            else:
                yield None


def _has_async_override(routine: Routine) -> bool:
    receiver, name = routine.receiver, routine.function.name
    if not isinstance(receiver, Instance) or receiver.exact or not receiver.cls.in_project:
        return False
    heirs = (x for x in subclasses(receiver.cls, having=name) if not x.module.is_test)
    own = (binding.node for heir in heirs for binding in heir.body.get(name, ()))
    return any(isinstance(x, ast.AsyncFunctionDef) for x in own)


def _seems_a_coroutine(module: Module, call: ast.Call) -> bool:
    """The same method is awaited on the same receiver, or only coroutines have its name."""
    read = call.func
    if not isinstance(read, ast.Attribute) or any(type_of(module, read.value)) or module.is_test:
        return False
    # Plain code mostly holds the plain twin of an async class, unless that is its own member.
    is_member = (dotted(read) or "").startswith("self.")
    is_plain = not isinstance(module.source.enclosing_function(call), ast.AsyncFunctionDef)
    if (is_plain and not is_member) or library_paths(module, read.value) != [""]:
        return False
    source = module.source
    scope = source.enclosing_class(call) or source.tree
    awaited = (
        x for x in source.named([read.attr], ast.Call) if isinstance(source.parent(x), ast.Await)
    )
    if (spelling := dotted(read)) and any(
        dotted(x.func) == spelling and scope in source.ancestors(x) for x in awaited
    ):
        return True
    owners = _only_async_owners(module, read.attr) if handle(read.value) else []
    standard = library_index(module.project.context, "builtins")
    is_telling = "_" in read.attr.strip("_") or any(is_named_after(read.value, x) for x in owners)
    return bool(owners) and is_telling and not is_in_library(standard, read.attr)


def _only_async_owners(module: Module, name: str) -> list[Class]:
    """Return the classes with a method of this name, if every one of them is a coroutine."""
    index = module.project.index
    paths = index.files_defining(name) if index.files_with(name, "async") else []
    homes = (x for x in index.modules(paths if len(paths) <= FEW_FILES else ()) if not x.is_test)
    found = [(home, x) for home in homes for x in home.source.functions_named(name)]
    owners = ((home, home.source.parent(x)) for home, x in found)
    methods = [Class(home, x) for home, x in owners if isinstance(x, ast.ClassDef)]
    # A wrapper is often named after the plain method that it calls.
    is_own = any(home is module and _calls_namesake(x) for home, x in found)
    return methods if all(is_coroutine_function(*x) for x in found) and not is_own else []


def _calls_namesake(function: Function) -> bool:
    calls = (x for x in walk(function) if isinstance(x, ast.Call))
    return any(last_word(x) == function.name for x in calls)
