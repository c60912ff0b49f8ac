"""Turns breaks into hits: how grave each is, where it points and what it says."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rubric.facts.compatibility import same_signature
from rubric.facts.wording import frozen_change
from rubric.model.context import Context, memoized
from rubric.model.finding import SEVERITIES, Hit, Related
from rubric.python.analyses.api.breaks import ApiComparison, Break, breaks, comparisons
from rubric.python.analyses.api.callers import Caller, callers_of, line_of, original_uses
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.evidence import PythonEvidence, is_api, is_frozen
from rubric.python.analyses.api.exposure import is_provider
from rubric.python.analyses.api.overrides import stale_overrides
from rubric.python.analyses.api.uses import Use
from rubric.python.analyses.api.wording import label, placed, told
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.environment_variables import is_settings
from rubric.python.syntax.nodes import DEFINITIONS
from rubric.task import weigh

_MOST_RELATED = 8


def hits_about(context: Context, topic: str) -> list[Hit]:
    """`topic` is that of a Difference, or `caller` for the users of a private name."""
    return [hit for about, hit in _hits(context) if about == topic]


@memoized
def _hits(context: Context) -> list[tuple[str, Hit]]:
    promised = {}
    if context.api_snapshot:
        from rubric.python.analyses.api.promises import broken_promises

        promised = broken_promises(context, context.api_snapshot)
    found: list[tuple[str, Hit]] = []
    reported = set()
    orphaned: dict[str, list[Hit]] = {}
    for broken in breaks(context):
        names = [comparison.access.dotted for comparison in broken.comparisons]
        topics = {difference.topic for difference in broken.first.differences}
        kept = [promised.pop((name, topic), None) for name in names for topic in topics]
        callers = callers_of(broken)
        if any(kept) or (is_api(context, broken) and not _is_injected(broken.first)):
            for topic, hit in _public(context, broken, callers, in_snapshot=any(kept)):
                if broken.first.differences[0].what == "inherited":
                    orphaned.setdefault(hit.subject.rpartition(".")[0], []).append(hit)
                else:
                    found.append((topic, hit))
            reported |= {comparison.old for comparison in broken.comparisons}
        else:
            found += (("caller", hit) for hit in _private(broken.first, callers))
    for comparison in comparisons(context):
        found += (("caller", hit) for hit in stale_overrides(comparison))
        if comparison.old not in reported and is_frozen(context, comparison):
            found += (("frozen", hit) for hit in _frozen(comparison))
            reported.add(comparison.old)
    found += (("removed", _joined(owner, hits)) for owner, hits in orphaned.items())
    return found + [(topic, hit) for (_, topic), hit in promised.items()]


def _is_injected(found: ApiComparison) -> bool:
    """A framework reads a provider's parameters, and passes whatever they ask for."""
    return found.new is not None and is_provider(found.old) and is_provider(found.new)


def _joined(owner: str, hits: list[Hit]) -> Hit:
    """The members that a class lost with its base have one cause."""
    hits.sort(key=lambda hit: (SEVERITIES.index(hit.severity or "warning"), not hit.related))
    names = [hit.subject.rpartition(".")[2] for hit in hits]
    if len(names) == 1:
        return hits[0]
    listed = ", ".join(names[:_MOST_RELATED]) + ", ..." * (len(names) > _MOST_RELATED)
    message = f"{owner} no longer inherits {listed}, so code that uses them fails"
    related = tuple(place for hit in hits for place in hit.related)[:_MOST_RELATED]
    return replace(hits[0], subject=owner, message=message, details=(), related=related)


