"""Gathers the retries of some modules. Each use of a helper or a policy is read by itself."""

import ast
from dataclasses import replace

from rubric.facts.retries import BUG, UNSAFE_METHODS
from rubric.model.context import memoized
from rubric.python.analyses.retries.candidates import candidates
from rubric.python.analyses.retries.celery import task_retries
from rubric.python.analyses.retries.description import Retry, name_at
from rubric.python.analyses.retries.idempotency import only_reads
from rubric.python.analyses.retries.libraries import SDKS
from rubric.python.analyses.retries.prefilter import names_policy_package, nearby_modules
from rubric.python.analyses.retries.reach import is_in_reach
from rubric.python.analyses.retries.sdks import built_in_retry
from rubric.python.analyses.retries.sessions import (
    pool_retry,
    retries_under,
    session_retries,
    with_requests,
)
from rubric.python.analyses.retries.uses import by_itself, decorator_retries, uses_in
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.nodes import FUNCTIONS


def gather(modules: list[Module]) -> list[Retry]:
    uses = [retry for module in modules for retry in uses_in(module)]
    used = {retry.helper.place for retry in uses if retry.helper}
    alone = [x for module in modules for x in _standing(module) if x.place not in used]
    nearby = dict.fromkeys(other for module in modules for other in nearby_modules(module))
    sessions = with_requests([x for module in nearby for x in session_retries(module)], modules)
    for index, retry in enumerate(sessions):
        if retry.place.module not in modules:
            sessions[index] = replace(retry, futile="", helper=replace(retry, requests=()))
    return [_finished(retry, set(modules)) for retry in (*alone, *uses, *sessions)]


def _finished(retry: Retry, reached: set[Module]) -> Retry:
    requests = []
    for request in retry.requests:
        # A session's policy is far from its requests, which go by their own function's name.
        sender = name_at(*request.place) if retry.style in ("urllib3", "httpx") else retry.name
        reads = request.method in UNSAFE_METHODS and only_reads(request, sender)
        requests.append(request._replace(sender=sender, only_reads=reads))
    return replace(
        retry,
        requests=tuple(requests),
        helper=retry.helper and _finished(retry.helper, reached),
        is_reached=retry.place.module in reached and is_in_reach(*retry.place),
        inner=tuple(_inside(retry)),
    )


@memoized
def _standing(module: Module) -> list[Retry]:
    """Describe the cycles, tasks and policies of a module as they stand, with their defaults."""
    cycles = (x for x in candidates(module) if is_in_reach(module, x) and _may_matter(module, x))
    found = [by_itself(module, node, True) for node in cycles]
    if "task" in module.source.text:
        tasks = (
            x for x in module.source.functions() if x.decorator_list and is_in_reach(module, x)
        )
        found += [retry for task in tasks for retry in task_retries(module, task)]
    if names_policy_package(module):
        for call in module.source.nodes(ast.Call):
            holder = module.source.parent(call)
            if isinstance(holder, ast.Assign | ast.AnnAssign | ast.Return):
                found.append(by_itself(module, call, True))
    return [retry for retry in found if retry]


def _may_matter(module: Module, cycle: ast.AST) -> bool:
    """In a file that the patch leaves alone, what is no retry now has no fault to be excused."""
    side = module.project.side
    is_shared = side.is_original and module.path not in side.changed
    twin = project_of(side.context.after).module(module.path) if is_shared else None
    return not twin or twin.source is not module.source or bool(by_itself(twin, cycle, True))


def _inside(retry: Retry) -> list[Retry]:
    found = [inner for request in retry.requests for inner in retries_under(request)]
    for request in retry.requests if retry.style not in ("urllib3", "httpx") else ():
        own_retry = built_in_retry if request.library in SDKS else pool_retry
        found += filter(None, [own_retry(request)])
    for module, node in sorted(
        retry.entered, key=lambda x: (x.module.path, getattr(x.node, "lineno", 0))
    ):
        if isinstance(node, FUNCTIONS):
            layers = decorator_retries(module, node)
            own = [index for index, layer in enumerate(layers) if layer.place == retry.place]
            found += layers[own[0] + 1 :] if own else layers
        if node in candidates(module) and (inner := by_itself(module, node, True)):
            found.append(inner)
    itself = {retry.place, (retry.helper or retry).place}
    stacked = (x for x in found if x.place not in itself and _overlap(retry, x))
    return sorted(stacked, key=lambda x: x.is_default)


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
