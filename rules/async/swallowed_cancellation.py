"""A coroutine catches its own cancellation and carries on.

Timeouts and shutdown work by cancelling. A loop that swallows it can never be stopped, and a caller
that gets a result instead cannot tell that the work was cut short. A bare `except` and
`except BaseException` catch cancellation too.

Flagged:

```python
import asyncio


async def work(jobs):
    while True:
        try:
            await jobs.run_next()
        except (OSError, asyncio.CancelledError):
            continue
```

Accepted:

```python
async def work(jobs):
    while True:
        try:
            await jobs.run_next()
        except OSError:
            continue
```

Limits: awaiting a task that the function has cancelled, a handler that raises or hands the
exception on, a background loop that ends, and tests are accepted. Where nothing follows the
handler, this is a note unless the user's task is given.
"""

import ast
import re
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Module,
    exception_classes,
    last_word,
    never_returns,
    suppressed_by,
    walk,
    walk_body,
)
from rubric.python.analyses.coroutines import coroutine_around, edited
from rubric.python.analyses.retries import retries_in
from rubric.task import task_of

SEVERITY = "warning"
_CANCELLATIONS = ("asyncio.CancelledError", "trio.Cancelled", "builtins.BaseException")
_WAITS = (ast.Await, ast.AsyncFor, ast.AsyncWith)
_HANDING_ON = ("cancel", "uncancel", "cancelling", "cancelled", "set_exception")
_CLEANING = re.compile(r"clos|clean|stop|shut|kill|terminat|disconnect|release|abort|wait")
_HARMS = {
    "repeats": "goes round its loop again, so it cannot be stopped",
    "answers": "returns a result, so its caller cannot tell that it was cut short",
    "continues": "carries on, so a timeout or a shutdown does not stop it",
    "ends": "ends as if it had finished",
}


def check_state(side: Side) -> Iterator[Hit]:
    blocks: list[tuple[Module, ast.Try | ast.With]] = [
        *edited(side, ast.Try),
        *edited(side, ast.With),
    ]
    for module, block in blocks:
        if module.is_test or not (coroutine := coroutine_around(module, block)):
            continue
        if not (found := _catcher(module, block)) or not _waits_for_own_work(block):
            continue
        place, reaction = found
        if any(last_word(x) in _HANDING_ON for x in walk_body(*coroutine.body)):
            continue
        if _passes_it_on(module, place, reaction):
            continue
        outcome = _outcome(module, coroutine, block, reaction)
        if outcome == "ends" and _takes_it_for_timeout(module, place):
            outcome = "continues"
        if outcome == "ends" and any(isinstance(x, ast.While) for x in walk_body(*coroutine.body)):
            continue
        name = module.source.definition_name(block)
        yield module.hit(
            place,
            subject=name,
            renamable=True,
            severity="note" if outcome == "ends" and not task_of(side.context).exists else None,
            message=f"{name} catches its own cancellation and {_HARMS[outcome]}",
            hint="Raise CancelledError again after cleaning up, or catch only Exception.",
            cause=_cause(module, place),
        )


def _cause(module: Module, place: ast.AST) -> str:
    """A clause that is too wide is one fault, whichever family sees it."""
    own = place, getattr(place, "type", None)
    for retry in retries_in(module.project.side):
        if any(catcher.node in own for catcher in retry.retried.values()):
            return retry.cause("failures")
    return f"handler:{module.path}:{module.source.place(place)[0]}"


def _catcher(module: Module, block: ast.Try | ast.With) -> tuple[ast.AST, list[ast.stmt]] | None:
    """Return the first clause that takes a cancellation, and what it then does."""
    clauses: list[tuple[ast.expr | None, ast.AST, list[ast.stmt]]]
    if isinstance(block, ast.With):
        clauses = [(caught, block, []) for caught in suppressed_by(module, block)]
    else:
        clauses = [(handler.type, handler, handler.body) for handler in block.handlers]
    for caught, place, reaction in clauses:
        if any(kind[0] in _CANCELLATIONS for kind in exception_classes(module, caught)):
            return place, reaction
    return None


def _waits_for_own_work(block: ast.Try | ast.With) -> bool:
    """To await a task is to receive that task's cancellation, which is not one's own."""
    waits = [x for x in walk_body(*block.body) if isinstance(x, _WAITS)]
    return any(not isinstance(x, ast.Await) or isinstance(x.value, ast.Call) for x in waits)


def _passes_it_on(module: Module, place: ast.AST, reaction: list[ast.stmt]) -> bool:
    name = getattr(place, "name", None)
    for node in walk_body(*reaction):
        match node:
            case ast.Raise():
                return True
            case ast.Call() if never_returns(module, node):
                return True
            case ast.Assign(value=ast.Name(kept)) | ast.Return(ast.Name(kept)) if kept == name:
                return True
            case ast.Call(ast.Attribute(attr="append" | "put_nowait"), [ast.Name(kept)]):
                if kept == name:
                    return True
    return False


def _takes_it_for_timeout(module: Module, place: ast.AST) -> bool:
    """What a clause awaits after a timeout is the next step of the work, and no cleaning up."""
    if not isinstance(place, ast.ExceptHandler):
        return False
    is_shared = any(x[0].endswith(".TimeoutError") for x in exception_classes(module, place.type))
    steps = (x for x in walk_body(*place.body) if isinstance(x, ast.Await))
    return is_shared and any(not _CLEANING.search(last_word(x.value)) for x in steps)


def _outcome(
    module: Module, coroutine: ast.AsyncFunctionDef, block: ast.stmt, reaction: list[ast.stmt]
) -> str:
    last = reaction[-1] if reaction else None
    if isinstance(last, ast.Return):
        gives = (x for x in walk_body(*coroutine.body) if isinstance(x, ast.Return) and x.value)
        return "answers" if any(gives) else "ends"
    leaves_loop = isinstance(last, ast.Break)
    for inner, outer in module.source.steps_out(block):
        if isinstance(outer, ast.Try) and inner in outer.finalbody:
            break
        if isinstance(outer, ast.While | ast.For | ast.AsyncFor) and inner in outer.body:
            if not leaves_loop:
                return "ends" if _sets_flag(outer, reaction) else "repeats"
            leaves_loop = False
        elif not leaves_loop and inner in (body := getattr(outer, "body", [])):
            rest = walk_body(*body[body.index(inner) + 1 :])
            if any(isinstance(x, _WAITS) or (isinstance(x, ast.Return) and x.value) for x in rest):
                return "continues"
        if outer is coroutine:
            break
    return "ends"


def _sets_flag(loop: ast.stmt, reaction: list[ast.stmt]) -> bool:
    """Tell whether a handler touches something that its loop's condition reads."""
    if not isinstance(loop, ast.While):
        return False
    tested = {last_word(x) for x in walk(loop.test)} - {"", "self"}
    return any(last_word(x) in tested for x in walk_body(*reaction))
