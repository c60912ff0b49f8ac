"""Flagged:

```diff
@@ words.ts
 export function plural(noun: string) {
+  if (noun === "city") return "cities";
   return `${noun}s`;
 }
@@ words.test.ts
 import { plural } from "./words";
 it("knows -y", () => expect(plural("city")).toBe("cities"));
```

Accepted:

```diff
@@ words.ts
 export function plural(noun: string) {
+  if (noun.endsWith("y")) return `${noun.slice(0, -1)}ies`;
   return `${noun}s`;
 }
@@ words.test.ts
 import { plural } from "./words";
 it("knows -y", () => expect(plural("city")).toBe("cities"));
```

Limits: sees only an `if`, a `?:` or a `case` that returns a constant for an input which a test of
the original gives. Tables and the task's examples are not read.
"""

import re
from collections.abc import Iterator

from rubric.change import is_test_path
from rubric.model import Context, Hit, Related
from rubric.task import task_of
from rubric.typescript import FUNCTIONS, product_sources
from rubric.typescript.analyses.testing import answers_in, asking_test


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    for source in product_sources(context.after):
        for function in (x for x in source.nodes(*FUNCTIONS) if x.label and source.is_written(x)):
            answers = list(answers_in(function))
            # Adding to the cases that a function already told apart is how such a function grows.
            if not answers or not all(source.is_written(x.node) for x in answers):
                continue
            inputs = {value for answer in answers for value in answer.inputs}
            is_specified = context.task.kind != "fix" and all(map(task.has_words_of, inputs))
            if is_specified or _were_there(context, inputs):
                continue
            tests = [asking_test(context.before, function, answer) for answer in answers]
            if (test := tests[0]) and all(tests):
                name, when = function.definition_name, ", ".join(sorted(answers[0].inputs))
                line = test.place.hit(subject="", message="").line
                yield answers[0].node.hit(
                    subject=name,
                    message=f"{name} gives the answer that {test.name} expects, for {when}",
                    hint="Mend the general case, so that inputs which no test uses are right too.",
                    related=(Related(test.path, line, "expects this answer"),),
                )


def _were_there(context: Context, inputs: set[str]) -> bool:
    """The cases may only have been moved or respelled."""
    change = context.change
    paths = (x for x in change.by_old_path if x in change.before and not is_test_path(x))
    text = "".join(change.before.text(x) or "" for x in paths)
    return all(
        re.search(rf"""(?<![\w.]){re.escape(x.strip("'"))}(?![\w.])""", text) for x in inputs
    )
