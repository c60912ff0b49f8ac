"""A handler hides the failure that it catches.

The caller carries on as if the work was done, and a bug leaves no trace to find it by. A log line
does not help a caller that gets a made-up result, or takes a lost write for done.

Flagged:

```python
def save(store, order):
    try:
        store.insert(order)
    except Exception:
        pass
```

Accepted:

```python
def save(store, order):
    try:
        store.insert(order)
    except Exception:
        store.rollback()
        raise
```

A handler that only cleans up hides the failure too, and so does a `return` in `finally`, or a
handler for a network or database outage that answers with an empty result.

Limits: a handler is accepted if it raises, hands the error on, reports the failure in its result,
tries something else, or logs one item's failure in a loop. So are optional imports, clean-up,
telemetry, tests, and a handler around the calls whose failure the task says to ignore. One that
logs and loses no write counts only around existing code, or for the result of a function that the
task names. In new code it is a note if it guards a small step on the side, or if the function's
name or docstring promises not to raise.

In review, a handler that logs, or that only skips new work, is a note. So is a silent one in a
project that has them all around, unless it claims success, is a bare `except`, or loses a write or
a whole function's result. One that keeps a failure which the original raised again is a warning,
unless the description speaks of failures.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Severity, Side
from rubric.python import (
    Module,
    changed_modules,
    edited_lines,
    project_of,
    statements_in,
    walk_body,
)
from rubric.python.analyses.errors import (
    Hidden,
    drops_raise,
    hidden_failures,
    is_customary,
    reads_data,
)
from rubric.python.analyses.retries import leads_to_retry
from rubric.task import Hiding, task_of, tells_of_failures

SEVERITY = "warning"

_STEPS_IN_A_BODY = 5


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    strict = task.forbids("ignoring errors")
    for module in (x for x in changed_modules(side) if not x.is_test):
        for hidden in hidden_failures(module, edited_lines(module), strict=strict):
            node, hiding = hidden.node, _hiding(module, hidden)
            # The retry rules judge a handler that leads to another attempt.
            if not (severity := hiding.severity(task)) or leads_to_retry(module, node):
                continue
            if task.exists and _has_leave(module, hidden):
                continue
            hint = "Catch only the exceptions that you expect, or log the error and raise it."
            yield module.hit(
                node,
                severity=severity,
                subject=hiding.name,
                renamable=True,
                message=hiding.message,
                hint="Move it out of the finally block." if hidden.manner == "jump" else hint,
                cause=_cause(module, hidden, severity),
            )


def _hiding(module: Module, hidden: Hidden) -> Hiding:
    return Hiding(
        name=module.source.definition_name(hidden.node) or module.path,
        how=hidden.how,
        manner=hidden.manner,
        is_logged=hidden.is_logged,
        is_broad=hidden.is_broad,
        reads_data=reads_data(hidden.guarded),
        decides_result=_decides_result(hidden),
        was_there=lambda: _was_there(module, hidden.guarded),
        drops_raise=lambda: (
            drops_raise(module, hidden.node) and not tells_of_failures(module.project.context)
        ),
        is_customary=lambda: is_customary(module.project.context, module.path),
    )


def _has_leave(module: Module, hidden: Hidden) -> bool:
    """The task must speak of each call that was there before. New steps go with them."""
    guarded = hidden.guarded
    function = module.source.enclosing_function(guarded[0])
    calling = [x for x in guarded if any(isinstance(node, ast.Call) for node in walk_body(x))]
    old = [ast.unparse(x) for x in calling if _was_there(module, [x])]
    inside = set(walk_body(*guarded))
    around = walk_body(*function.body) if function else ()
    beside = (x for x in around if isinstance(x, ast.Call) and x not in inside)
    return task_of(module.project.context).permits_swallowing(
        getattr(function, "name", module.name),
        old or ["\n".join(map(ast.unparse, guarded))],
        list(map(ast.unparse, beside)),
        is_logged=hidden.is_logged,
    )


def _cause(module: Module, hidden: Hidden, severity: Severity) -> str:
    """In review, a file's handlers are one habit. A coroutine's bare one is shared with `async`."""
    is_async = isinstance(module.source.enclosing_function(hidden.node), ast.AsyncFunctionDef)
    if task_of(module.project.context).exists or (is_async and hidden.manner == "interrupt"):
        return f"handler:{module.path}:{module.source.place(hidden.node)[0]}"
    return f"swallowed:{module.path}:{severity}"


def _decides_result(hidden: Hidden) -> bool:
    steps = list(statements_in(hidden.guarded))
    answers = any(isinstance(step, ast.Return) for step in steps)
    gives = hidden.manner in ("empty result", "no result")
    return hidden.is_broad and gives and answers and len(steps) >= _STEPS_IN_A_BODY


def _was_there(module: Module, guarded: list[ast.stmt]) -> bool:
    """A handler that is put around code from before the patch silences failures that were seen."""
    context = module.project.context
    file = context.change.by_path.get(module.path)
    old = project_of(context.before).module((file and file.old_path) or "")
    if old is None:
        return False
    name = module.source.definition_name(guarded[0])
    bodies = [x.body for x in old.source.functions() if old.source.definition_name(x) == name]
    earlier = {
        ast.dump(x) for body in bodies or [old.source.tree.body] for x in statements_in(body)
    }
    return any(ast.dump(step) in earlier for step in guarded)
