"""A test's assertions in one form, whether pytest, unittest, numpy or mock spells them."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.roles import is_test_path
from rubric.facts.assertions import Strength
from rubric.model.context import memoized
from rubric.python.analyses.testing.suite import value_of
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.calls import callee
from rubric.python.semantic.project import Module, holds_tests
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import Function, argument, dotted, last_word, walk


class Check(NamedTuple):
    node: ast.AST
    """The statement or call to point at."""
    relation: str
    """An operator such as `Eq`, or `true`, `false`, `raises`, `fails` or `helper`."""
    actual: ast.expr | None
    expected: ast.expr | None
    strength: Strength
    tolerance: float = 0.0


_NEGLIGIBLE = 1e-4
_OPERATORS = {
    **dict.fromkeys(("equal", "equals", "is", "arrayequal", "frameequal", "seriesequal"), "Eq"),
    **{f"{k}equal": "Eq" for k in ("list", "dict", "set", "tuple", "sequence", "multiline")},
    **dict.fromkeys(("notequal", "isnot"), "NotEq"),
    "in": "In",
    "notin": "NotIn",
    "regex": "In",
    "notregex": "NotIn",
    "greater": "Gt",
    "greaterequal": "GtE",
    "less": "Lt",
    "lessequal": "LtE",
}
_EXPECTS = ("raises", "raisesregex", "raisesregexp", "raisesmessage", "warns", "warnsregex")
_FLIPPED = {"Eq": "NotEq", "NotEq": "Eq", "In": "NotIn", "NotIn": "In", "true": "false"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE", "Lt": "Gt", "LtE": "GtE", "Eq": "Eq", "NotEq": "NotEq"}
# As in Playwright's `expect(page).to_have_title(...)`.
_FLUENT = ("expect", "assert_that")
_CHECKING_NAME = (
    r"(?:^|_)(?:assert|(?:checks?|verify|expects?|validate|ensure|compare|must|should|fnmatch"
    r"|re_match)(?-i:(?![a-z])))"
    r"|^(?:raise_for_status|deprecated_call|RaisesGroup|benchmark|testmod)$|_tests?$|^_test"
    # A wait for a condition fails the test if that never comes.
    r"|^wait_(?:for|until)_(?!timeout)|^(?:wait_)?until(?:_not)?$"
    r"|^(?:eq|ne|ok|is|is_not|in|not_in)_$|^is_(?:true|false|none|not_none)$"
)


@memoized
def checks_in(module: Module, function: Function) -> list[Check]:
    """Return what a function checks, in order. A helper that checks counts as one check."""
    # The mark ends a cycle of helpers.
    if module.memo.setdefault((checks_in, function), False):
        return []
    module.memo[checks_in, function] = True
    nodes = (node for statement in function.body for node in walk(statement))
    found = [check for node in nodes for check in _checks(module, node)]
    return sorted(found, key=lambda check: getattr(check.node, "lineno", 0))


def _checks(module: Module, node: ast.AST) -> Iterator[Check]:
    match node:
        case ast.Assert(test=test):
            yield from _condition(module, node, test)
        case ast.Raise(exc=ast.expr() as error) if last_word(error) == "AssertionError":
            yield Check(node, "fails", None, None, Strength.EXACT)
        case ast.Call():
            yield from _call(module, node)


def _condition(module: Module, node: ast.AST, test: ast.expr) -> Iterator[Check]:
    match test:
        case ast.BoolOp(op=ast.And(), values=parts):
            for part in parts:
                yield from _condition(module, node, part)
        case ast.BoolOp():
            yield Check(node, "any", test, None, Strength.PARTIAL)
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            yield _negated(module, node, inner)
        case ast.Compare(left=left, ops=operators, comparators=rights):
            for one, operator, other in zip([left, *rights], operators, rights, strict=False):
                name = {"Is": "Eq", "IsNot": "NotEq"}.get(kind := type(operator).__name__, kind)
                yield _comparison(module, node, name, one, other)
        case ast.Call(args=[actual, kind]) if last_word(test) in ("isinstance", "hasattr"):
            yield Check(node, last_word(test), actual, kind, Strength.EXISTS)
        case ast.Call(args=[actual, expected]) if last_word(test) in ("isclose", "allclose"):
            yield _approximately(module, node, actual, expected, test)
        case ast.Call(func=ast.Attribute(value=actual, attr="startswith" | "endswith")):
            yield Check(node, last_word(test), actual, argument(test, 0), Strength.PARTIAL)
        case ast.Call() if _is_local(module, test):
            yield Check(node, "helper", test, None, Strength.EXACT)
        case _:
            yield Check(node, "true", test, None, Strength.EXISTS)


def _negated(module: Module, node: ast.AST, test: ast.expr) -> Check:
    match list(_condition(module, node, test)):
        case [Check(relation="Eq" | "NotEq" | "In" | "NotIn", actual=ast.expr() as one) as inner]:
            return _comparison(module, node, _FLIPPED[inner.relation], one, inner.expected or one)
    return Check(node, "false", test, None, Strength.PARTIAL)


def _is_given(module: Module, node: ast.expr) -> bool:
    value = value_of(module, node)
    computed = (ast.Call, ast.Name, ast.Attribute)
    return last_word(value) == "approx" or not any(isinstance(n, computed) for n in walk(value))


def _comparison(
    module: Module, node: ast.AST, relation: str, actual: ast.expr, expected: ast.expr
) -> Check:
    if relation in _MIRRORED and _is_given(module, actual) and not _is_given(module, expected):
        relation, actual, expected = _MIRRORED[relation], expected, actual
    match relation, actual, expected:
        case ("Gt" | "NotEq", ast.Call(ast.Name("len"), [sized]), ast.Constant(0)) | (
            "GtE",
            ast.Call(ast.Name("len"), [sized]),
            ast.Constant(1),
        ):
            return Check(node, "true", sized, None, Strength.EXISTS)
    if relation != "Eq":
        strength = Strength.EXISTS if relation == "NotEq" else Strength.PARTIAL
        return Check(node, relation, actual, expected, strength)
    wanted = value_of(module, expected)
    if isinstance(wanted, ast.Call) and last_word(wanted) == "approx" and wanted.args:
        return _approximately(module, node, actual, wanted.args[0], wanted)
    if last_word(wanted) == "ANY":
        return Check(node, relation, actual, expected, Strength.NONE)
    if _has_wildcard(wanted):
        return Check(node, relation, actual, expected, Strength.NEARLY)
    wrapper = last_word(actual) if isinstance(actual, ast.Call) else ""
    lossy = {"len": Strength.PARTIAL, "type": Strength.EXISTS}
    lossy |= dict.fromkeys(("sorted", "set", "round", "abs", "lower", "casefold"), Strength.NEARLY)
    return Check(node, relation, actual, expected, lossy.get(wrapper, Strength.EXACT))


def _has_wildcard(node: ast.expr) -> bool:
    return any(last_word(part) == "ANY" for part in walk(node))


def _approximately(
    module: Module, node: ast.AST, actual: ast.expr, expected: ast.expr, call: ast.Call
) -> Check:
    given = {keyword.arg or "": constant(module, keyword.value) for keyword in call.keywords}
    if last_word(call) == "approx" and call.args[1:]:
        given["rel"] = constant(module, call.args[1])
    elif last_word(call) == "assertAlmostEqual" and call.args[2:]:
        given["places"] = constant(module, call.args[2])
    widths = [
        10.0 ** -max(-9, min(value, 99)) if name in ("places", "decimal") else float(value)
        for name, value in given.items()
        if type(value) in (int, float) and abs(value) < 1e99
    ]
    tolerance = max(widths, default=0.0)
    strength = Strength.NEARLY if tolerance > _NEGLIGIBLE else Strength.EXACT
    return Check(node, "Eq", actual, expected, strength, tolerance)


def _call(module: Module, call: ast.Call) -> Iterator[Check]:
    name = last_word(call)
    verb = name.removeprefix("assert").replace("_", "").lower()
    asserts = name.startswith("assert")
    if verb in _EXPECTS and (asserts or name == verb):
        yield _expectation(module, call, verb)
    elif dotted(call.func) in ("pytest.fail", "self.fail", "fail"):
        yield Check(call, "fails", None, None, Strength.EXACT)
    elif asserts and (known := list(_assertion(module, call, verb))):
        yield from known
    elif asserts or _is_helper(module, call):
        yield Check(call, "helper", call, None, Strength.EXACT)


def _assertion(module: Module, call: ast.Call, verb: str) -> Iterator[Check]:
    match verb, call.args:
        case "true", [test, *_]:
            yield from _condition(module, call, test)
        case "false", [test, *_]:
            yield _negated(module, call, test)
        case "isnone" | "isnotnone", [actual, *_]:
            relation = "Eq" if verb == "isnone" else "NotEq"
            yield _comparison(module, call, relation, actual, ast.Constant(None))
        case "isinstance", [actual, kind, *_]:
            yield Check(call, verb, actual, kind, Strength.EXISTS)
        case "almostequal" | "allclose" | "arrayalmostequal", [actual, expected, *_]:
            yield _approximately(module, call, actual, expected, call)
        case "countequal", [actual, expected, *_]:
            yield Check(call, "Eq", actual, expected, Strength.NEARLY)
        case _, [actual, expected, *_] if verb in _OPERATORS:
            yield _comparison(module, call, _OPERATORS[verb], actual, expected)
        case _ if verb.startswith(("called", "awaited", "anycall")):
            mock = call.func.value if isinstance(call.func, ast.Attribute) else call
            strength = Strength.EXISTS + ("once" in verb) + 2 * verb.endswith(("with", "call"))
            given = ast.Tuple([*call.args, *(keyword.value for keyword in call.keywords)])
            yield Check(call, verb, mock, given, Strength(strength - _has_wildcard(given)))


def _expectation(module: Module, call: ast.Call, verb: str) -> Check:
    kind = argument(call, 0, "expected_exception")
    message = argument(call, None, "match") or verb not in ("raises", "warns")
    strength = Strength.EXACT if message else Strength.NEARLY
    if kind is None or last_word(kind) in ("Exception", "BaseException"):
        strength = Strength.NEARLY if message else Strength.EXISTS
    elif isinstance(kind, ast.Tuple):
        strength = Strength.PARTIAL
    item = module.source.parent(call)
    block = module.source.parent(item) if isinstance(item, ast.withitem) else None
    last = block.body[-1] if isinstance(block, ast.With | ast.AsyncWith) else None
    return Check(call, "raises", getattr(last, "value", None), kind, strength)


def _is_helper(module: Module, call: ast.Call) -> bool:
    if not isinstance(module.source.parent(call), ast.Expr | ast.Await | ast.withitem | ast.Return):
        found = callee(module, call) if _is_local(module, call) else None
        return found is not None and bool(checks_in(found.module, found.function))
    match call.func:
        case ast.Attribute(ast.Call() as subject) if last_word(subject) in _FLUENT:
            return True
    found = callee(module, call) if _may_be_support(module, call) else None
    if found and holds_tests(found.module):
        # One that polls for a state fails when its time is up.
        polls = last_word(call).lstrip("_").startswith(("wait_for_", "wait_until"))
        return polls or bool(checks_in(found.module, found.function))
    return bool(re.search(_CHECKING_NAME, last_word(call), re.I))


def _may_be_support(module: Module, call: ast.Call) -> bool:
    """Rule out what is imported from the product, so that the product need not be read."""
    root = (dotted(call.func) or "").partition(".")[0]
    for binding in lookup(module.source, root, call):
        if isinstance(statement := binding.origin, ast.ImportFrom):
            path = module.project.imported_by(module, statement.module or "", statement.level)
            return bool(path and is_test_path(path))
    return True


def _is_local(module: Module, call: ast.Call) -> bool:
    return last_word(call) in module.source.function_names
