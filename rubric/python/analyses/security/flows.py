"""The ways from an untrusted value to a sink that are worth a finding, and how sure each is."""

import ast
from collections.abc import Hashable
from typing import NamedTuple

from rubric.facts.weaknesses import Trust
from rubric.model.context import Side, memoized
from rubric.model.finding import Hit, Related
from rubric.python.analyses.security.focus import (
    asked_about,
    is_changed,
    is_edited,
    path_after,
)
from rubric.python.analyses.security.practice import is_accepted_practice
from rubric.python.analyses.security.reaches import Reach
from rubric.python.analyses.security.safety import is_safe, shortfall
from rubric.python.analyses.security.search import reaches_in, searched_modules
from rubric.python.analyses.security.sinks import WEB_KINDS, SinkKind
from rubric.python.analyses.security.sources import UntrustedInput, input_of
from rubric.python.analyses.security.taint import Mark
from rubric.python.analyses.security.trust import counts, in_light_of_task
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.project import Located
from rubric.task import task_of

_LISTINGS = ("os.listdir", "os.scandir", "iterdir")


class Flow(NamedTuple):
    weakness: Weakness
    reach: Reach
    source: UntrustedInput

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
        details = shortfall(sink.kind, taint.marks | self.source.marks)
        message = f"{self.weakness.what}, {harm}"
        return self.weakness.hit(message, hint, related=tuple(related), details=details)

    @property
    def value(self) -> Hashable:
        """Names the untrusted value, alike on both sides."""
        home = path_after(self.reach.taint.origin.module)
        return self.reach.sink.kind, home, self.weakness.definition, self.weakness.name


def flows_into(side: Side, kind: SinkKind) -> list[Flow]:
    return [flow for flow in flows(side) if flow.reach.sink.kind == kind]


@memoized
def flows(side: Side) -> list[Flow]:
    found: dict[object, Flow] = {}
    for module in searched_modules(side):
        side.context.deadline.check()
        judged = filter(None, map(_judged, reaches_in(module)))
        for flow in sorted(judged, key=lambda flow: -flow.source.trust):
            found.setdefault((flow.value, _mended_at(flow)), flow)
    every = list(found.values())
    if not side.is_original and not task_of(side.context).exists:
        every = [_as_note(x) if _is_nothing_new(side, x) else x for x in every]
    return _with_causes(every)


def _mended_at(flow: Flow) -> ast.AST:
    sink, taint, _ = flow.reach
    return taint.site.value if taint.site and sink.kind != "path" else flow.weakness.node


def _as_note(flow: Flow) -> Flow:
    return flow._replace(weakness=flow.weakness._replace(is_note=True))


def _is_nothing_new(side: Side, flow: Flow) -> bool:
    """Tell whether a reviewer, with no task to hold the patch to, would let this pass."""
    if flow.reach.sink.kind == "path":
        # One check of a path mends every use of it, and the original lacked it too.
        earlier = (x for x in flows(side.context.before) if x.value == flow.value)
        if any(x.weakness.is_proven >= flow.weakness.is_proven for x in earlier):
            return True
    return is_accepted_practice(flow.reach, flow.source)


def _with_causes(found: list[Flow]) -> list[Flow]:
    """Give one cause to the flows that share a value, a line, or the text they are pasted into."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(key: Hashable) -> Hashable:
        while leaders.setdefault(key, key) != key:
            key = leaders[key]
        return key

    for flow in found:
        for shared in (flow.weakness.node, _mended_at(flow)):
            leaders[leader((flow.reach.sink.kind, shared))] = leader(flow.value)
    return [x._replace(weakness=x.weakness._replace(cause=str(leader(x.value)))) for x in found]


def _judged(reach: Reach) -> Flow | None:
    sink, taint, links = reach
    source = input_of(taint)
    if source is None or sink.needs_sql or is_safe(sink.kind, taint, source.marks):
        return None
    places = (taint.origin, *(link[:2] for link in links), *taint.through)
    asked = any(asked_about(home, node, sink.kind) for home, node in places)
    if source.trust == Trust.LOCAL:
        source = in_light_of_task(reach, source)
        asked = asked and source.trust == Trust.PROVEN
    marks = taint.marks | source.marks
    if Mark.DOUBTED in marks or not counts(reach, source):
        return None
    is_unsure = Mark.MERGED in marks or (sink.kind == "path" and Mark.SEGMENT in marks)
    # With no folder to stay in, a listing is what a file picker is for.
    is_unsure |= sink.name in _LISTINGS and Mark.COMPOSED not in marks
    module, node = _where(reach)
    name = sink.name if " " in sink.name else f"`{sink.name}`"
    weakness = Weakness(
        module,
        node,
        source.name,
        f"{source.description} reaches {name}",
        # A proxy or a content policy, which rubric cannot see, may stop the web's own attacks.
        is_proven=source.trust == Trust.PROVEN and not is_unsure and sink.kind not in WEB_KINDS,
        asked_to_fix=asked and not is_unsure,
        definition=taint.origin.module.source.definition_name(taint.origin.node),
    )
    return Flow(weakness, reach, source)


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
