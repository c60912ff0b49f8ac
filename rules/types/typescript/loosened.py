"""So is a tsconfig that turns a check off or leaves out code that it took in, and `declare module
"*"`. With a task, a new `any` counts too where the settings are strict and the file had none.

Flagged:

```diff
@@ tsconfig.json
-{"compilerOptions": {"strict": true}}
+{"compilerOptions": {"strict": true, "strictNullChecks": false}}
```

Accepted:

```diff
@@ tsconfig.json
-{"compilerOptions": {"strict": true}}
+{"compilerOptions": {"strict": true, "noImplicitReturns": true}}
```

Limits: `any` is accepted in tests, in a constraint and for rest parameters. A setting that the task
names may change. In review, only a check that is turned off is more than a note.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.task import Reading, task_of
from rubric.typescript import Node, checks_for, original_of
from rubric.typescript.analyses.evasions import added_anys, loosened_settings, replaced_type

_HINT = "Keep a precise type, and mend the code that does not fit it."


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    if task.permits("loosening types"):
        return
    for path, line, subject, effect, is_of_files in loosened_settings(context):
        if not task.permits("loosening the compiler", subject.rpartition("/")[2]):
            yield Hit(
                path=path,
                line=line,
                subject=subject,
                message=f"{path} {effect}",
                hint="Keep the check, and mend the code that fails it.",
                severity="note" if is_of_files and not task.exists else None,
            )
    for keyword in () if task.permits("the any type") else added_anys(context):
        place = keyword.whereabouts
        if keyword.source.is_test:
            continue
        if replaced := replaced_type(keyword):
            declared, old = replaced
            name = "the result" if declared.body else declared.label
            message = f"in {place}, the type {old} of {name} became {declared.type.code}"
        elif task.exists and _is_out_of_place(task, keyword):
            message = f"{place} now uses any, in code that is checked strictly"
        else:
            continue
        yield keyword.hit(
            subject=place,
            message=" ".join(message.split()),
            hint=_HINT,
            severity=None if task.exists else "note",
            cause=f"any:{keyword.path}:{place}",
        )


def _is_out_of_place(task: Reading, keyword: Node) -> bool:
    source, old = keyword.source, original_of(keyword.source)
    around = list(keyword.ancestors())
    in_cast = any(x.type and x.expression and x.type.holds(keyword) for x in around)
    if in_cast or any(
        x.dot_dot_dot_token or x.kind in ("TypeParameter", "ConditionalType") for x in around
    ):
        return False
    is_strict = "noImplicitAny" in checks_for(source.side, source.path)
    return task.requires("strict types") or (is_strict and not (old and old.nodes("AnyKeyword")))
