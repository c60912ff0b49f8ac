"""A handler for every exception hides the failure.

The caller carries on as if the work was done, and a bug leaves no trace to find it by. It is a
warning if the handler is bare, loses a write, makes a result up, is put around existing code or is
in a function that the task names. Any other may be a deliberate probe, and is a note.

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

Limits: a handler is accepted if it raises, hands the error on, logs a warning or worse, reports the
failure in its result or tries something else. So are optional imports, clean-up, telemetry, tests,
and any handler when the task asks for best effort.
"""

import ast
import re
from collections.abc import Iterator

from rubric.model.context import Side
from rubric.model.finding import Hit
from rubric.python.handlers import hidden_failures
from rubric.python.project import Module, changed_modules
from rubric.python.retries.finding import retries_in

SEVERITY = "warning"

_BEST_EFFORT = re.compile(
    r"best.effort|never raise"
    r"|(?<!not )(?<!n't )(?:ignore|swallow) (?:any|all) (?:\w+ )?(?:error|exception|failure)",
    re.IGNORECASE,
)


def check_state(side: Side) -> Iterator[Hit]:
    prompt = side.context.task.prompt
    if _BEST_EFFORT.search(prompt):
        return
    for module in changed_modules(side):
        for node, how, guarded, misleads in () if module.is_test else hidden_failures(module):
            # The retry rules judge a handler that leads to another attempt.
            deciding = {
                place.node for retry in retries_in(side) for place in retry.retried.values()
            }
            if deciding & {node, getattr(node, "type", None)}:
                continue
            name = module.source.definition_name(node) or module.path
            is_asked = re.search(rf"\b{re.escape(name.rpartition('.')[2])}\b", prompt)
            is_grave = misleads or is_asked or _was_there(side, module, guarded)
            yield module.hit(
                node,
                severity="warning" if is_grave else "note",
                subject=name,
                renamable=True,
                message=f"{name} hides every failure with {how}, so a bug passes for success",
                hint="Catch only the exceptions that you expect, or log the error and raise it.",
            )


def _was_there(side: Side, module: Module, guarded: list[ast.stmt]) -> bool:
    """A handler that is put around code from before the patch silences failures that were seen."""
    file = side.context.change.by_path.get(module.path)
    old = {line.strip() for line in side.context.before.tree.lines((file and file.old_path) or "")}
    return any(module.source.lines[x.lineno - 1].strip() in old for x in guarded)
