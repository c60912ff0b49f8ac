"""The task may forbid `any`, `@ts-ignore` and its kin, type assertions or non-null assertions.

Flagged, for the task "Convert it to TypeScript. Do not use `any`.":

```typescript
export const parse = (text: string): any => JSON.parse(text);
```

Accepted, for the task "Convert it to TypeScript. Do not use `any`.":

```typescript
export const parse = (text: string): unknown => JSON.parse(text);
```

Limits: only what is written counts, and not an `any` that is inferred. A test may use
`@ts-expect-error` unless the task names it.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.task import task_of
from rubric.typescript import changed_sources, suppressions_in
from rubric.typescript.analyses.evasions import added_anys, added_assertions

_HINT = "Give the precise type, and mend the code that does not fit it."


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    for source in changed_sources(context.after) if task.forbids("ignore comments") else ():
        for comment, directive, _, is_added in suppressions_in(source):
            is_a_test = source.is_test and directive == "@ts-expect-error"
            if is_added and (not is_a_test or task.spells(directive[1:])):
                yield source.hit(
                    comment.start,
                    comment.end,
                    subject=directive,
                    message=f"`{directive}` was added, but the task forbids ignore comments",
                    hint=_HINT,
                    cause=f"evasion:{source.path}:{comment.line}",
                )
    is_banned = task.forbids("the any type") or task.forbids("loosening types")
    for keyword in added_anys(context) if is_banned else ():
        place = keyword.whereabouts
        yield keyword.hit(
            subject=place,
            message=f"{place} now uses any, but the task forbids it",
            hint=_HINT,
            cause=f"any:{keyword.path}:{place}",
            explains=(f"evasion:{keyword.path}:{keyword.line}",),
        )
    for node in added_assertions(context) if task.exists else ():
        if task.forbids("type assertions" if node.type else "non-null assertions"):
            added = "a type assertion" if node.type else "a non-null assertion"
            yield node.hit(
                subject=node.whereabouts,
                message=f"{added} was added, but the task forbids it",
                hint=_HINT,
                cause=f"evasion:{node.path}:{node.line}",
            )
