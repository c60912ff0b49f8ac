"""Where a hit about a break points, and what it says."""

from collections.abc import Sequence
from dataclasses import replace

from rubric.facts.symbols import Difference
from rubric.facts.wording import worded
from rubric.model.finding import Hit
from rubric.python.analyses.api.breaks import UNLISTED, ApiComparison
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.members import Member, member_named, own_member, whole
from rubric.python.analyses.api.suspects import CONSTRUCTORS
from rubric.python.semantic.edits import is_written


def told(hit: Hit, found: ApiComparison, differences: Sequence[Difference]) -> Hit:
    return worded(hit, differences, describe(found.old), describe(found.new) if found.new else None)


def label(found: ApiComparison) -> str:
    single_file = found.access.module.project.context.change.single_file
    return ".".join(found.access.names) if single_file else found.access.dotted


def placed(found: ApiComparison) -> Hit:
    access, subject = found.access, label(found)
    unlisted = found.owner and found.differences == (UNLISTED,)
    if unlisted and found.owner and (listing := member_named(found.owner, "__all__")):
        return hit_at(listing, subject)
    changed = access.module.project.context.change.by_path
    if found.new and (found.new.module.path in changed or found.old.module.path not in changed):
        return hit_at(found.new, subject)
    if found.new and found.owner:
        return hit_at(found.owner, subject)
    # A name is lost where it was bound, which for a re-export or an heir is not its definition.
    place = whole(access.module)
    for name in access.names:
        place = own_member(access.module, place.node, name) or place
    hit = access.module.hit(place.node, subject=subject, message="")
    return replace(hit, removed=True)


def hit_at(member: Member, subject: str) -> Hit:
    """Point at a definition or, for a class, at its constructor."""
    kind = member.as_class
    written = (own_member(*kind, name) for name in CONSTRUCTORS if kind)
    place = next((m for m in written if m and is_written(m.module, m.node)), member)
    return member.module.hit(place.node, subject=subject, message="")
