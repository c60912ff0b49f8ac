"""Code can never run.

It follows a `return`, a `raise` or an endless loop, its test contradicts the one around it, or an
earlier branch or `except` clause takes all of its cases. Mostly it is the old version, left in
place, or a fix that has no effect.

Flagged:

```python
def total(prices):
    return sum(prices)
    print("summed")
```

Accepted:

```python
def total(prices):
    print("summing")
    return sum(prices)
```

Limits: a lone `return`, `raise`, `break`, `pass`, `assert` or `yield` that is there for a checker
or to make a generator is accepted, and so are tests.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from rubric.model import Hit, Side
from rubric.python import (
    Function,
    Module,
    changed_modules,
    edited_lines,
    exception_classes,
    is_reachable,
    last_word,
    walk,
    walk_body,
)

SEVERITY = "warning"
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_MAY_END = (*_JUMPS, ast.If, ast.While, ast.Try, ast.With, ast.AsyncWith, ast.Match)
_NEGATIONS = {ast.NotIn: ast.In(), ast.IsNot: ast.Is(), ast.NotEq: ast.Eq()}


def check_state(side: Side) -> Iterator[Hit]:
    for module in changed_modules(side):
        lines = frozenset() if module.is_test or module.is_stub else edited_lines(module)
        for function in module.source.functions_on(lines):
            for node, why in _dead_in(module, function) if function.lineno in lines else ():
                name = module.source.definition_name(function)
                yield module.hit(
                    node,
                    subject=name,
                    renamable=True,
                    message=f"in {name}, this can never run: {why}",
                    hint="Remove it, or move it to where it can run.",
                )


def _dead_in(module: Module, function: Function) -> Iterator[tuple[ast.AST, str]]:
    inner = (x for x in walk_body(*function.body) if not isinstance(x, Function | ast.ClassDef))
    for node in (function, *inner):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list):
                yield from _after_the_end(module, block)
        if isinstance(node, ast.Try):
            yield from _shadowed_handlers(module, node)
        elif isinstance(node, ast.If):
            yield from _repeated_test(node)
            yield from _opposite_test(node)
            if _is_false(node.test) and not all(map(_is_formality, node.body)):
                yield node, "its condition is always false"


def _after_the_end(module: Module, block: list[ast.stmt]) -> Iterator[tuple[ast.AST, str]]:
    for index, (last, first) in enumerate(pairwise(block), 1):
        if not isinstance(last, _MAY_END) or all(map(_is_formality, block[index:])):
            continue
        is_lone = isinstance(first, _JUMPS) and not isinstance(last, _JUMPS)
        # A context manager may swallow the exception that would have ended its block.
        may_resume = any(isinstance(x, ast.With | ast.AsyncWith) for x in walk_body(last)) and any(
            isinstance(x, ast.Raise | ast.While) for x in walk_body(last)
        )
        if not (is_lone or may_resume) and not is_reachable(module, first):
            if is_reachable(module, last):
                yield first, f"nothing gets past line {last.lineno}"
            return


def _is_false(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        return isinstance(test.op, ast.And) and any(map(_is_false, test.values))
    return isinstance(test, ast.Constant) and not test.value


def _is_formality(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Yield() | ast.YieldFrom() | ast.Constant()) | ast.Pass() | ast.Assert():
            return True
        case ast.Expr(ast.Call() as call):
            return last_word(call) == "assert_never"
    return isinstance(statement, ast.Break | ast.Continue)


def _shadowed_handlers(module: Module, block: ast.Try) -> Iterator[tuple[ast.AST, str]]:
    taken: dict[str, int] = {}
    for handler in block.handlers if len(block.handlers) > 1 else ():
        kinds = exception_classes(module, handler.type)
        # Only by convention is an unread library's class taken to descend from Exception.
        are_known = all(kind[0].endswith(("Error", "Exception")) for kind in kinds)
        lines = [next((taken[name] for name in kind if name in taken), 0) for kind in kinds]
        if kinds and are_known and all(lines):
            yield handler, f"the clause on line {lines[0]} catches it first"
        taken |= {kind[0]: handler.lineno for kind in kinds if not kind[0].startswith("?")}


def _repeated_test(branch: ast.If) -> Iterator[tuple[ast.AST, str]]:
    if _may_vary(branch.test):
        return
    rest = branch.orelse
    while len(rest) == 1 and isinstance(later := rest[0], ast.If):
        if type(later.test) is type(branch.test) and ast.dump(later.test) == ast.dump(branch.test):
            yield later, f"line {branch.lineno} makes the same test"
        rest = later.orelse


def _opposite_test(branch: ast.If) -> Iterator[tuple[ast.AST, str]]:
    """Only a branch's first statement is sure to find things as its test left them."""
    if isinstance(inner := branch.body[0], ast.If) and not _may_vary(branch.test):
        needed = {(text, not holds) for text, holds in _claims(inner.test)}
        if not needed.isdisjoint(_claims(branch.test)):
            yield inner, f"line {branch.lineno} has just found the opposite"


def _claims(test: ast.expr, holds: bool = True) -> Iterator[tuple[str, bool]]:
    """Yield what follows from a test's outcome, with each negation taken out."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _claims(operand, not holds)
        case ast.BoolOp(op, values) if isinstance(op, ast.And) == holds:
            yield from (claim for value in values for claim in _claims(value, holds))
        case ast.Compare(left, [op], [right]) if type(op) in _NEGATIONS:
            yield ast.dump(ast.Compare(left, [_NEGATIONS[type(op)]], [right])), not holds
        case _:
            yield ast.dump(test), holds


def _may_vary(test: ast.expr) -> bool:
    return any(isinstance(x, ast.Call | ast.Await | ast.NamedExpr) for x in walk(test))