def _public(
    context: Context, broken: Break, callers: Sequence[Caller], *, in_snapshot: bool
) -> Iterator[tuple[str, Hit]]:
    found = broken.first
    relied_on = {caller.difference for caller in callers if caller.is_suspect}
    differences = [x for x in found.differences if x in relied_on or not x.is_slight]
    if _is_told_by_class(context, found):
        return
    if not relied_on and found.old.as_class and is_settings(found.old.as_class):
        # Its fields come from the environment, and `api.removed-setting` speaks of those.
        differences = [x for x in differences if x.what not in ("removed", "renamed")]
    known = PythonEvidence(context, broken, callers)
    for topic in dict.fromkeys(difference.topic for difference in differences):
        graded = [
            (weigh(known, difference, in_snapshot=in_snapshot), difference)
            for difference in differences
            if difference.topic == topic
        ]
        graded.sort(key=lambda entry: (SEVERITIES.index(entry[0].severity), not entry[0].intent))
        (severity, intent), ordered = graded[0][0], [difference for _, difference in graded]
        left = [c for c in callers if c.is_suspect and c.difference.topic == topic]
        related = (Related(c.use.module.path, line_of(c.use), c.fault) for c in left)
        hit = replace(told(placed(found), found, ordered), explains=_follow_ons(found, left))
        hit = replace(hit, related=tuple(related)[:_MOST_RELATED])
        yield topic, replace(hit, severity=severity, intent=intent)


def _follow_ons(found: ApiComparison, left: Sequence[Caller]) -> tuple[str, ...]:
    """A listed caller in another file, which the patch did not write, is no fault of its own."""
    return tuple(
        cause
        for (module, node, _), _, _, cause in left[:_MOST_RELATED]
        if cause and module.path != found.old.module.path and not is_written(module, node)
    )


def _is_told_by_class(context: Context, found: ApiComparison) -> bool:
    """A record's field is both an attribute and a parameter, and is reported as the latter."""
    access = found.access
    return (
        len(access.names) > 1
        and not isinstance(found.old.node, DEFINITIONS)
        and any(
            other.access == access._replace(names=access.names[:-1])
            and any(each.part == access.names[-1] for each in other.differences)
            for other in comparisons(context)
        )
    )


def _private(found: ApiComparison, callers: Sequence[Caller]) -> Iterator[Hit]:
    """One hit, at the surest of the callers that were left behind, which lists the others."""
    left = [caller for caller in callers if caller.is_suspect and not _is_invented(found, caller)]
    if not left:
        return
    first, *others = sorted(left, key=lambda c: (not c.is_broken, c.use.module.is_test))
    module, name, place = first.use.module, label(found), placed(found)
    hit = module.hit(first.use.node, subject=name, message="", cause=first.cause)
    causes = [c.cause for c in others[:_MOST_RELATED] if c.cause not in ("", first.cause)]
    if first.is_broken and first.cause and first.difference.part:
        # `hallucination.bad-arguments` knows a call that the patch edited by its argument.
        causes += first.cause, f"call:{'.'.join(found.access.names[-2:])}.{first.difference.part}"
        hit = replace(hit, cause="")
    who = hit.definition or module.path
    related = [Related(c.use.module.path, line_of(c.use), c.fault) for c in others[:_MOST_RELATED]]
    related += [] if place.removed else [Related(place.path, place.line, "changed here")]
    yield replace(
        told(hit, found, [first.difference]),
        message=f"{who} {first.fault}, but {name} {first.difference.says.split(', so')[0]}",
        severity="error" if first.is_broken else "warning",
        hint=f"Update {'these uses' if others else 'this use'} of {name.rpartition('.')[2]} too.",
        related=tuple(related),
        explains=tuple(causes),
    )


def _is_invented(found: ApiComparison, caller: Caller) -> bool:
    """A use that the patch added, and a bare name that is undefined, are hallucinations."""
    module, node, _ = caller.use
    if found.new is None and isinstance(node, ast.Name) and module.path == found.access.module.path:
        return True
    if not (caller.cause and is_written(module, node)):
        return False
    return found.new is None or _home(caller.use) not in map(_home, original_uses(found))


def _home(use: Use) -> tuple[str, str]:
    return use.module.path, use.module.source.definition_name(use.node)


def _frozen(found: ApiComparison) -> Iterator[Hit]:
    old, new = describe(found.old), describe(found.new) if found.new else None
    if new is None or not same_signature(old, new):
        yield told(placed(found), found, [frozen_change(is_gone=not new)])
