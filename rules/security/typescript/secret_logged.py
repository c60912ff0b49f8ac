"""Flagged:

```typescript
export function connect(apiKey: string) {
  console.log(`connecting with ${apiKey}`);
}
```

Accepted:

```typescript
export function connect(apiKey: string) {
  console.log("connecting", { hasKey: Boolean(apiKey) });
}
```

Limits: a secret is known by its name alone, and not by its type's fields. `console` is a log,
except in a folder of scripts or commands.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import secrets_in_logs


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in secrets_in_logs(side):
        yield weakness.hit(
            "so whoever reads the log can use it",
            "Log only that it is set, or mask it first.",
        )
