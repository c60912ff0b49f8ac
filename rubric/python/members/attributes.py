"""Finds reads of attributes that the value does not have."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rubric.environment import Version
from rubric.model.context import Context, Side, remembered
from rubric.python.checkers.tracing import Read
from rubric.python.guards import is_guarded
from rubric.python.members.classes import Class
from rubric.python.members.corpus import project_corpus
from rubric.python.members.definitions import definitions
from rubric.python.members.dynamics import Openness, openness
from rubric.python.members.kinds import ClassObject, Instance, Kinds, Parent
from rubric.python.members.mentions import is_ever_defined, is_in_library, libraries_of
from rubric.python.members.narrowing import is_probed
from rubric.python.members.presence import Owner, Presence, presence
from rubric.python.members.receivers import modified_receivers, receivers
from rubric.python.members.suspects import counterparts, is_read
from rubric.python.members.usage import likely_classes
from rubric.python.members.versions import added_in, oldest_supported
from rubric.python.project import Module, project_of


class Missing(NamedTuple):
    module: Module
    node: ast.Attribute
    owner: Owner
    proven: bool
    """Otherwise the class is a guess, or generates members, and no code defines the name."""
    since: Version | None = None
    """The Python that brought the attribute, if the project supports an older one."""


def missing_attributes(side: Side) -> list[Missing]:
    found = _in_modified(side.context)
    if not side.is_original:
        return found
    reads = counterparts(side.context, [(x.module, x.node) for x in found], ast.Attribute)
    return list(_judged(receivers(side, reads)))


@remembered
def _in_modified(context: Context) -> list[Missing]:
    return list(_judged(modified_receivers(context)))


def _judged(known: Mapping[Read, Kinds]) -> Iterator[Missing]:
    for (module, node), kinds in known.items():
        module.project.context.deadline.check()
        judge = _missing if kinds and all(kinds) else _unheard_of
        found = judge(module, node, kinds) if is_read(module, node) else None
        if found and not is_guarded(module, node, AttributeError, node.attr):
            yield found


def _missing(module: Module, node: ast.Attribute, kinds: Kinds) -> Missing | None:
    owners = [x for x in kinds if isinstance(x, Instance | ClassObject | Parent)]
    if len(owners) < len(kinds):
        return None
    # A cheap look first, since one alternative that has the name settles the matter.
    having = [x for x in owners if any(node.attr in cls.body for cls in x.cls.ancestry.classes)]
    if having and not any(isinstance(x, Parent) for x in having):
        since = min(_since(x.cls, node.attr) for x in having)
        too_new = since > (3, 0) and since > (oldest_supported(module) or since)
        return Missing(module, node, having[0], True, since) if too_new else None
    verdict = Presence.MISSING
    for owner in owners:
        if (verdict := max(verdict, presence(module, owner, node.attr))) > Presence.UNLIKELY:
            return None
    return Missing(module, node, owners[0], proven=verdict is Presence.MISSING)


def _since(cls: Class, name: str) -> Version:
    bases = cls.ancestry.classes
    return min(added_in(x.module, b.node) for x in bases for b in x.body.get(name, ()))


def _unheard_of(module: Module, node: ast.Attribute, kinds: Kinds) -> Missing | None:
    """Judge a receiver that may be anything, by a name that nothing at all defines."""
    name, project = node.attr, module.project
    owners = [x for x in kinds if isinstance(x, Instance | ClassObject | Parent)]
    if any(name in cls.names for owner in owners for cls in owner.cls.ancestry.classes):
        return None
    if (
        hasattr(str, name)
        or hasattr(list, name)
        or hasattr(dict, name)
        or is_probed(module, node.value)
    ):
        return None
    if any(isinstance(x, str | Module) for x in definitions(module, node.value)):
        return None
    if is_ever_defined(project, name) or _was_in_use(project.context, name):
        return None
    if any(is_in_library(library, name) for library in libraries_of(module)):
        return None
    guesses = [x for x in owners if x.cls.in_project] or [
        Instance(cls) for cls in likely_classes(module, node)
    ]
    if not guesses or any(openness(x.cls) is Openness.OPEN for x in guesses):
        return None
    if any(presence(module, x, name) > Presence.UNLIKELY for x in guesses[:1]):
        return None
    return Missing(module, node, guesses[0], proven=False)


def _was_in_use(context: Context, name: str) -> bool:
    """A name that the original reads and does not define comes from somewhere out of sight."""
    before = project_of(context.before)
    is_read_there = project_corpus(before).matching(name, r"\.WORD\b")
    return bool(is_read_there) and not is_ever_defined(before, name)
