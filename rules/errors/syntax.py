"""A changed file does not parse.

Nothing can import the file, and no other rule can read it, so the patch scores zero. What only
the compiler refuses counts too, such as `return` outside a function.

Flagged:

```python
def total(prices)
    return sum(prices)
```

Accepted:

```python
def total(prices):
    return sum(prices)
```

Limits: a file that did not parse before the patch either is listed as unchecked instead, and so
is one in a project that needs a Python newer than 3.15.
"""

from collections.abc import Iterator

from rubric.model import MAX_COMPILED_BYTES, Context, Hit
from rubric.python import (
    NEWEST_PYTHON,
    Project,
    Unparsed,
    project_of,
    supported_versions,
)

SEVERITY = "error"


def check_change(context: Context) -> Iterator[Hit]:
    before, after = project_of(context.before), project_of(context.after)
    for path in filter(after.tree.is_python, context.after.changed):
        old_path = context.change.by_path[path].old_path or ""
        failure = _failure(after, path)
        if (module := after.module(path)) and len(module.source.text) > MAX_COMPILED_BYTES:
            reason = (
                "it is too large to compile, so a misplaced `return` or `await` would be missed"
            )
            context.after.cannot_check(path, reason, blocking=False)
        if not (failure and failure.invalid):
            continue
        needed = supported_versions(context.after, path)
        if needed and needed[0] > NEWEST_PYTHON:
            own, known = (".".join(map(str, x)) for x in (needed[0], NEWEST_PYTHON))
            reason = f"it is for Python {own}, and rubric knows the syntax only up to {known}"
            context.after.cannot_check(path, reason, blocking=False)
        elif not _failure(before, old_path):
            yield Hit(
                path=path,
                line=failure.line,
                span=failure.span,
                subject=path,
                message=f"{path} does not parse: {failure.reason}",
                hint="Python cannot import this file until the syntax is mended.",
                cause=f"syntax:{path}",
                forfeits=True,
            )


def _failure(project: Project, path: str) -> Unparsed | None:
    if not project.tree.is_python(path):
        return None
    parsed = project.parsed(path)
    if isinstance(parsed, Unparsed):
        return parsed
    # A notebook is compiled a cell at a time, and may `await` outside a function.
    return None if path.endswith((".pyi", ".ipynb")) else parsed.compiler_error
