"""The comments are `@ts-ignore`, `@ts-expect-error` and `@ts-nocheck`. The last is reported even if
it hides nothing yet.

Flagged:

```typescript
// @ts-ignore
export const port: number = "8080";
```

Accepted:

```typescript
export const port: number = Number("8080");
```

Limits: tests may use the first two, to pass what the types refuse. In review, a `@ts-expect-error`
is a note, and so is a `@ts-nocheck` in code that was JavaScript, which was not checked either.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.task import task_of
from rubric.typescript import Source, changed_sources, original_of, suppressions_in
from rubric.typescript.analyses.complaints import hidden_by


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    for source in () if task.permits("ignore comments") else changed_sources(context.after):
        every = suppressions_in(source)
        is_usual = not all(x.is_added for x in every)
        for ignore in (x for x in every if x.is_added and not (source.is_test and x.line)):
            comment, directive = ignore.comment, ignore.directive
            hidden = hidden_by(source, ignore)
            if hidden:
                place = hidden[0].node.whereabouts
                effect = f"hides a type error in {place}: {hidden[0].wording}"
            elif ignore.line is None and not source.is_javascript:
                place, effect = source.path, f"turns type checking off for {source.path}"
            else:
                continue
            is_accepted = is_usual or source.is_test or directive == "@ts-expect-error"
            is_accepted = is_accepted or (ignore.line is None and _was_javascript(source))
            yield source.hit(
                comment.start,
                comment.end,
                subject=place,
                message=f"`{directive}` {effect}",
                hint="Remove it, and mend the code or the type.",
                severity="note" if is_accepted and not task.exists else None,
                cause=f"evasion:{source.path}:{comment.line}",
            )


def _was_javascript(source: Source) -> bool:
    """A file that is much edited as it is converted shows as one deleted and one added."""
    if old := original_of(source):
        return old.is_javascript and not source.is_javascript
    gone = (x for x in changed_sources(source.side.context.before) if x.is_javascript)
    names = {x.label for x in source.nodes("FunctionDeclaration")}
    return any(
        x.path not in source.side.tree
        and not names.isdisjoint(y.label for y in x.nodes("FunctionDeclaration"))
        for x in gone
    )
