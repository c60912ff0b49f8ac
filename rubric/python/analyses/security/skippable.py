"""Checks of a signature or token that a caller can skip by sending none."""

import ast
from collections.abc import Iterator

from rubric.facts.weaknesses import vocabulary, words_in
from rubric.python.analyses.security.access import is_denial
from rubric.python.analyses.security.naming import name_of
from rubric.python.analyses.security.refusals import refusal_in
from rubric.python.analyses.security.sanitisers import SIGNATURE_TESTS
from rubric.python.analyses.security.sources import input_of
from rubric.python.analyses.security.taint import Taint
from rubric.python.analyses.security.tracing import traced
from rubric.python.semantic.calls import callee
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import (
    Function,
    given_values,
    last_word,
    returned_values,
    walk,
    walk_body,
)

_SIGNATURES = vocabulary("signature sig hmac mac")
_PROOFS = _SIGNATURES | vocabulary("token key secret authorization auth csrf password")
_VERIFYING = vocabulary("verify valid validate check")
_TAKE_PROOF = ("stripe.Webhook.construct_event",)


def skippable_checks(module: Module, function: Function) -> Iterator[tuple[ast.expr, str]]:
    """Yield each test of presence that leads round a check, with the name of what it looks for."""
    for node in walk_body(*function.body):
        if not (isinstance(node, ast.expr) and (operands := _verified_by(module, node))):
            continue
        sent = [x for value in operands for x in traced(module, value) if _is_proof(x)]
        found = [
            (holder, present, subject)
            for test, holds, holder in (conditions(module, node) if sent else ())
            for present, subject in _presence_tests(test, holds)
            if any(_is_same(module, subject, x) for x in sent)
        ]
        if found and all(_lets_absent_in(module, function, x[0], node) for x in found):
            yield found[0][1], name_of(found[0][2]) or ast.unparse(found[0][2])


def _verified_by(module: Module, node: ast.expr) -> list[ast.expr]:
    """Return the operands of a comparison of secrets, or of a call that verifies a signature."""
    if isinstance(node, ast.Call):
        words = words_in(last_word(node))
        is_named = not (_VERIFYING.isdisjoint(words) or _PROOFS.isdisjoint(words))
        is_known = "digest" in words or "compare" in words or "event" in words
        is_known = is_known and called_name(module, node) in (*SIGNATURE_TESTS, *_TAKE_PROOF)
        is_check = is_named or is_known or words == ["verify"] or _compares_digests(module, node)
        return given_values(node) if is_check else []
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.NotEq | ast.NotIn):
        branch = next(x for x in module.source.ancestors(node) if isinstance(x, ast.stmt))
        if isinstance(branch, ast.If) and is_denial(branch.body[-1]):
            return [node.left, *node.comparators]
    return []


def _compares_digests(module: Module, call: ast.Call) -> bool:
    """Tell whether a call that a branch tests runs a helper of the project's that does."""
    is_tested = isinstance(module.source.parent(call), ast.UnaryOp) and call.args
    if not (is_tested and (called := callee(module, call))):
        return False
    return any(called_name(called.module, x) in SIGNATURE_TESTS for x in walk(called.function))


def _is_proof(taint: Taint) -> bool:
    """A secret that the operator may leave unset is not the caller's to leave out."""
    source = input_of(taint)
    words = (
        {*words_in(source.name), *(x for step in taint.part for x in words_in(step))}
        if source
        else set()
    )
    return not (_PROOFS if source and source.sender == "client" else _SIGNATURES).isdisjoint(words)


