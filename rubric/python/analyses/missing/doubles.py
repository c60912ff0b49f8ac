"""Tells where a test may hold a double in the place of the class that the code declares."""

import ast

from rubric.model.context import memoized
from rubric.python.semantic.classes import Class
from rubric.python.semantic.inference import type_of
from rubric.python.semantic.members.mentions import outside_stores
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import imported
from rubric.python.semantic.types import Instance
from rubric.python.semantic.values import origins

_OF_MOCKS = (
    *("return_value", "side_effect", "called", "call_args", "call_args_list", "call_count"),
    *("await_args", "await_args_list", "await_count", "mock_calls", "method_calls", "reset_mock"),
    *("configure_mock", "attach_mock"),
)
_MOCK_CHECKS = ("assert_called", "assert_awaited", "assert_not_", "assert_any_", "assert_has_")


def may_be_double(module: Module, read: ast.Attribute) -> bool:
    """Tell whether a test puts something else where the receiver is, or has a double to put."""
    if not module.is_test:
        return False
    if read.attr in _OF_MOCKS or read.attr.startswith(_MOCK_CHECKS):
        return True
    kinds = type_of(module, read.value)
    if kinds and all(isinstance(x, Instance) and x.exact for x in kinds):
        return False
    helpers = _helpers(module)
    places = {getattr(x, "attr", "") for _, x in (*origins(module, read.value), (0, read.value))}
    is_replaced = any(not places.isdisjoint(outside_stores(x.source)) for x in helpers)
    own = {x.cls for x in kinds if isinstance(x, Instance)}
    classes = (Class(x, node) for x in helpers for node in x.source.nodes(ast.ClassDef))
    return is_replaced or any(x.sets(read.attr) for x in classes if x not in own)


@memoized
def _helpers(test: Module) -> list[Module]:
    """Return a test's module, the test code that it imports, and the conftest files above it."""
    folders = test.path.split("/")[:-1]
    paths = ("/".join((*folders[:depth], "conftest.py")) for depth in range(len(folders) + 1))
    statements = test.source.nodes(ast.ImportFrom)
    found = (
        *(test.project.module(path) for path in paths if path in test.project.tree),
        *(imported(test, x.module or "", x.level) for x in statements),
    )
    return [test, *(x for x in found if isinstance(x, Module) and x.is_test)]
