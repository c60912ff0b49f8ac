"""A test's nodes and checks, as the facts that rubric.suite compares."""

import ast
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rubric.facts.assertions import Assertion, Literals
from rubric.model.context import memoized
from rubric.model.finding import Hit
from rubric.python.analyses.testing.checks import Check, checks_in
from rubric.python.analyses.testing.dropped import lost_results
from rubric.python.analyses.testing.suite import Test, literals, trail, value_of
from rubric.python.analyses.testing.vacuity import error_checks, real_checks, why_vacuous
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.project import Module
from rubric.python.semantic.systems import is_about_system
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import argument, last_word, walk
from rubric.task import task_of

_FALSY = ("False", "None", "[]", "{}", "()", "set()", "''", "b''")


@dataclass(frozen=True)
class PythonExcerpt:
    module: Module
    node: ast.AST

    def hit(self, *, subject: str, message: str, **more: Any) -> Hit:
        return self.module.hit(self.node, subject=subject, message=message, **more)

    @cached_property
    def code(self) -> str:
        return ast.unparse(self.node)

    @cached_property
    def text(self) -> str:
        return _text_of(self.module, self.node)

    @cached_property
    def outline(self) -> Hashable:
        if isinstance(self.node, ast.Attribute | ast.Name):
            return self.word
        variables = _variables(self._nodes)
        kept = (x for x in self._nodes if x not in variables)
        return tuple((type(x), last_word(x), *literals([x])) for x in kept)

    @cached_property
    def word(self) -> str:
        return last_word(self.node)

    @cached_property
    def parts(self) -> set[str]:
        kinds = ast.Call | ast.Name | ast.Attribute | ast.Subscript
        return {_text_of(self.module, x) for x in self._nodes if isinstance(x, kinds)}

    @cached_property
    def data(self) -> Literals:
        return literals(self._nodes)

    @cached_property
    def traced_data(self) -> Literals:
        return literals(trail(self.module, self.node))

    @cached_property
    def mentions(self) -> set[str]:
        used = set()
        for node in self._nodes:
            match node:
                case ast.Name(id=name) | ast.Attribute(attr=name):
                    used.add(name)
                case ast.keyword(arg=str(name)):
                    used |= {name, f"{name}="}
                case ast.Constant(value=str(text)):
                    # A path such as `patch` takes names the thing at its end.
                    used |= {repr(text), *text.split(".")[1:][-1:]}
        return used

    @cached_property
    def items(self) -> set[str]:
        return {_text_of(self.module, x) for x in getattr(self.node, "elts", ())}

    @cached_property
    def size(self) -> int:
        whole = _value(self.module, self.node)
        return len(getattr(whole, "elts", None) or getattr(whole, "keys", ()))

    @cached_property
    def container(self) -> str:
        node = self.node
        return _text_of(self.module, node.value) if isinstance(node, ast.Subscript) else ""

    @cached_property
    def number(self) -> float | None:
        value = getattr(self.node, "value", None)
        return value if isinstance(value, int | float) else None

    @cached_property
    def is_null(self) -> bool:
        return self.text == "None"

    @cached_property
    def is_literal(self) -> bool:
        return not _variables(walk(_value(self.module, self.node)))

    @cached_property
    def reads_reduced_code(self) -> bool:
        emptied = lost_results(self.module.project.context)
        values = (
            _value(self.module, x) for x in self._nodes if emptied and isinstance(x, ast.Name)
        )
        return any(last_word(part) in emptied for value in values for part in walk(value))

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return walk(self.node)


def _variables(nodes: list[ast.AST]) -> set[ast.AST]:
    called = {x.func for x in nodes if isinstance(x, ast.Call)}
    return {x for x in nodes if isinstance(x, ast.Name) and x not in called}


def _value(module: Module, node: ast.AST) -> ast.AST:
    return value_of(module, node) if isinstance(node, ast.expr) else node


@memoized
def _text_of(module: Module, node: ast.AST) -> str:
    value = _value(module, node)
    result = constant(module, value) if isinstance(value, ast.BinOp) else None
    is_sum = isinstance(result, float | int) and abs(result) < 1e99
    return ast.unparse(ast.Constant(result) if is_sum else value).replace("self.", "")


def assertions_in(test: Test) -> list[Assertion]:
    module, real, of_errors = test.module, set(real_checks(test)), error_checks(test)
    return [
        Assertion(
            PythonExcerpt(module, check.node),
            check.relation,
            PythonExcerpt(module, check.actual) if check.actual else None,
            PythonExcerpt(module, check.expected) if check.expected else None,
            check.strength,
            check.tolerance,
            truth=_truth_of(module, check),
            wanted_text=_wanted_text(module, check),
            why_vacuous="" if check in real else why_vacuous(test, check),
            is_optional=_is_optional(module, check),
            is_of_error=check in of_errors,
            is_in_stand_in=module.source.enclosing_function(check.node) is not test.node,
            asks_predicate=check.relation in ("true", "false")
            and isinstance(check.actual, ast.Call),
        )
        for check in checks_in(module, test.node)
    ]


def _truth_of(module: Module, check: Check) -> bool | None:
    if check.relation in ("true", "false"):
        return check.relation == "true"
    expected = _text_of(module, check.expected) if check.relation == "Eq" and check.expected else ""
    if expected == "0" and check.actual and last_word(check.actual) == "len":
        return False
    return True if expected == "True" else False if expected in _FALSY else None


def _wanted_text(module: Module, check: Check) -> str | None:
    node = {"In": check.actual, "startswith": check.expected, "endswith": check.expected}.get(
        check.relation
    )
    if check.relation == "raises" and isinstance(check.node, ast.Call):
        node = argument(check.node, None, "match")
    text = constant(module, node) if node else None
    return text.replace(".*", "").replace(".+", "") if isinstance(text, str) else None


def _is_optional(module: Module, check: Check) -> bool:
    """In review, a check that is kept to the systems where it holds still runs."""
    is_review = not task_of(module.project.context).exists
    other_arms = (
        branch.orelse if holds else branch.body
        for test, holds, branch in conditions(module, check.node)
        if isinstance(branch, ast.If) and not (is_review and is_about_system(module, test))
    )
    return check.relation != "fails" and any(
        not arm or isinstance(arm[0], ast.Return | ast.Continue) for arm in other_arms
    )
