"""Flagged:

```typescript
export function total(prices: number[] {
  return prices.reduce((sum, price) => sum + price, 0);
}
```

Accepted:

```typescript
export function total(prices: number[]) {
  return prices.reduce((sum, price) => sum + price, 0);
}
```

Limits: as in Python, a file that did not parse before the patch is listed as unchecked.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.typescript import Unparsed, changed_paths, project_of


def check_change(context: Context) -> Iterator[Hit]:
    before, after = project_of(context.before), project_of(context.after)
    for path in changed_paths(context.after):
        old_path = context.change.by_path[path].old_path or ""
        failure = after.parsed(path)
        if isinstance(failure, Unparsed) and not isinstance(before.parsed(old_path), Unparsed):
            yield Hit(
                path=path,
                line=failure.line,
                span=failure.span,
                subject=path,
                message=f"{path} does not parse: {failure.reason.removesuffix('.')}",
                hint="Nothing can import this file until the syntax is mended.",
                cause=f"syntax:{path}",
                forfeits=True,
            )
    for old_path in changed_paths(context.before):
        # A patch that only deletes code needs the compiler too.
        before.parsed(old_path)
