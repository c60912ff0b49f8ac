"""Guesses what a value is from the project's other code, where `type_of` does not know."""

import ast

from rubric.model.context import memoized
from rubric.python.semantic.bindings import Binding
from rubric.python.semantic.classes import Class
from rubric.python.semantic.containers import taken_out
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.inference import member, result, type_of
from rubric.python.semantic.members.mentions import is_in_library, libraries_of
from rubric.python.semantic.members.usage import is_made_by_library
from rubric.python.semantic.narrowing import narrowing
from rubric.python.semantic.project import Module
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.search import FEW_FILES, given_by_callers
from rubric.python.semantic.signatures import may_accept
from rubric.python.semantic.types import (
    EVERYDAY_NAMES,
    UNKNOWN,
    Instance,
    Routine,
    Types,
    either,
    item_of,
)
from rubric.python.syntax.nodes import FUNCTIONS

_MOST_GUESSES = 2
"""How many guesses may rest on one another."""


@query(UNKNOWN)
def likely_type(module: Module, node: ast.expr, guesses: int = _MOST_GUESSES) -> Types:
    """Like `type_of`, with two assumptions more, so that nothing is proven by the answer.

    A parameter is what the project's calls pass, and a method that only the project has is its own.
    """
    known = type_of(module, node)
    if all(known) or not guesses or narrowing(module, node):
        return known
    match node:
        case ast.Name():
            return either(_bound(module, x, guesses) for x in reaching(module, node)) or UNKNOWN
        case ast.Attribute(value, name):
            return either(member(x, name) for x in likely_type(module, value, guesses))
        case ast.Subscript(value, index) if not isinstance(index, ast.Slice):
            return either(item_of(x, indexed=True) for x in likely_type(module, value, guesses))
        case ast.Call() as call:
            return _result(module, call, awaited=False)
        case ast.Await(ast.Call() as call):
            return _result(module, call, awaited=True)
    return known


def _bound(module: Module, binding: Binding, guesses: int) -> Types:
    match binding:
        case Binding(node=ast.arg(annotation=None) as parameter, origin=function):
            # A decorator, or a base class, may hand the function to callers that are out of sight.
            if isinstance(function, FUNCTIONS) and not function.decorator_list:
                given = given_by_callers(module, parameter)
                values = ((home, x) for home, x in given if isinstance(x, ast.expr))
                return either(likely_type(home, x, guesses - 1) for home, x in values) or UNKNOWN
        case Binding(value=ast.expr() as value, origin=ast.Assign() | ast.NamedExpr()):
            return likely_type(module, value, guesses)
        case Binding(origin=ast.For() | ast.comprehension() | ast.Assign()):
            return taken_out(module, binding, lambda home, x: likely_type(home, x, guesses))
    return UNKNOWN


def _result(module: Module, call: ast.Call, *, awaited: bool) -> Types:
    func = call.func
    if not isinstance(func, ast.Attribute) or external_name(module, func):
        return UNKNOWN
    # A name of one word, such as `save`, is likely to be some library's too.
    if "_" not in func.attr or func.attr in EVERYDAY_NAMES or all(type_of(module, func.value)):
        return UNKNOWN
    fitting = [x for x in _methods_named(module, func.attr) if may_accept(x, call)]
    if not fitting or is_made_by_library(module, func.value):
        return UNKNOWN
    found = either(result(x, awaited=awaited) for x in fitting)
    is_shared = all(found) and any(is_in_library(x, func.attr) for x in libraries_of(module))
    return UNKNOWN if is_shared else found


@memoized
def _methods_named(user: Module, name: str) -> list[Routine]:
    index = user.project.index
    paths = index.files_defining(name)
    return [
        Routine(home, function, Instance(Class(home, owner)))
        for home in index.modules(paths if len(paths) <= FEW_FILES else ())
        if not home.is_test
        for function in home.source.functions()
        if function.name == name and isinstance(owner := home.source.parent(function), ast.ClassDef)
    ]
