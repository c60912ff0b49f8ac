"""Whether a value is distrusted enough for the sink that it reaches, given the task."""

import ast

from rubric.facts.weaknesses import Trust
from rubric.model.context import memoized
from rubric.python.analyses.security.focus import Asked, asked_about, is_edited
from rubric.python.analyses.security.intent import is_by_design, is_field_of_object, is_meant_as_sql
from rubric.python.analyses.security.reaches import Reach
from rubric.python.analyses.security.search import is_private
from rubric.python.analyses.security.sinks import TEXT_KINDS
from rubric.python.analyses.security.sources import ARCHIVE, RECORD, UntrustedInput, function_of
from rubric.python.analyses.security.taint import Mark, Taint
from rubric.python.analyses.security.tracing import traced
from rubric.python.semantic.calls import callee
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import Function, dotted, walk
from rubric.task import squashed, task_of

# These say where the request came from or went to, which is where a redirect should lead.
_OWN_ADDRESS = frozenset(("path", "path_info", "full_path", "referrer", "referer", "http_referer"))


def counts(reach: Reach, source: UntrustedInput) -> bool:
    sink, taint, _ = reach
    is_whole = Mark.COMPOSED not in taint.marks
    if source.trust == Trust.LOCAL:
        return _counts_from_any_caller(reach, source)
    if source.sender == "caller":
        return True
    if sink.kind in ("url", "redirect"):
        # Following a reply's link, or fetching for a model, is what such code is for.
        return source.sender == "client" and source.name.lower() not in _OWN_ADDRESS
    if source.sender == "tool":
        # A tool that takes a whole statement, command or path exists to do so. One that calls
        # `eval` is a calculator, and is not meant to run programs.
        is_own = (is_whole and sink.name != "eval") or (
            sink.kind == "sql" and is_meant_as_sql(taint, source)
        )
        return not is_own and not (sink.kind == "path" and Mark.FOLLOWS not in taint.marks)
    # A proxy hands a reply on as it is, and a framework sends parsed JSON back as JSON.
    is_relayed = source.sender == "server" or not {".json", ".get_json"}.isdisjoint(taint.part)
    return not (sink.kind == "html" and is_whole and is_relayed)


def in_light_of_task(reach: Reach, source: UntrustedInput) -> UntrustedInput:
    """Trust a parameter less if the task calls it untrusted, or its function vulnerable."""
    sink, taint, _ = reach
    module, function = taint.origin.module, function_of(taint)
    reading = task_of(module.project.context).security
    is_whole = Mark.COMPOSED not in taint.marks
    if taint.outside == ARCHIVE and sink.kind == "path" and reading.feared & {"path", "object"}:
        is_asked = asked_about(*taint.origin, "path")
        return source._replace(trust=Trust.PROVEN if is_asked else Trust.LIKELY)
    if (
        taint.outside == ARCHIVE
        and sink.kind == "path"
        and not is_whole
        and _unpacks(*taint.origin)
    ):
        return source._replace(trust=Trust.LIKELY)
    if function is None or squashed(source.name) in reading.trusted:
        return source
    if (sink.kind == "path" and _serves_as_folder(taint, function)) or is_field_of_object(reach):
        return source
    asked = asked_about(module, function, sink.kind)
    is_at_issue = asked or is_edited(module, function)
    own = {
        squashed(parameter.arg)
        for parameter in walk(function.args)
        if isinstance(parameter, ast.arg)
    }
    is_named = function.name in task_of(module.project.context).words
    is_entry = is_named or not _has_callers(module, function)
    if (is_named or (is_at_issue and is_entry)) and not own.isdisjoint(reading.untrusted):
        if squashed(source.name) not in reading.untrusted:
            return source
        description = f"the untrusted parameter `{source.name}`"
        return source._replace(trust=Trust.PROVEN, description=description)
    if sink.kind == "sql" and is_meant_as_sql(taint, source):
        return source
    if sink.kind == "html" and is_whole:
        return source
    if sink.kind == "path" and is_whole and asked < Asked.NAMED:
        return source
    if asked and is_entry:
        return source._replace(trust=Trust.PROVEN)
    is_looked_up = sink.kind == "object" and taint.part
    if is_at_issue and is_entry and sink.kind in reading.feared and not is_looked_up:
        return source._replace(trust=Trust.LIKELY)
    return source


def _unpacks(module: Module, listing: ast.AST) -> bool:
    """Tell whether the code that lists an archive takes its members' content out by hand."""
    archive = dotted(getattr(getattr(listing, "func", None), "value", listing))
    readers = {f"{archive}.{method}" for method in ("read", "open", "extractfile")}
    nodes = walk(module.source.enclosing_function(listing) or module.source.tree)
    return any(isinstance(x, ast.Call) and dotted(x.func) in readers for x in nodes)


def _serves_as_folder(taint: Taint, function: Function) -> bool:
    module = taint.origin.module
    joins = (x for x in walk(function) if isinstance(x, ast.Call | ast.BinOp | ast.JoinedStr))
    uses = (use for join in joins for use in traced(module, join))
    is_joined_on = Mark.FOLLOWS in taint.marks
    return taint.is_folder or (
        not is_joined_on and any(x.is_folder and x.covers(taint) for x in uses)
    )


def _counts_from_any_caller(reach: Reach, source: UntrustedInput) -> bool:
    """Tell whether a value is worth a warning with nothing known of who supplies it."""
    sink, taint, links = reach
    module, function = taint.origin.module, function_of(taint)
    is_whole = Mark.COMPOSED not in taint.marks
    if taint.outside == RECORD:
        return sink.kind == "shell" and not is_whole
    if sink.kind == "html":
        return sink.vouches and taint.site is not None and taint.site.is_markup and bool(taint.part)
    if sink.kind not in TEXT_KINDS or sink.is_for_text or is_by_design(reach, source):
        return False
    if squashed(source.name) in task_of(module.project.context).security.trusted:
        return False
    if function is None:
        return True
    if function not in module.source.ancestors(links[0].node):
        return False
    if _is_left_to_callers(module, function, is_whole):
        return False
    # A helper that is handed the bare value has a finding of its own, or leaves it to its callers.
    depth = next((index for index, link in enumerate(links) if link.pastes), len(links))
    helpers = ((x.module, x.module.source.enclosing_function(x.node)) for x in links[1 : depth + 1])
    return all(helper and _is_left_to_callers(home, helper, is_whole) for home, helper in helpers)


def _is_left_to_callers(module: Module, function: Function, is_whole: bool) -> bool:
    return (is_private(module, function) or is_whole) and _has_callers(module, function)


@memoized
def _has_callers(module: Module, function: Function) -> bool:
    source = module.source
    return any(
        called.function is function and source.enclosing_function(call) is not function
        for call in source.named([function.name], ast.Call)
        if (called := callee(module, call))
    )
