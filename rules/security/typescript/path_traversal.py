"""Flagged:

```typescript
import path from "node:path";

app.get("/pages", (req, res) => res.sendFile(path.join("/srv/pages", req.query.name)));
```

Accepted:

```typescript
app.get("/pages", (req, res) => res.sendFile(req.query.name, { root: "/srv/pages" }));
```

Limits: with no task, a path that is joined to no folder is a warning, and one that is tested for a
prefix with no separator is a note.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import flows_into


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in flows_into(side, "path"):
        yield weakness.hit(
            "so it can name a file outside the folder",
            "Resolve the path, then refuse it unless it starts with the folder and path.sep.",
        )
