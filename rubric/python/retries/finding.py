"""Finds the retries of one side, with each use of a helper or a shared policy read by itself."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from rubric.model.context import Context, Side, remembered
from rubric.model.finding import Hit
from rubric.python.calls import last_word
from rubric.python.names import Located, external_name
from rubric.python.project import Module, project_of
from rubric.python.reach import reached_modules
from rubric.python.retries import libraries
from rubric.python.retries.arguments import Entry, entered_by, function_at, with_defaults
from rubric.python.retries.celery import task_retries
from rubric.python.retries.cycles import candidates, cycle_at
from rubric.python.retries.decorators import policy_of
from rubric.python.retries.description import BUG, Retry, name_at
from rubric.python.retries.handwritten import describe
from rubric.python.retries.paths import Path
from rubric.python.retries.policies import Work, applied
from rubric.python.retries.rehearsal import Rehearsal
from rubric.python.retries.sessions import retries_under, session_retries, with_requests
from rubric.python.retries.symbolic import Frame
from rubric.python.scopes import parameters
from rubric.python.source import FUNCTIONS, Function
from rubric.python.values import traced

# A module that the patch does not touch is read only if it has one of these.
_SIGNS = (b"sleep", b"retry", b"Retry", b"retries", b"RETR", b"attempt", b"backoff", b"ATTEMPT")
_SETTING = re.compile(
    r"\w*(?:STATUS|CODES|RETR|TRIES|ATTEMPT|JITTER|DELAY|BACKOFF|TIMEOUT|TRANSIENT)"
)
_POLICY_PACKAGES = re.compile(r"\b(?:tenacity|backoff|stamina)\b")


def faults(side: Side, find: Callable[[Retry], Iterable[Hit]]) -> Iterator[Hit]:
    """Yield what `find` holds against each retry. A helper's own fault is reported once, in it."""
    modules = set(_modules(side))
    for retry in retries_in(side):
        own = list(find(retry))
        if own and retry.helper and (shared := list(find(retry.helper))):
            own = shared if retry.helper.place.module in modules else []
        yield from own


@remembered
def retries_in(side: Side) -> list[Retry]:
    modules = _modules(side)
    uses = [retry for module in modules for retry in _uses(module)]
    used = {retry.helper.place for retry in uses if retry.helper}
    alone = [x for module in modules for x in _standing(module) if x.place not in used]
    nearby = dict.fromkeys(other for module in modules for other in _in_sight(module))
    sessions = with_requests([x for module in nearby for x in session_retries(module)], modules)
    for index, retry in enumerate(sessions):
        if retry.place.module not in modules:
            sessions[index] = replace(retry, helper=replace(retry, requests=()))
    return [*alone, *uses, *sessions]


@remembered
def _modules(side: Side) -> list[Module]:
    modules = [module for module in reached_modules(side) if not module.is_test]
    if _edits_a_setting(side.context):
        modules += _waiting_importers(side, [x for x in modules if x.path not in side.changed])
    return [x for x in modules if x.path in side.changed or _has_signs(side, x.path)]


@remembered
def _edits_a_setting(context: Context) -> bool:
    for file in context.change.files:
        lines = context.after.tree.lines(file.path) if file.old_path else []
        if any(
            _SETTING.match(text)
            for number in file.added_lines
            for text in lines[number - 1 : number]
        ):
            return True
    return False


def _waiting_importers(side: Side, helpers: list[Module]) -> list[Module]:
    """A setting may reach a loop through a helper that lies between the two."""
    known = set(reached_modules(side))
    sleepers = project_of(side).mentioning("sleep") if helpers else ()
    found = (x for x in sleepers if x not in known and not x.is_test)
    return [x for x in found if not {y.path for y in helpers}.isdisjoint(_imported_paths(x))]


def _has_signs(side: Side, path: str) -> bool:
    content = side.tree.read(path) or b""
    return any(sign in content for sign in _SIGNS)


def _in_sight(module: Module) -> list[Module]:
    """Return a module, and those with signs of a retry that it imports, also through a package."""
    direct = _imported(module)
    return [module, *direct, *(other for x in direct if x.is_package for other in _imported(x))]


@remembered
def _imported(module: Module) -> list[Module]:
    project = module.project
    found = (project.module(x) for x in _imported_paths(module) if _has_signs(project.side, x))
    return [other for other in found if other and other is not module]


def _imported_paths(module: Module) -> list[str]:
    project, wanted = module.project, []
    for plain in module.source.nodes(ast.Import):
        wanted += [(alias.name, 0) for alias in plain.names]
    for statement in module.source.nodes(ast.ImportFrom):
        base = statement.module or ""
        names = [base, *(f"{base}.{alias.name}".lstrip(".") for alias in statement.names)]
        wanted += [(name, statement.level) for name in names]
    paths = dict.fromkeys(project.imported_by(module, name, level) for name, level in wanted)
    return [path for path in paths if path]


@remembered
def _standing(module: Module) -> list[Retry]:
    """Describe the cycles, tasks and policies of a module as they stand, with their defaults."""
    found = [_alone(module, node, True) for node in candidates(module)]
    if "task" in module.source.text:
        found += [
            x for function in module.source.functions() for x in task_retries(module, function)
        ]
    if _POLICY_PACKAGES.search(module.source.text):
        for call in module.source.nodes(ast.Call):
            holder = module.source.parent(call)
            if isinstance(holder, ast.Assign | ast.AnnAssign | ast.Return):
                found.append(_alone(module, call, True))
    return [retry for retry in found if retry]


@remembered
def _alone(module: Module, node: ast.AST, defaults: bool) -> Retry | None:
    given = with_defaults(module, node) if defaults else {}
    if isinstance(node, ast.For | ast.While | Function):
        return describe(cycle_at(module, node, given))
    policy = policy_of(module, node, given)
    return policy and applied(policy, Located(module, node), name_at(module, node), None)


