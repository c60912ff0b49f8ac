"""Code that runs uses a name from `import type`, or an interface, and neither exists by then.

Flagged:

```typescript
import type { EventEmitter } from "node:events";

export const bus = new EventEmitter();
```

Accepted:

```typescript
import { EventEmitter } from "node:events";

export const bus = new EventEmitter();
```

Limits: nothing is said of a name that is also a global, such as `Request`.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript import binding
from rubric.typescript.analyses.complaints import complaints


def check_state(side: Side) -> Iterator[Hit]:
    for complaint in complaints(side, "type-only"):
        node, name = complaint.node, complaint.node.code
        if binding(node):
            yield complaint.hit(
                subject=name,
                message=f"{name} is used at run time, but is only a type here",
                hint="Import it without `type`, or use a value that exists at run time.",
                cause=f"undefined:{node.path}:{name}",
            )
