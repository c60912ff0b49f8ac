"""Finds reads of attributes that the value does not have."""

import ast
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from rubric.environments.environment import Version
from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.missing.doubles import may_be_double
from rubric.python.analyses.missing.receivers import modified_receivers, receivers
from rubric.python.analyses.missing.suspects import counterparts, is_read
from rubric.python.analyses.missing.versions import added_in, oldest_supported
from rubric.python.semantic.affected import lost_members
from rubric.python.semantic.classes import Class
from rubric.python.semantic.edits import changed_words, is_written
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.library import LibraryModule, index_of, is_standard
from rubric.python.semantic.members.guesses import likely_type
from rubric.python.semantic.members.mentions import is_ever_defined, is_in_library, libraries_of
from rubric.python.semantic.members.presence import (
    Presence,
    is_interface,
    is_possible_only_as_data,
    possible_subclasses,
    presence,
)
from rubric.python.semantic.members.usage import (
    handle,
    has_namesake_with,
    is_made_by_library,
    is_named_after,
    likely_classes,
    names_a_class,
)
from rubric.python.semantic.modules.outdated import is_from_outdated
from rubric.python.semantic.narrowing import is_probed, narrowing
from rubric.python.semantic.project import Module, module_pairs, project_of
from rubric.python.semantic.resolution import Bound, definitions, opened
from rubric.python.semantic.types import EVERYDAY_NAMES, Instance, Owner, Super, Types
from rubric.python.syntax.nodes import dotted, walk
from rubric.python.tools.astroid_types import Read


class Missing(NamedTuple):
    module: Module
    node: ast.Attribute
    owner: Owner
    ground: Literal["proven", "one-of-several", "unlikely", "guessed"]
    """If it is not proven, the value may also be of an unknown class, or get members from code."""
    since: Version | None = None
    """The Python that brought the attribute, if the project supports an older one."""

    @property
    def is_only_undeclared(self) -> bool:
        """It is read through a protocol, and what stands behind that may well have it."""
        cls = self.owner.cls
        is_partial = self.ground != "proven" and cls.in_project and is_interface(cls)
        return is_partial and not _is_unheard_of(cls.module, self.node.attr)


def missing_attributes(side: Side) -> list[Missing]:
    found = _in_modified(side.context)
    if not side.is_original:
        return found
    reads = counterparts(side.context, [(x.module, x.node) for x in found], ast.Attribute)
    return list(_judged(receivers(side, reads)))


@memoized
def _in_modified(context: Context) -> list[Missing]:
    return list(_judged(modified_receivers(context)))


def _judged(known: Mapping[Read, Types]) -> Iterator[Missing]:
    for (module, node), kinds in known.items():
        module.project.context.deadline.check()
        judge = _missing if kinds and all(kinds) else _probably_missing
        found = judge(module, node, kinds) if is_read(module, node) else None
        if found and not (
            is_guarded(module, node, AttributeError, node.attr)
            or _is_replaced(module, node.value)
            or may_be_double(module, node)
            or _follows_old_read(module, node, found.owner)
        ):
            homes = (cls.module for cls in found.owner.cls.mro)
            if not is_from_outdated(
                module, node.value, homes, f"{found.owner.cls.name}.{node.attr}"
            ):
                yield found


def _follows_old_read(module: Module, node: ast.Attribute, owner: Owner) -> bool:
    """Where the function has always read this from a parameter, its annotation is what is wrong."""
    if not isinstance(node.value, ast.Name) or module.project.side.is_original:
        return False
    given = reaching(module, node.value)
    if len(given) != 1 or not isinstance(given[0].node, ast.arg) or not is_written(module, node):
        return False
    reads = (x for x in walk(given[0].origin) if isinstance(x, ast.Attribute))
    alike = (x for x in reads if (dotted(x.value), x.attr) == (node.value.id, node.attr))
    if owner.cls.in_project:
        return False
    return not all(is_written(module, x) for x in alike) or _gains_annotation(module, node)


