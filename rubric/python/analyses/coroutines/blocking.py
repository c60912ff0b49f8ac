"""Calls that keep the event loop's thread waiting, by themselves or through helpers."""

import ast
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.analyses.coroutines.libraries import (
    BLOCKERS,
    LOOP_RUNNERS,
    SHORT_WAITS,
    SLEEPS,
    THREAD_LOCKS,
    known_call,
)
from rubric.python.semantic.calls import callees
from rubric.python.semantic.decorators import decorator_names
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.inference import type_of
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.types import ClassObject
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import (
    Function,
    argument,
    is_generator,
    is_main_guard,
    last_word,
    walk_body,
    without_call,
)

NESTED_LOOP = "starts a second event loop"
MOST_HELPERS = 3
_CACHES = ("functools.cache", "functools.lru_cache")
_QUERIES = (
    "get",
    "create",
    "get_or_create",
    "update_or_create",
    "count",
    "exists",
    "first",
    "last",
)
_SHORTEST_SLEEP = 0.01
_CONCURRENCY = ("gather", "create_task", "ensure_future", "TaskGroup", "as_completed", "start_soon")
_SERVERS = ("start_server", "serve", "serve_forever", "run_forever", "run_app")


class Blocker(NamedTuple):
    name: str
    does: str
    place: Located
    """The library call itself."""
    helpers: tuple[str, ...] = ()
    """The project's functions on the way to it, outermost first."""

    @property
    def may_be_short(self) -> bool:
        return bool(SHORT_WAITS.fullmatch(self.name))


def blocker_of(module: Module, call: ast.Call, helpers: int = MOST_HELPERS) -> Blocker | None:
    for patterns, does in BLOCKERS.items():
        if name := known_call(module, call, patterns):
            is_brief = _is_brief(module, call, is_sleep=patterns is SLEEPS)
            return None if is_brief else Blocker(name, does, Located(module, call))
    if (name := known_call(module, call, LOOP_RUNNERS)) and not _checks_for_loop(module, call):
        return Blocker(name, NESTED_LOOP, Located(module, call))
    if model := _queried_model(module, call):
        return Blocker(f"{model}.objects", "waits for the database", Located(module, call))
    for home, function, arguments in callees(module, call) if helpers else ():
        is_run = not is_generator(function) or _is_read_here(module, call)
        found = blocker_in(home, function, helpers - 1) if is_run else None
        if found and not _is_switched_off(found, function, arguments):
            label = home.source.definition_name(function)
            return found._replace(helpers=(label, *found.helpers))
    return None


@query(None)
def blocker_in(module: Module, function: Function, helpers: int) -> Blocker | None:
    """What a cache keeps is waited for only once."""
    if isinstance(function, ast.AsyncFunctionDef):
        return None
    if not set(decorator_names(module, function)).isdisjoint(_CACHES):
        return None
    calls = (x for x in walk_body(*function.body) if isinstance(x, ast.Call))
    found = filter(None, (blocker_of(module, call, helpers) for call in calls))
    return min(found, key=lambda blocker: blocker.may_be_short, default=None)


def lock_held_across_await(module: Module, block: ast.With) -> ast.expr | None:
    """Return a thread's lock that a block holds while other tasks run, and may ask for it."""
    if not any(
        isinstance(x, ast.Await | ast.AsyncWith | ast.AsyncFor) for x in walk_body(*block.body)
    ):
        return None
    held = ((x.context_expr, library_paths(module, x.context_expr)) for x in block.items)
    return next((x for x, paths in held if paths and all(map(THREAD_LOCKS.fullmatch, paths))), None)


@memoized
def runs_alone(module: Module) -> bool:
    """Tell whether a module is a script whose one coroutine has nobody to keep waiting."""
    source = module.source
    calls = source.nodes(ast.Call)
    runs = (x for x in calls if called_name(module, x) == "asyncio.run")
    is_script = any(map(is_main_guard, source.tree.body)) and any(runs)
    is_handler = any(x.decorator_list for x in source.nodes(ast.AsyncFunctionDef))
    has_company = any(last_word(x) in (*_CONCURRENCY, *_SERVERS) for x in calls)
    return is_script and not (is_handler or has_company)


def _queried_model(module: Module, call: ast.Call) -> str:
    """Name the Django model on whose table a call runs a query at once."""
    node: ast.AST = call.func
    while last_word(call) in _QUERIES and isinstance(node, ast.Attribute):
        if node.attr == "objects":
            classes = (x.cls for x in type_of(module, node.value) if isinstance(x, ClassObject))
            models = (x for x in classes if "django.db.models.Model" in x.outside_bases)
            return next((model.name for model in models), "")
        node = without_call(node.value)
    return ""


def _is_read_here(module: Module, call: ast.Call) -> bool:
    """A generator runs where it is read, which may be another thread if it is handed on."""
    user = module.source.parent(call)
    if isinstance(user, ast.comprehension):
        return not isinstance(module.source.parent(user), ast.GeneratorExp)
    return isinstance(user, ast.For) or called_name(module, user or call) == "builtins.list"


def _is_brief(module: Module, call: ast.Call, *, is_sleep: bool) -> bool:
    if is_sleep:
        seconds = constant(module, call.args[0]) if call.args else None
        return isinstance(seconds, int | float) and seconds < _SHORTEST_SLEEP
    is_queue = last_word(call) == "get" and call.args and not isinstance(call.args[0], ast.Name)
    switches = argument(call, 0 if is_queue else None, "block"), argument(call, None, "timeout")
    return any(x and constant(module, x) in (0, False) for x in switches)


def _checks_for_loop(module: Module, call: ast.Call) -> bool:
    """Code that asks whether a loop is running, or catches the refusal, knows of the danger."""
    function = module.source.enclosing_function(call)
    nodes = walk_body(*function.body) if function else ()
    return any(last_word(x) in ("get_running_loop", "is_running", "RuntimeError") for x in nodes)


def _is_switched_off(found: Blocker, function: Function, arguments: dict[str, Located]) -> bool:
    """Tell whether a helper blocks only under a parameter that this call leaves false."""
    home, call = found.place
    if home.source.enclosing_function(call) is not function:
        return False
    tested = (x.test.id for x in conditions(home, call) if x.holds and isinstance(x.test, ast.Name))
    return any(name in arguments and constant(*arguments[name]) in (None, 0) for name in tested)
