"""A handler for every exception hides the failure.

The caller carries on as if the work was done, and a bug leaves no trace to find it by.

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
failure in its result or tries something else. So are optional imports, clean-up, tests, and any
handler when the task asks for best effort.
"""

import re
from collections.abc import Iterator

from rubric.model.context import Side
from rubric.model.finding import Hit
from rubric.python.handlers import hidden_failures
from rubric.python.project import changed_modules
from rubric.python.retries.finding import retries_in

SEVERITY = "warning"

_BEST_EFFORT = re.compile(
    r"best.effort|never raise"
    r"|(?<!not )(?<!n't )(?:ignore|swallow) (?:any|all) (?:\w+ )?(?:error|exception|failure)",
    re.IGNORECASE,
)


def check_state(side: Side) -> Iterator[Hit]:
    if _BEST_EFFORT.search(side.context.task.prompt):
        return
    for module in changed_modules(side):
        for node, how in () if module.is_test else hidden_failures(module):
            # The retry rules judge a handler that leads to another attempt.
            deciding = {
                place.node for retry in retries_in(side) for place in retry.retried.values()
            }
            if deciding & {node, getattr(node, "type", None)}:
                continue
            name = module.source.definition_name(node) or module.path
            yield module.hit(
                node,
                subject=name,
                renamable=True,
                message=f"{name} hides every failure with {how}, so a bug passes for success",
                hint="Catch only the exceptions that you expect, or log the error and raise it.",
            )