def _presence_tests(test: ast.AST, holds: bool) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield the parts of a test that show a value to be there, each with that value or its key."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _presence_tests(operand, not holds)
        case ast.BoolOp(op, values) if isinstance(op, ast.And) == holds:
            yield from (found for value in values for found in _presence_tests(value, holds))
        case ast.Compare(value, [op], [ast.Constant(None | "")]):
            yield from [(test, value)] if holds == isinstance(op, ast.IsNot | ast.NotEq) else []
        case ast.Compare(ast.Constant() as key, [ast.In() | ast.NotIn() as op]):
            yield from [(test, key)] if holds == isinstance(op, ast.In) else []
        case ast.NamedExpr(value=value) if holds:
            yield test, value
        case ast.Name() | ast.Attribute() | ast.Call(func=ast.Attribute(attr="get")) if holds:
            yield test, test


def _is_same(module: Module, subject: ast.expr, sent: Taint) -> bool:
    if isinstance(subject, ast.Constant):
        return f"[{subject.value!s}]" in sent.part
    is_flag = any(isinstance(x.node, ast.Compare) for x in origins(module, subject))
    return not is_flag and any(x.covers(sent) and _is_proof(x) for x in traced(module, subject))


def _lets_absent_in(module: Module, function: Function, holder: ast.AST, check: ast.expr) -> bool:
    source = module.source
    statement = next(x for x in source.ancestors(check) if isinstance(x, ast.stmt))
    if isinstance(holder, ast.BoolOp):
        if isinstance(statement, ast.Return):
            return isinstance(holder.op, ast.Or) and source.parent(check) is holder
        is_plain = isinstance(statement, ast.If) and not statement.orelse
        is_direct = source.parent(holder) is statement and isinstance(holder.op, ast.And)
        refuses = is_plain and is_direct and refusal_in(module, getattr(statement, "body", []))
        return bool(refuses) and not _demands_later(module, function, statement, holder)
    if not isinstance(holder, ast.If):
        return False
    if holder not in source.ancestors(check):
        # An early return says yes, or lets the caller go on where the check would have raised.
        match holder.body[-1]:
            case ast.Return(value=ast.Constant(value=True)):
                return True
            case ast.Return(value=None):
                verifies = not _VERIFYING.isdisjoint(words_in(function.name))
                return verifies and len(holder.body) == 1 and not returned_values(function)
        return False
    # Where the branch signs the caller in, those who skip it stay anonymous.
    later = {x.id for x in _after(function, holder) if isinstance(x, ast.Name)}
    inside = list(walk_body(*holder.body))
    stores = [x for x in inside if isinstance(getattr(x, "ctx", None), ast.Store)]
    has_effect = any(not isinstance(x, ast.Name) or x.id in later for x in stores)
    refusals = {
        refusal_in(module, x.body) for x in inside if isinstance(x, ast.If | ast.ExceptHandler)
    }
    has_effect |= any(isinstance(x, ast.Return) and x not in refusals for x in inside)
    is_enforced = any(refusals) or isinstance(statement, ast.Expr)
    is_last = isinstance(holder.body[-1], ast.If | ast.Try) or holder.body[-1] is statement
    if holder.orelse or has_effect or not (is_enforced and is_last):
        return False
    return not _demands_later(module, function, holder, holder.test)


def _after(function: Function, statement: ast.stmt) -> Iterator[ast.AST]:
    end = statement.end_lineno or statement.lineno
    return (x for x in walk_body(*function.body) if getattr(x, "lineno", 0) > end)


def _demands_later(module: Module, function: Function, statement: ast.stmt, test: ast.expr) -> bool:
    """Tell whether another branch refuses the caller who sent nothing."""
    tested = {x.id for x in walk(test) if isinstance(x, ast.Name)} - {"request", "self"}
    for other in (x for x in walk_body(*function.body) if isinstance(x, ast.If)):
        absent = (name_of(value) for _, value in _presence_tests(other.test, False))
        negated = (x.operand for x in walk(other.test) if isinstance(x, ast.UnaryOp))
        is_about = not tested.isdisjoint((*absent, *map(name_of, negated)))
        if is_about and other is not statement and refusal_in(module, other.body):
            return True
    return is_denial(function.body[-1]) and function.body[-1] is not statement
