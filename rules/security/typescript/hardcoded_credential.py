"""Flagged:

```typescript
export const smtpPassword = process.env.SMTP_PASSWORD ?? "Otter4-Lantern19";
```

Accepted:

```typescript
export const smtpPassword = process.env.SMTP_PASSWORD;
```

Limits: a template with a value in it is not read, nor is a JSON file.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import credentials_in


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in credentials_in(side):
        yield weakness.hit(
            "which everyone who can read the source can use",
            "Read it from the environment or a secret store, and revoke this one.",
        )
