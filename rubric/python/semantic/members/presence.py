"""Decides whether a value of a known class can have an attribute."""

import ast
import builtins
import re
import sys
from abc import ABCMeta
from collections.abc import Iterator
from enum import IntEnum

from rubric.change.roles import is_test_path
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.affected import lost_members
from rubric.python.semantic.classes import Class
from rubric.python.semantic.dynamics import (
    Openness,
    filled_by_name,
    is_computed,
    is_open_to_data_only,
    makers,
    metaclasses,
    openness,
)
from rubric.python.semantic.edits import module_edits
from rubric.python.semantic.inference import type_of
from rubric.python.semantic.library import LibraryModule, index_of, is_standard, standard_sources
from rubric.python.semantic.members.generation import may_be_generated, may_compose
from rubric.python.semantic.members.mentions import (
    SET_FROM_OUTSIDE,
    is_ever_defined,
    is_in_library,
    libraries_of,
    outside_stores,
)
from rubric.python.semantic.members.usage import likely_classes
from rubric.python.semantic.project import Module, ModuleIndex
from rubric.python.semantic.resolution import definitions, qualified_name
from rubric.python.semantic.search import apparent_subclasses, subclasses
from rubric.python.semantic.types import ClassObject, Instance, Owner, Super
from rubric.python.syntax.nodes import walk

_MIXIN = regex(r"Mix[Ii]ns?(?![a-z])")
_FOR_SUBCLASSES = regex(r"(?i)(?<![a-z])(?:mix-?ins?|mixed in|subclass(?:es|ed)?)(?![a-z])")
_BASE = regex(r"Base(?![a-z])|Abstract")
_ROOTS = (
    *("builtins.Exception", "builtins.BaseException", "builtins.tuple", "builtins.object"),
    "functools._Wrapped",
)
_WRITTEN = r"(?: def |self\.)WORD\b|\n    WORD ="
_MADE_AND_FILLED = r"(?ms)\A.*?^(\w+) = WORD\(.*setattr\(\1,"
_MOST_FILES = 25


class Presence(IntEnum):
    MISSING = 0
    UNLIKELY = 1
    """Members may be added at run time, but no source code would add this one."""
    UNDECLARED = 2
    """The class lacks it, but the value may be of another class that has it."""
    POSSIBLE = 3


@memoized
def presence(user: Module, owner: Owner, name: str) -> Presence:
    """Judge an attribute that the code in `user` reads."""
    cls = owner.cls
    if _is_declared(owner, name) or _is_left_out_of_stub(cls, name):
        return Presence.POSSIBLE
    was_declared = _is_plainly_lost(user, cls, name)
    if not was_declared and _may_be_added(user, owner, name):
        return Presence.POSSIBLE
    own = Presence.MISSING if openness(cls) is Openness.CLOSED else Presence.UNLIKELY
    is_exact = not isinstance(owner, Super) and owner.exact
    return own if is_exact else max(own, _in_other_classes(user, cls, name))


def _is_plainly_lost(user: Module, cls: Class, name: str) -> bool:
    """What a class had to set itself before the patch, nothing else is going to set after it."""
    context, classes = user.project.context, cls.mro
    owners = {lost.owner for lost in lost_members(context) if lost.name == name}
    if (
        user.project.side.is_original
        or not cls.is_complete
        or owners.isdisjoint(x.name for x in classes)
    ):
        return False
    if any("__getattr__" in x.body or makers(x) for x in classes):
        return False
    supplies = re.compile(rf"setattr|__dict__|vars\(|\.{name}\b[^=(]*=(?!=)")
    added = (x.after.source.lines[n - 1] for x in module_edits(context) for n in x.added_lines)
    return not any(map(supplies.search, added))


def _may_be_added(user: Module, owner: Owner, name: str) -> bool:
    cls = owner.cls
    return (
        openness(cls) is Openness.OPEN
        or is_computed(cls, name)
        or (isinstance(owner, ClassObject) and any(map(_answers_anything, metaclasses(cls))))
        or (openness(cls) is Openness.GENERATED and may_be_generated(user, cls, name))
        or is_set_from_outside(user, cls, name)
        or any(_filled_from_outside(user, cls, name))
    )


