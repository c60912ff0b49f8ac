"""A request is that of express, fastify, koa, hono, Next.js, NestJS, node:http or the Fetch API. A
tagged template binds its values, and is safe.

Flagged:

```typescript
export function findMember(pool: Pool, email: string) {
  return pool.query(`SELECT id FROM members WHERE email = '${email}'`);
}
```

Accepted:

```typescript
export function findMember(pool: Pool, email: string) {
  return pool.query("SELECT id FROM members WHERE email = $1", [email]);
}
```

Limits: a driver is known by its method's name, and by the text or the receiver's name. A parameter
whose type is a number, an enum or some literals is clean. A value is not followed through `this`,
middleware or a library that rubric does not know. A validator that cannot be read is trusted.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import flows_into


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in flows_into(side, "sql"):
        yield weakness.hit(
            "so its text can change the query",
            "Bind values as parameters, and take table and column names from a fixed list.",
        )
