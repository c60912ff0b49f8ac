"""Retries that are made by using a decorator, a helper or a policy that is defined elsewhere."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rubric.facts.idempotency import names_key
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.abstract_values import Frame
from rubric.python.analyses.retries.arguments import Entry, entered_by, function_at, with_defaults
from rubric.python.analyses.retries.candidates import LoopNode, candidates
from rubric.python.analyses.retries.cycles import cycle_at
from rubric.python.analyses.retries.decorators import policy_of
from rubric.python.analyses.retries.description import Retry, name_at, without_effect
from rubric.python.analyses.retries.futility import only_starts
from rubric.python.analyses.retries.handwritten import describe
from rubric.python.analyses.retries.paths import Path
from rubric.python.analyses.retries.policies import Work, applied
from rubric.python.analyses.retries.prefilter import (
    modules_to_judge,
    names_policy_package,
    nearby_modules,
)
from rubric.python.analyses.retries.reach import is_in_reach
from rubric.python.analyses.retries.services import is_service
from rubric.python.analyses.retries.simulation import Simulation
from rubric.python.semantic.classes import Class
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.values import UNKNOWN, Given, constant, traced
from rubric.python.syntax.nodes import FUNCTIONS, Function, dotted, last_word, parameters, walk

_CALL_OF_CALL = regex(r"\) *\(")


@memoized
def by_itself(module: Module, node: ast.AST, defaults: bool) -> Retry | None:
    given = with_defaults(module, node) if defaults else {}
    if isinstance(node, ast.For | ast.While | Function):
        return describe(cycle_at(module, node, given))
    policy = policy_of(module, node, given)
    return policy and applied(policy, Located(module, node), name_at(module, node), None)


def _helper(module: Module, node: ast.AST) -> Retry | None:
    # Where the patch does not reach a helper, to rely on its defaults is the caller's choice.
    return by_itself(module, node, module in modules_to_judge(module.project.side))


@memoized
def _helper_names(side: Side) -> set[str]:
    """Return the names of the functions in sight that hold a cycle or make a policy."""
    modules = [other for module in modules_to_judge(side) for other in nearby_modules(module)]
    return {
        name_at(module, node).rpartition(".")[2]
        for module in dict.fromkeys(modules)
        for node in candidates(module)
    }


def uses_in(module: Module) -> Iterator[Retry]:
    source = module.source
    helpers = _helper_names(module.project.side)
    has_policies = any(names_policy_package(x) for x in nearby_modules(module))
    if not (helpers or has_policies):
        return
    for function in source.functions():
        if function.decorator_list and is_in_reach(module, function):
            yield from decorator_retries(module, function)
    names = source.with_aliases(helpers)
    if has_policies:
        calls = source.nodes(ast.Call)
    else:
        calls = source.nodes_near(ast.Call, words=names, sign=_CALL_OF_CALL)
    for call in calls:
        if isinstance(source.parent(call), FUNCTIONS):
            continue
        if last_word(call) in names:
            yield from _calling(module, call) if is_in_reach(module, call) else ()
        elif call.args and (has_policies or isinstance(call.func, ast.Call)):
            wrapped = Located(module, call.args[0])
            if not isinstance(call.func, ast.Attribute) and function_at(*wrapped, {}):
                yield from _wrapping(module, call.func, wrapped, name_at(module, call))
    yield from _overriding(module) if helpers else ()
    yield from _policy_loops(module) if has_policies else ()


def _policy_loops(module: Module) -> Iterator[Retry]:
    source = module.source
    loops: list[ast.For | ast.AsyncFor] = [*source.nodes(ast.For), *source.nodes(ast.AsyncFor)]
    for loop in loops:
        work = partial(_body_of, Frame(module, {}), loop.body)
        yield from _under_policy(module, loop.iter, name_at(module, loop), work)


def _overriding(module: Module) -> Iterator[Retry]:
    """Describe each base class's retry as it runs a method that a subclass supplies."""
    is_changed = module.path in module.project.side.changed
    for node in module.source.nodes(ast.ClassDef) if is_changed else ():
        own = {x.name: x for x in node.body if isinstance(x, FUNCTIONS)}
        reached = {name: Located(module, x) for name, x in own.items() if is_in_reach(module, x)}
        for base in Class(module, node).project_mro[1:] if reached and node.bases else ():
            home = base.module
            for cycle in candidates(home):
                is_inherited = name_at(home, cycle).rpartition(".")[2] not in own
                if is_inherited and home.source.enclosing_class(cycle) is base.node:
                    yield from _with_methods(home, cycle, reached)


def _with_methods(
    module: Module, cycle: LoopNode | Function, methods: dict[str, Located]
) -> Iterator[Retry]:
    hooks = (x for x in walk(cycle) if isinstance(x, ast.Attribute) and dotted(x.value) == "self")
    given: Given = {hook: methods[hook.attr] for hook in hooks if hook.attr in methods}
    if given and (retry := describe(cycle_at(module, cycle, given))):
        use = next(iter(given.values()))
        yield _as_use(retry, use, name_at(*use), _helper(module, cycle))


