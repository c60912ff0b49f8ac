"""A call passes arguments that the function does not take, or leaves out one that it needs.

The call raises TypeError. Keywords are followed out of a `**options` dictionary, and through
`**kwargs` to the function that finally takes them. It is only a warning when the receiver is
unknown, and the call fits none of the project's methods of that name.

Flagged:

```python
import shutil


def publish(source, target):
    shutil.copytree(source, target, replace=True)
```

Accepted:

```python
import shutil


def publish(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True)
```

Limits: nothing is said of a function whose decorator may change its signature, of a call that an
override in a subclass would accept, or of a constructor that a metaclass makes, other than a plain
pydantic model's.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit, Related, Side
from rubric.python import is_written, last_word, start_type_check
from rubric.python.analyses.missing import BadCall, bad_calls, nearest_name, needs_newer

SEVERITY = "error"
_MOST_LISTED = 10


def prepare(context: Context) -> None:
    start_type_check(context)


def check_state(side: Side) -> Iterator[Hit]:
    for call in bad_calls(side):
        problem, argument, signature = call.fault
        message, hint = _wording(call)
        given = [keyword for keyword in call.node.keywords if keyword.arg == argument]
        related = [Related(x.path, x.line, f"{argument} is set") for x in filter(None, [call.key])]
        subject = f"{signature.name}.{argument or problem}"
        place = f"call:{call.module.path}:{call.node.lineno}"
        # A call that the patch left alone is told of with the API change that broke it.
        is_own = call.proven and is_written(call.module, call.node)
        yield call.module.hit(
            given[0] if given else call.node,
            subject=subject,
            message=message,
            hint=hint,
            related=tuple(related),
            severity=None if call.proven else "warning",
            cause=f"call:{subject}" if is_own else place,
            explains=(place,) if is_own else (),
        )


def _wording(call: BadCall) -> tuple[str, str]:
    problem, argument, signature = call.fault
    # A function may be defined under another name than the one that it is called by.
    is_function = signature.routine and not signature.routine.receiver
    node = call.relayed or call.node
    name = f"{(is_function and last_word(node)) or signature.name}()"
    if call.since:
        return needs_newer(call.module, f"the argument {argument} of {name}", call.since)
    match problem:
        case "missing":
            return f"{name} needs the argument {argument}", f"Pass a value for {argument}."
        case "twice":
            return f"{name} gets {argument} by position and by keyword", "Pass it once."
        case "positional-only":
            return f"{name} takes {argument} only by position", f"Leave out `{argument}=`."
        case "surplus":
            most = len(signature.positional)
            takes = f"{most} positional argument{'s' * (most != 1)}"
            given = len(node.args)
            return f"{name} takes {takes}, and is given {given}", _takes(signature.positional)
    close = nearest_name(argument, signature.keywords)
    hint = f"Did you mean {close}?" if close else _takes(signature.keywords)
    return f"{name} has no parameter {argument}", hint


def _takes(names: list[str]) -> str:
    listed = ", ".join(dict.fromkeys(names[:_MOST_LISTED]))
    more = " and more" if len(names) > _MOST_LISTED else ""
    return f"It takes {listed}{more}." if names else "Leave out the argument."
