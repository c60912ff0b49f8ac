"""A `catch` and a `.catch` take every failure, a bug's too.

Flagged:

```typescript
export async function save(store: { insert(order: string): Promise<void> }, order: string) {
  await store.insert(order).catch(() => {});
}
```

Accepted:

```typescript
export async function save(store: { insert(order: string): Promise<void> }, order: string) {
  await store.insert(order);
}
```

Limits: as in Python. Also accepted are a handler whose comment gives a reason, a probe such as
`stat`, `new URL` or a function named `isValid`, and a `.catch` that logs. A `null` that the return
type declares is a note when grading. In review, any comment in the handler will do, and an empty
result is a note unless a service was asked.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.task import Hiding, task_of
from rubric.typescript import FUNCTIONS, product_sources
from rubric.typescript.analyses.errors import Hidden, hidden_failures, is_customary, was_there
from rubric.typescript.analyses.retries import leads_to_retry

_SLIGHT = ("promised", "side step", "skipped work")


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    for source in product_sources(side):
        for hidden in hidden_failures(source, strict=task.forbids("ignoring errors")):
            is_slight = hidden.manner in _SLIGHT and not task.exists
            if (hidden.is_remarked and not task.exists) or (
                is_slight and not _guards_old_code(hidden)
            ):
                continue
            node, hiding = hidden.node, _hiding(hidden)
            # The retry rules judge a handler that leads to another attempt.
            if not (severity := hiding.severity(task)) or leads_to_retry(node):
                continue
            if task.exists and _has_leave(hidden):
                continue
            hint = "Handle only the failures that you expect, and throw the others again."
            yield node.hit(
                severity=severity,
                subject=hiding.name,
                renamable=True,
                message=hiding.message,
                hint="Move it out of the finally block." if hidden.manner == "jump" else hint,
                cause=f"swallowed:{source.path}:{node.line if task.exists else severity}",
            )


def _hiding(hidden: Hidden) -> Hiding:
    node = hidden.node
    is_local = hidden.manner in ("empty result", "no result") and not hidden.reads_data
    return Hiding(
        name=node.whereabouts,
        how=hidden.how,
        manner=hidden.manner,
        is_logged=hidden.is_logged,
        is_broad=True,
        reads_data=hidden.reads_data,
        decides_result=hidden.decides_result,
        was_there=lambda: _guards_old_code(hidden),
        is_customary=lambda: is_local or is_customary(node.source.side.context, node.path),
    )


def _guards_old_code(hidden: Hidden) -> bool:
    return any(map(was_there, hidden.guarded.statements or [hidden.guarded]))


def _has_leave(hidden: Hidden) -> bool:
    """The task must speak of each call that was there before. New steps go with them."""
    guarded = hidden.guarded
    function = guarded.enclosing(*FUNCTIONS)
    calling = (x for x in guarded.statements or [guarded] if any(x.walk("CallExpression")))
    around = function.walk("CallExpression") if function else ()
    beside = (x for x in around if not (guarded.holds(x) or x.holds(guarded)))
    return task_of(guarded.source.side.context).permits_swallowing(
        function.label if function else guarded.path,
        [x.code for x in calling if was_there(x)] or [guarded.code],
        [x.code for x in beside],
        is_logged=hidden.is_logged,
    )
