"""A function hands its work on, to itself or to `super()`, and leaves out one of its options.

The second call runs with the default, whatever the caller asked for.

Flagged:

```python
def fetch(api, path, query=None, is_second=False):
    reply = api.get(path, query)
    if reply.is_expired and not is_second:
        api.sign_in()
        return fetch(api, path, is_second=True)
    return reply
```

Accepted:

```python
def fetch(api, path, query=None, is_second=False):
    reply = api.get(path, query)
    if reply.is_expired and not is_second:
        api.sign_in()
        return fetch(api, path, query, is_second=True)
    return reply
```

Limits: a call of itself must be returned and repeat every required argument, and an option that
leads to it, or goes into it in another form, is taken to be dropped on purpose. With `super()`, the
method must not read the option at all. Tests are accepted.
"""

import ast
from collections.abc import Iterator
from typing import TypeGuard

from rubric.model import Hit, Side
from rubric.python import (
    Callee,
    Function,
    Module,
    callee,
    changed_modules,
    conditions,
    defaults,
    dotted,
    edited_lines,
    holds_tests,
    last_word,
    parameters,
    reads_of,
    receiver_of,
    walk,
    walk_body,
)

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    for module in changed_modules(side):
        lines = frozenset() if holds_tests(module) else edited_lines(module)
        for function in filter(defaults, module.source.functions_on(lines)):
            calls = (x for x in walk_body(*function.body) if isinstance(x, ast.Call))
            for call in (x for x in calls if last_word(x) == function.name):
                if names := _dropped(module, function, call):
                    label, listed = module.source.definition_name(function), ", ".join(names)
                    yield module.hit(
                        call,
                        subject=names[0],
                        message=f"{label} does not pass {listed} on, so the caller's is ignored",
                        hint=f"Pass {listed} in this call.",
                    )


def _dropped(module: Module, function: Function, call: ast.Call) -> list[str]:
    if not (found := callee(module, call)):
        return []
    fallbacks = defaults(found.function)
    left_out = [
        x
        for x in parameters(function)
        if x.arg in defaults(function) and not x.arg.startswith("_")
        if x.arg in found.arguments and found.arguments[x.arg].node is fallbacks.get(x.arg)
    ]
    if found.function is function and _repeats_itself(module, call, found):
        return [x.arg for x in left_out if _is_only_used(module, x, call)]
    if last_word(getattr(call.func, "value", call)) != "super":
        return []
    heeded = {x.arg for x in parameters(found.function) if reads_of(found.module, x)}
    return [x.arg for x in left_out if x.arg in heeded and reads_of(module, x) == []]


def _repeats_itself(module: Module, call: ast.Call, found: Callee) -> bool:
    user = next(x for x in module.source.ancestors(call) if not isinstance(x, ast.Await))
    function, is_method = found.function, isinstance(call.func, ast.Attribute)
    required = [
        x.arg
        for x in parameters(function)
        if x.arg not in defaults(function) and not (is_method and x is receiver_of(function))
    ]
    if is_method and dotted(getattr(call.func, "value", call)) != "self":
        return False
    stored = {x.id for x in walk_body(*function.body) if _is_stored(x)}
    return isinstance(user, ast.Return) and all(
        name in found.arguments
        and dotted(found.arguments[name].node) == name
        and name not in stored
        for name in required
    )


def _is_stored(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def _is_only_used(module: Module, parameter: ast.arg, call: ast.Call) -> bool:
    """An option that leads to the call, or goes into it in another form, is spent."""
    deciding = (call, *(x.test for x in conditions(module, call)))
    is_spent = any(dotted(x) == parameter.arg for part in deciding for x in walk(part))
    earlier = (x for x in reads_of(module, parameter) or () if x.lineno < call.lineno)
    return not is_spent and any(earlier)
