"""A promise is tested or used as a value, an async function decides a `filter` or a `some`, or a
promise is returned from a `try` whose `catch` or `finally` is meant to wait for it. One that is
only dropped still runs, and is a matter for `async.dropped-task`.

Flagged:

```typescript
async function isBanned(member: string) {
  return (await fetch(`/banned/${member}`)).ok;
}

export async function admit(member: string) {
  return !isBanned(member);
}
```

Accepted:

```typescript
async function isBanned(member: string) {
  return (await fetch(`/banned/${member}`)).ok;
}

export async function admit(member: string) {
  return !(await isBanned(member));
}
```

Limits: the call's type must be a promise and nothing else. Where a package is not installed, only
well-known functions of it count. A promise in a `let` or a property is not followed. A `return` in
a `try` is a warning, and counts only if the `try` awaits nothing else.
"""

from collections.abc import Iterator

from rubric.facts import CLEANUP, snake_case
from rubric.model import Hit, Related, Side
from rubric.typescript import FUNCTIONS, Node, config_for, declaration, library_name, type_of
from rubric.typescript.analyses.promises import (
    async_callback,
    faulty_calls,
    gives_promise,
    is_known_async,
    misuse_of,
    never_rejects,
    places_of,
)

_DECIDING = ("filter", "some", "every", "find", "findIndex", "findLast", "sort", "toSorted")


def check_state(side: Side) -> Iterator[Hit]:
    for call in faulty_calls(side, _is_faulty):
        name = call.expression.label
        common = {"subject": name, "renamable": True, "cause": f"call:{call.path}:{call.line}"}
        if _decides_by_promise(call):
            yield call.hit(
                message=f"{name} does not await its callback, so it takes each promise as true",
                hint=f"Await the answers with Promise.all first, and {name} by those.",
                **common,
            )
        elif wrong := list(filter(misuse_of, places_of(call))):
            lines = sorted({x.line for x in wrong} - {call.line})
            function = call.enclosing(*FUNCTIONS)
            can_await = function is None or function.has("async")
            yield call.hit(
                message=f"{name} gives a promise that is never awaited: "
                f"it is {misuse_of(wrong[0])}",
                hint="Put `await` before the call."
                if can_await
                else "Make the caller `async`, and await the call.",
                related=tuple(Related(call.path, line, "used here") for line in lines),
                explains=tuple(f"call:{call.path}:{line}" for line in lines),
                **common,
            )
        else:
            yield call.hit(
                severity="warning",
                message=f"the promise of {name} leaves its `try` before it settles, "
                f"so {_escape(call)}",
                hint="Write `return await`.",
                **common,
            )


def _is_faulty(call: Node) -> bool:
    if _decides_by_promise(call):
        return True
    places = list(places_of(call))
    is_misused = any(map(misuse_of, places)) and "?." not in call.expression.code
    is_misused = is_misused and not any(x.holder.kind == "AwaitExpression" for x in places)
    return bool(is_misused and gives_promise(call) and _is_never_null(call)) or bool(_escape(call))


def _is_never_null(call: Node) -> bool:
    """Without strict null checks, what `cache.get` gives has the type of a promise too."""
    config = None if call.source.is_javascript else config_for(call.source.side, call.path)
    if config and config.options.get("strictNullChecks", config.options.get("strict")):
        return True
    declared = declaration(call.expression)
    is_annotated = declared and declared.type and declared.type.kind == "TypeReference"
    return bool(is_annotated) or is_known_async(call)


def _decides_by_promise(call: Node) -> bool:
    """A library's own `filter` may well await, and what it gives is then awaited too."""
    is_method = call.expression.label in _DECIDING and call.expression.expression
    return bool(is_method and len(call.arguments) == 1 and async_callback(call)) and (
        _is_on_a_list(call)
    )


def _is_on_a_list(call: Node) -> bool:
    found = type_of(call.expression.expression)
    if found and not found.is_("any"):
        return any(x.name in ("Array", "ReadonlyArray") for x in found.alternatives)
    return library_name(call.expression.expression) is None


def _escape(call: Node) -> str:
    """Say what goes wrong, if a promise is returned from a `try` that is meant for it."""
    is_returned = call.holder.kind == "ReturnStatement"
    statement = call.enclosing("TryStatement", *FUNCTIONS) if is_returned else None
    if not (statement and statement.try_block and statement.try_block.holds(call)):
        return ""
    function, body = statement.enclosing(*FUNCTIONS), statement.try_block
    is_async = function is not None and function.has("async")
    is_alone = len(list(body.walk("CallExpression", into_functions=False))) == 1
    if not (is_async or is_alone) or not gives_promise(call):
        return ""
    waits = any(body.walk("AwaitExpression", "ThrowStatement", into_functions=False))
    can_only_reject = is_async or is_known_async(call)
    if statement.catch_clause and not waits and can_only_reject and not never_rejects(call):
        return "the `catch` never sees it fail"
    last = statement.finally_block.walk("CallExpression") if statement.finally_block else ()
    closed = (x.expression for x in last if CLEANUP.search(snake_case(x.expression.label)))
    used = {x.text for x in call.walk("Identifier")}
    is_in_use = any(x.expression and x.expression.label in used for x in closed)
    return "the `finally` closes what it still uses" if is_in_use else ""
