"""Code awaits the result of a plain function, or a function that it has not called.

The `await` raises TypeError.

Flagged:

```python
import time


async def pause():
    await time.sleep(1)
```

Accepted:

```python
import asyncio


async def pause():
    await asyncio.sleep(1)
```

Limits: the function must return only None, literals or built-in types, or be an async generator or
a well-known library call. Decorated functions, methods that a subclass makes async, calls under a
test for coroutines, and tests, which patch in stand-ins, are accepted. It is a warning where only
some of the receiver's classes are at fault.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import Function, Module, conditions, dotted, last_word, walk
from rubric.python.analyses.coroutines import (
    calls_in_focus,
    edited,
    gives_plain_value,
    names_coroutine_function,
)

SEVERITY = "error"
_PROBES = ("iscoroutinefunction", "iscoroutine", "isawaitable", "isinstance", "hasattr")


def check_state(side: Side) -> Iterator[Hit]:
    for module, wait in edited(side, ast.Await):
        is_named = isinstance(wait.value, ast.Name | ast.Attribute) and not module.is_test
        if is_named and names_coroutine_function(module, wait.value):
            name = last_word(wait.value)
            message = f"{name} is awaited without being called, so this raises TypeError"
            cause = f"call:{module.path}:{wait.lineno}"
            yield module.hit(wait, subject=name, message=message, hint="Call it.", cause=cause)
    for module, call in calls_in_focus(side):
        if module.is_test or not isinstance(module.source.parent(call), ast.Await):
            continue
        verdict = gives_plain_value(module, call)
        if verdict and not _is_probed(module, call, is_sure=verdict == "proven"):
            name = dotted(call.func) or last_word(call)
            how = "cannot" if verdict == "proven" else "for some of its classes cannot"
            yield module.hit(
                call,
                subject=last_word(call),
                renamable=True,
                severity="error" if verdict == "proven" else "warning",
                message=f"what {name} gives {how} be awaited, so this raises TypeError",
                hint="Drop the `await`, or call the async counterpart.",
                cause=f"call:{module.path}:{call.lineno}",
            )


def _is_probed(module: Module, call: ast.Call, *, is_sure: bool) -> bool:
    """Where only some classes are at fault, any test of something else may rule them out."""
    tests = [condition.test for condition in conditions(module, call)]
    receiver = last_word(getattr(call.func, "value", call))
    if not is_sure and any(receiver not in ast.unparse(test) for test in tests):
        return True
    around = (x for x in module.source.ancestors(call) if isinstance(x, Function))
    searched = tests if is_sure else around
    probes = (x for test in searched for x in walk(test) if last_word(x) in _PROBES)
    return any(is_sure or receiver in ast.unparse(probe) for probe in probes)
