"""The `test_quality` measure. docs/test-quality.md gives the scale."""

import re
from collections.abc import Sequence
from math import fsum

from rubric.facts.assertions import Strength
from rubric.facts.tests import TestCase, real_checks

_ABOUT_FAILURE = r"invalid|error|reject|fail|refus|raise|throw|malformed|denied|unknown|missing"
_ABOUT_EDGES = r"boundar|edge|limit|empty|zero|negative|exactly|off_by|maximum|minimum|overflow"


def quality_of(tests: Sequence[TestCase]) -> float:
    sound = [t for t in tests if real_checks(t) and all(s.is_conditional or s.row for s in t.skips)]
    if not sound:
        return 0.0
    points = (
        2 * fsum(map(_precision, sound)) / len(sound)
        + any(map(_takes_error_path, sound))
        + any(map(_tries_boundary, sound))
        + sum(not test.reads_private_details for test in sound) / len(sound)
    )
    return round(points * len(sound) / len(tests), 1)


def _precision(test: TestCase) -> float:
    checks = real_checks(test)
    if any(check.strength >= Strength.NEARLY or check.asks_predicate for check in checks):
        return 1.0
    return max(check.strength for check in checks) / Strength.EXACT


def _takes_error_path(test: TestCase) -> bool:
    expects = any(check.relation in ("raises", "fails") for check in real_checks(test))
    return expects or bool(re.search(_ABOUT_FAILURE, test.own_name))


def _tries_boundary(test: TestCase) -> bool:
    return test.has_edge_input or bool(re.search(_ABOUT_EDGES, test.own_name))
