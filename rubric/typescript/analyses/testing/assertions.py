"""What is known of each check: what it claims, and whether it can fail."""

from itertools import pairwise

from rubric.facts.assertions import Assertion, Strength
from rubric.model.patterns import regex
from rubric.typescript.analyses.testing.checks import Check, checks_in
from rubric.typescript.analyses.testing.excerpts import (
    NULL,
    TypeScriptExcerpt,
    literal,
    text_of,
    value_of,
)
from rubric.typescript.semantic.logs import working_steps
from rubric.typescript.syntax.flow import conditions
from rubric.typescript.syntax.nodes import STRINGS, Node

_COUNTS = regex(r"\.plan\(|expect\.(?:assertions|hasAssertions)\(")
_FALSY = ("False", NULL, "''", "[]", "ArrayLiteralExpression()", "ObjectLiteralExpression()")


def assertions_in(function: Node) -> list[Assertion]:
    checks = checks_in(function) or []
    return [_assertion(function, check, checks) for check in checks]


def _assertion(function: Node, check: Check, checks: list[Check]) -> Assertion:
    node, relation, actual, expected, strength, tolerance = check
    wanted, handler = None, node.enclosing("CatchClause")
    if expected:
        wanted = (
            TypeScriptExcerpt(expected)
            if isinstance(expected, Node)
            else TypeScriptExcerpt(node, expected)
        )
    truth = {"true": True, "false": False}.get(relation)
    if relation == "Eq" and wanted and strength == Strength.EXACT:
        truth = True if wanted.text == "True" else False if wanted.text in _FALSY else None
    return Assertion(
        TypeScriptExcerpt(node),
        relation,
        TypeScriptExcerpt(actual) if actual else None,
        wanted,
        strength,
        tolerance,
        truth=truth,
        wanted_text=_wanted_text(check),
        why_vacuous=_why_unheard(function, check) or _why_certain(function, check),
        is_optional=_is_optional(check, checks),
        is_of_error=bool(handler and function.holds(handler)),
        is_in_stand_in="called" in (node.expression or node).label.lower(),
        asks_predicate=truth is not None and bool(actual and actual.kind == "CallExpression"),
    )


def _wanted_text(check: Check) -> str | None:
    if check.relation not in ("contains", "raises") or not isinstance(check.expected, Node):
        return None
    value = value_of(check.expected)
    if value.kind == "RegularExpressionLiteral":
        return value.pattern.replace(".*", "").replace(".+", "")
    return value.text if value.kind in STRINGS else None


def _is_optional(check: Check, checks: list[Check]) -> bool:
    """A branch on what another check has proven only narrows a type."""
    tests = [test for test, _ in conditions(check.node) if _may_pass_by(test, check.node)]
    if not tests or check.relation == "fails":
        return False
    proven = {text_of(x.actual) for x in checks if x.actual and not any(conditions(x.node))}
    return any(proven.isdisjoint(map(text_of, test.walk())) for test in tests)


def _may_pass_by(test: Node, node: Node) -> bool:
    branch = test.enclosing("IfStatement")
    if branch is None or branch.else_statement or not branch.expression.holds(test):
        return False
    return branch.holds(node) or not any(branch.then_statement.walk("ThrowStatement"))


def _why_unheard(function: Node, check: Check) -> str:
    if check.relation == "none":
        return "its `expect` calls no matcher"
    for inner, outer in pairwise(check.node.lineage()):
        if outer is function:
            break
        if inner is outer.then_statement and outer.expression.kind == "FalseKeyword":
            return "its assertion is never reached"
        if outer is function.body and inner in outer.statements:
            earlier = outer.statements[: outer.statements.index(inner)]
            if any(x.kind == "ReturnStatement" for x in earlier):
                return "it returns before its assertion"
        if inner is outer.try_block and outer.catch_clause and swallows(outer.catch_clause):
            return "it catches the failure of its own assertion"
    return ""


def swallows(handler: Node) -> bool:
    """Tell whether a `catch` does nothing, or only logs."""
    return not working_steps(handler.block)


def _why_certain(function: Node, check: Check) -> str:
    _, relation, actual, expected, strength, _ = check
    if strength == Strength.NONE:
        return "its assertion is always true"
    if actual is None or relation not in ("Eq", "true"):
        return ""
    wanted = text_of(expected) if isinstance(expected, Node) else expected
    if given := literal(actual):
        holds = given not in (*_FALSY, "0") if relation == "true" else given == wanted
        # Where assertions are counted, such a one proves that its line was reached.
        return "its assertion is always true" * (holds and not _COUNTS.search(function.code))
    is_same = (
        isinstance(expected, Node) and actual.kind == "Identifier" and actual.code == expected.code
    )
    return "it compares a value with itself" * is_same
