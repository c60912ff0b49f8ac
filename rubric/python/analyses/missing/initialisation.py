"""Finds attributes of `self` that are read before anything can have set them."""

import ast
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rubric.model.context import Side
from rubric.python.analyses.missing.suspects import is_read
from rubric.python.semantic.classes import Class
from rubric.python.semantic.dynamics import Openness, openness
from rubric.python.semantic.edits import edits_in, functions_of
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.flow.graph import reachable_from, step_in
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.members.presence import is_set_from_outside, possible_subclasses
from rubric.python.semantic.project import Module, changed_modules
from rubric.python.syntax.nodes import (
    COMPREHENSIONS,
    FUNCTIONS,
    LOOPS,
    TRIES,
    Function,
    is_generator,
    start_of,
    walk,
    walk_body,
)


class Unset(NamedTuple):
    module: Module
    node: ast.Attribute
    setter: str
    """The method that would have set it, as `Class.method`."""
    skipped: bool
    """That method is a base's constructor, which is never called."""


def unset_attributes(side: Side) -> Iterator[Unset]:
    for cls in _edited_classes(side):
        own = cls.body.get("__init__", ())
        if len(own) == 1 and isinstance(constructor := own[0].node, ast.FunctionDef):
            yield from (x for x in _unset(cls, constructor) if _is_certain(cls, x.node))


def _edited_classes(side: Side) -> list[Class]:
    found = []
    for module in changed_modules(side):
        versions = (x.old if side.is_original else x.new for x in edits_in(module))
        for function in (function for version in versions for function in functions_of(version)):
            if isinstance(owner := module.source.parent(function), ast.ClassDef):
                cls = Class(module, owner)
                skips_base = bool(owner.bases) and not _calls_base_constructor(cls)
                found += [cls] if skips_base or _runs_at_construction(cls, function) else []
    return list(dict.fromkeys(found))


def _runs_at_construction(cls: Class, method: Function) -> bool:
    nodes = (x for binding in cls.body.get("__init__", ()) for x in walk(binding.node))
    return method.name == "__init__" or any(getattr(x, "attr", "") == method.name for x in nodes)


def _unset(cls: Class, constructor: Function) -> Iterator[Unset]:
    nodes = list(walk_body(*constructor.body))
    handovers = [node for node in nodes if _hands_over(cls.module, node)]

    def stores_of(name: str) -> list[ast.AST]:
        stores = (store.node for store in cls.stores.get(name, ()))
        return [x for x in stores if constructor in cls.module.source.ancestors(x)]

    for read in _reads(cls.module, constructor):
        if any(_may_precede(cls.module, x, read) for x in (*handovers, *stores_of(read.attr))):
            continue
        for inner in _reads_when_called(cls, read):
            setters, stores = _setters(cls, inner.attr), stores_of(inner.attr)
            is_late = stores and not any(_may_precede(cls.module, x, read) for x in stores)
            if is_late and all(name.endswith(".__init__") for name in setters):
                yield Unset(cls.module, inner, setters[0], skipped=False)
        setters = _setters(cls, read.attr)
        uses = (x for x in _reads(cls.module, constructor) if x.attr != read.attr)
        runs_methods = any(x.attr not in cls.stores and start_of(x) < start_of(read) for x in uses)
        only_made = all(name.endswith(".__init__") for name in setters)
        if setters and (only_made or not runs_methods):
            yield Unset(cls.module, read, setters[0], skipped=False)
    skips_base = cls.node.bases and not handovers and not _calls_base_constructor(cls)
    for method in cls.methods if skips_base else ():
        for read in _reads(cls.module, method) if method is not constructor else ():
            setters = [] if cls.sets(read.attr) else _setters(cls, read.attr)
            only_made = all(name.endswith(".__init__") for name in setters)
            if setters and only_made:
                yield Unset(cls.module, read, setters[0], skipped=True)


def _reads_when_called(cls: Class, method: ast.Attribute) -> list[ast.Attribute]:
    """Return what one of the class's own methods is sure to read, if it is called here."""
    module = cls.module
    is_called = getattr(module.source.parent(method), "func", None) is method
    match [x.node for x in cls.body.get(method.attr, ())] if is_called else None:
        case [ast.FunctionDef(decorator_list=[]) as function] if not is_generator(function):
            if not any(_hands_over(module, x) for x in walk_body(*function.body)):
                reads = _reads(module, function)
                return [x for x in reads if not conditions(module, x) and _runs_first(module, x)]
    return []


def _runs_first(module: Module, read: ast.Attribute) -> bool:
    around = takewhile(lambda x: not isinstance(x, FUNCTIONS), module.source.ancestors(read))
    return not any(isinstance(x, (*LOOPS, *TRIES, *COMPREHENSIONS, ast.Lambda)) for x in around)


def _reads(module: Module, method: Function) -> list[ast.Attribute]:
    found = (node for node in walk_body(*method.body) if isinstance(node, ast.Attribute))
    return [x for x in found if getattr(x.value, "id", "") == "self" and is_read(module, x)]


def _hands_over(module: Module, node: ast.AST) -> bool:
    """Tell whether other code gets hold of the object here, and so may set anything on it."""
    if not isinstance(node, ast.Name) or node.id not in ("self", "super"):
        return isinstance(node, FUNCTIONS)
    return node.id == "super" or not isinstance(module.source.parent(node), ast.Attribute)


def _may_precede(module: Module, event: ast.AST, read: ast.Attribute) -> bool:
    source = module.source
    constructor = source.enclosing_function(read) or source.tree
    earlier, later = (step_in(source, constructor, node) for node in (event, read))
    if later in reachable_from(earlier):
        return True
    around = list(source.ancestors(read))
    shared = [outer for outer in source.ancestors(event) if outer in around]
    match shared[0] if earlier is later else None:
        # A value is worked out before it is assigned, and arguments before the call.
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return value is not read and value not in around
        case ast.Call(func) if getattr(event, "id", "") == "super":
            return func not in source.ancestors(event)
    return earlier is later


def _setters(cls: Class, name: str) -> list[str]:
    return [
        base.module.source.definition_name(store.node)
        for base in cls.mro
        for store in base.stores.get(name, ())
    ]


def _calls_base_constructor(cls: Class) -> bool:
    lines = cls.module.source.lines[cls.node.lineno : cls.node.end_lineno]
    return any(".__init__" in line for line in lines)


def _is_certain(cls: Class, read: ast.Attribute) -> bool:
    name, module = read.attr, cls.module
    for base in cls.mro:
        found = base.body.get(name, ())
        has_value = any(b.value or not isinstance(b.origin, ast.AnnAssign) for b in found)
        if has_value or (found and base.module.is_stub) or "__new__" in base.body:
            return False
    return not (
        openness(cls) is not Openness.CLOSED
        or is_guarded(module, read, AttributeError, name)
        or is_set_from_outside(module, cls, name)
        or any(
            x.sets(name) or len(x.node.bases) > 1 for x in possible_subclasses(module, cls, name)
        )
    )
