"""A task is started and nothing keeps it.

The event loop holds a task only weakly, so it can be collected half way. Nobody sees its failure,
and nobody can wait for it or cancel it at shutdown. A timer or a hook drops the task that its
callback makes.

Flagged:

```python
import asyncio


async def checkout(order, mailer):
    asyncio.create_task(mailer.send_receipt(order))
```

Accepted:

```python
import asyncio


async def checkout(order, mailer, tasks: asyncio.TaskGroup):
    tasks.create_task(mailer.send_receipt(order))
```

Limits: a task that is read at all, as to give it a callback, counts as kept. So does one in a local
variable of a coroutine that goes on to await something. Signal handlers and tests are accepted.
In review, it is a note where three of the original's files do the same.
"""

import ast
from collections.abc import Iterator

from rubric.change import is_test_path
from rubric.model import Context, Hit, Side
from rubric.python import Module, called_name, last_word, project_of, walk_body
from rubric.python.analyses.coroutines import (
    coroutine_around,
    edited,
    hands_over_task,
    is_dropped,
    starts_task,
    task_in_callback,
)
from rubric.task import task_of

SEVERITY = "warning"
_SIGNAL_SETTERS = ("signal", "add_signal_handler")
_DROPPING = r"\n[ \t]+(?:asyncio|loop)\.WORD\("
_FILES_OF_A_CUSTOM = 3
_FUTURES = ("asyncio.gather", "asyncio.shield")


def check_state(side: Side) -> Iterator[Hit]:
    for module, call in edited(side, ast.Call):
        if module.is_test or last_word(call) in _SIGNAL_SETTERS:
            continue
        started = task_in_callback(module, call) or _dropped_work(module, call)
        if started and not _handles_signal(module, call):
            name, work = module.source.definition_name(call), last_word(started)
            yield module.hit(
                call,
                subject=work or last_word(call),
                renamable=True,
                severity="note" if _is_custom(side.context) else "warning",
                message=f"{name or module.path} starts {work or 'work'} as a task that nothing "
                "keeps, so it may never finish and nobody sees it fail",
                hint="Await it, or keep it in a set or a TaskGroup until it is done.",
                cause=f"task:{module.path}:{name}",
            )


def _dropped_work(module: Module, call: ast.Call) -> ast.expr | None:
    if not is_dropped(module, call):
        return None
    if isinstance(module.source.parent(call), ast.Await) or _outlives(module, call):
        return None
    if starts_task(module, call) or called_name(module, call) in _FUTURES:
        return call.args[0] if call.args else call
    return call if hands_over_task(module, call) else None


def _is_custom(context: Context) -> bool:
    """In review, what the project already does all around is no surprise."""
    index = project_of(context.before).index
    paths = (x for x in index.matching("create_task", _DROPPING) if not is_test_path(x))
    return not task_of(context).exists and len(list(paths)) >= _FILES_OF_A_CUSTOM


def _handles_signal(module: Module, call: ast.Call) -> bool:
    """A signal's handler starts the shutdown, and has no caller to hand the task to."""
    function = module.source.enclosing_function(call)
    setters = module.source.named(_SIGNAL_SETTERS, ast.Call)
    handlers = {last_word(given) for setter in setters for given in setter.args[1:]}
    return function is not None and function.name in handlers


def _outlives(module: Module, call: ast.Call) -> bool:
    """A variable that is never read still holds the task while its coroutine waits."""
    coroutine = coroutine_around(module, call)
    if not coroutine or not isinstance(module.source.parent(call), ast.Assign | ast.AnnAssign):
        return False
    if any(isinstance(x, ast.For | ast.AsyncFor) for x in module.source.ancestors(call)):
        return False
    waits = (x for x in walk_body(*coroutine.body) if isinstance(x, ast.Await))
    return any(x.lineno > call.lineno for x in waits)
