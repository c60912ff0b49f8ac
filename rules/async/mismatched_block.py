"""A `with` or an `async for` is given a value that only works with the other kind of statement.

The statement raises TypeError before its block runs.

Flagged:

```python
import asyncio


async def book(lock: asyncio.Lock, seat):
    with lock:
        await seat.reserve()
```

Accepted:

```python
import asyncio


async def book(lock: asyncio.Lock, seat):
    async with lock:
        await seat.reserve()
```

Limits: the value's class, or the function that makes it, must be known. Tests are accepted.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Class,
    Instance,
    Module,
    callees,
    decorator_names,
    dotted,
    is_generator,
    last_word,
    subclasses,
    type_of,
)
from rubric.python.analyses.coroutines import edited

SEVERITY = "error"
_MAKERS = {
    "__enter__": ["contextlib.contextmanager"],
    "__aenter__": ["contextlib.asynccontextmanager"],
    "__iter__": [],
}
"""The decorators of a generator function whose result has this method."""


def check_state(side: Side) -> Iterator[Hit]:
    for module, value, has, lacks, fitting in _blocks(side):
        if not module.is_test and _has_only(module, value, has, lacks):
            name = dotted(getattr(value, "func", value)) or last_word(value)
            yield module.hit(
                value,
                subject=last_word(value),
                renamable=True,
                message=f"{name} only works in `{fitting}`, so this raises TypeError",
                hint=f"Write `{fitting}`.",
                cause=f"missing:{module.path}:{value.lineno}:{lacks}",
            )


def _blocks(side: Side) -> Iterator[tuple[Module, ast.expr, str, str, str]]:
    """Yield each value, the other kind's method, its own kind's, and the other kind's words."""
    for module, block in edited(side, ast.With):
        for item in block.items:
            yield module, item.context_expr, "__aenter__", "__enter__", "async with"
    for module, async_block in edited(side, ast.AsyncWith):
        for item in async_block.items:
            yield module, item.context_expr, "__enter__", "__aenter__", "with"
    for module, loop in edited(side, ast.AsyncFor):
        yield module, loop.iter, "__iter__", "__aiter__", "for"


def _has_only(module: Module, value: ast.expr, has: str, lacks: str) -> bool:
    made = callees(module, value) if isinstance(value, ast.Call) else []
    if made and all(is_generator(x.function) for x in made):
        return all(
            decorator_names(home, function) == _MAKERS[has]
            and isinstance(function, ast.AsyncFunctionDef) == (has == "__aenter__")
            for home, function, _ in made
        )
    kinds = type_of(module, value)
    return bool(kinds) and all(
        isinstance(x, Instance) and x.cls.owner_of(has) and _lacks(x.cls, lacks) for x in kinds
    )


def _lacks(cls: Class, method: str) -> bool:
    """What is declared by an interface may well have both kinds."""
    if not cls.is_complete or cls.owner_of(method) or cls.module.name in ("typing", "contextlib"):
        return False
    return not any(method in x.body for x in subclasses(cls, having=method))
