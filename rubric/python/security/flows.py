"""The ways from an untrusted value to a sink that are worth a finding, and how sure each is."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Context, Side, remembered
from rubric.model.finding import Hit, Related
from rubric.python.calls import callee, last_word, returned_values
from rubric.python.names import Located
from rubric.python.project import Module
from rubric.python.security.focus import (
    Asked,
    asked_about,
    edited_places,
    examined_modules,
    is_changed,
    is_edited,
)
from rubric.python.security.formatting import literal_text
from rubric.python.security.prompt import read_prompt, squashed
from rubric.python.security.reaches import SAFE_FOR, Reach, into_sink, through_call
from rubric.python.security.sinks import Kind, Sink, sinks_in
from rubric.python.security.sources import Input, Trust, function_of, input_of, is_from_request
from rubric.python.security.taint import Mark, Taint
from rubric.python.security.tracing import traced
from rubric.python.security.vetting import given_values
from rubric.python.security.weakness import Weakness
from rubric.python.source import Function, Source, walk_body

_TEXT_KINDS = ("sql", "shell", "code")
_CLAUSE = re.compile(r"(?:^|_)(?:sql|where|select|clause|statement|stmt|subquery|ddl)s?$")
_QUOTER = re.compile(r"quot|escap|ident", re.IGNORECASE)
_SHORTFALLS = {
    Mark.CONTAINED: "The path is tested before it is resolved, so `..` passes the test.",
    Mark.PREFIXED: "A prefix with no separator matches a sibling too, as /data does /data-old.",
    Mark.STRIPPED: "Cutting out `../` leaves absolute paths, and turns `....//` into `../`.",
    Mark.NO_DOTS: "The test for `..` lets an absolute path through, which replaces the folder.",
    Mark.SEGMENT: "A URL segment holds no slash, but it can be `..`, or hold a Windows separator.",
}


class Flow(NamedTuple):
    weakness: Weakness
    reach: Reach
    source: Input

    def hit(self, harm: str, hint: str) -> Hit:
        """Make the hit, with the source and the sink beside it."""
        sink, taint, links = self.reach
        steps = [
            (taint.origin, f"source: {self.source.description}"),
            *(
                (link[:2], "passed on here")
                for link in links[:-1]
                if link.node is not self.weakness.node
            ),
            ((sink.module, sink.call), f"sink: {sink.name}"),
        ]
        related = [Related(home.path, home.source.place(x)[0], text) for (home, x), text in steps]
        marks = taint.marks | self.source.marks if sink.kind == "path" else Mark.NONE
        details = [text for mark, text in _SHORTFALLS.items() if mark in marks][:1]
        message = f"{self.weakness.what}, {harm}"
        return self.weakness.hit(message, hint, related=tuple(related), details=tuple(details))


def flows_into(side: Side, kind: Kind) -> list[Flow]:
    return [flow for flow in flows(side) if flow.reach.sink.kind == kind]


@remembered
def flows(side: Side) -> list[Flow]:
    found: dict[object, Flow] = {}
    for module in examined_modules(side):
        side.context.deadline.check()
        judged = filter(None, map(_judged, _reaches(module)))
        for flow in sorted(judged, key=lambda flow: -flow.source.trust):
            weakness = flow.weakness
            key = flow.reach.sink.kind, weakness.node, weakness.definition, weakness.name
            found.setdefault(key, flow)
    return list(found.values())


def _reaches(module: Module) -> Iterator[Reach]:
    for sink in (*sinks_in(module), *_returned_for_use(module)):
        if any(_is_suspect(sink, taint) for taint in traced(module, sink.value)):
            yield from into_sink(sink)
    for call in _calls_to_follow(module):
        yield from through_call(module, call)


def _is_suspect(sink: Sink, taint: Taint) -> bool:
    """An ordinary parameter may be any path or statement, which spares most sinks the vetting."""
    is_text = sink.kind in _TEXT_KINDS and (sink.kind != "sql" or Mark.COMPOSED in taint.marks)
    return (
        is_text or bool(read_prompt(sink.module.project.context).feared) or is_from_request(taint)
    )


def _returned_for_use(module: Module) -> Iterator[Sink]:
    """A function that the task calls vulnerable may only build a path or text, and return it."""
    for demand in read_prompt(module.project.context).demands:
        if (kind := demand.topic) not in ("path", "sql", "shell"):
            continue
        for function in module.source.functions():
            if function.name in demand.words and not any(
                sink.kind == kind and function in module.source.ancestors(sink.call)
                for sink in sinks_in(module)
            ):
                for value in returned_values(module, function):
                    if _builds(module, value, kind):
                        name = f"what {function.name} returns"
                        yield Sink(kind, module, value, value, name, needs_sql=kind == "sql")  # type: ignore[arg-type]


def _builds(module: Module, value: ast.expr, kind: str) -> bool:
    taints = traced(module, value)
    if kind == "path":
        return any(Mark.JOINED in taint.marks for taint in taints)
    is_text = bool(literal_text(module, value)) and any(Mark.COMPOSED in x.marks for x in taints)
    return is_text and (kind == "sql" or not sinks_in(module))


def _calls_to_follow(module: Module) -> Iterator[ast.Call]:
    """Yield the calls through which the patch, or the task, can bear on a sink elsewhere."""
    context, source = module.project.context, module.source
    calls = _calls_by_name(source)
    functions: dict[Function | None, None] = {}
    names = _edited_names(context)
    for _ in range(2):
        callers = (source.enclosing_function(x) for name in names for x in calls.get(name, ()))
        functions |= dict.fromkeys(callers)
        names = sorted({function.name for function in functions if function})
    functions |= {
        function: None for function in source.functions() if _is_at_issue(module, function)
    }
    private = {x.name for x in source.functions() if is_edited(module, x)}
    for function in filter(None, functions):
        for call in (node for node in walk_body(*function.body) if isinstance(node, ast.Call)):
            if last_word(call) in private or _may_matter(module, call):
                yield call


def _is_at_issue(module: Module, function: Function) -> bool:
    demands = read_prompt(module.project.context).demands
    return is_edited(module, function) or any(
        asked_about(module, function, x.topic) for x in demands
    )


def _may_matter(module: Module, call: ast.Call) -> bool:
    """Finding the callee may parse another module, so the arguments are looked at first."""
    if isinstance(module.source.parent(call), ast.Raise):
        return False
    if read_prompt(module.project.context).feared:
        return True
    for value in given_values(call):
        for taint in traced(module, value):
            is_request = taint.outside or getattr(taint.origin.node, "arg", "") == "request"
            if Mark.COMPOSED in taint.marks or is_request or is_from_request(taint):
                return True
    return False


@remembered
def _edited_names(context: Context) -> list[str]:
    return sorted({name.rpartition(".")[2] for _, name in edited_places(context)})


@remembered
def _calls_by_name(source: Source) -> dict[str, list[ast.Call]]:
    found: dict[str, list[ast.Call]] = {}
    for call in source.nodes(ast.Call):
        found.setdefault(last_word(call), []).append(call)
    return found


def _judged(reach: Reach) -> Flow | None:
    sink, taint, links = reach
    source = input_of(taint)
    if source is None or sink.needs_sql or SAFE_FOR[sink.kind] in taint.marks | source.marks:
        return None
    places = (taint.origin, *(link[:2] for link in links), *taint.through)
    asked = any(asked_about(home, node, sink.kind) for home, node in places)
    if source.trust == Trust.LOCAL:
        source = _in_light_of_task(reach, source)
        if source.trust == Trust.LOCAL and not _counts_from_any_caller(reach, source):
            return None
        asked = asked and source.trust == Trust.PROVEN
    marks = taint.marks | source.marks
    if Mark.DOUBTED in marks and (asked or source.trust < Trust.PROVEN):
        return None
    is_unsure = Mark.DOUBTED in marks or (sink.kind == "path" and Mark.SEGMENT in marks)
    module, node = _where(reach)
    name = sink.name if " " in sink.name else f"`{sink.name}`"
    weakness = Weakness(
        module,
        node,
        source.name,
        f"{source.description} reaches {name}",
        is_proven=source.trust == Trust.PROVEN and not is_unsure,
        asked_to_fix=asked and not is_unsure,
        definition=taint.origin.module.source.definition_name(taint.origin.node),
    )
    return Flow(weakness, reach, source)


def _in_light_of_task(reach: Reach, source: Input) -> Input:
    """Trust a parameter less if the task calls it untrusted, or its function vulnerable."""
    sink, taint, _ = reach
    module, function = taint.origin.module, function_of(taint)
    reading = read_prompt(module.project.context)
    is_whole = Mark.COMPOSED not in taint.marks
    if function is None or squashed(source.name) in reading.trusted:
        return source
    if (sink.kind == "path" and _serves_as_folder(taint, function)) or _is_field_of_object(reach):
        return source
    asked = asked_about(module, function, sink.kind)
    is_at_issue = asked or is_edited(module, function)
    own = {
        squashed(parameter.arg)
        for parameter in ast.walk(function.args)
        if isinstance(parameter, ast.arg)
    }
    is_named = function.name in module.project.context.task.prompt
    is_entry = is_named or not _has_callers(module, function)
    if (is_named or (is_at_issue and is_entry)) and not own.isdisjoint(reading.untrusted):
        if squashed(source.name) not in reading.untrusted:
            return source
        description = f"the untrusted parameter `{source.name}`"
        return source._replace(trust=Trust.PROVEN, description=description)
    if sink.kind == "sql" and _is_meant_as_sql(taint, source):
        return source
    if sink.kind == "path" and is_whole and asked < Asked.NAMED:
        return source
    if asked and is_entry:
        return source._replace(trust=Trust.PROVEN)
    if is_at_issue and is_entry and sink.kind in reading.feared:
        return source._replace(trust=Trust.LIKELY)
    return source


def _serves_as_folder(taint: Taint, function: Function) -> bool:
    module = taint.origin.module
    joins = (x for x in ast.walk(function) if isinstance(x, ast.Call | ast.BinOp | ast.JoinedStr))
    uses = (use for join in joins for use in traced(module, join))
    is_joined_on = Mark.FOLLOWS in taint.marks
    return taint.is_folder or (
        not is_joined_on and any(x.is_folder and x.covers(taint) for x in uses)
    )


def _is_meant_as_sql(taint: Taint, source: Input) -> bool:
    """A statement or a clause is the caller's to write, and it is judged there."""
    is_start = source.name == "query" and Mark.FOLLOWS not in taint.marks
    is_clause = (is_start or _CLAUSE.search(source.name)) and Mark.QUOTED not in taint.marks
    return Mark.COMPOSED not in taint.marks or bool(is_clause)


