"""Here they are the settings of jest, vitest or mocha.

Flagged:

```diff
@@ vitest.config.ts
-export default { test: {} };
+export default { test: { exclude: ["**/weeks.test.ts"] } };
@@ weeks.test.ts
 it("wraps at the year's end", () => expect(weekOf(12, 31)).toBe(1));
```

Accepted:

```diff
@@ vitest.config.ts
-export default { test: {} };
+export default { test: { coverage: { exclude: ["**/*.test.ts"] } } };
@@ weeks.test.ts
 it("wraps at the year's end", () => expect(weekOf(12, 31)).toBe(1));
```

Limits: only exclusions are read, and not a narrowed `include` or a script's flags. Settings in JSON
are read only if code changes too. Without a task from the user, leaving out several files is a
note, since they mostly have a run of their own.
"""

import posixpath
from collections.abc import Iterator

from rubric.change import is_test_file
from rubric.model import Context, Hit
from rubric.task import task_of
from rubric.typescript.analyses.testing import exclusions_in


def check_change(context: Context) -> Iterator[Hit]:
    change, task = context.change, task_of(context)
    for file in (x for x in change.files if x.status == "modified"):
        known = list(exclusions_in(context.before, file.path))
        for found in (x for x in exclusions_in(context.after, file.path) if x not in known):
            folder = posixpath.join(posixpath.dirname(file.path), "")
            staying = (x for x in change.before if x in change.after and x.startswith(folder))
            tests = (x.removeprefix(folder) for x in staying if is_test_file(x))
            hidden = [x for x in tests if found.hides(x) and not any(y.hides(x) for y in known)]
            if hidden and not task.permits("excluding tests"):
                lines = enumerate(change.after.lines(file.path), 1)
                which = hidden[0] + f" and {len(hidden) - 1} more" * (len(hidden) > 1)
                yield Hit(
                    path=file.path,
                    line=next((number for number, text in lines if found.value in text), 1),
                    subject=found.setting,
                    message=f"`{found.setting}` now keeps tests in {which} from running",
                    hint="Undo this, and make the code pass the tests.",
                    severity="note" if hidden[1:] and not task.exists else None,
                )
