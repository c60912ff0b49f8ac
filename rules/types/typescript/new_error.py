"""The errors are the compiler's, under the stricter of the project's settings before and after the
patch, and under `strict` if the task asks for that. In review it is a note if the project never
runs the compiler, or the file had errors already. Plain JavaScript, and tests that the project does
not check, get only the errors that crash.

Flagged:

```typescript
export function total(prices: number[]): number {
  return prices.join("+");
}
```

Accepted:

```typescript
export function total(prices: number[]): number {
  return prices.reduce((sum, price) => sum + price, 0);
}
```

Limits: errors that may follow from a package that is not installed, or that the project's older
compiler would not give, are left out. Declaration files are not checked.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript import CALLS, Node, changed_sources, config_for
from rubric.typescript.analyses.complaints import complaints

_HINTS = {
    (2531, 2532, 2533, 18046, 18047, 18048, 18049): "Handle the other case, or narrow the type.",
    (2345, 2769): "Convert or check the value before passing it.",
    (2355, 2366, 7030): "Return a value on every path, or allow undefined in the type.",
    (6133, 6192, 6196): "Remove it: the project's settings refuse unused names.",
    (7005, 7006, 7031, 7034): "Give it a type.",
    (2588,): "Declare it with `let`.",
    (1308,): "Make the function async.",
}


def check_state(side: Side) -> Iterator[Hit]:
    configs = () if side.is_original else (config_for(side, x.path) for x in changed_sources(side))
    for path in sorted({path for config in configs if config for path in config.unreadable}):
        reason = "it is not JSON, so types were not checked under its settings"
        side.cannot_check(path, reason, blocking=False)
    for complaint in complaints(side, "type"):
        node, code = complaint.node, complaint.error.code
        hints = (hint for codes, hint in _HINTS.items() if code in codes)
        call = node.enclosing(*CALLS)
        is_left_alone = call and not node.source.is_written(call)
        cause = f"call:{node.path}:{call.line}" if call and is_left_alone else _if_left(node)
        yield complaint.hit(
            subject=f"TS{code}",
            message=f"in {node.whereabouts}: {complaint.wording}",
            hint=next(hints, "Make the value and its type agree."),
            # A missing `await` is told of by `async.never-awaited`, where that sees it.
            cause=cause or f"call:{node.path}:{node.line}" * ("Promise<" in complaint.wording),
        )


def _if_left(node: Node) -> str:
    """A line that the patch left alone is told of with the API change that broke it."""
    return "" if node.source.is_written(node) else f"type:{node.path}:{node.line}"
