"""Finds calls that make an object of a class whose abstract methods are not all written."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Side, memoized
from rubric.python.semantic.classes import Class, classes_of
from rubric.python.semantic.decorators import altering, decorator_names
from rubric.python.semantic.edits import affected_lines
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.project import Module, changed_modules
from rubric.python.semantic.resolution import external_name
from rubric.python.syntax.nodes import FUNCTIONS, last_word


class Incomplete(NamedTuple):
    module: Module
    call: ast.Call
    cls: Class
    methods: list[str]


def incomplete_objects(side: Side) -> Iterator[Incomplete]:
    for module in changed_modules(side):
        if "__abstractmethods__" in module.source.text:
            continue
        for call in module.source.starting_on(affected_lines(module), ast.Call):
            is_class_name = last_word(call).lstrip("_")[:1].isupper()
            if not is_class_name or external_name(module, call.func):
                continue
            match classes_of(module, call.func):
                case [Class() as cls] if methods := _unwritten(*cls):
                    if not is_guarded(module, call, TypeError):
                        yield Incomplete(module, call, cls, methods)


@memoized
def _unwritten(module: Module, node: ast.ClassDef) -> list[str]:
    cls = Class(module, node)
    if "abstractmethod" not in module.source.text and not node.bases:
        return []
    abstract = {
        (method.name, base)
        for base in cls.project_mro
        for method in base.methods
        if "abc.abstractmethod" in decorator_names(base.module, method)
    }
    if not abstract or any("__new__" in x.body or altering(*x) for x in cls.project_mro):
        return []
    return sorted(
        name
        for name, base in abstract
        if cls.owner_of(name) == base and cls.is_settled_by(base) and _is_empty(base, name)
    )


def _is_empty(base: Class, name: str) -> bool:
    """Without ABCMeta the object can be made, and only a method with no real body is missed."""
    if any("abc.ABC" in x.base_names or x.metaclass for x in base.mro):
        return True
    bodies = (x.node.body for x in base.body[name] if isinstance(x.node, FUNCTIONS))
    return all(
        isinstance(x, ast.Pass | ast.Raise) or isinstance(getattr(x, "value", x), ast.Constant)
        for body in bodies
        for x in body
    )
