"""Flagged:

```typescript
app.get("/preview", async (req, res) => res.json(await fetch(req.query.url)));
```

Accepted:

```typescript
app.get("/preview", async (req, res) => res.json(await fetch(`${FEEDS}/${req.query.name}`)));
```

Limits: only a server's code is judged. A permission check before the fetch is not seen.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import flows_into


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in flows_into(side, "url"):
        yield weakness.hit(
            "so a caller can make the server fetch an internal address",
            "Allow only listed hosts, or resolve the host and refuse private addresses.",
        )
    for weakness in flows_into(side, "redirect"):
        yield weakness.hit(
            "so a link to this site can lead to any other",
            "Redirect only to a URL with no host, or with one from a fixed list.",
        )
