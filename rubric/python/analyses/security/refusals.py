"""What becomes of a caller who fails a test."""

import ast
from collections.abc import Sequence

from rubric.python.analyses.security.access import is_denial
from rubric.python.semantic.flow.exits import never_returns
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import last_word, walk


def refusal_in(module: Module, block: Sequence[ast.stmt]) -> ast.stmt | None:
    """Return the statement with which a block ends by turning the caller away."""
    match block[-1] if block else None:
        case ast.Raise() as last:
            return last
        case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)) as last:
            return last if never_returns(module, call) else None
        case ast.Return(value=None | ast.Constant(value=None | False)) as last:
            return last
        case ast.Return() as last:
            codes = (x.value for x in walk(last) if isinstance(x, ast.Constant))
            return last if is_denial(last) or any(x in (400, 404, 422) for x in codes) else None
    return None


def refusal_on(module: Module, test: ast.expr) -> ast.stmt | None:
    """Return what refuses a value that does not match: `in` and `not in` both look for a match.

    A `return` of the test's own outcome counts, since its caller does the refusing.
    """
    matches = not (isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotIn | ast.NotEq))
    for inner, outer in module.source.steps_out(test):
        match outer:
            case ast.UnaryOp(op=ast.Not()):
                matches = not matches
            case ast.BoolOp() | ast.GeneratorExp():
                pass
            case ast.Call() if last_word(outer) in ("any", "bool") and inner in outer.args:
                pass
            case ast.Assert() | ast.Return():
                return outer if matches else None
            case ast.If(body=body, orelse=orelse) if matches:
                is_answer = isinstance(body[-1], ast.Return) and not refusal_in(module, body)
                return refusal_in(module, orelse or (_rest(module, outer) if is_answer else []))
            case ast.If(body=body):
                return refusal_in(module, body)
            case _:
                return None
    return None


def _rest(module: Module, branch: ast.If) -> list[ast.stmt]:
    function = module.source.enclosing_function(branch)
    return function.body if function and function.body[-1] is not branch else []
