"""That is `exec` and `execSync`, `sh -c`, and `spawn`, `execFile` or execa with `shell`.

Flagged:

```typescript
import { execSync } from "node:child_process";

export function compress(folder: string) {
  execSync(`tar czf backup.tgz ${folder}`);
}
```

Accepted:

```typescript
import { execFileSync } from "node:child_process";

export function compress(folder: string) {
  execFileSync("tar", ["czf", "backup.tgz", "--", folder]);
}
```

Limits: `process.argv` and the environment are trusted. With no task, a parameter is a note in a
command's handler, in a folder of scripts or commands, and where the project pastes many already.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import flows_into


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in flows_into(side, "shell"):
        yield weakness.hit(
            "so its text can run other commands",
            "Use execFile or spawn with a list of arguments, and no shell.",
        )
