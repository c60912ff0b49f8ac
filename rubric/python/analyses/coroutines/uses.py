"""What code does with a value that is of no use until it is awaited."""

import ast
from typing import NamedTuple

from rubric.python.semantic.annotations import annotation
from rubric.python.semantic.calls import callees
from rubric.python.semantic.decorators import altering
from rubric.python.semantic.flow.reaching import reads_of
from rubric.python.semantic.guards import tests_before
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import Function, last_word, parameters, walk
from rubric.task import has_word

_OWN_MEMBERS = ("close", "send", "throw", "cr_", "__")
_CONSUMERS = frozenset(
    {
        *(f"builtins.{x}" for x in ("all", "any", "bool", "dict", "enumerate", "float", "int")),
        *(f"builtins.{x}" for x in ("len", "list", "max", "min", "set", "sorted", "str", "sum")),
        *("builtins.print", "builtins.round", "builtins.tuple", "builtins.zip"),
        *("json.dumps", "json.loads"),
    }
)
_OPERATIONS = (
    *(ast.Compare, ast.BinOp, ast.UnaryOp, ast.AugAssign, ast.FormattedValue, ast.Starred),
    *(ast.For, ast.AsyncFor, ast.comprehension, ast.Match, ast.withitem),
)
_DUMP = "json.dumps"
_ADDERS = ("builtins.all", "builtins.any", "builtins.sum")
_AWAITABLES = ("Awaitable", "Coroutine", "CoroutineType", "Future", "Task")


class Misuse(NamedTuple):
    node: ast.AST
    how: str
    """What becomes of the coroutine, to follow "it is"."""
    is_proven: bool = True


DROPPED = "dropped, so it never runs"
_CONDITION = "tested, which is always true"
_VALUE = "used in place of its result"


def misuses(module: Module, value: ast.AST, steps: int = 3) -> list[Misuse]:
    """Return every use of a coroutine, if all are wrong. One that may await it clears the rest."""
    parent = module.source.parent(value)
    match parent:
        case ast.Expr():
            return [Misuse(value, DROPPED)]
        case ast.If() | ast.While() | ast.Assert() | ast.IfExp() if parent.test is value:
            return [Misuse(value, _CONDITION)]
        case ast.UnaryOp(ast.Not()):
            return [Misuse(value, _CONDITION)]
        case ast.BoolOp(values=[*_, last]) if last is not value:
            return [Misuse(value, _CONDITION)]
        case ast.comprehension(ifs=tests) if value in tests:
            return [Misuse(value, _CONDITION)]
        case ast.BoolOp() | ast.IfExp():
            return misuses(module, parent, steps)
        case ast.ListComp() | ast.GeneratorExp():
            user = module.source.parent(parent)
            if isinstance(user, ast.Expr):
                return [Misuse(value, DROPPED)]
            return [Misuse(value, _VALUE)] if user and called_name(module, user) in _ADDERS else []
        case ast.Return():
            return _returned(module, value)
        case ast.Assign([ast.Name() as name]) | ast.AnnAssign(ast.Name() as name) if steps:
            return _through(module, value, name, steps)
        case ast.Assign([ast.Attribute(ast.Name("self"), name)]) if steps:
            return _through_attribute(module, value, name, steps)
        case ast.Dict() if isinstance(module.source.parent(parent), ast.Return):
            found = _returned(module, value) if _is_in_coroutine(module, value) else []
            return [x._replace(is_proven=False) for x in found]
        case ast.Dict() if called_name(module, module.source.parent(parent) or parent) == _DUMP:
            return [Misuse(value, _VALUE)]
        case ast.Call(args=given) if value in given and steps and callees(module, parent):
            return _through_parameter(module, parent, value, steps)
        case ast.NamedExpr(name) if steps and (tested := misuses(module, parent, steps)):
            return tested if reads_of(module, name) == [] else _through(module, value, name, steps)
    return [Misuse(value, _VALUE)] if parent and _needs_result(module, parent, value) else []


