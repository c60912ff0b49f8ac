"""A function computes its answer and does not return it.

Its callers get None, and fail later and elsewhere.

Flagged:

```diff
 def total(prices):
-    return sum(prices)
+    round(sum(prices), 2)
```

Accepted:

```diff
 def total(prices):
-    return sum(prices)
+    return round(sum(prices), 2)
```

Limits: the last step of a way through the function must be a value that nothing takes. Failing
that, a function that always gave a result must now end without one while a caller still uses it.
The end of a loop or of a handler is not looked at.
"""

import ast
from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.python import (
    Function,
    Module,
    called_name,
    callee,
    calls_of,
    diff_lines,
    is_generator,
    is_reachable,
    is_written,
    module_edits,
    never_returns,
    owner_of,
    returned_values,
    walk_body,
)

SEVERITY = "warning"

_PURE = frozenset(
    f"builtins.{name}" for name in ("abs", "len", "max", "min", "round", "sorted", "sum", "str")
)


def check_change(context: Context) -> Iterator[Hit]:
    for before, module, _, removed in module_edits(context):
        if module.is_test or module.is_stub:
            continue
        names = {x.name for x in module.source.functions_on(diff_lines(module))}
        originals = {}
        if before and removed:
            names |= {x.name for x in before.source.functions_on(removed)}
            earlier = before.source.functions_named(*names)
            originals = {before.source.definition_name(x): x for x in earlier}
        for function in module.source.functions_named(*names):
            name = module.source.definition_name(function)
            old = originals.get(name)
            if not (is_written(module, function) or (before and old and is_written(before, old))):
                continue
            if before and old and _open_ends(before, old.body):
                continue
            if step := _unreturned(module, function, old):
                yield module.hit(
                    step,
                    subject=name,
                    message=f"{name} ends here with no return, so its callers get None",
                    hint="Return the result.",
                    cause=f"discarded:{module.path}:{step.lineno}",
                )


def _unreturned(module: Module, function: Function, old: Function | None) -> ast.stmt | None:
    ends = [x for x in _open_ends(module, function.body) if is_reachable(module, x)]
    if not ends or is_generator(function):
        return None
    always_gave = bool(old and not is_generator(old)) and _always_gives(old)
    gives = always_gave or any(map(_is_result, returned_values(function)))
    for step in ends:
        if isinstance(step, ast.Expr) and _is_only_a_value(
            module, function, step.value, gives=gives
        ):
            return step
    stored = (x for x in ends if _sets_local(module, function, x))
    suspect = ends[-1] if always_gave else None if gives else next(stored, None)
    return suspect if suspect and _result_is_used(module, function) else None


def _sets_local(module: Module, function: Function, step: ast.stmt) -> bool:
    match step:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return owner_of(module.source, name, step) is function
    return False


def _open_ends(module: Module, body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the last steps after which a block just ends. An `if` stands for its absent `else`."""
    match last := body[-1]:
        case ast.If(body=one, orelse=other):
            # A chain of `elif` may cover every case.
            is_chain = getattr(module.source.parent(last), "orelse", None) == [last]
            rest = _open_ends(module, other) if other else [] if is_chain else [last]
            return [*_open_ends(module, one), *rest]
        case ast.With() | ast.AsyncWith():
            return _open_ends(module, last.body)
        case ast.Try():
            return _open_ends(module, last.orelse or last.body)
        case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
            return [] if never_returns(module, call) else [last]
        case ast.Expr(ast.Constant()):
            return []
    return [last] if isinstance(last, ast.Expr | ast.Assign | ast.AugAssign | ast.AnnAssign) else []


def _is_result(value: ast.expr | None) -> bool:
    return value is not None and getattr(value, "value", True) is not None


def _always_gives(function: Function | None) -> bool:
    returns = (
        [x for x in walk_body(*function.body) if isinstance(x, ast.Return)] if function else []
    )
    return bool(returns) and all(_is_result(x.value) for x in returns)


def _is_only_a_value(module: Module, function: Function, value: ast.expr, *, gives: bool) -> bool:
    """Operators may be overloaded to act, so a function must give results elsewhere, or be used."""
    match value:
        case ast.Call() | ast.Await(ast.Call()):
            call = value if isinstance(value, ast.Call) else value.value
            assert isinstance(call, ast.Call)
            recurs = gives and (called := callee(module, call)) and called.function is function
            is_value = bool(recurs) or called_name(module, call) in _PURE
        case ast.IfExp() | ast.BoolOp() | ast.ListComp():
            calls = (x for x in walk_body(value) if isinstance(x, ast.Call | ast.Await))
            is_value = all(called_name(module, x) in _PURE for x in calls)
        case _:
            is_value = isinstance(
                value, ast.BinOp | ast.Compare | ast.Name | ast.Dict | ast.JoinedStr
            )
    return is_value and (gives or _result_is_used(module, function))


def _result_is_used(module: Module, function: Function) -> bool:
    if function.decorator_list and not isinstance(module.source.parent(function), ast.ClassDef):
        return False
    for home, call in calls_of(module, function) or ():
        holder = home.source.parent(call)
        if isinstance(function, ast.AsyncFunctionDef):
            holder = home.source.parent(holder) if isinstance(holder, ast.Await) else None
        if holder and not isinstance(holder, ast.Expr | ast.Return | ast.Lambda):
            return True
    return False
