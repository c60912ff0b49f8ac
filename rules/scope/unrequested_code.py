"""The patch adds a class, a module or a public function that nobody asked for.

New code has to be reviewed, tested and kept. A small fix that arrives inside new classes hides the
line that matters.

Flagged, for the task "page_count drops the last page. Fix it.":

```diff
+class Paginator:
+    def count(self, total, size):
+        return -(-total // size)
+
 def page_count(total, size):
-    return total // size
+    return Paginator().count(total, size)
```

Accepted, for the task "page_count drops the last page. Fix it.":

```diff
+def _divide_up(total, size):
+    return -(-total // size)
+
 def page_count(total, size):
-    return total // size
+    return _divide_up(total, size)
```

Limits: helpers that the answer calls, exceptions, overrides and subclasses of existing classes are
accepted, as is anything that serves a feature or starts a project. It needs a task. Against the
author's own description, only what no product code uses, and no docs describe, is reported.
"""

from collections.abc import Iterator

from rubric.change import by_file, edits_of, named
from rubric.model import Context, Hit
from rubric.scope import sorted_edits
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    found = sorted_edits(context)
    for path, edits in by_file(found.abstractions).items():
        yield edits[0].hit(
            subject=edits[0].label,
            message=f"the fix is wrapped in {named(edits)}, which the task did not ask for",
            hint="Make the fix in the existing code, with no new class.",
            cause=f"scope-classes:{path}",
        )
    is_graded = task_of(context).exists
    why = "the task neither asks for nor needs" if is_graded else "no product code uses"
    every = by_file(edits_of(context))
    for path, unused in by_file(found.unused).items():
        definitions = {edit for edit in every[path] if edit.name}
        is_whole_module = unused[0].file.status == "added" and definitions <= set(unused)
        public = [
            edit
            for edit in unused
            if edit.kind == "class" or (edit.kind == "function" and not edit.sides[0].is_private)
        ]
        if shown := unused if is_whole_module else public:
            what = f"the module {path}" if is_whole_module else named(shown)
            yield (public or shown)[0].hit(
                subject=path if is_whole_module else shown[0].label,
                message=f"the patch adds {what}, which {why}",
                hint="Leave it out, or propose it in a patch of its own.",
                cause=f"scope-new:{path}",
            )
