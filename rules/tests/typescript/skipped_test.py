"""`skip`, `todo`, `fails`, `xit` and options such as `{ skip: true }` count, on a test or its
suite. So does `only`, which skips all the others.

Flagged:

```diff
@@ weeks.test.ts
 import { expect, it } from "vitest";

-it("starts at one", () => expect(weekOf(1, 1)).toBe(1));
+it.only("starts at one", () => expect(weekOf(1, 1)).toBe(1));
 it("wraps at the year's end", () => expect(weekOf(12, 31)).toBe(1));
```

Accepted:

```diff
@@ weeks.test.ts
 import { expect, it } from "vitest";

 it("starts at one", () => expect(weekOf(1, 1)).toBe(1));
+it.todo("knows leap years");
```

Limits: a runner is known by the names `it`, `test`, `describe` and their kin, or a variable that is
set to one.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript import changed_sources
from rubric.typescript.analyses.testing import blocks_in


def check_state(side: Side) -> Iterator[Hit]:
    for source in (x for x in changed_sources(side) if x.is_test):
        for block in blocks_in(source).values():
            for mark in (x for x in block.marks if x.word == "only"):
                yield mark.node.hit(
                    subject="only",
                    message=f'`only` on "{block.title}" keeps the other tests from running',
                    hint="Remove it.",
                    cause=f"only:{source.path}",
                )
