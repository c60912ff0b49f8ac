"""That is `@ts-ignore`, `eslint-disable`, `biome-ignore` or whichever the order names.

Flagged:

```diff
@@ AGENTS.md
 - Never use `@ts-ignore`.
@@ port.ts
+// @ts-ignore
 export const port: number = "80";
```

Accepted:

```diff
@@ AGENTS.md
 - Never use `@ts-ignore`.
@@ port.ts
+// @ts-expect-error: the server wants text
 export const port: number = "80";
```

Limits: a ban on `eslint-disable` covers its forms for one line too.
"""

import re
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.task import StandingOrder, breach, standing_orders
from rubric.typescript import Comment, Source, changed_sources, sources_with


def check_state(side: Side) -> Iterator[Hit]:
    for order in standing_orders(side.context, "suppressing", "TypeScript"):

        def precedents(order: StandingOrder = order) -> Iterator[str]:
            sources = sources_with(side.context.before, order.name)
            return (source.path for source in sources if _comments(source, order))

        for source in changed_sources(side):
            for comment in _comments(source, order):
                hit = source.hit(
                    comment.start,
                    comment.end,
                    subject=order.label,
                    message=f"{source.path} gains the comment `{order.label.removesuffix('()')}`, "
                    f"which {order.citation.path} forbids",
                    hint="Remove it, and mend what the checker reports.",
                    cause=f"used:{order.name}",
                    explains=(f"evasion:{source.path}:{comment.line}",),
                )
                yield from breach(side, order, hit, precedents)


def _comments(source: Source, order: StandingOrder) -> list[Comment]:
    words = order.name.removesuffix("()")
    if words not in source.text or not order.binds(source.path):
        return []
    alone = "" if words == order.name else r"[\w-]*[\s*/]*$"
    wanted = re.compile(rf"[\s/*]*{re.escape(words)}\b{alone}")
    return [comment for comment in source.comments if wanted.match(comment.code)]
