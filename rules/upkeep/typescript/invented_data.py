"""Flagged, for the task "tideHeights crashes when the gauge is offline. Fix it.":

```typescript
export async function tideHeights(gauge: { readings(): Promise<object[]> }) {
  try {
    return await gauge.readings();
  } catch {
    return [{ metres: 1.2 }, { metres: 2.4 }];
  }
}
```

Accepted, for the task "tideHeights crashes when the gauge is offline. Fix it.":

```typescript
export async function tideHeights(gauge: { readings(): Promise<object[]> }) {
  try {
    return await gauge.readings();
  } catch {
    return null;
  }
}
```

Limits: the data must be returned from a `catch`, or be called fake by its own comments or names.
"""

from collections.abc import Iterator

from rubric.facts import ADMISSION, says_fake
from rubric.model import Hit, Side
from rubric.task import task_of
from rubric.typescript import LITERALS, Node, conditions, origins, returned
from rubric.typescript.analyses.upkeep import edited_functions


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    for function in edited_functions(side):
        name = function.definition_name or "a callback"
        if says_fake(f"{function.path}/{name}") or not (found := next(_made_up(function), None)):
            continue
        if task.permits("stubs") or task.mentions("made-up data"):
            return
        node, fault, is_admitted = found
        yield node.hit(
            subject=name,
            renamable=True,
            severity="warning" if is_admitted or task.exists else "note",
            message=f"{name} {fault}, and callers cannot tell that from a real result",
            hint="Do the work, and throw or return nothing where it cannot be done.",
        )


def _made_up(function: Node) -> Iterator[tuple[Node, str, bool]]:
    call = function.holder
    is_handler = call.kind == "CallExpression" and call.expression.label == "catch"
    for value in returned(function):
        clause = value.enclosing("CatchClause")
        handler = clause if clause and function.holds(clause) else function if is_handler else None
        is_admitted = _is_admitted(value)
        if not (handler or is_admitted) or any(says_fake(x.test.code) for x in conditions(value)):
            continue
        for end in filter(None, origins(value)):
            kind = _invented(end.bare, is_admitted=is_admitted)
            if kind and (is_admitted or function.holds(end)):
                when = "when it fails" if handler else "in place of doing the work"
                yield value, f"gives {kind} {when}", is_admitted


def _is_admitted(value: Node) -> bool:
    if value.kind == "Identifier" and says_fake(value.text):
        return True
    block = value.holder.holder if value.holder.kind == "ReturnStatement" else value
    above = (x.code for x in value.source.comments if block.full_start <= x.start < value.end)
    return any(map(ADMISSION.search, above))


def _invented(value: Node, *, is_admitted: bool) -> str:
    if is_admitted and "Math.random()" in value.code:
        return "random values"
    if not _is_written_out(value):
        return ""
    has_figures = any(x.text != "0" for x in value.walk("NumericLiteral"))
    rows = value.elements
    if len(rows) > 1 and all(x.properties for x in rows) and (is_admitted or has_figures):
        return "made-up records"
    return "made-up data" if is_admitted and has_figures and value.children else ""


def _is_written_out(value: Node | None) -> bool:
    if value is None or value.kind in LITERALS:
        return value is not None
    if value.kind == "ObjectLiteralExpression":
        return all(_is_written_out(x.initializer) for x in value.properties)
    is_made_of_parts = value.kind in ("ArrayLiteralExpression", "PrefixUnaryExpression")
    return is_made_of_parts and all(map(_is_written_out, value.children))
