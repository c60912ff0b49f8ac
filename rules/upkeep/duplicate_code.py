"""A new function or block repeats one that the project or the patch already has.

The next fix will reach one of the two. The names of variables and parameters make no difference.

Flagged:

```diff
 def slugify(text):
     words = text.strip().lower().split()
     return "-".join(words)[:60] or "untitled"
+def file_stem(title):
+    parts = title.strip().lower().split()
+    return "-".join(parts)[:60] or "untitled"
```

Accepted:

```diff
 def slugify(text):
     words = text.strip().lower().split()
     return "-".join(words)[:60] or "untitled"
+def file_stem(title):
+    return slugify(title)
```

Limits: literals and the names of what is called must be the same. A block needs six statements. In
review, a block, a one-liner and a method of another class are notes. Moved code, small methods of
different classes, code in another package or script, migrations and tests are accepted.
"""

from collections.abc import Iterator

from rubric.change import copies_in
from rubric.model import Context, Hit
from rubric.python.analyses.upkeep import PythonSharing
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for copy in copies_in(PythonSharing(context.after)):
        yield copy.hit(has_task=task_of(context).exists)
