"""A promise is left floating, or `forEach` or `map` drops those of its callback. The code goes on
before the work is done, and in Node a failure ends the process.

Flagged:

```typescript
import { rm } from "node:fs/promises";

export async function clear(paths: string[]) {
  paths.forEach(async (path) => await rm(path));
}
```

Accepted:

```typescript
import { rm } from "node:fs/promises";

export async function clear(paths: string[]) {
  await Promise.all(paths.map((path) => rm(path)));
}
```

Limits: `void`, a `.catch`, a callee that handles its own failures, a script's top level, and the
handlers and effects of a user interface are accepted. In tests, only lost assertions count. It is a
note where a comment says that it is meant, or the original leaves the same function floating. In
review it is a warning only in an async function, outside a user interface.
"""

from collections.abc import Iterator

from rubric.facts import STORING, snake_case
from rubric.model import Hit, Severity, Side, regex
from rubric.task import task_of
from rubric.typescript import (
    FUNCTIONS,
    Node,
    callee,
    comments_on,
    is_log_call,
    library_name,
    returned,
    uses,
)
from rubric.typescript.analyses.promises import (
    async_callback,
    faulty_calls,
    gives_promise,
    is_dropped,
    is_known_async,
    is_pause,
    never_rejects,
    start_of,
    times_dropped,
)

_INTERFACE = regex(
    r"""from ["'](?:react|preact|vue|svelte|solid-js|lit|ink|@angular/core|vscode)\b"""
    r"|\bdocument\.(?:getElement|querySelector|addEventListener|createElement)"
)
_MEANT = regex(
    r"(?i)fire.and.forget|background|non.?blocking|asynchronously|floating"
    r"|(?:n't|not|no need to|without|never) (?:\w+ )?(?:a?wait|block)"
)
_ASSERTING = regex(
    r"expect\([\s\S]*\)\s*\.(?:rejects|resolves)\b|assert\.(?:rejects|doesNotReject)$"
)


def check_state(side: Side) -> Iterator[Hit]:
    for call in faulty_calls(side, _severity):
        name, work = call.whereabouts, start_of(call).expression or call.expression
        fault = f"drops the promise of {work.label or 'its work'}"
        harm = "it goes on before the work is done and nobody sees it fail"
        hint = "Await it, or give it a `.catch` if it is to run in the background."
        if _looped(call):
            fault = f"drops the promises of a {work.label} callback"
            hint = "Use `for...of` with `await`, or await Promise.all of a `map`."
        elif is_pause(call):
            harm, hint = "there is no pause", "Put `await` before the call."
        yield call.hit(
            subject=work.label or name,
            renamable=True,
            severity=_severity(call),
            message=f"{name} {fault}, so {harm}",
            hint=hint,
            cause=f"task:{call.path}:{name}",
        )


def _severity(call: Node) -> Severity | None:
    is_graded = task_of(call.source.side.context).exists
    if callback := _looped(call):
        found = _of_loop(call, callback, is_graded=is_graded)
    elif not (is_dropped(call) or _is_unused(call)) or is_log_call(call):
        return None
    elif call.source.is_test:
        found = "warning" if is_graded and _ASSERTING.match(call.expression.code) else None
    else:
        found = _of_floating(call, is_graded=is_graded)
    statement = call.enclosing("ExpressionStatement", "VariableStatement") or call
    return "note" if found and _MEANT.search(comments_on(statement)) else found


def _looped(call: Node) -> Node | None:
    """Return the async callback of a `forEach`, or of a `map` whose promises nobody awaits."""
    method, holder = call.expression, call.holder
    if method.label not in ("forEach", "map", "flatMap") or not method.expression:
        return None
    is_lost = is_dropped(call) or holder.kind == "AwaitExpression" or _is_unused(call)
    is_plain = method.label == "forEach" and holder.kind != "VoidExpression"
    if not ((is_lost or is_plain) and (callback := async_callback(call))):
        return None
    # A library's own `map` may give one promise for all.
    is_own = holder.kind == "AwaitExpression" and (
        gives_promise(call) or library_name(method.expression) or len(call.arguments) > 1
    )
    return None if is_own else callback


def _of_loop(call: Node, callback: Node, *, is_graded: bool) -> Severity | None:
    if callback.has("async") and not any(callback.walk("AwaitExpression", into_functions=False)):
        is_working = any(
            x.kind == "CallExpression" and gives_promise(x) for x in returned(callback)
        )
        if not is_working:
            return None
    function = call.enclosing(*FUNCTIONS)
    if function is None or function.has("async"):
        return "warning" if is_graded or not never_rejects(callback) else "note"
    if never_rejects(callback) and not _is_followed(call):
        return None
    return "warning" if is_graded and not _is_interface(call) else "note"


def _of_floating(call: Node, *, is_graded: bool) -> Severity | None:
    function, start = call.enclosing(*FUNCTIONS), start_of(call)
    is_async = function is not None and function.has("async")
    if function is None or start.kind != "CallExpression" or (_is_interface(call) and not is_async):
        return None
    if not gives_promise(start):
        return None
    if is_async and start is call and is_pause(call):
        return "warning"
    if never_rejects(call):
        return None
    is_known = is_known_async(start) or callee(start) is not None
    if _is_interface(call):
        is_writing = is_known and STORING.match(snake_case(start.expression.label))
        return ("warning" if is_graded else "note") if is_writing else None
    context = call.source.side.context
    if times_dropped(context, start.expression.label) > is_graded:
        return "note"
    return "warning" if is_graded or (is_async and is_known and start is call) else "note"


def _is_unused(call: Node) -> bool:
    """It is put in a local variable that nothing reads."""
    holder = call.holder
    is_local = holder.kind == "VariableDeclaration" and holder.enclosing(*FUNCTIONS)
    return bool(is_local and holder.label.lstrip("_") == holder.label != "" and not uses(holder))


def _is_followed(call: Node) -> bool:
    siblings = call.holder.holder.statements
    return bool(siblings) and siblings[-1] is not call.holder


def _is_interface(call: Node) -> bool:
    return call.path.endswith("sx") or bool(_INTERFACE.search(call.source.text))