def _filled_from_outside(user: Module, cls: Class, name: str) -> Iterator[Instance | ClassObject]:
    """Look for `setattr(value, computed, ...)` where a class is defined, made and used."""
    homes = [base.module for base in cls.mro if not base.module.is_stub]
    if not cls.module.is_stub:
        index = index_of(cls.module)
        homes += index.modules(index.matching(cls.name, _MADE_AND_FILLED)[:_MOST_FILES])
    return (
        kind
        for module in dict.fromkeys((user, *homes))
        for target, pattern in filled_by_name(module)
        if re.fullmatch(pattern, name)
        for kind in type_of(module, target)
        if isinstance(kind, Instance | ClassObject) and kind.cls in cls.mro
        # A library that copies its own instances is not filling them.
        if kind.exact or not isinstance(module, LibraryModule)
    )


def is_possible_only_as_data(user: Module, owner: Owner, name: str) -> bool:
    """Tell whether nothing could supply a name but a `setattr` that fills instances with data."""
    cls = owner.cls
    filled = list(_filled_from_outside(user, cls, name))
    takes_data = is_open_to_data_only(cls) if openness(cls) is Openness.OPEN else bool(filled)
    return takes_data and not (
        _is_declared(owner, name)
        or any(isinstance(x, ClassObject) for x in filled)
        or (filled and may_compose(index_of(cls.module), name, [user.project.index]))
        or is_computed(cls, name)
        or any(map(_answers_anything, metaclasses(cls)))
        or may_be_generated(user, cls, name)
        or _in_other_classes(user, cls, name) > Presence.UNLIKELY
    )


def _is_declared(owner: Owner, name: str) -> bool:
    classes = owner.cls.mro[isinstance(owner, Super) :]
    if any(cls.sets(name) for cls in classes):
        return True
    if isinstance(owner, ClassObject):
        return hasattr(ABCMeta, name) or any(cls.sets(name) for cls in metaclasses(owner.cls))
    return False


def _answers_anything(metaclass: Class) -> bool:
    return "__getattr__" in metaclass.body and not is_standard(metaclass.module)


def _is_left_out_of_stub(cls: Class, name: str) -> bool:
    return any(_overlooks(base, name) for base in cls.mro if base.module.is_stub)


def _overlooks(stub: Class, name: str) -> bool:
    home = stub.module
    if home.name == "builtins":
        return hasattr(getattr(builtins, stub.name, None), name)
    is_private = name.startswith("_")
    if not (isinstance(home, LibraryModule) and is_standard(home)):
        written = index_of(home).matching(name, _WRITTEN)
        return is_private or any(path.endswith(".py") for path in written)
    # A name that the stub gives to another class is not one that it overlooks.
    is_placed = not is_private and re.search(rf"def {name}\(|\n +{name}:", home.source.text)
    sources = standard_sources(home.project.context, home.top)
    return not is_placed and sources.has_match(name, _WRITTEN)


def is_set_from_outside(user: Module, cls: Class, name: str) -> bool:
    if cls.module.name == "builtins" and not cls.name.endswith(("Error", "Exception", "Warning")):
        return False
    homes = [user, *(x.module for x in cls.mro if not is_standard(x.module))]
    for index in dict.fromkeys(map(index_of, homes)):
        paths = index.matching(name, SET_FROM_OUTSIDE)
        setters = [x for x in paths if _may_set(index.read(x), name)]
        if len(setters) > _MOST_FILES:
            return True
        for module in index.modules(setters):
            # What only a test sets is not there when the code runs for real.
            if user.is_test or isinstance(module, LibraryModule) or not module.is_test:
                targets = outside_stores(module.source).get(name, ())
                if any(_may_be(module, target, cls) for target in targets):
                    return True
    return False


def _may_set(text: bytes, name: str) -> bool:
    word = re.escape(name)
    pattern = rf"\.{word}\b|(?:setattr_*|object)\([^\n]*[\"']{word}[\"']|__dict__\[.{word}"
    return bool(re.search(pattern.encode(), text))


def _may_be(module: Module, target: ast.expr, cls: Class) -> bool:
    """Tell whether the object that gets an attribute could be of a class."""
    if any(
        isinstance(x, Module) or x in sys.stdlib_module_names for x in definitions(module, target)
    ):
        return False
    kinds = type_of(module, target)
    classes = [x.cls for x in kinds if isinstance(x, Instance | ClassObject)]
    if len(classes) < len(kinds) or not kinds:
        # Beside the class, it is most likely a factory's result. Elsewhere, go by its use.
        is_far = not isinstance(module, LibraryModule) and all(
            x.module is not module for x in cls.mro
        )
        store = module.source.parent(target)
        guesses = (
            likely_classes(module, store) if is_far and isinstance(store, ast.Attribute) else []
        )
        if not guesses:
            return True
        classes += guesses
    return any(x in cls.mro or cls in x.mro for x in classes)


