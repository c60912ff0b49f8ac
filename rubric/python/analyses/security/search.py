"""Chooses the sinks and calls of a module that are worth following, and follows them."""

import ast
from collections.abc import Iterator

from rubric.change.roles import is_test_path
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.python.analyses.security.bearing import bearing_functions
from rubric.python.analyses.security.focus import (
    asked_about,
    edited_constants,
    edited_functions,
    examined_modules,
    is_changed,
    is_edited,
    may_differ,
    serves_tests,
)
from rubric.python.analyses.security.formatting import literal_text
from rubric.python.analyses.security.reaches import Reach, into_sink, through_call
from rubric.python.analyses.security.sinks import TEXT_KINDS, Sink, SinkKind, sinks_at, sinks_in
from rubric.python.analyses.security.sources import ARCHIVE, is_from_request
from rubric.python.analyses.security.taint import Mark, Taint
from rubric.python.analyses.security.tracing import traced
from rubric.python.analyses.security.web_sinks import returned_pages
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.nodes import Function, given_values, last_word, returned_values, walk_body
from rubric.task import task_of

_TEXT_SINK_SIGN = regex(
    r"(?i)exec|eval\(|shell|system\(|popen|getoutput|subprocess|sql|\b(?:select|insert|where) "
    r"|\.run\("
)
_OUTSIDE_SIGN = regex(r"request|\.(?:route|get|post|put|delete)\(\s*[\"']/|tool\b|httpx|aiohttp")
_KEEPS_REQUEST = regex(r"self\.\w+ = .{0,80}(?:request\.|self\.get_\w*argument)")
_BUILT: tuple[SinkKind, ...] = ("path", "sql", "shell", "html")


def searched_modules(side: Side) -> list[Module]:
    """Return the examined modules, and those that call a function whose effect has changed."""
    project, modules = project_of(side), list(examined_modules(side))
    for name in (x for x, is_nested in bearing_functions(side.context).items() if not is_nested):
        words = [word for word in name.split(".") if not word.startswith("__")]
        paths = project.index.files_with(*words) if words else []
        concerned = (x for x in paths if not is_test_path(x) and _may_matter_as_caller(side, x))
        modules += (x for x in project.included(concerned) if not serves_tests(x))
    return list(dict.fromkeys(modules))


def _may_matter_as_caller(side: Side, path: str) -> bool:
    """A caller that neither runs text nor hears from outside is not worth parsing."""
    text = side.tree.searchable(path).decode(errors="replace")
    is_feared = task_of(side.context).security.feared
    return bool(is_feared or _TEXT_SINK_SIGN.search(text) or _OUTSIDE_SIGN.search(text))


def reaches_in(module: Module) -> Iterator[Reach]:
    functions = _functions_at_issue(module)
    top = [module.source.tree] if may_differ(module, module.source.tree) else []
    for scope in (*top, *functions):
        for call in _calls_in(scope):
            for sink in sinks_at(module, call):
                yield from _into(sink)
            if scope not in top and _may_matter(module, call):
                yield from through_call(module, call)
    for function in functions:
        for page in returned_pages(module, function):
            yield from _into(Sink("html", module, page, page, "the page that is returned"))
    for sink in _returned_for_use(module):
        yield from _into(sink)


def _calls_in(scope: ast.Module | Function) -> Iterator[ast.Call]:
    """Yield the calls of a scope, with those in its lambdas and in the bodies of its classes."""
    pending: list[ast.AST] = list(scope.body)
    while pending:
        for node in walk_body(pending.pop(0)):
            if isinstance(node, ast.Call):
                yield node
            elif isinstance(node, ast.Lambda | ast.ClassDef):
                pending += node.body if isinstance(node, ast.ClassDef) else [node.body]


def _into(sink: Sink) -> Iterator[Reach]:
    if any(_is_suspect(sink, taint) for taint in traced(sink.module, sink.value)):
        yield from into_sink(sink)


