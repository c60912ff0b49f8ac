"""Why a check cannot fail, if it cannot."""

import ast
import re

from rubric.facts.assertions import Strength
from rubric.model.context import memoized
from rubric.python.analyses.testing.checks import Check, checks_in
from rubric.python.analyses.testing.isolation import why_isolated
from rubric.python.analyses.testing.stand_ins import StandIn, stand_ins_in
from rubric.python.analyses.testing.suite import Test, trail, value_of
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.exceptions import catches, suppressed_by
from rubric.python.semantic.flow.conditions import conditions, is_reachable
from rubric.python.semantic.flow.graph import step_at
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.values import UNKNOWN, constant
from rubric.python.syntax.nodes import FUNCTIONS, Function, dotted, last_word, walk, walk_body
from rubric.task import has_word

# A test by such a name compares a thing with itself on purpose.
_ABOUT_SAMENESS = (
    "deterministic determinism same stable stability idempotent idempotence eq equal equality cache"
    " cached caching repeatable repeated reflexive hash hashable twice identity identical singleton"
    " consistent reproducible"
)
_MOCK_TYPOS = ("called_once", "called_once_with", "called_with", "not_called", "has_calls")


def real_checks(test: Test) -> list[Check]:
    return _real_checks(test.module, test)


@memoized
def _real_checks(module: Module, test: Test) -> list[Check]:
    module.project.context.deadline.check()
    return [check for check in checks_in(module, test.node) if not why_vacuous(test, check)]


def error_checks(test: Test) -> list[Check]:
    """Return the checks of an error that `raises(...) as error` caught, which `match=` can do."""
    checks, source = real_checks(test), test.module.source
    items = (source.parent(check.node) for check in checks if check.relation == "raises")
    caught = {dotted(name) for item in items if (name := getattr(item, "optional_vars", None))}
    others = (check for check in checks if caught and check.relation != "raises")
    return [c for c in others if caught.intersection(map(dotted, trail(test.module, c.node)))]


def why_vacuous(test: Test, check: Check) -> str:
    """Return the reason as a clause, or "" for a check that can fail."""
    module = test.module
    if reason := _why_unheard(module, check.node):
        return reason
    alone = isinstance(module.source.parent(check.node), ast.Expr)
    if check.relation == "raises" and alone and len(getattr(check.node, "args", ())) == 1:
        return "its expected exception is not in a `with`, so it covers no code"
    if check.relation == "raises" and _raises_itself(module, check.node):
        return "it raises the expected exception itself"
    if check.strength == Strength.NONE or _always_holds(module, check):
        return "its assertion is always true"
    if _compares_with_itself(test, check):
        return "it compares a value with itself"
    if check.actual and _is_mocked(test, value_of(module, check.actual), check):
        return "it only checks what its own mock returns"
    return "" if check.relation in ("fails", "helper") else why_isolated(module, test)


def _raises_itself(module: Module, call: ast.AST) -> bool:
    match module.source.parent(module.source.parent(call) or call):
        case ast.With(items=[_], body=[ast.Raise(exc=ast.expr() as error)]):
            return (external_name(module, getattr(error, "func", error)) or "").startswith(
                "builtins."
            )
    return False


def swallows(module: Module, handler: ast.ExceptHandler) -> bool:
    """Tell whether a handler catches a failed assertion and lets the test go on."""

    passes_on = any(
        isinstance(node, ast.Raise | ast.Assert)
        or (isinstance(node, ast.Call) and re.match("fail|assert|append", last_word(node)))
        for node in walk_body(*handler.body)
    )
    return _takes_failed_assertion(module, handler.type) and not passes_on


def _takes_failed_assertion(module: Module, caught: ast.expr | None) -> bool:
    return catches(module, caught, AssertionError, broad=True)


def _why_unheard(module: Module, node: ast.AST) -> str:
    source = module.source
    if any(_is_false(test) and holds for test, holds, _ in conditions(module, node)):
        return "its assertion is never reached"
    if not is_reachable(module, node) and _follows_return(module, node):
        return "it returns before its assertion"
    for inner, outer in source.steps_out(node):
        match outer:
            case ast.Try(body) if inner in body and _is_swallowed(module, outer, node):
                return "it catches the failure of its own assertion"
            case ast.With(_, body) if inner in body and any(
                _takes_failed_assertion(module, x) for x in suppressed_by(module, outer)
            ):
                return "it suppresses the failure of its own assertion"
            case ast.For(iter=ast.List(elts=[]), body=body) if inner in body:
                return "its assertion is never reached"
        if isinstance(outer, FUNCTIONS):
            return "its assertion is in a function that is never called" * _is_idle(module, outer)
    return ""


def _is_false(test: ast.AST) -> bool:
    return isinstance(test, ast.Constant) and not test.value


def _follows_return(module: Module, node: ast.AST) -> bool:
    """A test that fails or skips before a check does not pass unheard."""
    graph, step = step_at(module.source, node)
    return any(isinstance(x.node, ast.Return) for x in graph.steps[: step.index])