def possible_subclasses(user: Module, cls: Class, name: str) -> Iterator[Class]:
    """Yield the subclasses in sight that could have this member, or another version of it."""
    indexes: list[ModuleIndex] = [user.project.index, index_of(cls.module)]
    if is_standard(cls.module) and any(x.name == "BaseException" for x in cls.mro):
        indexes += libraries_of(user)
    for index in dict.fromkeys(indexes):
        yield from subclasses(cls, index, having=name)
    # The project may inherit from a library's class by way of another of the library's.
    own = indexes[0]
    is_remote = not cls.in_project and not is_standard(cls.module)
    paths = own.matching(name, _WRITTEN)[:_MOST_FILES] if is_remote else []
    for module in own.modules(paths):
        found = (Class(module, node) for node in module.source.nodes(ast.ClassDef))
        yield from (x for x in found if cls in x.mro and x.has_member(name))


def _in_other_classes(user: Module, cls: Class, name: str) -> Presence:
    """Judge by the classes, other than this one, that a value declared as this one may be of."""
    if (
        cls.qualified_name in _ROOTS
        or _awaits_subclasses(cls, name)
        or _is_given_by_type_call(user, cls, name)
    ):
        return Presence.UNDECLARED
    verdict = Presence.MISSING
    if is_interface(cls):
        is_known = is_ever_defined(user.project, name) or any(
            is_in_library(x, name) for x in libraries_of(user)
        )
        verdict = Presence.UNDECLARED if is_known else Presence.UNLIKELY
    for subclass in possible_subclasses(user, cls, name):
        if (verdict := max(verdict, _in_subclass(user, subclass, cls, name))) > Presence.UNLIKELY:
            break
    return verdict


def _in_subclass(user: Module, subclass: Class, base: Class, name: str) -> Presence:
    if subclass.has_member(name) or is_computed(subclass, name):
        return Presence.UNDECLARED
    # A library's or a test's dynamic subclass is not what other code means by its base.
    is_remote = not subclass.in_project or (subclass.module.is_test and not user.is_test)
    if is_remote or openness(subclass) <= openness(base):
        return Presence.MISSING
    classes, complete = subclass.mro, subclass.is_complete
    forwards = not complete or any("__getattr__" in cls.body for cls in classes)
    if forwards or may_be_generated(user, subclass, name):
        return Presence.UNDECLARED
    return Presence.UNLIKELY


def is_interface(cls: Class) -> bool:
    """Tell whether a class counts others among its instances without being their base."""
    return "typing.Protocol" in cls.base_names or cls.module.name in ("typing", "numbers", "os")


def _is_given_by_type_call(user: Module, cls: Class, name: str) -> bool:
    """`type(name, (cls,), {...})` makes a subclass that has no class statement."""
    calls = cls.module.source.nodes(ast.Call)
    for call in (x for x in calls if getattr(x.func, "id", "") == "type" and len(x.args) == 3):
        if any(getattr(x, "value", None) == name for x in walk(call)):
            return True
        _, bases, members = call.args
        own = {cls.name, *(["cls"] if cls.node in cls.module.source.ancestors(call) else [])}
        is_subclass = any(getattr(x, "id", "") in own for x in walk(bases))
        is_spelled_out = isinstance(members, ast.Dict) and all(members.keys)
        if is_subclass and not is_spelled_out and is_ever_defined(user.project, name):
            return True
    return False


def _awaits_subclasses(cls: Class, name: str) -> bool:
    """A mixin or an abstract class may rely on subclasses that are written elsewhere."""
    if not cls.in_project or apparent_subclasses(index_of(cls.module), cls.name):
        return False
    if _MIXIN.search(cls.name):
        return True
    # Whatever its name and docstring say, a class that the project calls must work by itself.
    if not all(map(is_test_path, index_of(cls.module).matching(cls.name, r"(?<!class )\bWORD\("))):
        return False
    if _FOR_SUBCLASSES.search(f"{cls.module.name} {ast.get_docstring(cls.node)}"):
        return True
    marks = [*cls.base_names, qualified_name(cls.module, cls.metaclass) if cls.metaclass else ""]
    is_abstract = "abc.ABC" in marks or "abc.ABCMeta" in marks or _BASE.search(cls.name)
    return bool(is_abstract) and not name.startswith("_")
