"""A coroutine is dropped, tested or used as a value without `await`.

Its body never runs. As a condition it is always true, so a check lets everyone through or nobody.

Flagged:

```python
async def is_banned(store, member):
    return member in await store.members("banned")


async def admit(store, member):
    return not is_banned(store, member)
```

Accepted:

```python
async def is_banned(store, member):
    return member in await store.members("banned")


async def admit(store, member):
    return not await is_banned(store, member)
```

Limits: a coroutine that is put in a collection or passed to a library is taken to be awaited there.
It is a warning where only the method's other uses or definitions tell that it is async, where an
unannotated coroutine returns another, and where the use is in another function.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Related, Side
from rubric.python import Located, Module, dotted, last_word
from rubric.python.analyses.coroutines import (
    calls_in_focus,
    coroutine_around,
    coroutine_as_callback,
    gives_async_generator,
    gives_coroutine,
    misuses,
    uncalled_coroutine,
)
from rubric.python.analyses.retries import retries_in

SEVERITY = "error"
_EXPECTERS = ("raises", "warns", "assertRaises", "assertRaisesRegex", "assertWarns")


def check_state(side: Side) -> Iterator[Hit]:
    """A file's calls of one function are listed under the first, whose cause other rules know."""
    first_causes: dict[tuple[str, str], str] = {}
    for module, call in calls_in_focus(side):
        yield from _misplaced(module, call)
        # Following an attribute reads the whole file, so that is asked last.
        if _is_stored(module, call) and not gives_coroutine(module, call):
            continue
        if not (wrong := misuses(module, call)) or not (verdict := gives_coroutine(module, call)):
            continue
        if module.is_test and _is_expected_to_fail(module, call):
            continue
        name, first = dotted(call.func) or last_word(call) or "the call", wrong[0]
        lines = sorted({module.source.place(x.node)[0] for x in wrong} - {call.lineno})
        is_proven = verdict == "proven" and first.is_proven
        causes = [f"call:{module.path}:{line}" for line in (call.lineno, *lines)]
        cause = (
            first_causes.setdefault((module.path, last_word(call)), causes[0])
            if is_proven
            else causes[0]
        )
        gives = "gives" if verdict == "proven" else "seems to give"
        yield module.hit(
            call,
            subject=last_word(call),
            renamable=True,
            severity="error" if is_proven else "warning",
            message=f"{name} {gives} a coroutine that is never awaited: it is {first.how}",
            hint="Put `await` before the call."
            if coroutine_around(module, call)
            else "Make the caller `async` and await the call, or run it with asyncio.run.",
            related=tuple(Related(module.path, line, "used here") for line in lines),
            cause=cause,
            explains=(*(x for x in causes if x != cause), *_lost_waits(module, call)),
        )


def _is_stored(module: Module, call: ast.Call) -> bool:
    holder = module.source.parent(call)
    return isinstance(holder, ast.Assign) and isinstance(holder.targets[0], ast.Attribute)


def _misplaced(module: Module, call: ast.Call) -> Iterator[Hit]:
    """Find async functions that are given to a thread, a hook or a plain loop, or left uncalled."""
    loop = module.source.parent(call)
    is_plain = isinstance(loop, ast.For) or (
        isinstance(loop, ast.comprehension) and not loop.is_async
    )
    if work := coroutine_as_callback(module, call):
        name, fault = last_word(work), f"is given to {last_word(call)}, which never awaits it"
        hint = "Await it directly, or start it as a task."
    elif work := uncalled_coroutine(module, call):
        name, fault = last_word(work), f"is not called, so {last_word(call)} gets no coroutine"
        hint = "Call it, and pass what it gives."
    elif is_plain and getattr(loop, "iter", None) is call and gives_async_generator(module, call):
        name, fault = last_word(call), "is an async generator, so a plain `for` raises TypeError"
        hint = "Use `async for`."
    else:
        return
    cause = f"call:{module.path}:{call.lineno}"
    yield module.hit(call, subject=name, message=f"{name} {fault}", hint=hint, cause=cause)


def _lost_waits(module: Module, call: ast.Call) -> Iterator[str]:
    """A retry whose sleep is never awaited has no backoff, for that one reason."""
    for retry in retries_in(module.project.side) if last_word(call) == "sleep" else ():
        if retry.place.path == module.path and retry.place.shares_function_with(
            Located(module, call)
        ):
            yield retry.cause("wait")


def _is_expected_to_fail(module: Module, call: ast.Call) -> bool:
    """Wrong arguments are refused by the call itself, before any `await`."""
    blocks = (x for x in module.source.ancestors(call) if isinstance(x, ast.With))
    return any(last_word(item.context_expr) in _EXPECTERS for x in blocks for item in x.items)
