"""What every query of the model shares: it is computed once, and it can answer "unknown"."""

import ast
import functools
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

from rubric.model.deadline import check_deadline
from rubric.python.semantic.project import Module

MAX_DEPTH = 48
"""How many queries may wait on one another. It keeps a long trail within Python's stack."""

_Rest = ParamSpec("_Rest")
_Answer = TypeVar("_Answer")
_Query = Callable[Concatenate[Module, _Rest], _Answer]


def query(unknown: Any) -> Callable[[_Query[_Rest, _Answer]], _Query[_Rest, _Answer]]:
    """Memoize a question about a module that may lead to others, and so back to itself.

    A cycle, a trail deeper than `MAX_DEPTH`, or one past the budget of steps gets `unknown`.
    """

    def decorate(compute: _Query[_Rest, _Answer]) -> _Query[_Rest, _Answer]:
        @functools.wraps(compute)
        def ask(module: Module, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Answer:
            key, memo = (compute, *args), module.memo
            if key not in memo:
                steps = module.project.steps
                if steps.depth < MAX_DEPTH and steps.take():
                    check_deadline()
                    memo[key] = unknown
                    steps.depth += 1
                    try:
                        memo[key] = compute(module, *args, **kwargs)
                    finally:
                        steps.depth -= 1
                    if steps.ran_out and not steps.depth:
                        ran_out(module, args, "what a name stands for")
            answer: _Answer = memo.get(key, unknown)
            return answer

        return ask

    return decorate


def ran_out(module: Module, about: Iterable[object], question: str) -> None:
    """List as unchecked the definition in which a question took more steps than its budget."""
    names = (module.source.definition_name(x) for x in about if isinstance(x, ast.AST))
    reason = f"{next(names, '') or 'its top level'} was not checked in full"
    path = module.path if module.path in module.project.tree else None
    module.project.side.cannot_check(
        path, f"{reason}: it takes too many steps to find {question}", blocking=False
    )
