"""The specifier may be relative, an alias, one of Node's modules, or a subpath that a package's
`exports` do not list.

Flagged:

```typescript
import { readJson } from "node:fs/json";
```

Accepted:

```typescript
import { readFile } from "node:fs/promises";
```

Limits: a file is taken to exist if it is built, generated or ignored by git, or if the original
imports it without holding it. A missing image or style sheet is a warning.
"""

import posixpath
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.dependencies import missing_modules

_ASSETS = (".css", ".scss", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".woff2", ".mp3")


def check_state(side: Side) -> Iterator[Hit]:
    for specifier, similar in missing_modules(side):
        name = specifier.text
        yield specifier.hit(
            subject=name,
            message=f"there is no module {name}",
            hint=f"Did you mean {similar}?" if similar else "Import a module that exists.",
            severity="warning" if posixpath.splitext(name)[1] in _ASSETS else None,
            cause=f"missing:{specifier.path}:{specifier.line}:{name}",
        )
