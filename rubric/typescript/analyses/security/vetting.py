"""What a test, an escape or a validator proves of a value."""

import re
from collections.abc import Callable, Iterator

from rubric.facts.weaknesses import vocabulary, words_in
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.taint import Mark, Taint
from rubric.typescript.semantic.values import origin
from rubric.typescript.syntax.bindings import local_function
from rubric.typescript.syntax.flow import completes, conditions, implied
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, STRINGS, Node

Proof = tuple[Node, Callable[[Taint], Mark]]
"""An expression that was tested, and what that proves of each of its taints."""

_VALIDATOR = regex(r"(?i)^_?(?:assert|valid|ensure|verif|check|require|guard)|safe|allowed|within")
_ESCAPES = vocabulary("escape esc escaped sanitize sanitise quote safe")
# A test by one of these says nothing of what a value holds.
_IDLE_TESTS = vocabulary(
    "existsSync exists access stat statSync pathExists isArray isDirectory isFile trim endsWith"
    " String Boolean toLowerCase get findOne extname json text query param readFile unlink"
)
_HOSTS = ("hostname", "host", "origin")
_DANGERS = {Mark.SQL: "'\"", Mark.SHELL: "'$", Mark.CODE: "'\"", Mark.HTML: "<", Mark.PATH: "/"}
_WILDCARD = regex(r"(?<![\\\[])\.[*+{]|\\S|\[\^")


def named_effect(name: str) -> Mark:
    """A helper that is named as an escape is taken at its word, but for paths, which are read."""
    return Mark.NONE if _ESCAPES.isdisjoint(words_in(name)) else Mark.SAFE & ~Mark.PATH


def marks_of_replace(pattern: Node) -> Mark:
    text = origin(pattern).pattern
    if not text or "\\W" in text or "\\D" in text:
        return Mark.SAFE
    if "[^" in text:
        return Mark.SAFE & ~(Mark.PATH if "/" in text and "." in text else Mark.NONE)
    if "\\.\\." in text or ".." in text:
        # Without any `..` at all, only an absolute path is left to fear.
        return Mark.NO_DOTS if text in ("\\.\\.", "..") or text[0] == "^" else Mark.STRIPPED
    found = (mark for mark, signs in _DANGERS.items() if any(x in text for x in signs))
    return Mark(sum(mark.value for mark in found))


def proofs_at(node: Node) -> Iterator[Proof]:
    """Yield what is known on the way to a node, in its function and in those around that."""
    for start in (node, *(x for x in node.ancestors() if x.kind in FUNCTIONS)):
        for test, holds in conditions(start):
            yield from _proofs(test, holds)
        if function := start.enclosing(*FUNCTIONS):
            yield from (x for end, x in _checks_in(function) if end <= start.full_start)
    if (clause := node.enclosing("CaseClause")) and (switch := node.enclosing("SwitchStatement")):
        yield from [(switch.expression, _safe)] * (clause.expression.kind in STRINGS)


@memoized
def _checks_in(function: Node) -> list[tuple[int, Proof]]:
    """Return the validators, and the tests that refuse or replace a value, with their ends."""
    found: list[tuple[int, Proof]] = []
    for node in function.walk("IfStatement", "CallExpression", into_functions=False):
        if node.kind == "CallExpression":
            is_check = _VALIDATOR.search(node.expression.label) or (
                node.holder.kind == "ExpressionStatement" and _refuses(node.expression)
            )
            # A helper whose result is used has been read on the way.
            if is_check and not _only_computes(node):
                found += [(node.end, (x, _safe)) for x in node.arguments]
        elif not completes(arm := node.then_statement) or any(
            x.operator == "=" for x in arm.walk("BinaryExpression")
        ):
            proofs = (
                x for test, holds in implied(node.expression, False) for x in _proofs(test, holds)
            )
            found += [(node.end, proof) for proof in proofs]
    return found


def _refuses(name: Node) -> bool:
    function = local_function(name)
    return bool(function and any(function.walk("ThrowStatement")))


def _only_computes(call: Node) -> bool:
    function = local_function(call.expression)
    return bool(function and not any(function.walk("IfStatement", "ThrowStatement")))


def _safe(taint: Taint) -> Mark:
    return Mark.SAFE