def _gains_annotation(module: Module, node: ast.Attribute) -> bool:
    """Tell whether the original function read the same from a parameter of no stated type."""
    olds = (old for old, new in module_pairs(module.project.context) if new is module and old)
    name = module.source.definition_name(node)
    for old in olds:
        for read in (
            x for x in old.source.named([node.attr], ast.Attribute) if dotted(x) == dotted(node)
        ):
            if isinstance(read.value, ast.Name) and old.source.definition_name(read) == name:
                given = (x.node for x in reaching(old, read.value))
                return all(isinstance(x, ast.arg) and not x.annotation for x in given)
    return False


def _is_replaced(module: Module, value: ast.expr) -> bool:
    """A module's variable is only a default if other code assigns to it, as in `config.x = y`."""
    for found in opened(module.project, definitions(module, value)):
        if isinstance(found, Bound) and isinstance(found.binding.origin, ast.Assign):
            home, index = found.module, index_of(found.module)
            assigned = rf"\b{re.escape(home.name.rpartition('.')[2])}\.WORD = "
            setters = filter(None, map(index.module, index.matching(found.binding.name, assigned)))
            if any(
                module.is_test or isinstance(x, LibraryModule) or not x.is_test for x in setters
            ):
                return True
    return False


def _missing(module: Module, node: ast.Attribute, kinds: Types) -> Missing | None:
    owners = [x for x in kinds if isinstance(x, Owner)]
    if len(owners) < len(kinds):
        return None
    # A cheap look first, since one alternative that has the name settles the matter.
    having = [x for x in owners if any(node.attr in cls.body for cls in x.cls.mro)]
    if having and not any(isinstance(x, Super) for x in having):
        since = min(_since(x.cls, node.attr) for x in having)
        too_new = since > (3, 0) and since > (oldest_supported(module) or since)
        return Missing(module, node, having[0], "proven", since) if too_new else None
    verdict = Presence.MISSING
    for owner in owners:
        if (verdict := max(verdict, _presence(module, owner, node))) > Presence.UNLIKELY:
            return None
    if any(_may_be_misdeclared(module, node, owner) for owner in owners):
        return None if module.is_test else Missing(module, node, owners[0], "unlikely")
    return Missing(module, node, owners[0], "proven" if verdict is Presence.MISSING else "unlikely")


def _may_be_misdeclared(module: Module, node: ast.Attribute, owner: Owner) -> bool:
    """A factory is often annotated with one class of a family, and returns any of them."""
    value = node.value
    made = [x.value for x in reaching(module, value)] if isinstance(value, ast.Name) else [value]
    return (
        isinstance(owner, Instance)
        and not owner.exact
        and any(isinstance(x, ast.Call) for x in made)
        and not _is_lost(module, node)
        and _has_sibling_with(module, owner.cls, node.attr)
    )


def _presence(module: Module, owner: Owner, node: ast.Attribute) -> Presence:
    name = node.attr
    found = presence(module, owner, name)
    is_called = getattr(module.source.parent(node), "func", None) is node
    is_own_call = is_called and "_" in name and handle(node.value) == "self"
    # Data is seldom private, and a class seldom calls it by a name of several words.
    is_in_doubt = found is Presence.POSSIBLE and (name[0] == "_" or is_own_call)
    if (
        is_in_doubt
        and is_possible_only_as_data(module, owner, name)
        and _is_unheard_of(module, name)
    ):
        return Presence.UNLIKELY
    return found


def _since(cls: Class, name: str) -> Version:
    bases = cls.mro
    found = [(x, binding.node) for x in bases for binding in x.body.get(name, ())]
    # What stands behind a protocol may have had a member before the protocol declared it.
    if any(node in x.node.body or "typing.Protocol" in x.base_names for x, node in found):
        return (3, 0)
    return min(added_in(x.module, node) for x, node in found)


