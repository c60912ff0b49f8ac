"""Annotated code has a type error that the original did not have.

Either the code or its annotation is wrong, and callers trust the annotation. This covers the
functions that the patch rewrites, and those that use a signature or a field that it changes. An
ignore comment that the patch adds hides nothing.

With a task, every annotation is taken at its word. In review, the project's own practice decides:
where its CI or hooks run mypy, an error counts unless the settings turn it off. Elsewhere only a
certain mismatch counts, or a None that reaches a line which the patch left alone. A member that a
protocol leaves out is then a note. In tests, only a certain mismatch counts.

Flagged:

```python
def average(scores: list[int]) -> int:
    return sum(scores) / len(scores)
```

Accepted:

```python
def average(scores: list[int]) -> float:
    return sum(scores) / len(scores)
```

Limits: the errors are mypy's, without the project's plugins. Functions with no
annotation are not checked. Types more than four definitions away count as Any, and so does a
function with more than 16 overloads.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit, Side
from rubric.python import start_type_check
from rubric.python.analyses.types import (
    added_ignores,
    error_hit,
    incomplete_objects,
    modified_errors,
    original_errors,
    weight_of,
    wording,
)

SEVERITY = "warning"
_HINTS = {
    "union-attr": "Handle the other case first, or narrow the type.",
    "return-value": "Return what the annotation promises, or change the annotation.",
    "return": "Return a value on every path, or allow None in the annotation.",
    "arg-type": "Convert or check the value before passing it.",
    "override": "Accept what the base's method accepts, and return what it returns.",
    "unused-coroutine": "Put `await` before the call.",
}


def prepare(context: Context) -> None:
    start_type_check(context)


def check_state(side: Side) -> Iterator[Hit]:
    context = side.context
    for error in (original_errors if side.is_original else modified_errors)(context):
        ignores = [] if side.is_original else added_ignores(context, error)
        severity = "warning" if side.is_original else weight_of(error, is_ignored=bool(ignores))
        if severity and not any(x.is_blanket for x in ignores):
            place = error.module.source.definition_name(error.unit) or error.module.name
            yield error_hit(
                error,
                subject=error.code,
                message=f"in {place}: {wording(error)}",
                hint=_HINTS.get(error.code, "Make the value and its annotation agree."),
                severity=severity,
            )
    for module, call, cls, methods in incomplete_objects(side):
        yield module.hit(
            call,
            subject="abstract",
            message=f"{cls.name} is instantiated, but lacks the abstract {', '.join(methods)}",
            hint=f"Implement {methods[0]} in {cls.name}, or use a subclass that does.",
            cause=f"abstract:{cls.qualified_name}",
        )
