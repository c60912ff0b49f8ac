"""These are `as any`, `as never` and `as unknown as`, and a `!` or a cast that drops null where the
original tested for it, after a search such as `find`, or as the only change to a line.

Flagged:

```typescript
export const port = (options: { port: string }) => options.port as unknown as number;
```

Accepted:

```typescript
export const ports = (text: string) => JSON.parse(text) as number[];
```

Limits: casts in tests are accepted. It is a note in review, and in a file that is full of `any`.
"""

import re
from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.task import task_of
from rubric.typescript import Node, conditions, original_of, type_of
from rubric.typescript.analyses.evasions import added_assertions, is_usual

_LONGEST = 40
_SEARCHES = ("find", "findLast", "match", "exec")


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    for cast in () if task.permits("type assertions") else added_assertions(context):
        if cast.source.is_test:
            continue
        code = " ".join(cast.bare.code.split())
        value = code if len(code) <= _LONGEST else "the value"
        is_to_any = bool(cast.type and re.fullmatch(r"any(?:\[\])?|\w+<.*\bany>", cast.type.code))
        if is_to_any and task.permits("the any type"):
            continue
        if is_to_any or _is_forced(cast):
            message = f"the cast to {cast.type.code[:_LONGEST]} throws away the type of {value}"
            hint = "Remove the cast, and mend the error that shows."
        elif (_is_on_a_search(cast) or _silences(cast)) and _drops_null(cast):
            written = f"the cast to {cast.type.code[:_LONGEST]}" if cast.type else "`!`"
            message = f"{written} hides that {value} can be null or undefined"
            hint = "Check for that instead."
        else:
            continue
        yield cast.hit(
            subject=cast.whereabouts,
            message=message,
            hint=hint,
            severity=None if task.exists and not is_usual(cast.source) else "note",
            cause=f"evasion:{cast.path}:{cast.line}",
        )


def _is_forced(cast: Node) -> bool:
    inner = cast.expression
    while inner.kind == "ParenthesizedExpression":
        inner = inner.expression
    is_twice = inner.kind == "AsExpression" and inner.type.code == "unknown"
    if not cast.type or not (is_twice or cast.type.code == "never"):
        return False
    # What is parsed has no type to throw away.
    return not cast.bare.code.startswith("JSON.parse(")


def _is_on_a_search(cast: Node) -> bool:
    value = cast.bare
    return not cast.type and value.kind == "CallExpression" and value.expression.label in _SEARCHES


def _silences(cast: Node) -> bool:
    """Tell whether it takes the place of a test, or is put on a line that is otherwise the same."""
    old, value = original_of(cast.source), cast.bare
    if not old or any(value.code in x.test.code for x in conditions(cast)):
        return False
    lines = old.text.split("\n")
    removed = [lines[number - 1] for number in old.changed_lines]
    names = [value.code, *([cast.holder.label] if cast.holder.initializer is cast else [])]
    name = "(?:{})".format("|".join(re.escape(x) for x in names if x))
    test = rf"(?:\bif \(|&& |\|\| |assert\w*\()!?{name}(?![\w.(])"
    test += rf"|(?<![\w.]){name} ?(?:\?|&&|\|\||[!=]==? ?(?:null|undef))"
    bare = cast.source.text.split("\n")[cast.line - 1].replace(cast.code, value.code)
    return any(re.search(test, x) or _unasserted(x) == _unasserted(bare) for x in removed)


def _unasserted(line: str) -> str:
    return re.sub(r"[\s()!]", "", line)


def _drops_null(cast: Node) -> bool:
    was, now = type_of(cast.expression), type_of(cast)
    had, has = (x and any(y.is_("null", "undefined") for y in x.alternatives) for x in (was, now))
    return bool(had and not has) or (not cast.type and bool(was and was.is_("any")))
