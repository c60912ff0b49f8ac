"""Failures are collected by `gather` or `wait`, and nobody looks at them.

With `return_exceptions=True` an exception is one more result. Unless the results are tested, the
code goes on as if all had worked. So it does when it swaps a failure for an empty result.

Flagged:

```python
import asyncio


async def publish(tills, prices):
    await asyncio.gather(*(till.upload(prices) for till in tills), return_exceptions=True)
```

Accepted:

```python
import asyncio


async def publish(tills, prices):
    await asyncio.gather(*(till.upload(prices) for till in tills))
```

Limits: results that are returned, logged or passed on are taken to be read. Waiting for tasks that
were cancelled or started elsewhere, closing things, work that catches its own failures, tests and a
task that says to ignore errors are accepted.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Module,
    argument,
    called_name,
    callees,
    catches_everything,
    constant,
    is_log_call,
    last_word,
    reaching,
    reads_of,
    walk,
    walk_body,
)
from rubric.python.analyses.coroutines import coroutine_around, edited, is_dropped, starts_task
from rubric.task import task_of

SEVERITY = "warning"
_CLOSERS = ("aclose", "cancel", "close", "disconnect", "shutdown", "stop")
_TESTS = ("isinstance", "type", "exception", "result")
_EMPTY = ("[]", "{}", "()", "0", "''")
_BLIND = tuple(f"builtins.{x}" for x in ("all", "any", "dict", "enumerate", "len", "sum", "zip"))


def check_state(side: Side) -> Iterator[Hit]:
    for module, call in edited(side, ast.Call):
        if module.is_test or not _collects_failures(module, call):
            continue
        if not (coroutine := coroutine_around(module, call)):
            continue
        body = list(walk_body(*coroutine.body))
        blanked = _blanked(module, call, body)
        is_lost = blanked or _is_unread(module, call, body)
        if not is_lost or any(last_word(x) == "cancel" for x in body):
            continue
        started = [x for given in call.args for x in _work_in(module, given, body)]
        if all(last_word(x) in _CLOSERS or _handles_failure(module, x) for x in started):
            continue
        name, work = module.source.definition_name(call), list(map(ast.unparse, started))
        if not task_of(side.context).permits_swallowing(name, work, (), is_logged=False):
            does = "puts an empty result in place of" if blanked else "never looks at"
            yield module.hit(
                blanked or call,
                subject=name,
                renamable=True,
                message=f"{name} {does} the failures that {last_word(call)} collects, "
                "so it goes on as if all had worked",
                hint="Log or raise each result that is an exception.",
            )


def _collects_failures(module: Module, call: ast.Call) -> bool:
    if not isinstance(module.source.parent(call), ast.Await):
        return False
    if switch := argument(call, None, "return_exceptions"):
        return called_name(module, call) == "asyncio.gather" and constant(module, switch) is True
    return not call.keywords and called_name(module, call) == "asyncio.wait"


def _blanked(module: Module, call: ast.Call, body: list[ast.AST]) -> ast.IfExp | None:
    """Find `[] if isinstance(result, Exception) else result`, where nothing else reads it."""
    holder = module.source.parent(module.source.parent(call) or call)
    if not isinstance(holder, ast.Assign):
        return None
    names = set(map(last_word, walk(holder.targets[0])))
    for choice in (x for x in body if isinstance(x, ast.IfExp)):
        test, instead, kept = choice.test, choice.body, choice.orelse
        if isinstance(test, ast.UnaryOp):
            test, instead, kept = test.operand, kept, instead
        result = kept.value if isinstance(kept, ast.Subscript) else kept
        is_test = last_word(test) == "isinstance" and ast.unparse(test).endswith("Exception)")
        if is_test and last_word(result) in names and ast.unparse(instead) in _EMPTY:
            uses = (x for x in body if type(x) is type(kept) and ast.dump(x) == ast.dump(kept))
            if all(choice in module.source.ancestors(use) for use in uses):
                return choice
    return None


def _is_unread(module: Module, call: ast.Call, body: list[ast.AST]) -> bool:
    if any(last_word(x) in _TESTS and isinstance(x, ast.Call) for x in body):
        return is_dropped(module, call) and last_word(call) == "gather"
    match module.source.parent(module.source.parent(call) or call):
        case ast.Assign([ast.Name() as name]) | ast.AnnAssign(ast.Name() as name) if not any(
            isinstance(x, ast.Match) for x in body
        ):
            reads = reads_of(module, name)
            return reads is not None and all(_is_blind(module, read) for read in reads)
    return is_dropped(module, call)


def _is_blind(module: Module, read: ast.AST) -> bool:
    """Tell whether results are counted or gone through, as if none could be an exception."""
    match user := module.source.parent(read):
        case ast.Call() if called_name(module, user) in _BLIND:
            is_looped = isinstance(module.source.parent(user), ast.For | ast.comprehension)
            return not is_looped or _is_blind(module, user)
        case ast.comprehension() | ast.For():
            loop = user if isinstance(user, ast.For) else module.source.parent(user) or user
            calls = (x for x in walk(loop) if isinstance(x, ast.Call))
            return not any(callees(module, x) or is_log_call(module, x) for x in calls)
    return False


def _work_in(module: Module, given: ast.AST, body: list[ast.AST]) -> Iterator[ast.Call]:
    """Yield the calls in this function whose coroutines an argument holds."""
    match given:
        case (
            ast.Starred(inner) | ast.ListComp(inner) | ast.GeneratorExp(inner) | ast.SetComp(inner)
        ):
            yield from _work_in(module, inner, body)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            yield from (x for item in items for x in _work_in(module, item, body))
        case ast.Call(args=[inner, *_]) if starts_task(module, given):
            yield from _work_in(module, inner, body)
        case ast.Call() if last_word(given) not in ("values", "list", "tuple", "set", "copy"):
            yield given
        case ast.Name(name):
            values = [x.value for x in reaching(module, given) if x.value in body]
            for node in body:
                match node:
                    case ast.Call(ast.Attribute(ast.Name(owner), "append" | "add"), [item]):
                        values += [item] * (owner == name)
            rest = [x for x in body if x not in values]
            yield from (x for value in values if value for x in _work_in(module, value, rest))


def _handles_failure(module: Module, call: ast.Call) -> bool:
    found = callees(module, call)
    return bool(found) and all(
        any(
            isinstance(node, ast.ExceptHandler)
            and catches_everything(home, node.type)
            and not isinstance(node.body[-1], ast.Raise)
            for node in walk_body(*function.body)
        )
        for home, function, _ in found
    )
