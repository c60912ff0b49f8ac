"""Finds the ways from a value to a sink, down through the project's functions."""

from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.task import task_of
from rubric.typescript.analyses.security.focus import edited_names, examined_sources, units_at_issue
from rubric.typescript.analyses.security.sinks import SINK_NODES, TEXT_KINDS, Sink, sinks_at
from rubric.typescript.analyses.security.sources import OUTSIDE_SIGN, input_of
from rubric.typescript.analyses.security.taint import Mark, Taint
from rubric.typescript.analyses.security.tracing import passed_for, traced, vetted
from rubric.typescript.semantic.logs import is_log_call
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.resolution import callee
from rubric.typescript.syntax.bindings import binding, local_function, uses
from rubric.typescript.syntax.nodes import FUNCTIONS, Node

_DEEPEST = 3
_MOST_CALLERS = 8
_RUNS_TEXT = regex(
    r"(?i)exec\w*\(|spawn|eval\(|new Function|sql|\.(?:query|prepare)\("
    r"|\bselect .* from |\brun\w*\("
)
_SAFE_IN = {
    "sql": Mark.SQL,
    "shell": Mark.SHELL,
    "code": Mark.CODE,
    "path": Mark.PATH,
    "html": Mark.HTML,
    "url": Mark.URL,
    "redirect": Mark.URL,
}
# Methods of the language's own objects, and of replies.
_PLAIN_METHODS = regex(
    r"json|status|send|push|includes|has|test|join|resolve|parse|stringify|startsWith|endsWith"
    r"|isArray|replace|split|basename|existsSync|map|filter|keys|entries|setHeader|min|max"
)


class Reach(NamedTuple):
    sink: Sink
    taint: Taint
    calls: tuple[Node, ...] = ()
    """Those that hand the value down to the sink, the outermost first."""


def reaches_on(side: Side) -> Iterator[Reach]:
    is_feared = bool(task_of(side.context).security.feared)
    for source in examined_sources(side):
        side.context.deadline.check()
        hears = is_feared or bool(OUTSIDE_SIGN.search(source.text))
        runs_text = _RUNS_TEXT.search(source.text)
        for node in (x for unit in units_at_issue(source) for x in unit.walk(*SINK_NODES)):
            for sink in sinks_at(node):
                if hears or sink.kind in (*TEXT_KINDS, "html"):
                    yield from reaches_into(sink)
            if node.kind == "CallExpression" and (hears or runs_text):
                yield from _through(node, _depth_for(node, is_feared))
    for path, name in _callers(side.context):
        caller = project_of(side).source(path)
        for call in caller.nodes("CallExpression") if caller else ():
            if call.expression.label == name:
                yield from _through(call, _depth_for(call, is_feared))


def is_private(function: Node) -> bool:
    """Such a function is judged at its callers."""
    if function.kind == "MethodDeclaration":
        return function.has("private") or function.label.startswith(("#", "_"))
    name = function.name or function.holder.name
    declared = binding(name) if name and name.kind == "Identifier" else None
    if declared is None or function.has("export") or declared.holder.holder.has("export"):
        return False
    found = uses(declared)
    return bool(found) and all(x.holder.kind == "CallExpression" for x in found)


def _is_open(sink: Sink, taint: Taint) -> bool:
    is_inside = sink.kind == "path" and (Mark.NO_DOTS | Mark.NO_ROOT) in taint.marks
    return _SAFE_IN[sink.kind] not in taint.marks and not is_inside


def reaches_into(sink: Sink) -> Iterator[Reach]:
    if any(_is_open(sink, x) for x in traced(sink.value)):
        yield from (Reach(sink, x) for x in vetted(sink.value) if _is_open(sink, x))


def _values(call: Node) -> Iterator[Node]:
    for value in call.arguments:
        yield from [x.initializer or x.name or x.expression for x in value.properties] or [value]


def _depth_for(call: Node, is_feared: bool) -> int:
    """Tell by a call's arguments how far to follow it, since that may load the project."""
    function = call.expression
    is_plain = function.kind != "Identifier" and _PLAIN_METHODS.fullmatch(function.label)
    if is_plain or is_log_call(call):
        return 0
    taints = [x for value in _values(call) for x in traced(value)]
    sources = filter(None, map(input_of, taints))
    if any(is_feared or source.sender != "caller" for source in sources):
        return _DEEPEST
    is_own = local_function(function) or (function.expression or function).kind == "ThisKeyword"
    if taints and is_own and _RUNS_TEXT.search(call.source.text):
        return 1
    is_runner = _RUNS_TEXT.search(function.code)
    return int(any(x.site and (is_runner or Mark.IN_SQL in x.marks) for x in taints))


def _through(call: Node, depth: int) -> Iterator[Reach]:
    helper = callee(call) if depth else None
    if helper and not helper.source.is_test:
        for sink, taint, calls in _reaches_of(helper, depth - 1):
            given = passed_for(taint, call, helper)
            yield from (Reach(sink, x, (call, *calls)) for x in given if _is_open(sink, x))


@memoized
def _reaches_of(function: Node, depth: int) -> list[Reach]:
    """Return the ways from a function's own parameters."""
    found: list[Reach] = []
    for node in function.walk(*SINK_NODES):
        found += (x for sink in sinks_at(node) for x in reaches_into(sink))
        if depth and node.kind == "CallExpression" and _depth_for(node, is_feared=True):
            found += _through(node, depth)
    return list({x[:2]: x for x in found if x.taint.origin in function.parameters}.values())


@memoized
def _callers(context: Context) -> list[tuple[str, str]]:
    """Return the files that hear from outside, each with an edited function that it may call."""
    project, found = project_of(context.after), list[tuple[str, str]]()
    names = {
        function.label
        for side in (context.before, context.after)
        for source in examined_sources(side)
        for function in source.nodes(*FUNCTIONS)
        if function.label in edited_names(context)
        and any(x.sink.is_real for x in _reaches_of(function, 0) if _may_be_met(x))
    }
    for name in sorted(names):
        paths = (x for x in project.index.matching(name, r"\bWORD\(") if not is_test_path(x))
        others = (x for x in paths if x not in context.change.by_path)
        hearing = [x for x in others if OUTSIDE_SIGN.search(project.tree.text(x) or "")]
        found += [(path, name) for path in hearing[:_MOST_CALLERS]]
    return found


def _may_be_met(reach: Reach) -> bool:
    return reach.sink.needs in reach.taint.marks