def _probably_missing(module: Module, node: ast.Attribute, kinds: Types) -> Missing | None:
    """Judge a receiver that is unknown, or is known only on some paths."""
    name = node.attr
    owners = [x for x in kinds if isinstance(x, Owner)]
    if name in EVERYDAY_NAMES or any(owner.cls.has_member(name) for owner in owners):
        return None
    is_module = any(isinstance(x, str | Module) for x in definitions(module, node.value))
    if is_module or is_probed(module, node.value):
        return None
    # A class that the code tests for is no default: the read may be on the other branch.
    if owners and all(x.cls.in_project for x in owners) and not narrowing(module, node.value):
        verdict = max(presence(module, owner, name) for owner in owners)
        if verdict is Presence.MISSING and not _has_sibling_with(module, owners[0].cls, name):
            return Missing(module, node, owners[0], "one-of-several")
    return _guessed(module, node, [x for x in owners if x.cls.in_project]) or _traced(module, node)


def _traced(module: Module, node: ast.Attribute) -> Missing | None:
    """Judge a read that the original never makes by where its receiver seems to come from."""
    is_new = node.attr in changed_words(module.project.context)
    if module.is_test or not is_new or _was_read_before(module, node):
        return None
    kinds = likely_type(module, node.value)
    found = _missing(module, node, kinds) if kinds and all(kinds) else None
    return found._replace(ground="guessed") if found and not found.since else None


def _has_sibling_with(module: Module, cls: Class, name: str) -> bool:
    """On the paths that are unknown, the value is most likely another class of the same family."""
    home = index_of(cls.module)
    bases = (x for x in cls.mro[1:] if index_of(x.module) is home and not is_standard(x.module))
    siblings = (x for base in bases for x in possible_subclasses(module, base, name))
    # A library's annotations fit its own classes, but know nothing of a plugin's.
    return any(x.in_project and x.has_member(name) for x in siblings)


def _guessed(module: Module, node: ast.Attribute, owners: list[Owner]) -> Missing | None:
    """A name that some other class has takes more evidence than one that nothing has."""
    if not owners and node.attr not in changed_words(module.project.context):
        return None
    is_unheard_of = _is_unheard_of(module, node.attr)
    if not (is_unheard_of or _is_lost(module, node) or _is_new_pairing(module, node)):
        return None
    if not owners and is_made_by_library(module, node.value):
        return None
    guesses = owners or [Instance(cls) for cls in likely_classes(module, node)]
    namesakes = [x for x in guesses if is_named_after(node.value, x.cls)]
    if is_unheard_of:
        guesses = (namesakes or guesses)[:1]
    elif not namesakes or has_namesake_with(module, node):
        return None
    if guesses and all(_presence(module, x, node) <= Presence.UNLIKELY for x in guesses):
        return Missing(module, node, (namesakes or guesses)[0], "guessed")
    return None


def _is_lost(module: Module, node: ast.Attribute) -> bool:
    """Tell whether the patch took this member from a class that the receiver is named after."""
    word = (handle(node.value) or "").replace("_", "").lower()
    lost = lost_members(module.project.context)
    return any(x.name == node.attr and x.owner.lower() == word for x in lost)


def _is_new_pairing(module: Module, node: ast.Attribute) -> bool:
    """Tell whether the original never reads this attribute on a value of this name."""
    if not handle(node.value) or narrowing(module, node.value):
        return False
    return (
        bool(project_of(module.project.context.before).index.files)
        and not _was_read_before(module, node)
        and names_a_class(module, node.value)
        and not any(is_in_library(library, node.attr) for library in libraries_of(module))
    )


def _was_read_before(module: Module, node: ast.Attribute) -> bool:
    before = project_of(module.project.context.before).index
    return before.has_match(node.attr, rf"{re.escape(handle(node.value) or '')}\.WORD\b")


def _is_unheard_of(module: Module, name: str) -> bool:
    project = module.project
    if is_ever_defined(project, name) or _was_in_use(project.context, name):
        return False
    return not any(is_in_library(library, name) for library in libraries_of(module))


def _was_in_use(context: Context, name: str) -> bool:
    """A name that the original reads and does not define comes from somewhere out of sight."""
    before = project_of(context.before)
    is_read_there = before.index.has_match(name, r"\.WORD\b")
    return is_read_there and not is_ever_defined(before, name)
