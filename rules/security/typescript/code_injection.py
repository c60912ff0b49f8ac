"""That is `eval`, `Function` and node:vm.

Flagged:

```typescript
export function parseLimits(text: string) {
  return eval(`(${text})`);
}
```

Accepted:

```typescript
export function parseLimits(text: string) {
  return JSON.parse(text);
}
```

Limits: a parameter may go whole to node:vm, as in an interpreter. Template engines are not known.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import flows_into


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in flows_into(side, "code"):
        yield weakness.hit(
            "so its text runs as code",
            "Parse the value with JSON.parse, or look it up in a table.",
        )
