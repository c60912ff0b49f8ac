"""What a function's own tests say about a value: `isinstance`, class patterns and `hasattr`."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding, lookup
from rubric.python.semantic.flow.conditions import known_outcomes
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import FUNCTIONS, Function, dotted, last_word, walk, walk_in_order
from rubric.python.syntax.source import Source

_TESTS = ("isinstance", "issubclass", "assertIsInstance")
_PROBES = ("hasattr", "callable")
_CLASS_CHANGE = regex(r"\.__class__ =(?!=)")
_TEST_SIGN = regex("|".join((*_TESTS, *_PROBES, "case")))


class Narrowing(NamedTuple):
    classes: list[ast.expr]
    """The classes that the value is tested for."""
    certain: bool
    """The value is only reached as an instance of one of them."""
    probed: bool
    """The code does not take the value's type for granted."""
    excluded: list[ast.expr]
    """The value is only reached when it is of none of these classes."""


class _Test(NamedTuple):
    node: ast.AST
    subject: ast.expr
    classes: list[ast.expr] | None


def narrowing(module: Module, node: ast.expr) -> Narrowing | None:
    source = module.source
    functions = [x for x in source.ancestors(node) if isinstance(x, FUNCTIONS)]
    around: Sequence[Function | None] = functions or (None,)
    tests = [
        test
        for test in _tests(source, around[-1]).get(_spelling(node), ())
        if test.subject is not node and source.enclosing_function(test.node) in around
    ]
    if not tests:
        return None
    probed = any(test.classes is None for test in tests)
    outcomes = known_outcomes(module, node)
    holding = [x for x in tests if x.classes and outcomes.get(x.node) and _is_same(module, x, node)]
    classes = [cls for test in holding or tests for cls in test.classes or ()]
    excluded = [cls for x in tests if outcomes.get(x.node) is False for cls in x.classes or ()]
    return Narrowing(classes, bool(holding), probed, excluded)


def is_probed(module: Module, node: ast.expr) -> bool:
    return bool((found := narrowing(module, node)) and found.probed)


@memoized
def class_changes(source: Source) -> dict[Binding, list[ast.expr]]:
    """Map a variable's first binding to what is assigned to its `__class__`."""
    found = defaultdict(list)
    for statement in source.nodes_near(ast.Assign, sign=_CLASS_CHANGE):
        match statement.targets:
            case [ast.Attribute(ast.Name(name) as owner, "__class__")] if name != "self":
                for first in lookup(source, name, owner)[:1]:
                    found[first].append(statement.value)
    return found


def _spelling(node: ast.expr) -> str | None:
    if isinstance(node, ast.NamedExpr):
        return node.target.id
    if isinstance(node, ast.Subscript):
        return (owner := dotted(node.value)) and f"{owner}[]"
    return dotted(node)


@memoized
def _tests(source: Source, function: Function | None) -> dict[str | None, list[_Test]]:
    """Return those in a function and in its inner ones or, for None, those outside any."""
    if function is None:
        nodes: Sequence[ast.AST] = source.outside_functions(ast.Call, ast.Match)
    else:
        may_test = _TEST_SIGN.search(source.text_of(function))
        nodes = list(walk_in_order(function)) if may_test else []
    found = defaultdict(list)
    for call in (x for x in nodes if isinstance(x, ast.Call)):
        name = last_word(call)
        if name in _TESTS and len(call.args) == 2:
            classes = None if name == "issubclass" else _alternatives(call.args[1])
            found[_spelling(call.args[0])].append(_Test(call, call.args[0], classes))
        elif name in _PROBES and call.args:
            found[_spelling(call.args[0])].append(_Test(call, call.args[0], None))
    for statement in (x for x in nodes if isinstance(x, ast.Match)):
        patterns = (x for case in statement.cases for x in walk(case.pattern))
        classes = [pattern.cls for pattern in patterns if isinstance(pattern, ast.MatchClass)]
        found[_spelling(statement.subject)].append(_Test(statement, statement.subject, classes))
    found.pop(None, None)
    return dict(found)


def _alternatives(node: ast.expr) -> list[ast.expr]:
    found, pending = [], [node]
    while pending:
        match part := pending.pop():
            case ast.Tuple(parts):
                pending += parts
            case ast.BinOp(left, ast.BitOr(), right):
                pending += [left, right]
            case _:
                found.append(part)
    return found


def _is_same(module: Module, test: _Test, node: ast.expr) -> bool:
    """Tell whether a variable still holds the value that was tested."""
    if not (isinstance(node, ast.Name) and isinstance(test.subject, ast.Name)):
        return False
    return set(reaching(module, node)) <= set(reaching(module, test.subject))