def _is_suspect(sink: Sink, taint: Taint) -> bool:
    """An ordinary parameter may be any path or statement, which spares most sinks the vetting."""
    is_text = sink.kind in TEXT_KINDS and (sink.kind != "sql" or Mark.COMPOSED in taint.marks)
    return (
        is_text
        or sink.vouches
        or bool(task_of(sink.module.project.context).security.feared)
        or is_from_request(taint)
        or taint.outside == ARCHIVE
    )


def _returned_for_use(module: Module) -> Iterator[Sink]:
    """A function that the task calls vulnerable may only build a path or text, and return it."""
    for demand in task_of(module.project.context).security.demands:
        kind = next((kind for kind in _BUILT if kind == demand.topic), None)
        if kind is None:
            continue
        for function in module.source.functions():
            if function.name in demand.words and not any(
                sink.kind == kind and function in module.source.ancestors(sink.call)
                for sink in sinks_in(module)
            ):
                for value in returned_values(function):
                    if _builds(module, value, kind):
                        name = f"what {function.name} returns"
                        yield Sink(kind, module, value, value, name, needs_sql=kind == "sql")


def _builds(module: Module, value: ast.expr, kind: str) -> bool:
    taints = traced(module, value)
    if kind == "path":
        return any(Mark.JOINED in taint.marks for taint in taints)
    if kind == "html":
        return any(taint.site and taint.site.is_markup for taint in taints)
    is_text = bool(literal_text(module, value)) and any(Mark.COMPOSED in x.marks for x in taints)
    return is_text and (kind == "sql" or not sinks_in(module))


def _functions_at_issue(module: Module) -> list[Function]:
    """Return the functions in which the patch, or the task, can bear on a flow."""
    source = module.source
    is_asked = task_of(module.project.context).security.demands
    functions = source.functions() if is_asked else edited_functions(module)
    found = dict.fromkeys(x for x in functions if _is_at_issue(module, x))
    bearing = bearing_functions(module.project.context)
    names = [x.rpartition(".")[2] for x in bearing]
    # A function around an edited one is edited too, and so has been compared by itself.
    around = {x.rpartition(".")[0] for x, is_nested in bearing.items() if is_nested}
    for _ in range(2):
        calls = (call for name in names for call in source.named([name], ast.Call))
        callers = dict.fromkeys(filter(None, map(source.enclosing_function, calls)))
        found |= callers
        names = sorted({x.name for x in callers if source.definition_name(x) not in around})
    # A pattern or a list of allowed values may be all that has changed.
    uses = source.named(edited_constants(module.project.context), ast.Name)
    found |= dict.fromkeys(filter(None, map(source.enclosing_function, uses)))
    if is_changed(module) and _KEEPS_REQUEST.search(source.text):
        # One method of a handler may keep a request's value for another.
        owners = {source.enclosing_class(function) for function in found} - {None}
        found |= dict.fromkeys(x for x in source.functions() if source.parent(x) in owners)
    return list(found)


def is_private(module: Module, function: Function) -> bool:
    return function.name.startswith("_") or bool(module.source.enclosing_function(function))


def _is_at_issue(module: Module, function: Function) -> bool:
    demands = task_of(module.project.context).security.demands
    return is_edited(module, function) or any(
        asked_about(module, function, x.topic) for x in demands
    )


def _may_matter(module: Module, call: ast.Call) -> bool:
    """Finding the callee may parse another module, so the arguments are looked at first."""
    if isinstance(module.source.parent(call), ast.Raise) or is_log_call(module, call):
        return False
    if task_of(module.project.context).security.feared:
        return True
    # A public function answers for its own parameters, unless an outsider fills them.
    namesakes = module.source.functions_named(last_word(call)) if _may_run_text(module) else ()
    is_own = any(is_private(module, function) for function in namesakes)
    for value in given_values(call):
        for taint in traced(module, value):
            is_request = taint.outside or getattr(taint.origin.node, "arg", "") == "request"
            if is_own or taint.site or is_request or is_from_request(taint):
                return True
    return False


@memoized
def _may_run_text(module: Module) -> bool:
    return bool(_TEXT_SINK_SIGN.search(module.source.text))