@memoized
def _is_idle(module: Module, function: Function) -> bool:
    outer = module.source.parent(function)
    if not isinstance(outer, FUNCTIONS) or function.decorator_list:
        return False
    return all(getattr(node, "id", "") != function.name for node in walk(outer))


def _is_swallowed(module: Module, block: ast.Try, node: ast.AST) -> bool:
    """What `pytest.fail` and `pytest.raises` raise is no Exception. An `else` sees success."""
    if isinstance(node, ast.Call) and (dotted(node.func) or "").startswith("pytest."):
        return False
    retries = any(isinstance(inner, ast.Break | ast.Return) for inner in walk_body(*block.body))
    return not block.orelse and not retries and any(swallows(module, x) for x in block.handlers)


def _always_holds(module: Module, check: Check) -> bool:
    actual, expected = check.actual, check.expected
    match check.relation, actual, expected:
        case "true", ast.Tuple(
            elts=[_, *_]
        ) | ast.Lambda() | ast.GeneratorExp() | ast.JoinedStr(), _:
            return True
        case "true", ast.expr() as tested, _:
            value = value_of(module, tested)
            is_typo = last_word(tested) in _MOCK_TYPOS
            return is_typo or (_is_fixed(module, tested) and bool(getattr(value, "value", True)))
        case "false", ast.Constant(value=value), _:
            return not value
        case "any", ast.BoolOp(values=choices), _:
            texts = {ast.unparse(choice) for choice in choices}
            opposites = (
                {f"not {text}", text.replace(" is ", " is not "), text.replace(" == ", " != ")}
                - {text}
                for text in texts
            )
            sure = any(isinstance(choice, ast.Constant) and choice.value for choice in choices)
            return sure or any(texts & others for others in opposites)
        case "GtE", ast.Call(func=ast.Name(id="len" | "abs")), ast.Constant(value=0):
            return True
        case "isinstance", _, ast.Name(id="object"):
            return True
        case "In", _, ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return {"True", "False"} <= {ast.unparse(item) for item in items}
    if not (actual and expected and _is_fixed(module, actual) and _is_fixed(module, expected)):
        return False
    # Two constants that differ are an old way to fail a test.
    one, other = constant(module, actual), constant(module, expected)
    return check.relation != "Eq" or UNKNOWN in (one, other) or one == other


def _is_fixed(module: Module, node: ast.expr, depth: int = 4) -> bool:
    """Tell whether a value is written out in the test, where no code under test can alter it."""
    for part in walk(node):
        if isinstance(part, ast.Name):
            found = lookup(module.source, part.id, part)
            value = found[0].value if len(found) == 1 else None
            immutable = isinstance(value, ast.Constant | ast.BinOp)
            if not (value and immutable and depth and _is_fixed(module, value, depth - 1)):
                return False
        elif isinstance(part, ast.Call | ast.Attribute | ast.Await):
            return False
    return True


def _compares_with_itself(test: Test, check: Check) -> bool:
    if check.relation != "Eq" or not check.actual or not check.expected:
        return False
    one, other = (value_of(test.module, side) for side in (check.actual, check.expected))
    if type(one) is not type(other) or ast.dump(one) != ast.dump(other):
        return False
    if has_word(test.node.name, _ABOUT_SAMENESS):
        return False
    if ast.dump(check.actual) == ast.dump(check.expected) and isinstance(check.actual, ast.Name):
        return True
    if not isinstance(one, ast.Call) or last_word(one)[:1].isupper():
        return False
    # Anything else that runs between the two may be what the test is about.
    own = {*walk(one), *walk(other), check.node}
    first = min(one.lineno, getattr(other, "lineno", 0))
    between = (n for n in walk(test.node) if getattr(n, "lineno", 0) >= first and n not in own)
    return not any(
        isinstance(node, ast.Call)
        or (isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in between
    )


def _is_mocked(test: Test, actual: ast.expr, check: Check) -> bool:
    """Tell whether the call that is checked goes straight to a mock that the test set up."""
    if check.relation not in ("Eq", "true") or not isinstance(actual, ast.Call):
        return False
    spelled, patches = _mocks(test.module, test.node)
    on_owner = isinstance(actual.func, ast.Attribute)
    return dotted(actual.func) in spelled or (
        on_owner and any(p.covers(actual) and p.replaces(test.module, actual.func) for p in patches)
    )


@memoized
def _mocks(module: Module, function: Function) -> tuple[set[str], list[StandIn]]:
    """Return how a test spells the things that it mocks, and the patches that it applies."""
    nodes = walk(function) if re.search("ock|patch", module.source.text) else []
    patches = [found for found in stand_ins_in(module, nodes) if isinstance(found.node, ast.Call)]
    spelled = set()
    for _, _, name, owner in patches:
        owners = (owner, owner.rpartition(".")[2]) if isinstance(owner, str) else [dotted(owner)]
        spelled |= {f"{each}.{name}" for each in owners}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Attribute(value=mock, attr="return_value")]):
                spelled.add(dotted(mock) or "")
            case ast.Assign(targets=[mock], value=ast.Call(keywords=given)):
                if any(keyword.arg == "return_value" for keyword in given):
                    spelled.add(dotted(mock) or "")
    return spelled, patches
