"""Which edited functions now treat their callers' values differently.

Only their callers need a look. That keeps the cost in step with the patch, and not the project.
"""

import ast
from collections.abc import Hashable, Iterator

from rubric.facts.weaknesses import vocabulary
from rubric.model.context import Context, memoized
from rubric.python.analyses.security.focus import edited_functions, serves_tests
from rubric.python.analyses.security.naming import has_word
from rubric.python.analyses.security.reaches import exposed
from rubric.python.analyses.security.sources import RECEIVERS, function_of
from rubric.python.analyses.security.taint import Mark, Taint
from rubric.python.analyses.security.tracing import arriving, traced
from rubric.python.analyses.security.variables import results_of
from rubric.python.analyses.security.vetting import vetting_of
from rubric.python.semantic.project import Located, Module, module_pairs
from rubric.python.semantic.search import calls_of
from rubric.python.syntax.nodes import Function, lines_of, parameters, returned_values

_TEXT_TYPES = vocabulary("str bytes path any object dict")
_LONGEST_HELPER = 50
"""In lines. A longer function is not there to check, escape or build one value."""


@memoized
def bearing_functions(context: Context) -> dict[str, bool]:
    """Map their dotted names to "is nested". A new one is left out: its callers are edited too."""
    found: dict[str, bool] = {}
    for old, new in module_pairs(context):
        if old is None or new is None or serves_tests(new):
            continue
        earlier = {old.source.definition_name(x): x for x in edited_functions(old)}
        for function in edited_functions(new):
            name = new.source.definition_name(function)
            if name in earlier:
                before, after = {*_effects(old, earlier[name])}, {*_effects(new, function)}
                if before != after:
                    found[name] = bool(new.source.enclosing_function(function))
                    found = dict.fromkeys(_relays(new, function, before), False) | found
    return found


def _relays(module: Module, function: Function, known: set[Hashable]) -> Iterator[str]:
    """Name the callers that hand their own parameter on to a path that is newly joined.

    Only a handler makes such a value untrusted, and a layer of services often lies between.
    """
    joined = {
        sink.call
        for sink, taint, _ in exposed(module, function, 0)
        if sink.kind == "path" and Mark.FOLLOWS in taint.marks
        if (sink.kind, *_shape(taint)) not in known
    }
    for user, call in (joined and calls_of(module, function)) or ():
        caller = None if serves_tests(user) else user.source.enclosing_function(call)
        if caller and any(reach.sink.call in joined for reach in exposed(user, caller, 1)):
            yield user.source.definition_name(caller)


def _effects(module: Module, function: Function) -> Iterator[Hashable]:
    """Yield the sinks that a function exposes, the values that it returns, and what it proves."""
    is_helper = len(lines_of(function)) <= _LONGEST_HELPER
    for sink, taint, _ in exposed(module, function, 2 if is_helper else 0):
        yield from () if sink.needs_sql and not taint.site else [(sink.kind, *_shape(taint))]
    if not is_helper:
        return
    for value, _ in results_of(module, function) if _may_be_text(function.returns) else ():
        for taint in arriving(module, value):
            is_field = any(slot.startswith(".") for slot in taint.held)
            if not is_field and (taint.outside or function_of(taint) is function):
                yield _shape(taint)
    for parameter in (x for x in parameters(function) if x.arg not in RECEIVERS):
        if not _may_be_text(parameter.annotation):
            continue
        vetting = vetting_of(module, Taint(Located(module, parameter)), traced)
        for outcome in (None, True, False) if returned_values(function) else (None,):
            if proven := vetting.on_return(function, outcome):
                yield parameter.arg, outcome, proven


def _may_be_text(declared: ast.expr | None) -> bool:
    return declared is None or has_word(_TEXT_TYPES, declared)


def _shape(taint: Taint) -> tuple[Hashable, ...]:
    node = taint.origin.node
    name = node.arg if isinstance(node, ast.arg) else taint.outside
    return name, taint.marks, taint.site and (taint.site.lead, taint.site.quote)
