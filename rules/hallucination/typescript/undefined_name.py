"""The line throws a ReferenceError, or does not compile.

Flagged:

```javascript
export const settings = path.join("etc", "shop.json");
```

Accepted:

```javascript
import path from "node:path";

export const settings = path.join("etc", "shop.json");
```

Limits: unless the project checks the file and its packages are installed, a name may come from a
test runner, a bundler or a page. In a script with no imports or exports, only a name that the file
had, or has in another scope, is reported.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.complaints import complaints


def check_state(side: Side) -> Iterator[Hit]:
    for complaint in complaints(side, "name"):
        name = complaint.node.code
        yield complaint.hit(
            subject=name,
            message=f"{name} is not defined",
            hint=f"Import or define {name}.",
            cause=f"undefined:{complaint.node.path}:{name}",
        )