def _as_use(retry: Retry, use: Located, name: str, helper: Retry | None) -> Retry:
    blank = Retry(place=retry.place, name=name, style=retry.style, retried={})
    return replace(retry, place=use, name=name, helper=helper or blank)


def _body_of(frame: Frame, body: list[ast.stmt], simulation: Simulation) -> list[Path]:
    return simulation.block(frame, body, [Path({})])


def _is_factory(entry: Entry) -> bool:
    """A function that returns a decorator is read where that is applied."""
    inner = [x for x in walk(entry.function) if isinstance(x, FUNCTIONS)][1:]
    return any(isinstance(x, FUNCTIONS) for outer in inner for x in outer.body)


def _is_callback_or_classes(module: Module, value: ast.AST) -> bool:
    names = value.elts if isinstance(value, ast.Tuple) else [value]
    outside = any(
        isinstance(x, ast.Name | ast.Attribute) and external_name(module, x) for x in names
    )
    return outside or function_at(module, value, {}) is not None


def _calling(module: Module, call: ast.Call) -> list[Retry]:
    """Calls of one shape make the same retry, so that a client's many methods cost little."""
    entry = entered_by(module, call, {})
    if not entry or _is_factory(entry) or entry.function in module.source.ancestors(call):
        return []
    use, name = Located(module, call), name_at(module, call)
    known, shape = _by_shape(module), (entry.function, *_shape(module, call, entry))
    if shape not in known:
        known[shape] = list(_through(entry, use, name))
    return [replace(retry, place=use, name=name) for retry in known[shape]]


@memoized
def _by_shape(module: Module) -> dict[tuple[object, ...], list[Retry]]:
    return {}


def _shape(module: Module, call: ast.Call, entry: Entry) -> Iterator[object]:
    """Yield what a call passes that can bear on a retry."""
    declared = {parameter.arg for parameter in parameters(entry.function)}
    for name, value in (*enumerate(call.args), *((x.arg, x.value) for x in call.keywords)):
        known = constant(module, value)
        if name == "headers" or names_key(name) or _is_callback_or_classes(module, value):
            yield value
        elif name in (None, "timeout"):
            yield name, known is None
        elif isinstance(known, str):
            yield from [known] if known.lower() in libraries.VERBS else []
        elif known is not UNKNOWN and (isinstance(name, int) or name in declared):
            is_text = isinstance(known, tuple) and all(isinstance(x, str) for x in known)
            yield from [] if is_text else [(name, known)]


@memoized
def decorator_retries(module: Module, function: Function) -> list[Retry]:
    """Describe the retries that a function's decorators make, outermost first."""
    wrapped, name = Located(module, function), module.source.definition_name(function)
    return [x for node in function.decorator_list for x in _wrapping(module, node, wrapped, name)]


def _wrapping(module: Module, wrapper: ast.expr, wrapped: Located, name: str) -> Iterator[Retry]:
    entry = function_at(*wrapped, {})
    work: Work | None = entry and (lambda simulation: simulation.enter(entry, {}, Path({})))
    for retry in _under_policy(module, wrapper, name, work):
        # stamina alone runs a generator again.
        futile = entry and retry.style != "stamina" and only_starts(entry, None)
        serves = entry and retry.unbounded and is_service(entry.module, entry.function)
        yield without_effect(retry, futile) if futile else replace(retry, is_service=bool(serves))
    for (home, function), given in traced(module, wrapper, {}):
        if isinstance(function, FUNCTIONS) and (first := parameters(function)[:1]):
            outer = Entry(home, function, {**given, first[0]: wrapped})
            for retry in _through(outer, Located(module, wrapper), name):
                futile = entry and only_starts(entry, (retry.helper or retry).place)
                yield without_effect(retry, futile) if futile else retry


def _under_policy(module: Module, node: ast.expr, name: str, work: Work | None) -> Iterator[Retry]:
    for (home, setup), given in traced(module, node, {}):
        policy = policy_of(home, setup, {**with_defaults(home, setup), **given})
        if policy and (retry := applied(policy, Located(module, node), name, work)):
            yield retry if setup is node else replace(retry, helper=_helper(home, setup))


def _through(entry: Entry, use: Located, name: str) -> Iterator[Retry]:
    """Describe the cycles in a helper as one use of it runs them."""
    module, function, given = entry
    for node in candidates(module):
        inside = function in (node, *module.source.ancestors(node))
        if inside and function not in use.module.source.ancestors(use.node):
            helper = _helper(module, node)
            # What is no retry by itself may become one by a callback, or by the classes passed.
            is_open = helper or any(_is_callback_or_classes(*x) for x in given.values())
            if is_open and (retry := describe(cycle_at(module, node, given))):
                yield _as_use(retry, use, name, helper)
