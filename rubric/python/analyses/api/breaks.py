"""Follows each suspect name on both sides, and keeps those that no longer serve their callers."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rubric.facts.compatibility import differences
from rubric.facts.symbols import SINGLE, Difference, Symbol
from rubric.facts.wording import plain_removal, renaming
from rubric.model.context import Context, memoized
from rubric.python.analyses.api.annotations import cannot_pass
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.exposure import Access, Exposure, exposure, other_accesses
from rubric.python.analyses.api.extra_options import option_differences
from rubric.python.analyses.api.hashing import hash_differences
from rubric.python.analyses.api.members import (
    Member,
    definition_of,
    descend,
    may_serve,
    member_named,
    names_in,
    own_member,
    own_names,
    whole,
)
from rubric.python.analyses.api.raising import exception_differences
from rubric.python.analyses.api.standard import standard_class
from rubric.python.analyses.api.suspects import counterpart, suspects
from rubric.python.semantic.checking_only import is_type_checking_only
from rubric.python.semantic.fields import record_style
from rubric.python.semantic.project import Module, Project, project_of
from rubric.python.semantic.resolution import exports
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, last_word, returned_values, walk

_VALIDATORS = {"model_validator", "root_validator"}
UNLISTED = Difference(
    "removed",
    "unlisted",
    "is no longer in __all__, so star imports lose it",
    "Put it back in __all__.",
)


class ApiComparison(NamedTuple):
    """One access, on both sides."""

    access: Access
    old: Member
    owner: Member | None
    """The module or class that should hold the name now. None if the module is gone."""
    new: Member | None
    differences: tuple[Difference, ...]


class Break(NamedTuple):
    """One definition, with every access on which it is broken in one way, the most direct first."""

    comparisons: tuple[ApiComparison, ...]
    exposure: Exposure

    @property
    def first(self) -> ApiComparison:
        return self.comparisons[0]


@memoized
def comparisons(context: Context) -> list[ApiComparison]:
    after = project_of(context.after)
    return [found for access in suspects(context) if (found := _compare(after, access))]


def breaks(context: Context) -> Iterator[Break]:
    after = project_of(context.after)
    groups: dict[object, list[ApiComparison]] = {}
    for found in comparisons(context):
        if found.differences:
            topics = tuple((each.topic, each.part) for each in found.differences)
            groups.setdefault((found.old, topics), []).append(found)
    for group in groups.values():
        if max(exposure(found.access) for found in group) < Exposure.DECLARED:
            for access in other_accesses(group[0].access):
                found_too = _compare(after, access) if exposure(access) else None
                if found_too and _is_same_break(group[0], found_too):
                    group.append(found_too)
        group.sort(key=lambda c: (not exposure(c.access), c.access.module is not c.old.module))
        yield Break(tuple(group), max(exposure(found.access) for found in group))


def _is_same_break(first: ApiComparison, other: ApiComparison) -> bool:
    topics = [[(d.topic, d.part) for d in found.differences] for found in (first, other)]
    return topics[0] == topics[1] and (first.old == other.old or other.old.as_class is not None)


def _compare(after: Project, access: Access) -> ApiComparison | None:
    after.context.deadline.check()
    path = counterpart(after, access.module)
    if not access.names:
        return ApiComparison(
            access, whole(access.module), None, None, (_module_gone(access.module),)
        )
    module = after.module(path) if path else None
    old = access.follow()
    owner = descend(whole(module), access.names[:-1]) if module else None
    # A class that is gone is reported once, not with each of its members.
    if not old or not owner or not (owner.is_module or owner.as_class):
        return None
    name = access.names[-1]
    bound = member_named(owner, name)
    was_for_checkers = _is_for_checkers(member_named(whole(access.module), name))
    is_hidden = _is_for_checkers(bound) and not was_for_checkers
    if is_hidden and "__getattr__" in owner.module.globals:
        return None
    new = definition_of(bound) if bound and not is_hidden else None
    if new is None:
        old_owner = Access(access.module, access.names[:-1]).follow()
        heir = _heir(old, old_owner, owner) if old_owner else ""
        if bound is None and not is_missing(owner, name, isinstance(old.node, FUNCTIONS), heir):
            return None
        inherited = old_owner and old_owner.as_class and old.scope is not old_owner.node
        return ApiComparison(access, old, owner, None, (removal(name, heir, bool(inherited)),))
    found = tuple(
        differences(partial(cannot_pass, after), _described(old, new), _described(new, old))
    )
    found = tuple(each for each in found if not _is_translated(new, each))
    for compare in (option_differences, hash_differences, exception_differences):
        found += tuple(compare(old, new))
    listed = exports(owner.module) if owner.is_module else None
    if listed is not None and name not in listed and name in (exports(access.module) or ()):
        found += (UNLISTED,)
    return ApiComparison(access, old, owner, new, found)


def _is_translated(new: Member, difference: Difference) -> bool:
    """A pydantic model can take an old field by an alias, or in a validator that runs first."""
    if difference.what not in ("removed", "renamed") or "model" not in describe(new).traits:
        return False
    takers = (
        node
        for node in walk(new.node)
        if (isinstance(node, ast.keyword) and node.arg in ("alias", "validation_alias"))
        or (isinstance(node, FUNCTIONS) and _VALIDATORS & set(map(last_word, node.decorator_list)))
    )
    strings = (x for taker in takers for x in walk(taker) if isinstance(x, ast.Constant))
    return any(string.value == difference.part for string in strings)


def _is_for_checkers(member: Member | None) -> bool:
    places = member.places if member and member.is_import else ()
    return bool(places) and all(
        is_type_checking_only(member.module.source, p.node) for p in places if member
    )


def _described(member: Member, other: Member) -> Symbol:
    """A result of unknown shape is a single value if the other side returns it among others."""
    symbol = describe(member)
    one, many = member.node, other.node
    if not symbol.shape and isinstance(one, FUNCTIONS) and isinstance(many, FUNCTIONS):
        alone = set(map(ast.dump, returned_values(one)))
        packed = (v for v in returned_values(many) if isinstance(v, ast.Tuple))
        if alone and alone <= {ast.dump(item) for value in packed for item in value.elts}:
            return symbol._replace(shape=SINGLE)
    return symbol


def is_missing(owner: Member, name: str, was_method: bool, heir: str = "") -> bool:
    """Tell whether a name that nothing in the project binds is certainly not there."""
    if may_serve(owner, name):
        return False
    cls = owner.as_class
    if cls is None or heir or cls.is_enum or all(map(standard_class, cls.outside_bases)):
        return True
    if not was_method:
        # A library's metaclass may supply data, but a record's fields are its own.
        return bool(record_style(cls))
    # A removed method may have overridden one that a library's class still provides.
    return cls.is_complete and not cls.has_member(name)


def removal(name: str, heir: str = "", inherited: bool = False) -> Difference:
    if heir:
        return renaming(heir, f"{name} = {heir}")
    if inherited:
        says = "is no longer inherited, so code that uses it fails"
        return Difference("removed", "inherited", says, "Keep the base class that provides it.")
    return plain_removal("Keep it, or leave an alias or an import under the old name.")


def _module_gone(module: Module) -> Difference:
    context = module.project.context
    file = context.change.by_old_path[module.path]
    last = module.path.rpartition("/")[2]
    added = (f.path for f in context.change.files if not f.old_path and f.path.endswith(f"/{last}"))
    path = file.path if file.status == "renamed" else next(added, None)
    hint = "Leave a module there that imports the names from their new place."
    if path is None:
        return removal(module.name)._replace(hint="Keep the module, and deprecate it first.")
    name = project_of(context.after).layout.module_name(path)
    says = f"was moved to {name}, so imports of the old module fail"
    return Difference("removed", "renamed", says, hint, became=name)


def _heir(old: Member, old_owner: Member, owner: Member) -> str:
    """Return the one new name that is declared as the lost one was."""
    if old.is_import or old.scope is not old_owner.node:
        return ""
    known = set(names_in(old_owner))
    fresh = (name for name in own_names(owner.module, owner.node) if name not in known)
    members = filter(None, (own_member(owner.module, owner.node, name) for name in fresh))
    alike = [
        m for m in members if (key := _likeness(m.module, m)) and key == _likeness(old.module, old)
    ]
    if len(alike) > 1:
        alike = [
            member for member in alike if _body(member.module, member) == _body(old.module, old)
        ]
    return alike[0].name if len(alike) == 1 else ""


@memoized
def _likeness(module: Module, member: Member) -> object:
    node, value = member.node, member.places[0].value if member.places else None
    if isinstance(node, FUNCTIONS):
        return ast.dump(node.args), node.name.startswith("_")
    if isinstance(node, ast.ClassDef):
        return own_names(module, node), len(node.bases)
    return value and ast.dump(value)


@memoized
def _body(module: Module, member: Member) -> Sequence[str]:
    body = member.node.body if isinstance(member.node, DEFINITIONS) else ()
    return [ast.dump(statement) for statement in body]
