"""Which functions may turn a value down."""

import ast

from rubric.facts.weaknesses import vocabulary, words_in
from rubric.model.context import memoized
from rubric.python.analyses.security.checks import survived
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.values import MUTATORS
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    last_word,
    walk,
    walk_body,
    without_call,
)

_CHECKING_VERBS = vocabulary("check ensure verify assert require is")
VALIDATING = vocabulary("valid validate validated validator validators sanitize sanitise")


@memoized
def may_refuse(module: Module, function: Function) -> bool:
    """Tell whether a function raises, parses a value, or calls something for its effect alone."""
    for node in walk_body(*function.body):
        match node:
            case ast.Raise() | ast.Assert():
                return True
            case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
                if last_word(call) not in MUTATORS and not is_log_call(module, call):
                    return True
            case ast.Call() if names_check(last_word(node)) or any(survived(module, node)):
                return True
    return False


def names_check(name: str) -> bool:
    """A name is all there is to go by for code that cannot be read."""
    words = words_in(name)
    is_check = not _CHECKING_VERBS.isdisjoint(words[:1]) or not VALIDATING.isdisjoint(words)
    return is_check and "invalid" not in words


@memoized
def is_validated_first(module: Module, function: Function) -> bool:
    for decorator in function.decorator_list:
        if not VALIDATING.isdisjoint(words_in(last_word(decorator))):
            made = resolve(module, without_call(decorator))
            if not isinstance(made, Located):
                return True
            inner = (x for x in walk(made.node) if isinstance(x, FUNCTIONS))
            if any(may_refuse(made.module, x) for x in inner):
                return True
    return False