def _proofs(test: Node, holds: bool) -> Iterator[Proof]:
    value = origin(test) if test.kind == "Identifier" else test
    # Only an earlier value is followed, or `open = !open` would lead on for ever.
    test = value if value.source is test.source and value.end <= test.start else test.bare
    if test.kind == "AwaitExpression":
        test = test.expression.bare
    operator = test.operator
    if operator in ("&&", "||"):
        # Either side may be the one that vets, as in `sort && !KNOWN.has(sort)`.
        for side in test.left, test.right:
            yield from (x for part, truth in implied(side, holds) for x in _proofs(part, truth))
    elif operator == "!":
        yield from _proofs(test.operand, not holds)
    elif operator == "in" and holds:
        yield test.left, _safe
    elif test.kind == "ElementAccessExpression" and holds:
        yield test.argument_expression, _safe
    elif test.kind in CALLS:
        yield from _of_call(test, holds)
    elif test.kind == "BinaryExpression":
        yield from _of_comparison(test, holds)


def _of_comparison(test: Node, holds: bool) -> Iterator[Proof]:
    is_equal = test.operator in (("===", "==") if holds else ("!==", "!="))
    for one, other in (test.left.bare, test.right.bare), (test.right.bare, test.left.bare):
        if one.kind == "TypeOfExpression":
            yield from [(one.expression, _safe)] * (
                is_equal and other.text in ("number", "boolean")
            )
        elif one.kind == "CallExpression" and one.expression.label == "indexOf":
            yield from (*_of_membership(one, True), *_of_membership(one, False))
        elif one.kind == "CallExpression" and one.expression.label in ("basename", "dirname"):
            yield from ((x, lambda _: Mark.PATH) for x in one.arguments if is_equal)
        elif is_equal and other.kind in STRINGS and other.text:
            yield one, _safe
        if one.label in _HOSTS:
            yield one.expression or one, lambda _: Mark.URL


def _of_call(call: Node, holds: bool) -> Iterator[Proof]:
    word, receiver, given = call.expression.label, call.expression.expression, call.arguments
    if receiver and given and word in ("includes", "has"):
        yield from _of_membership(call, holds)
    elif receiver and given and word in ("test", "exec", "match"):
        pattern, subject = (given[0], receiver) if word == "match" else (receiver, given[0])
        marks = _of_pattern(origin(pattern), holds)
        yield subject, lambda _: marks
    elif receiver and given and word == "startsWith":
        yield receiver, lambda taint: _of_prefix(taint, origin(given[0]), holds)
    elif word == "isAbsolute" and given:
        yield given[0], lambda _: Mark.NONE if holds else Mark.NO_ROOT
    elif receiver and word in ("some", "every"):
        yield receiver, _safe
        for inner in (x for test in given for x in test.walk("CallExpression")):
            yield from (*_of_call(inner, True), *_of_call(inner, False))
    elif word not in _IDLE_TESTS:
        # A test that cannot be read may have made it safe.
        yield from ((x, _safe) for x in given)


def _of_membership(call: Node, holds: bool) -> Iterator[Proof]:
    whole, (item, *_) = call.expression.expression, call.arguments or [call]
    if whole is None:
        return
    if holds:
        is_host = item.label in _HOSTS and item.expression
        yield (item.expression, lambda _: Mark.URL) if is_host else (item, _safe)
    elif item.text == "..":
        yield whole, lambda x: Mark.PATH if Mark.RELATIVE in x.marks else Mark.NO_DOTS
    else:
        marks = marks_of_replace(item)
        yield whole, lambda _: marks


def _of_pattern(pattern: Node, holds: bool) -> Mark:
    if pattern.kind != "RegularExpressionLiteral" or not holds:
        return Mark.SAFE
    text = pattern.pattern
    if not (text.startswith("^") and text.endswith("$")):
        return Mark.URL if text.startswith("^") and "." in text else Mark.NONE
    if _WILDCARD.search(text):
        return Mark.PATH if re.search(r"\[\^[^\]]*/", text) else Mark.NONE
    allows_dots = any("." in x and "/" in x for x in re.findall(r"\[.*?\]", text))
    return Mark.SAFE & ~Mark.PATH if allows_dots else Mark.SAFE


def _of_prefix(taint: Taint, prefix: Node, holds: bool) -> Mark:
    if Mark.RELATIVE in taint.marks:
        return Mark.PATH
    if not holds:
        if prefix.text == "..":
            return Mark.NO_DOTS if Mark.RESOLVED in taint.marks else Mark.NONE
        return {"/": Mark.NO_ROOT, "//": Mark.URL}.get(prefix.text, Mark.NONE)
    as_url = Mark.NONE if re.fullmatch(r"/|https?:?/*", prefix.text) else Mark.URL
    if Mark.RESOLVED not in taint.marks:
        return as_url | Mark.CONTAINED
    has_separator = re.search(r"""(?:sep\}?|/)["'`]?$""", prefix.code)
    return as_url | (Mark.PATH if has_separator else Mark.PREFIXED)
