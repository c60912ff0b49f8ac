"""A test's assertions in one form, whether `expect`, chai, `assert` or a context spells them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.assertions import Strength
from rubric.model.patterns import regex
from rubric.typescript.analyses.testing.excerpts import NULL, literal, plain, value_of
from rubric.typescript.analyses.testing.suite import Link, blocks_in, chain_of
from rubric.typescript.semantic.queries import query
from rubric.typescript.semantic.resolution import import_of
from rubric.typescript.syntax.bindings import binding, local_function
from rubric.typescript.syntax.flow import implied, returned
from rubric.typescript.syntax.nodes import FUNCTIONS, Node


class Check(NamedTuple):
    node: Node
    relation: str
    """As in an `Assertion`, or `called`, `runs`, or `none` if it has no matcher."""
    actual: Node | None
    expected: Node | str | None
    """A string is the constant that its matcher stands for."""
    strength: Strength
    tolerance: float = 0.0


def _verbs(words: str, relation: str, strength: Strength) -> dict[str, tuple[str, Strength]]:
    return dict.fromkeys(words.split(), (relation, strength))


_VERBS = {
    **_verbs("be is eq eql equal equals same strictsame", "Eq", Strength.EXACT),
    **_verbs("strictequal deepequal deepstrictequal", "Eq", Strength.EXACT),
    **_verbs("matchobject partialdeepstrictequal like members", "matches", Strength.NEARLY),
    **_verbs("contain contains containequal include includes", "contains", Strength.PARTIAL),
    **_verbs("match matches regex property keys", "contains", Strength.PARTIAL),
    **_verbs("oneof", "In", Strength.PARTIAL),
    **_verbs("greaterthan above gt", "Gt", Strength.PARTIAL),
    **_verbs("greaterthanorequal least atleast gte", "GtE", Strength.PARTIAL),
    **_verbs("lessthan below lt", "Lt", Strength.PARTIAL),
    **_verbs("lessthanorequal most atmost lte", "LtE", Strength.PARTIAL),
    **_verbs("instanceof typeof a an", "isinstance", Strength.EXISTS),
    **_verbs("calledtimes calledonce calledtwice callcount", "called", Strength.PARTIAL),
}
_CONSTANTS = {"null": NULL, "undefined": NULL, "true": "True", "false": "False", "nan": "NaN"}
_NULLS = ("defined", "exist", "exists")
_TRUTHS = {"truthy": True, "ok": True, "assert": True, "falsy": False}
_THROWS = ("throw", "throws", "throwerror", "throwsasync", "reject", "rejects", "rejectedwith")
_FAILURES = ("fail", "expect.fail", "expect.unreachable", "assert.fail", "t.fail")
_OPERATORS = {"===": "be", "==": "be", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_OPERATORS |= {"instanceof": "instanceof"}
_FILLER = regex(r"^(?:to(?:Be|HaveBeen|Have)?|is)(?=[A-Z])")
_NEGATION = regex(r"^(?:not|doesnot)(?=.)")
_WILDCARDS = {
    **dict.fromkeys(("any", "anything"), Strength.EXISTS),
    **dict.fromkeys(("arrayContaining", "stringContaining", "stringMatching"), Strength.PARTIAL),
}
_LOSSY = {"sort": Strength.NEARLY, "toSorted": Strength.NEARLY, "round": Strength.NEARLY}
_LOSSY |= {"toLowerCase": Strength.NEARLY, "isArray": Strength.EXISTS}
_CHECKING_NAME = regex(r"^(?:assert|expect|check|verify|ensure|should|must)(?![a-z])")


@query
def checks_in(function: Node) -> list[Check]:
    found: list[Check] = []
    for node in function.walk("CallExpression", "PropertyAccessExpression", "ThrowStatement"):
        if node.kind == "ThrowStatement":
            is_own = node.enclosing(*FUNCTIONS) is function
            found += [Check(node, "fails", None, None, Strength.EXACT)] * is_own
        elif _ends_chain(node):
            found += _checks(node, chain_of(node))
    return found


def _ends_chain(node: Node) -> bool:
    outer = node.holder
    is_link = outer.kind in ("CallExpression", "PropertyAccessExpression")
    return not (is_link and outer.expression.bare is node)


def _checks(node: Node, chain: list[Link]) -> Iterator[Check]:
    words, last = [x.word for x in chain], chain[-1]
    if ".".join(words[-2:]) in _FAILURES:
        yield from [Check(node, "fails", None, None, Strength.EXACT)] * (last.given is not None)
    elif words[0] == "expect":
        start = 1 if words[1:2] in (["soft"], ["poll"], ["element"]) else 0
        if subject := chain[start].given:
            yield _expectation(node, subject[0], chain[start + 1 :])
    elif "should" in words[1:-1]:
        start = words.index("should", 1)
        yield _expectation(node, chain[start - 1].node, chain[start + 1 :])
    elif last.given and _is_assert(chain):
        verb = "ok" if last.word in ("assert", "strict") else _verb(last.word)
        is_negated = bool(_NEGATION.match(verb)) or verb == "not"
        verb = "be" if verb == "not" else _NEGATION.sub("", verb)
        yield from _matched(node, verb, last.given[0], last.given[1:], is_negated)
    elif any(x.given is not None and _is_helper(x, x is chain[0]) for x in chain):
        yield Check(node, "helper", node, None, Strength.EXACT)


def _is_assert(chain: list[Link]) -> bool:
    root = chain[0]
    if "assert" in (x.word for x in chain[:2]):
        return True
    declared = binding(root.node.expression or root.node if root.given else root.node)
    if declared and declared.kind == "Parameter":
        # The `t` of ava and tap.
        is_context = declared.holder.holder in blocks_in(declared.source) and len(chain) == 2
        verb = _NEGATION.sub("", _verb(chain[-1].word))
        is_verb = verb in (*_VERBS, *_CONSTANTS, *_TRUTHS, *_THROWS, "not")
        return is_context and root.word == "t" and is_verb
    specifier = import_of(declared) if declared else None
    return bool(specifier and re.fullmatch(r"(?:node:)?assert(?:/strict)?", specifier.text))


def _is_helper(link: Link, is_root: bool) -> bool:
    name = link.node.expression
    if is_root and name and (function := local_function(name)):
        return any(x.relation != "fails" for x in checks_in(function) or ())
    is_used = link.node.holder.kind not in ("ExpressionStatement", "AwaitExpression")
    is_kept = link.node.holder.holder.kind in ("VariableDeclaration", "CallExpression")
    if link.word.startswith(("expect", "assert", "should")):
        return bool(_CHECKING_NAME.match(link.word))
    return bool(_CHECKING_NAME.match(link.word)) and is_root and not (is_used or is_kept)


def _verb(word: str) -> str:
    return _FILLER.sub("", word).lower()


def _expectation(node: Node, subject: Node, chain: list[Link]) -> Check:
    words = [x.word for x in chain]
    if not chain or (chain[-1].given is None and _FILLER.match(words[-1])):
        is_idle = node.holder.kind in ("ExpressionStatement", "AwaitExpression")
        return Check(node, "none" if is_idle else "helper", subject, None, Strength.EXACT)
    verb, given = _verb(words[-1]), chain[-1].given or []
    if "rejects" in words and "not" not in words:
        verb, given = "throw", given if verb not in (*_TRUTHS, *_NULLS) else []
    return next(_matched(node, verb, subject, given, "not" in words))


def _matched(
    node: Node, verb: str, actual: Node, given: list[Node], is_negated: bool
) -> Iterator[Check]:
    actual, expected = plain(actual), given[0] if given else None
    constant = _CONSTANTS.get(verb) or (literal(expected) if expected and verb == "be" else "")
    if verb in _TRUTHS or (constant in ("True", "False") and actual.operator):
        holds = _TRUTHS.get(verb, constant == "True") != is_negated
        for test, truth in implied(actual, holds):
            yield _condition(node, test, truth)
    elif verb in _THROWS:
        yield _throwing(node, actual, expected, is_negated)
    elif verb in _NULLS or verb in _CONSTANTS:
        yield _equality(node, actual, _CONSTANTS.get(verb, NULL), is_negated != (verb in _NULLS))
    elif verb in ("length", "lengthof", "empty") and not is_negated:
        is_empty = not expected or expected.code == "0"
        strength = Strength.EXACT if is_empty else Strength.PARTIAL
        yield Check(node, "Eq", actual, "[]" if is_empty else expected, strength)
    elif verb in ("closeto", "approximately") and expected:
        yield _closeness(node, actual, expected, given[1:])
    elif verb == "property" and given[1:] and not is_negated:
        yield Check(node, "Eq", actual, given[1], Strength.EXACT)
    elif verb == "called":
        strength = Strength.EXACT if is_negated else Strength.EXISTS
        yield Check(node, str(not is_negated).lower(), actual, None, strength)
    elif "called" in verb and (is_negated or verb.endswith(("with", "exactly"))):
        is_loose = any(map(_has_wildcard, given))
        yield Check(node, "called", actual, node, Strength(Strength.EXACT - is_loose))
    elif verb in _VERBS:
        yield _comparison(node, *_VERBS[verb], actual, expected, is_negated)
    else:
        yield Check(node, "helper", actual, node, Strength.EXACT)


def _condition(node: Node, test: Node, holds: bool) -> Check:
    operator = test.operator.replace("!=", "==")
    if test.kind == "BinaryExpression" and operator in _OPERATORS:
        is_negated = holds != (operator == test.operator)
        return next(_matched(node, _OPERATORS[operator], test.left, [test.right], is_negated))
    if test.arguments and test.expression.label in ("includes", "startsWith", "endsWith"):
        relation = "contains" if holds else "lacks"
        whole = test.expression.expression
        return Check(node, relation, whole, test.arguments[0], Strength.PARTIAL)
    strength = Strength.EXISTS if holds else Strength.PARTIAL
    return Check(node, str(holds).lower(), test, None, strength)


def _comparison(
    node: Node,
    relation: str,
    strength: Strength,
    actual: Node,
    expected: Node | None,
    is_negated: bool,
) -> Check:
    if relation == "Eq" and expected:
        return _equality(node, actual, expected, is_negated)
    if is_negated:
        relation = "lacks" if relation == "contains" else f"not {relation}"
    elif relation == "contains" and actual.kind == "ArrayLiteralExpression":
        return Check(node, "In", expected, actual, strength)
    elif relation in ("Gt", "GtE") and _is_length(actual):
        is_idle = relation == "GtE" and bool(expected and expected.code == "0")
        strength = Strength.NONE if is_idle else Strength.EXISTS
        return Check(node, relation, actual.expression, expected, strength)
    return Check(node, relation, actual, expected, strength)


def _equality(node: Node, actual: Node, expected: Node | str, is_negated: bool) -> Check:
    if isinstance(expected, Node) and literal(actual) and not literal(expected):
        actual, expected = plain(expected), actual
    if is_negated:
        return Check(node, "NotEq", actual, expected, Strength.EXISTS)
    if isinstance(expected, Node) and _is_length(actual):
        return next(_matched(node, "length", actual.expression, [expected], False))
    if actual.kind == "TypeOfExpression":
        return Check(node, "isinstance", actual.expression, expected, Strength.EXISTS)
    wrapper = actual.expression.label if actual.kind == "CallExpression" else ""
    strength = _LOSSY.get(wrapper, Strength.EXACT)
    if wrapper == "isArray" and actual.arguments:
        return Check(node, "isinstance", actual.arguments[0], None, strength)
    if isinstance(expected, Node) and _has_wildcard(wanted := value_of(expected)):
        matcher = wanted.expression.label if wanted.kind == "CallExpression" else ""
        strength = _WILDCARDS.get(matcher, Strength.NEARLY)
    return Check(node, "Eq", actual, expected, strength)


def _is_length(node: Node) -> bool:
    return node.kind == "PropertyAccessExpression" and node.label == "length"


def _has_wildcard(node: Node) -> bool:
    return any(x.expression.text == "expect" for x in node.walk("PropertyAccessExpression"))


def _closeness(node: Node, actual: Node, expected: Node, more: list[Node]) -> Check:
    """jest counts digits, two by default, and chai gives a distance."""
    width = float(more[0].text) if more and more[0].kind == "NumericLiteral" else None
    if node.expression and node.expression.label == "toBeCloseTo":
        width = 10.0 ** -min(99, (-1 if more else 2) if width is None else width) / 2
    strength = Strength.NEARLY if width is None or width > 0.01 else Strength.EXACT
    return Check(node, "Eq", actual, expected, strength, width or 0.0)


def _throwing(node: Node, actual: Node, expected: Node | None, is_negated: bool) -> Check:
    results = returned(actual) if actual.kind in FUNCTIONS else []
    actual = plain(results[0]) if len(results) == 1 else actual
    if is_negated:
        return Check(node, "runs", actual, None, Strength.EXISTS)
    if expected is None or expected.text == "Error":
        return Check(node, "raises", actual, expected, Strength.EXISTS)
    is_class = value_of(expected).kind in ("Identifier", "PropertyAccessExpression")
    return Check(node, "raises", actual, expected, Strength.NEARLY if is_class else Strength.EXACT)
