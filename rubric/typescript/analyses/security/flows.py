"""The ways from an untrusted value to a sink that are worth a finding, and how sure each is."""

import re
from collections.abc import Hashable

from rubric.facts.weaknesses import Trust, is_clause, names_program, words_in
from rubric.model.context import Side, memoized
from rubric.model.finding import Related
from rubric.model.patterns import regex
from rubric.task import squashed, task_of
from rubric.typescript.analyses.security.focus import is_asked, is_edited
from rubric.typescript.analyses.security.practice import is_accepted_practice
from rubric.typescript.analyses.security.search import Reach, is_private, reaches_on
from rubric.typescript.analyses.security.sinks import TEXT_KINDS, WEB_KINDS, SinkKind
from rubric.typescript.analyses.security.sources import UntrustedInput, input_of, is_own_address
from rubric.typescript.analyses.security.taint import Mark, Taint
from rubric.typescript.analyses.security.weakness import Weakness
from rubric.typescript.semantic.types import type_of
from rubric.typescript.syntax.nodes import Node

_SHORTFALLS = {
    Mark.CONTAINED: "The path is tested before it is resolved, so `..` passes the test.",
    Mark.PREFIXED: "A prefix with no separator matches a sibling too, as /data does /data-old.",
    Mark.STRIPPED: "Cutting out `../` turns `....//` into `../`.",
    Mark.NO_DOTS: "The test for `..` lets an absolute path through, which replaces the folder.",
}
_MARKUP_NAMES = ("html", "svg", "markup", "icon", "template", "children", "css", "content")
_LEAD = regex(r"(\w+\s*\(|[=<>!]+|\w+)?\s*\Z")


def flows_into(side: Side, kind: SinkKind) -> list[Weakness]:
    return [weakness for reach, weakness in _flows(side) if reach.sink.kind == kind]


@memoized
def _flows(side: Side) -> list[tuple[Reach, Weakness]]:
    judged = [(reach, x) for reach in reaches_on(side) if (x := _judged(reach))]
    judged.sort(key=lambda pair: -pair[1].trust)
    found: dict[Hashable, tuple[Reach, Weakness]] = {}
    causes: dict[Hashable, str] = {}
    for reach, source in judged:
        sink, taint, _ = reach
        place = _where(reach)
        # Flows that share a value, a line or a sink have one cause.
        shared = [(sink.kind, x) for x in (sink.node, place, (taint.origin, taint.part))]
        cause = next((causes[x] for x in shared if x in causes), f"security:{len(causes)}")
        causes |= dict.fromkeys(shared, cause)
        if (key := (sink.kind, place)) not in found:
            found[key] = reach, _weakness(reach, source, place, cause)
    if side.is_original or task_of(side.context).exists:
        return list(found.values())
    return [(x, y._replace(is_note=True) if _is_old_path(x, y) else y) for x, y in found.values()]


def _is_old_path(reach: Reach, weakness: Weakness) -> bool:
    """One check of a path mends every use of it, and the original lacked it too."""
    original = reach.sink.node.source.side.context.before
    return reach.sink.kind == "path" and any(
        (x.name, x.node.path) == (weakness.name, weakness.node.path)
        for x in flows_into(original, "path")
    )


def _judged(reach: Reach) -> UntrustedInput | None:
    sink, taint, _ = reach
    source = input_of(taint)
    if source is None or sink.needs not in taint.marks:
        return None
    if source.sender == "caller":
        source = _in_light_of_task(reach, source)
        counts = source.trust > Trust.LOCAL or _counts_from_any_caller(reach, source)
        return source if counts and sink.is_real and _may_be_text(taint) else None
    return source if _counts(reach, source) and sink.is_real else None


def _counts(reach: Reach, source: UntrustedInput) -> bool:
    sink, taint, _ = reach
    is_whole = Mark.COMPOSED not in taint.marks
    if sink.kind in ("url", "redirect"):
        # Following a reply's link, or fetching for a model, is what such code is for.
        is_chosen = Mark.FOLLOWS not in taint.marks and not is_own_address(taint)
        return source.sender == "client" and is_chosen and "referer" not in source.name.lower()
    if source.sender == "tool":
        # A tool that takes a whole statement, command or path exists to do so.
        if sink.kind == "path":
            return Mark.FOLLOWS in taint.marks
        return not (_is_meant_as_sql(taint, source) if sink.kind == "sql" else is_whole) or (
            sink.name in ("eval", "Function")
        )
    if sink.kind == "path":
        # A URL's parser has resolved the dots in its path.
        return taint.part[-1:] != ("pathname",) or Mark.DECODED in taint.marks
    return not (sink.kind == "html" and is_whole and source.sender == "server")


