"""Flagged:

```typescript
import { Agent } from "node:https";

export const agent = new Agent({ rejectUnauthorized: false });
```

Accepted:

```typescript
import { Agent } from "node:https";

export const agent = new Agent({ ca: process.env.COMPANY_CA });
```

Limits: it reads `rejectUnauthorized`, `strictSSL`, `checkServerIdentity` and
`NODE_TLS_REJECT_UNAUTHORIZED`, whatever client they go to.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import unchecked_connections


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in unchecked_connections(side):
        yield weakness.hit(
            "so anyone on the network path can pose as the server",
            "Keep the check on, and give the client the certificate of the authority to trust.",
        )