def _helper(module: Module, node: ast.AST) -> Retry | None:
    # Where the patch does not reach a helper, to rely on its defaults is the caller's choice.
    return _alone(module, node, module in _modules(module.project.side))


@remembered
def _helper_names(side: Side) -> set[str]:
    """Return the names of the functions in sight that hold a cycle or make a policy."""
    modules = [other for module in _modules(side) for other in _in_sight(module)]
    return {
        name_at(module, node).rpartition(".")[2]
        for module in dict.fromkeys(modules)
        for node in candidates(module)
    }


def _uses(module: Module) -> Iterator[Retry]:
    source = module.source
    helpers = _helper_names(module.project.side)
    has_policies = any(_POLICY_PACKAGES.search(x.source.text) for x in _in_sight(module))
    if not (helpers or has_policies):
        return
    for function in source.functions():
        yield from _decorating(module, function)
    aliases = {x.asname for x in source.nodes(ast.alias) if x.name in helpers}
    shapes = set()
    for call in source.nodes(ast.Call):
        if isinstance(source.parent(call), FUNCTIONS):
            continue
        if last_word(call) in helpers or last_word(call) in aliases:
            entry, shape = entered_by(module, call, {}), _shape(module, call)
            if entry and shape not in shapes and not _is_factory(entry):
                shapes.add(shape)
                yield from _through(entry, Located(module, call), name_at(module, call))
        elif call.args and (has_policies or isinstance(call.func, ast.Call)):
            wrapped = Located(module, call.args[0])
            if not isinstance(call.func, ast.Attribute) and function_at(*wrapped, {}):
                yield from _wrapping(module, call.func, wrapped, name_at(module, call))
    for loop in (*source.nodes(ast.For), *source.nodes(ast.AsyncFor)) if has_policies else ():
        work = partial(_body_of, Frame(module, {}), loop.body)
        yield from _under_policy(module, loop.iter, name_at(module, loop), work)


def _body_of(frame: Frame, body: list[ast.stmt], rehearsal: Rehearsal) -> list[Path]:
    return rehearsal.block(frame, body, [Path({})])


def _is_factory(entry: Entry) -> bool:
    """A function that returns a decorator is read where that is applied."""
    inner = [x for x in ast.walk(entry.function) if isinstance(x, FUNCTIONS)][1:]
    return any(isinstance(x, FUNCTIONS) for outer in inner for x in outer.body)


def _is_callback_or_classes(module: Module, value: ast.AST) -> bool:
    names = value.elts if isinstance(value, ast.Tuple) else [value]
    outside = any(
        isinstance(x, ast.Name | ast.Attribute) and external_name(module, x) for x in names
    )
    return outside or function_at(module, value, {}) is not None


def _shape(module: Module, call: ast.Call) -> object:
    """Calls of one shape make the same retry, so that a client's many methods cost little."""
    parts: list[object] = [last_word(call), *(keyword.arg for keyword in call.keywords)]
    for value in (*call.args, *(keyword.value for keyword in call.keywords)):
        if isinstance(value, ast.Constant):
            text = value.value.upper() if isinstance(value.value, str) else None
            parts.append(call if text in libraries.UNSAFE_METHODS else text is None and value.value)
        elif _is_callback_or_classes(module, value):
            parts.append(call)
    return tuple(parts)


@remembered
def _decorating(module: Module, function: Function) -> list[Retry]:
    """Describe the retries that a function's decorators make, outermost first."""
    wrapped, name = Located(module, function), module.source.definition_name(function)
    return [x for node in function.decorator_list for x in _wrapping(module, node, wrapped, name)]


def _wrapping(module: Module, wrapper: ast.expr, wrapped: Located, name: str) -> Iterator[Retry]:
    entry = function_at(*wrapped, {})
    work: Work | None = entry and (lambda rehearsal: rehearsal.enter(entry, {}, Path({})))
    yield from _under_policy(module, wrapper, name, work)
    for (home, function), given in traced(module, wrapper, {}):
        if isinstance(function, FUNCTIONS) and (first := parameters(function)[:1]):
            outer = Entry(home, function, {**given, first[0]: wrapped})
            yield from _through(outer, Located(module, wrapper), name)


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
                blank = Retry(place=retry.place, name=name, style=retry.style, retried={})
                yield replace(retry, place=use, name=name, helper=helper or blank)


def retries_inside(retry: Retry) -> list[Retry]:
    """Return the retries that run within one attempt of another, on the same failures."""
    found = [inner for request in retry.requests for inner in retries_under(request)]
    for module, node in sorted(
        retry.entered, key=lambda x: (x.module.path, getattr(x.node, "lineno", 0))
    ):
        if isinstance(node, FUNCTIONS):
            layers = _decorating(module, node)
            own = [index for index, layer in enumerate(layers) if layer.place == retry.place]
            found += layers[own[0] + 1 :] if own else layers
        if node in candidates(module) and (inner := _alone(module, node, True)):
            found.append(inner)
    itself = {retry.place, (retry.helper or retry).place}
    return [x for x in found if x.place not in itself and _overlap(retry, x)]


def _overlap(outer: Retry, inner: Retry) -> bool:
    if inner.methods and all(x.method and x.method not in inner.methods for x in outer.requests):
        return False
    ours, theirs = set(outer.retried), set(inner.retried)
    related = any(
        x.kind[0] in y.kind or y.kind[0] in x.kind
        for x in ours
        for y in theirs
        if x.kind and y.kind
    )
    return bool(ours and theirs) and (BUG in ours | theirs or bool(ours & theirs) or related)
