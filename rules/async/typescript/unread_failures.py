"""`Promise.allSettled` never rejects. A failure shows only in the `status` of its result.

Flagged, for the task "Upload to all tills at once.":

```typescript
export async function publish(tills: { upload(): Promise<void> }[]) {
  await Promise.allSettled(tills.map((till) => till.upload()));
}
```

Accepted, for the task "Upload to all tills at once.":

```typescript
export async function publish(tills: { upload(): Promise<void> }[]) {
  await Promise.all(tills.map((till) => till.upload()));
}
```

Limits: as in Python. A comment that explains it is accepted. In review it is a note unless the work
is a write.
"""

from collections.abc import Iterator

from rubric.facts import CLEANUP, STORING, explains, snake_case
from rubric.model import Hit, Side
from rubric.task import task_of
from rubric.typescript import (
    FUNCTIONS,
    Node,
    calls_library,
    comments_on,
    origin,
    product_sources,
    returned,
    uses,
)
from rubric.typescript.analyses.promises import is_dropped, never_rejects, places_of


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    for source in (x for x in product_sources(side) if "allSettled" in x.text):
        for call in source.nodes("CallExpression"):
            if not (_is_unread(call.holder) and calls_library(call, "Promise.allSettled")):
                continue
            started = [x for given in call.arguments for x in _work_in(given)]
            verbs = [snake_case(x.expression.label) for x in started if not never_rejects(x)]
            name = call.whereabouts
            if all(map(CLEANUP.search, verbs)) or CLEANUP.search(snake_case(name.split(".")[-1])):
                continue
            statement = call.enclosing("ExpressionStatement", "VariableStatement") or call
            work = [x.code for x in started]
            if explains(comments_on(statement)) or task.permits_swallowing(
                name, work, (), is_logged=False
            ):
                continue
            yield call.hit(
                subject=name,
                renamable=True,
                severity="warning" if task.exists or any(map(STORING.match, verbs)) else "note",
                message=f"{name} never looks at the failures that allSettled collects, "
                "so it goes on as if all had worked",
                hint="Test each result's `status`, or use Promise.all.",
            )


def _is_unread(wait: Node) -> bool:
    """The results are dropped, or only counted."""
    if wait.kind != "AwaitExpression":
        return False
    return all(is_dropped(x) or x.holder.label == "length" for x in places_of(wait))


def _work_in(given: Node) -> Iterator[Node]:
    """Yield the calls in this function whose promises an argument holds."""
    values = [origin(given)]
    for value in filter(given.shares_function_with, values):
        values += [x for x in map(origin, _items_of(value)) if x not in values]
        method = value.expression.label if value.kind == "CallExpression" else None
        if method in ("map", "flatMap"):
            for callback in (x for x in value.arguments[:1] if x.kind in FUNCTIONS):
                waits = callback.walk("AwaitExpression", into_functions=False)
                steps = (*(x.expression for x in waits), *returned(callback))
                calls = [x for x in steps if x.kind == "CallExpression"]
                yield from () if never_rejects(callback) else calls
        elif method not in (None, "values", "from"):
            yield value


def _items_of(value: Node) -> list[Node]:
    if value.kind != "ArrayLiteralExpression":
        return [value.expression] if value.kind == "SpreadElement" else []
    adding = (x.holder.holder for x in uses(value.holder) if x.holder.label == "push")
    return [*value.elements, *(item for call in adding for item in call.arguments)]
