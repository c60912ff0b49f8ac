"""A coroutine sleeps, or waits for the network or a process, without giving up the event loop.

Every other task waits with it. The call may be in a plain helper that the coroutine calls. To
start a second loop from a coroutine, as asyncio.run does, is an error. A call that the file's
original hands to a thread counts too, and so does a `threading.Lock` that is held across `await`.

Flagged:

```python
import time


async def wait_until_done(printer):
    while await printer.is_busy():
        time.sleep(1)
```

Accepted:

```python
import asyncio


async def wait_until_done(printer):
    while await printer.is_busy():
        await asyncio.sleep(1)
```

Limits: it knows the standard library and the common HTTP, database, cloud and model clients, and
follows three helpers. Reading or writing a file, SQLite and computation are accepted, as are tests.
In a script that runs one coroutine and nothing beside it, this is a note. In review, so is a call
that is often short, such as removing a folder or hashing a password.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Related, Severity, Side
from rubric.python import Module, dotted
from rubric.python.analyses.coroutines import (
    NESTED_LOOP,
    Blocker,
    blocker_of,
    calls_in_focus,
    coroutine_around,
    edited,
    lock_held_across_await,
    runs_alone,
    was_offloaded,
)
from rubric.task import task_of

SEVERITY = "warning"
_HINTS = {
    "sleeps": "Use `await asyncio.sleep`.",
    NESTED_LOOP: "Await the coroutine instead.",
}
_HINT = "Use an async counterpart, or move the call to `await asyncio.to_thread`."


def check_state(side: Side) -> Iterator[Hit]:
    for module, call in calls_in_focus(side):
        if module.is_test or not (coroutine := coroutine_around(module, call)):
            continue
        if isinstance(module.source.parent(call), ast.Await):
            continue
        if found := blocker_of(module, call):
            yield _hit(module, call, module.source.definition_name(coroutine), found)
        elif was_offloaded(module, call):
            name, work = module.source.definition_name(coroutine), dotted(call.func) or ""
            yield module.hit(
                call,
                subject=work,
                severity="note" if runs_alone(module) else None,
                message=f"{name} runs {work} on the loop, though the original gave it a thread",
                hint=_HINT,
                cause=f"blocking:{module.path}:{work}",
            )
    for module, block in edited(side, ast.With):
        if not module.is_test and (lock := lock_held_across_await(module, block)):
            name = module.source.definition_name(block)
            yield module.hit(
                lock,
                subject=dotted(lock) or name,
                severity="note" if runs_alone(module) else None,
                message=f"{name} awaits with a thread's lock held, so a second task can deadlock",
                hint="Use `async with` and an asyncio.Lock, or await outside the block.",
            )


def _hit(module: Module, call: ast.Call, name: str, found: Blocker) -> Hit:
    is_nested, place = found.does == NESTED_LOOP, found.place
    is_slight = found.may_be_short and not task_of(module.project.context).exists
    severity: Severity = "note" if is_slight or runs_alone(module) else "warning"
    if is_nested:
        severity = "warning" if found.helpers else "error"
    through = f" through {' -> '.join(found.helpers)}" if found.helpers else ""
    harm = "which raises RuntimeError" if is_nested else "and every other task waits with it"
    return module.hit(
        call,
        subject=found.name,
        severity=severity,
        message=f"{name} {found.does} in {found.name.removeprefix('builtins.')}{through}, {harm}",
        hint=_HINT if found.helpers and not is_nested else _HINTS.get(found.does, _HINT),
        related=(Related(place.path, place.line, "the call that blocks"),) if through else (),
        cause=f"blocking:{place.path}:{place.module.source.definition_name(place.node)}:{found.does}",
    )
