"""Tests that run nothing but their own values and mocks."""

import ast
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.python.analyses.testing.stand_ins import stand_ins_in
from rubric.python.analyses.testing.suite import Test, functions_in
from rubric.python.semantic.bindings import lookup, receiver_of
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import external_name
from rubric.python.syntax.nodes import last_word, walk

_MOCKS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec")
_PURE = (
    "abs all any bool dict enumerate float int isinstance len list max min print range round set"
    " sorted str sum tuple zip"
)
_INERT = frozenset(
    {
        f"{home}.{name}"
        for home in ("unittest.mock", "mock")
        for name in (*_MOCKS, "ANY", "call", "patch", "patch.object")
    }
    | {f"builtins.{name}" for name in _PURE.split()}
    | {"pytest.approx", "pytest.fixture", "pytest.raises", "asyncio.run", "types.SimpleNamespace"}
)
# What is given as one of these is only copied or handed back.
_DESCRIBING = ("spec", "spec_set", "return_value")


@memoized
def why_isolated(module: Module, test: Test) -> str:
    """Return the reason as a clause, or "" if the test may reach any other code."""
    if not test.is_collected:
        return ""
    mocks, pending, seen = False, [test.node], {test.node}
    while pending:
        function = pending.pop()
        for node in _evaluated(function):
            if isinstance(node, ast.Import | ast.ImportFrom):
                return ""
            if not isinstance(node, ast.Name):
                continue
            own = lookup(module.source, node.id, node)
            if own and module.source.enclosing_function(own[0].node):
                if own[0].origin is not function or _is_framework(module, node, test):
                    continue
                if node.id in _patched_in(test):
                    continue
                if (fixture := functions_in(module).get(node.id)) is None:
                    return ""
                pending += {fixture.node} - seen
                seen.add(fixture.node)
            elif not _is_inert(module, node, test):
                return ""
        mocks |= any(last_word(node) in (*_MOCKS, "patch") for node in _evaluated(function))
    if mocks:
        return "it only checks what its own mock returns"
    return "it runs none of the project's code"


def _evaluated(root: ast.AST) -> Iterator[ast.AST]:
    """Walk a function without its annotations, and without what only describes a mock."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        match node:
            case ast.keyword(arg=name) if name in _DESCRIBING:
                pass
            case ast.Assign(targets=[ast.Attribute(attr="return_value") as target]):
                pending.append(target)
            case ast.Call(func=maker) if last_word(maker) in _MOCKS:
                pending += [maker, *node.keywords]
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                pending += [*node.decorator_list, *node.body]
            case ast.AnnAssign(value=value):
                pending += filter(None, [value])
            case _:
                pending += ast.iter_child_nodes(node)


def _is_framework(module: Module, name: ast.Name, test: Test) -> bool:
    """Tell whether a parameter is used only to assert, or to make a mock."""
    member = last_word(module.source.parent(name) or name)
    if test.classes and name.id == getattr(receiver_of(test.node), "arg", None):
        return member.startswith("assert") and _is_unittests(member)
    return name.id == "mocker" and member in _MOCKS


def _is_unittests(method: str) -> bool:
    import unittest

    return hasattr(unittest.TestCase, method)


def _is_inert(module: Module, name: ast.Name, test: Test) -> bool:
    whole: ast.AST = name
    while isinstance(outer := module.source.parent(whole), ast.Attribute):
        whole = outer
    found = external_name(module, whole) or ""
    if found in _INERT or found.startswith("pytest.mark."):
        return True
    if not isinstance(whole, ast.Attribute) or "patch" not in module.source.text:
        return False
    patches = stand_ins_in(module, walk(test.node))
    return any(x.covers(whole) and x.replaces(module, whole) for x in patches)


def _patched_in(test: Test) -> list[str]:
    """Return the parameters to which `@patch` hands its mocks."""
    marks = (x for x in test.node.decorator_list if isinstance(x, ast.Call))
    count = sum(len(x.args) == 1 and last_word(x) == "patch" for x in marks)
    return [x.arg for x in test.node.args.args[bool(test.classes) :][:count]]
