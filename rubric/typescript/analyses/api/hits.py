"""Turns faults into hits: how grave each is, where it points and what it says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rubric.facts.symbols import Difference, Symbol
from rubric.facts.wording import frozen_change, worded
from rubric.model.context import Context, memoized
from rubric.model.finding import SEVERITIES, Hit, Related
from rubric.task import is_graded, weigh
from rubric.typescript.analyses.api.breaks import Suspect, suspects
from rubric.typescript.analyses.api.callers import Caller, left_behind
from rubric.typescript.analyses.api.comparing import Comparer
from rubric.typescript.analyses.api.evidence import TypeScriptEvidence, is_frozen
from rubric.typescript.analyses.api.flows import flows_of
from rubric.typescript.analyses.api.parameters import is_hidden
from rubric.typescript.analyses.api.shapes import Shape, header
from rubric.typescript.analyses.api.surface import is_exposed, path_now, project_type
from rubric.typescript.semantic.exports import exports_of
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.nodes import Node

_MOST_RELATED = 8


def hits_about(context: Context, topic: str) -> list[Hit]:
    """`topic` is that of a Difference, or `caller` for the users that were left behind."""
    return [hit for about, hit in _hits(context) if about == topic]


@memoized
def _hits(context: Context) -> list[tuple[str, Hit]]:
    found: list[tuple[str, Hit]] = []
    for suspect in suspects(context):
        callers = left_behind(context, suspect)
        is_ordered = context.task.keep_api or context.task.frozen_signatures
        is_api = _is_api(suspect) and (suspect.is_declared or is_ordered or not callers)
        public = list(_public(suspect)) if is_api else []
        found += public
        if callers:
            found += (("caller", x) for x in _left_behind(suspect, callers))
        if context.task.frozen_signatures and is_exposed(suspect.home):
            told = {hit.subject for _, hit in public}
            found += (("frozen", x) for x in _frozen(suspect) if x.subject not in told)
    if context.api_snapshot:
        from rubric.typescript.analyses.api.snapshot import broken_promises

        promised = list(broken_promises(context, context.api_snapshot))
        keys = {(topic, hit.subject) for topic, hit in promised}
        found = [*(x for x in found if (x[0], x[1].subject) not in keys), *promised]
    return found


def _is_api(suspect: Suspect) -> bool:
    """In review, only a library's names matter to anyone but the project's own code."""
    context = suspect.context
    kind = project_type(context.before, suspect.access.path)
    if suspect.old.value and is_hidden(suspect.old.value):
        return False
    if kind == "library":
        return suspect.is_declared
    return is_graded(context) and is_exposed(suspect.access)


def _public(suspect: Suspect) -> Iterator[tuple[str, Hit]]:
    if suspect.new is None:
        hit = _weighed(suspect, (), [suspect.removal], suspect.old.value, None)
        is_module_gone = not path_now(suspect.context, suspect.access.path)
        yield "removed", replace(hit, cause=f"gone:{suspect.access.path}" * is_module_gone)
        return
    groups = defaultdict(list)
    for fault in suspect.faults:
        is_type = bool(suspect.shapes and "type" in suspect.shapes[0].traits)
        value = suspect.old.value
        if len(fault.flows) > 1 or (value and fault.flows[0] in flows_of(value, is_type=is_type)):
            groups[fault.members, fault.difference.topic].append(fault)
    for (members, topic), faults in groups.items():
        differences = list({x.difference.says: x.difference for x in faults}.values())
        old, new = faults[0].nodes
        yield topic, _weighed(suspect, members, differences, old, new)


def _weighed(
    suspect: Suspect,
    members: Sequence[str],
    differences: Sequence[Difference],
    old: Node | None,
    new: Node | None,
) -> Hit:
    known = TypeScriptEvidence(suspect, members, old or suspect.old.place)
    graded = [(weigh(known, x, in_snapshot=False), x) for x in differences]
    graded.sort(key=lambda entry: (SEVERITIES.index(entry[0].severity), not entry[0].intent))
    hit = _placed(suspect, members, old, new, is_gone=differences[0].topic == "removed" and not new)
    hit = _told(hit, [x for _, x in graded], old, new)
    return replace(hit, severity=graded[0][0].severity, intent=graded[0][0].intent)


def _placed(
    suspect: Suspect,
    members: Sequence[str],
    old: Node | None,
    new: Node | None,
    *,
    is_gone: bool = False,
) -> Hit:
    subject = ".".join((suspect.label, *members))
    changed = suspect.context.change.by_old_path
    if is_gone and not members:
        # A name is lost where it was exported, which may not be where it is declared.
        source = project_of(suspect.context.before).source(suspect.home.path)
        export = exports_of(source).names.get(suspect.home.names[0]) if source else None
        old = export.place if export else source.root if source else old
    if is_gone and old and (old.path in changed or not members):
        return replace(old.hit(subject=subject, message=""), removed=old.path in changed)
    place = new or (suspect.new.value or suspect.new.place if suspect.new else suspect.old.place)
    return (place.name or place).hit(subject=subject, message="")


def _told(hit: Hit, differences: Sequence[Difference], old: Node | None, new: Node | None) -> Hit:
    was, now = (Symbol("unknown", header(x)) if x else None for x in (old, new))
    return worded(hit, differences, was or Symbol("unknown"), now)


def _left_behind(suspect: Suspect, callers: Sequence[Caller]) -> Iterator[Hit]:
    """One hit, at the first of the callers that were left behind, which lists the others."""
    first, *others = sorted(callers, key=lambda x: x.node.source.is_test)
    name, old, new = suspect.label, suspect.old.value, suspect.new and suspect.new.value
    if suspect.new_in_place is None:
        difference, new = suspect.removal, None
    elif faults := suspect.every_fault():
        text = f"{first.fault} {first.node.holder.code}"
        fault = max(
            faults, key=lambda x: sum(y in text for y in (*x.members, x.difference.part) if y)
        )
        name, difference = ".".join((name, *fault.members)), fault.difference
        old, new = fault.nodes
    else:
        return
    related = [Related(x.node.path, x.node.line, x.fault) for x in others[:_MOST_RELATED]]
    related += [Related(new.path, new.line, "changed here")] if new else []
    hit = _told(first.node.hit(subject=name, message=""), [difference], old, new)
    # A test may leave out an argument that only shapes a result which it does not look at.
    is_unproven = all(x.node.source.is_test and "calls it without" in x.fault for x in callers)
    yield replace(
        hit,
        severity="warning" if is_unproven and not is_graded(suspect.context) else hit.severity,
        message=f"{name} {difference.says.split(', so')[0]}, "
        f"but {hit.definition or hit.path} {first.fault}",
        hint=f"Update {'these uses' if others else 'this use'} of {name.rpartition('.')[2]} too.",
        related=tuple(related),
        cause=f"left:{hit.path}:{hit.line}",
        explains=tuple(cause for x in callers for cause in x.causes),
    )


def _frozen(suspect: Suspect) -> Iterator[Hit]:
    value = suspect.old.value
    if value and suspect.new is None and is_frozen(suspect, (), value):
        hit = _placed(suspect, (), value, None, is_gone=True)
        yield _told(hit, [frozen_change(is_gone=True)], value, None)
    old, new = suspect.shapes or (None, None)
    pairs: list[tuple[tuple[str, ...], Shape, Shape]] = [((), old, new)] if old and new else []
    if old and new:
        steps = [x for x in old.parts if x[0] in ".:" and x in new.parts]
        pairs += [((x.lstrip(".:"),), old.parts[x], new.parts[x]) for x in steps]
    for members, was, now in pairs:
        if was.node and is_frozen(suspect, members, was.node) and _is_reshaped(was, now):
            hit = _placed(suspect, members, was.node, now.node)
            yield _told(hit, [frozen_change(is_gone=False)], was.node, now.node)


def _is_reshaped(old: Shape, new: Shape) -> bool:
    """Another name for a parameter or a type, and a first annotation, change no signature."""
    if old.parameters is None or new.parameters is None:
        return False
    is_untyped = "untyped" in old.nature | new.nature
    was, now = (
        [(x.passing, x.optional or is_untyped) for x in each if not x.by_keyword]
        for each in (old.parameters, new.parameters)
    )
    own = (x.difference.what for x in Comparer().faults(old, new) if not x.members)
    if was != now or not {"async", "sync", "moved", "default"}.isdisjoint(own):
        return True
    is_inferred = old.node and not (old.node.initializer or old.node).bare.type
    steps = (x for x in old.parts if x[0] == "(" and not (x == "()" and is_inferred))
    pairs = [(old.parts[x], new.parts[x]) for x in steps if x in new.parts and not is_untyped]
    return any(
        b.text == "any" or Comparer().faults(a, b) or Comparer().faults(b, a)
        for a, b in pairs
        if a.text != b.text and "any" not in a.atoms
    )