def _in_light_of_task(reach: Reach, source: UntrustedInput) -> UntrustedInput:
    """Trust a parameter less if the task calls it untrusted, or its function vulnerable."""
    sink, taint, _ = reach
    function, task = taint.origin.holder, task_of(taint.origin.source.side.context)
    is_folder = sink.kind == "path" and Mark.FOLLOWS not in taint.marks
    if not task.exists or squashed(source.name) in task.security.trusted or not function.label:
        return source
    is_entry = function.label in task.words or not is_private(function)
    asked = is_asked(taint.origin, sink.kind)
    if not is_entry or not (asked or is_edited(function)) or sink.kind in ("url", "redirect"):
        return source
    if squashed(source.name) in task.security.untrusted:
        description = source.description.replace("the ", "the untrusted ", 1)
        is_pasted = Mark.COMPOSED in taint.marks or not is_folder or source.name in task.words
        return source._replace(trust=Trust.PROVEN, description=description) if is_pasted else source
    is_whole = Mark.COMPOSED not in taint.marks and sink.kind in ("sql", "html")
    if is_folder or is_whole or (sink.kind == "sql" and _is_meant_as_sql(taint, source)):
        return source
    names = {squashed(x.label) for x in function.parameters}
    if not names.isdisjoint(task.security.untrusted):
        return source
    if asked:
        return source._replace(trust=Trust.PROVEN)
    return source._replace(trust=Trust.LIKELY) if sink.kind in task.security.feared else source


def _counts_from_any_caller(reach: Reach, source: UntrustedInput) -> bool:
    """Tell whether a value is worth a warning with nothing known of who supplies it."""
    sink, taint, _ = reach
    function, security = taint.origin.holder, task_of(sink.node.source.side.context).security
    is_whole = Mark.COMPOSED not in taint.marks
    # A callback's arguments are the library's, as a command line's are its user's.
    is_callback = not function.label and function.holder.kind == "CallExpression"
    if is_callback or squashed(source.name) in security.trusted or is_private(function):
        return False
    if sink.kind == "html":
        is_markup = not {*words_in(source.name)[-1:]}.isdisjoint(_MARKUP_NAMES)
        return not sink.needs and not is_markup
    if sink.kind not in TEXT_KINDS:
        return False
    if sink.kind == "code":
        return not is_whole or sink.name in ("eval", "Function")
    # `model.table` and `config.root` are a program's own, unless they are pasted in as data.
    fields = len(taint.part) - (not taint.origin.label)
    if sink.kind == "shell":
        is_program = names_program(source.name) and Mark.FOLLOWS not in taint.marks
        is_listed = sink.name.endswith("a shell") and source.name not in ("args", "argv")
        is_data = Mark.FOLLOWS in taint.marks or (
            is_listed and sink.value is not sink.node.arguments[0]
        )
        return is_data and not is_program and fields <= 1
    is_naming = taint.lead.endswith(('"', "`")) or "pragma" in taint.lead.lower()
    return not (is_naming or _is_meant_as_sql(taint, source)) and fields <= _is_sql_value(taint)


def _is_sql_value(taint: Taint) -> bool:
    return taint.lead.count("'") % 2 == 1 or taint.lead.rstrip("%").endswith(("'", "= ", "="))


def _is_meant_as_sql(taint: Taint, source: UntrustedInput) -> bool:
    lead = found[0].replace(" ", "").lower() if (found := _LEAD.search(taint.lead)) else ""
    is_whole = Mark.COMPOSED not in taint.marks
    return is_whole or (not _is_sql_value(taint) and is_clause(source.name, lead))


def _may_be_text(taint: Taint) -> bool:
    """A number, an enum or one of some literals holds nothing that a caller wrote."""
    written = taint.origin.type.code if taint.origin.type and not taint.part else ""
    if written not in ("string", "number") and taint.read and (found := type_of(taint.read)):
        written = found.text
    return not written or bool(
        re.search(r"\b(?:string|any|unknown)\b", re.sub('".*?"', "", written))
    )


def _where(reach: Reach) -> Node:
    """Return the place to mend: in code that the patch edits, and where the text is built."""
    sink, taint, calls = reach
    places = [
        x for x in (taint.site if sink.kind != "path" else None, sink.node, *calls[::-1]) if x
    ]
    return next((x for x in places if x.source.is_written(x)), places[0])


def _weakness(reach: Reach, source: UntrustedInput, place: Node, cause: str) -> Weakness:
    sink, taint, calls = reach
    side = place.source.side
    steps = [
        (taint.read or taint.origin, f"source: {source.description}"),
        *((call, "passed on here") for call in calls if call is not place),
        (sink.node, f"sink: {sink.name}"),
    ]
    shortfalls = [text for mark, text in _SHORTFALLS.items() if mark in taint.marks]
    name = sink.name if " " in sink.name else f"`{sink.name}`"
    is_proven = source.trust == Trust.PROVEN and sink.kind not in WEB_KINDS
    # A segment of a URL's path has no slash, unless the framework decodes one.
    is_proven &= not (sink.kind == "path" and not {"params", "param()"}.isdisjoint(taint.part))
    is_review = not task_of(side.context).exists
    # With no folder to stay in, or with a test of it, the author has thought of the path.
    is_unsure = sink.kind == "path" and (Mark.FOLLOWS not in taint.marks or bool(shortfalls))
    return Weakness(
        place,
        source.name,
        f"{source.description} reaches {name}",
        is_proven=is_proven and not (is_unsure and is_review),
        asked_to_fix=source.trust == Trust.PROVEN
        and any(is_asked(x, sink.kind) for x in (taint.origin, sink.node)),
        is_note=is_review and is_accepted_practice(reach, source),
        more={
            "cause": cause,
            "related": tuple(Related(x.path, x.line, text) for x, text in steps),
            "details": tuple(shortfalls[:1]) if sink.kind == "path" else (),
        },
    )
