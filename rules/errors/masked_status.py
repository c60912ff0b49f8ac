"""A handler for every exception catches the HTTP error that its own `try` raises.

The client gets the handler's 500 in place of the 404 or 403 that was meant for it.

Flagged:

```python
from fastapi import HTTPException


def show(shelf, key):
    try:
        if key not in shelf:
            raise HTTPException(404)
        return shelf[key]
    except Exception as error:
        raise HTTPException(500) from error
```

Accepted:

```python
from fastapi import HTTPException


def show(shelf, key):
    try:
        if key not in shelf:
            raise HTTPException(404)
        return shelf[key]
    except OSError as error:
        raise HTTPException(500) from error
```

Limits: the error must be raised in the `try` itself, and the handler must answer with a 5xx. One
that tests the exception's class, or can raise it again, is accepted.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Module,
    argument,
    called_name,
    catches_everything,
    changed_modules,
    constant,
    edited_lines,
    exception_classes,
    last_word,
    walk_body,
)

SEVERITY = "warning"
_RAISERS = ("fastapi.", "starlette.", "litestar.", "flask.", "quart.", "werkzeug.")
_WORDS = ("HTTPException", "abort")
_SERVER_ERROR = 500


def check_state(side: Side) -> Iterator[Hit]:
    for module in changed_modules(side):
        if module.is_test or not any(word in module.source.text for word in _WORDS):
            continue
        for call in module.source.starting_on(edited_lines(module), ast.Call):
            status = _status_raised(module, call)
            handler = _catcher(module, call) if 0 < status < _SERVER_ERROR else None
            if handler and _answers_with_server_error(module, handler):
                name = module.source.definition_name(call)
                yield module.hit(
                    handler,
                    subject=name,
                    renamable=True,
                    message=f"{name} catches its own {status}, and sends a server error instead",
                    hint="Add `except HTTPException: raise` before this handler.",
                    cause=f"masked:{module.path}:{handler.lineno}",
                )


def _status_raised(module: Module, call: ast.AST) -> int:
    if not isinstance(call, ast.Call) or last_word(call) not in _WORDS:
        return 0
    given = argument(call, 0, "status_code")
    if not given or not (called_name(module, call) or "").startswith(_RAISERS):
        return 0
    if isinstance(status := constant(module, given), int):
        return status
    digits = last_word(given).removeprefix("HTTP_")[:3]
    return int(digits) if digits.isdecimal() else 0


def _catcher(module: Module, call: ast.Call) -> ast.ExceptHandler | None:
    """Return the first handler around a call, if it takes the error only by taking everything."""
    function = module.source.enclosing_function(call)
    for inner, outer in module.source.steps_out(call):
        if outer is function:
            break
        for handler in outer.handlers if isinstance(outer, ast.Try) and inner in outer.body else ():
            if catches_everything(module, handler.type):
                return handler
            kinds = exception_classes(module, handler.type)
            if any(kind[0].startswith(_RAISERS) or "HTTP" in kind[0] for kind in kinds):
                return None
    return None


def _answers_with_server_error(module: Module, handler: ast.ExceptHandler) -> bool:
    nodes = list(walk_body(*handler.body))
    raised = (x.exc for x in nodes if isinstance(x, ast.Raise))
    if any(last_word(x) == "isinstance" for x in nodes) or not all(
        isinstance(x, ast.Call) for x in raised
    ):
        return False
    return any(
        _status_raised(module, x) >= _SERVER_ERROR
        or (isinstance(x, ast.Constant) and x.value == _SERVER_ERROR and x in _answers(handler))
        for x in nodes
    )


def _answers(handler: ast.ExceptHandler) -> list[ast.AST]:
    """Return the parts of what a handler returns, such as Flask's `body, 500`."""
    last = handler.body[-1]
    return list(walk_body(last)) if isinstance(last, ast.Return) else []
