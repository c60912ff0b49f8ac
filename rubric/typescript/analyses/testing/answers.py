"""Product code that gives fixed answers for fixed inputs, and the tests that ask for them."""

from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.roles import is_test_path
from rubric.facts.assertions import Literals
from rubric.facts.tests import TestCase, real_checks
from rubric.model.context import Side
from rubric.typescript.analyses.testing.excerpts import NULL, TypeScriptExcerpt, literals
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.flow import conditions, returned
from rubric.typescript.syntax.nodes import Node

# Base cases, which sound code singles out too.
_ORDINARY = frozenset(("0", "1", "2", "''", "' '", NULL, "True", "False"))
_MOST_FILES = 10


class FixedAnswer(NamedTuple):
    node: Node
    inputs: Literals
    result: Literals


def answers_in(function: Node) -> Iterator[FixedAnswer]:
    for result in (x.bare.when_true or x for x in returned(function)):
        if not (TypeScriptExcerpt(result).is_literal and literals(result)):
            continue
        clause = result.holder.holder
        asked = [clause.expression] if clause.kind == "CaseClause" else []
        for test, holds in conditions(result):
            if holds and test.operator in ("===", "=="):
                asked += (x for x in (test.left, test.right) if not x.arguments)
        asked = [x for x in asked if TypeScriptExcerpt(x).is_literal]
        if not (inputs := literals(*asked)) <= _ORDINARY:
            yield FixedAnswer(asked[0].holder, inputs, literals(result))


def asking_test(side: Side, function: Node, answer: FixedAnswer) -> TestCase | None:
    """Return a test that calls a function with just these inputs, and expects this result."""
    from rubric.typescript.analyses.testing.provider import tests_in

    project = project_of(side)
    paths = [x for x in project.index.files_with(function.label) if is_test_path(x)]
    for source in project.sources(paths[:_MOST_FILES]):
        for test in tests_in(source).values():
            if function.label in test.content.calls:
                examples = [(x.data, x.data) for x in test.rows] + [
                    (x.actual.traced_data, x.expected.traced_data)
                    for x in real_checks(test)
                    if x.relation == "Eq" and x.actual and x.expected
                ]
                if any(answer.inputs <= a and answer.result <= b for a, b in examples):
                    return test
    return None
