"""A named or default import, or a re-export, takes what its module does not export.

Flagged:

```typescript
import { readJson } from "node:fs/promises";
```

Accepted:

```typescript
import { readFile } from "node:fs/promises";
```

Limits: a module that computes its exports, or passes on those of one that cannot be read, may have
any name.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript import imports_in
from rubric.typescript.analyses.complaints import complaints


def check_state(side: Side) -> Iterator[Hit]:
    for complaint in complaints(side, "import"):
        node = complaint.node
        around = (x.specifier for x in imports_in(node.source) if x.node.end > node.end)
        module = next(around, node).text
        name = "default export" if node.holder.kind == "ImportClause" else node.code
        yield complaint.hit(
            subject=f"{module}.{node.code}",
            message=f"{module} has no {name} to import",
            hint=f"Import a name that {module} exports.",
            cause=f"missing:{node.path}:{node.line}:{node.code}",
        )