def is_dropped(module: Module, value: ast.AST) -> bool:
    """Tell whether a value is thrown away, or put in a local variable that nothing reads."""
    match parent := module.source.parent(value):
        case ast.Await() | ast.ListComp():
            return is_dropped(module, parent)
        case ast.Assign([ast.Name() as name]) | ast.AnnAssign(ast.Name() as name):
            return reads_of(module, name) == []
    return isinstance(parent, ast.Expr)


def _through(module: Module, value: ast.AST, name: ast.Name | ast.arg, steps: int) -> list[Misuse]:
    if (reads := reads_of(module, name)) is None:
        return []
    found = [misuses(module, read, steps - 1) for read in reads]
    if not all(found):
        return []
    return [misuse for each in found for misuse in each] or [Misuse(value, DROPPED)]


def _through_parameter(module: Module, call: ast.Call, value: ast.AST, steps: int) -> list[Misuse]:
    for home, function, arguments in callees(module, call):
        taking = (x for x in parameters(function) if arguments.get(x.arg) == (module, value))
        parameter = None if altering(home, function) else next(taking, None)
        if not (
            parameter and reads_of(home, parameter) and _through(home, value, parameter, steps)
        ):
            return []
    return [Misuse(value, _VALUE, is_proven=False)]


def _through_attribute(module: Module, value: ast.AST, name: str, steps: int) -> list[Misuse]:
    """A mere test of a stored coroutine may ask whether there is one."""
    if module.project.index.has_match(name, r"await [\w.]+\.WORD\b(?![.(])"):
        return []
    named = module.source.named([name], ast.Attribute)
    found = [misuses(module, x, steps - 1) for x in named if isinstance(x.ctx, ast.Load)]
    is_used = all(found) and any(x.how == _VALUE for each in found for x in each)
    return [Misuse(value, _VALUE, is_proven=False)] if is_used else []


def _is_in_coroutine(module: Module, node: ast.AST) -> bool:
    return isinstance(module.source.enclosing_function(node), ast.AsyncFunctionDef)


def _needs_result(module: Module, user: ast.AST, value: ast.AST) -> bool:
    match user:
        case ast.Attribute(attr=name):
            return not name.startswith(_OWN_MEMBERS)
        case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[other]):
            return isinstance(other, ast.Constant)
        case ast.Subscript(container):
            return container is value
        case ast.Call(called):
            is_shown = not module.is_test and is_log_call(module, user)
            return called is value or is_shown or called_name(module, user) in _CONSUMERS
        case ast.Assign([ast.Tuple() | ast.List()]) | ast.keyword(None):
            return True
    return isinstance(user, _OPERATIONS)


def _returned(module: Module, value: ast.AST) -> list[Misuse]:
    function = module.source.enclosing_function(value)
    if not function or _may_return_awaitable(module, function):
        return []
    if isinstance(function, ast.FunctionDef) and is_for_async_callers(module, value):
        return []
    if function.returns or isinstance(function, ast.AsyncFunctionDef):
        return [Misuse(value, "returned in place of its result", bool(function.returns))]
    return []


def is_for_async_callers(module: Module, node: ast.AST) -> bool:
    """One function may serve plain and async callers, and ask which it has."""
    asked = (last_word(x) for test in tests_before(module, node) for x in walk(test))
    return any(has_word(name, "async") for name in asked)


def _may_return_awaitable(module: Module, function: Function) -> bool:
    """A coroutine that says it returns `Any` seldom means a second coroutine by that."""
    names = [form.name for form in annotation(module, function.returns)] if function.returns else []
    if not isinstance(function, ast.AsyncFunctionDef):
        return not all(name == "None" or name.startswith("builtins.") for name in names)
    return any(name.rpartition(".")[2] in _AWAITABLES for name in names)