def _is_field_of_object(reach: Reach) -> bool:
    """`model.table` and `config.root` are a program's own, unless they are pasted in as data."""
    sink, taint, _ = reach
    fields = [step for step in taint.part if step.startswith(".")]
    is_data = Mark.QUOTED in taint.marks or fields == [".filename"]
    is_data |= sink.kind == "shell" and Mark.FOLLOWS in taint.marks
    return len(fields) > is_data


def _counts_from_any_caller(reach: Reach, source: Input) -> bool:
    """Tell whether a value is worth a warning with nothing known of who supplies it."""
    sink, taint, links = reach
    module, function = taint.origin.module, function_of(taint)
    if sink.kind not in _TEXT_KINDS or _is_field_of_object(reach):
        return False
    if any(_QUOTER.search(getattr(helper.node, "name", "")) for helper in taint.through):
        return False
    if squashed(source.name) in read_prompt(module.project.context).trusted:
        return False
    is_whole = Mark.COMPOSED not in taint.marks
    if sink.kind == "sql" and _is_meant_as_sql(taint, source):
        return False
    if is_whole and sink.name == "exec_command":
        return False
    if function is None:
        return True
    if function not in module.source.ancestors(links[0].node):
        return False
    if _is_left_to_callers(module, function, is_whole):
        return False
    if len(links) > 1 and not links[0].composes:
        # The helper has a finding of its own, unless it left that to its callers.
        helper = links[1].module.source.enclosing_function(links[1].node)
        return bool(helper and _is_left_to_callers(links[1].module, helper, is_whole))
    return True


def _is_left_to_callers(module: Module, function: Function, is_whole: bool) -> bool:
    is_private = function.name.startswith("_") or module.source.enclosing_function(function)
    return bool(is_private or is_whole) and _has_callers(module, function)


@remembered
def _has_callers(module: Module, function: Function) -> bool:
    source = module.source
    return any(
        called.function is function and source.enclosing_function(call) is not function
        for call in _calls_by_name(source).get(function.name, ())
        if (called := callee(module, call))
    )


def _where(reach: Reach) -> Located:
    """Return the place to mend: in code that the patch edits, and where the text is built."""
    inward = reach.links[::-1]
    edited = [link for link in inward if is_edited(link.module, link.node)]
    for link in (*(link for link in edited if link.composes), *edited):
        return Located(link.module, link.node)
    if not is_changed(inward[-1].module):
        helpers = sorted(
            reach.taint.through, key=lambda x: (x.module.path, x.module.source.place(x.node)[0])
        )
        for helper in helpers:
            if is_edited(*helper):
                return helper
    link = next((link for link in inward if link.composes), inward[0])
    return Located(link.module, link.node)
