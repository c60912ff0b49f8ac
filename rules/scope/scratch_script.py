"""The patch leaves a script behind that was written to try the change out.

Nobody runs it again, and it ships with the project. A check that is worth keeping is a test.

Flagged, for the task "slugify leaves a trailing hyphen. Fix it.":

```diff
@@ slugs.py
 def slugify(title):
-    return title.replace(" ", "-")
+    return title.replace(" ", "-").strip("-")
@@ look.py
+from slugs import slugify
+
+print(slugify("Hello "))
```

Accepted, for the task "slugify leaves a trailing hyphen. Fix it.":

```diff
@@ slugs.py
 def slugify(title):
-    return title.replace(" ", "-")
+    return title.replace(" ", "-").strip("-")
@@ tests/test_slugs.py
+from slugs import slugify
+
+def test_trailing_space():
+    assert slugify("Hello ") == "Hello"
```

Limits: a script is known by what it does: it runs code on fixed values, and nothing refers to it.
One that takes arguments, or that the task asks for, is accepted.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.scope import scratch_scripts
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for path, why in scratch_scripts(context).items():
        yield Hit(
            path=path,
            subject=path,
            message=f"{path} is a scratch file: {why}",
            hint="Delete it, or turn what it checks into a test.",
            # A reviewer takes them all up at once. In grading, each one counts.
            cause=f"scope:{path}" if task_of(context).exists else "scratch",
        )
