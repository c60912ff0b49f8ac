"""Handlers that keep a failure which the original sent on to the caller."""

import ast

from rubric.python.semantic.edits import edits_in, functions_of, module_edits
from rubric.python.semantic.exceptions import ExceptionClass, exception_classes, is_caught
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import TRIES, statements_in


def drops_raise(module: Module, handler: ast.AST) -> bool:
    """Tell whether a handler takes what one around the same steps used to raise again."""
    statement, function = module.source.parent(handler), module.source.enclosing_function(handler)
    pairs = module_edits(module.project.context)
    before = next((x.before for x in pairs if x.after is module), None)
    if not (before and isinstance(statement, TRIES)):
        return False
    steps = {*map(ast.dump, statements_in(statement.body))}
    edits = (edit for edit in edits_in(module) if function in functions_of(edit.new))
    olds = (x for edit in edits for old in functions_of(edit.old) for x in statements_in(old.body))
    return any(
        _taker(module, statement, kind) is handler
        for old in olds
        if isinstance(old, TRIES) and 2 * len(steps & {*map(ast.dump, old.body)}) >= len(old.body)
        for earlier in old.handlers
        if isinstance(earlier.body[-1], ast.Raise)
        for kind in exception_classes(before, earlier.type)
    )


def _taker(
    module: Module, statement: ast.Try | ast.TryStar, kind: ExceptionClass
) -> ast.ExceptHandler | None:
    takers = (x for x in statement.handlers if is_caught(kind, exception_classes(module, x.type)))
    return next(takers, None)
