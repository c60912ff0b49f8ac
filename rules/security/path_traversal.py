"""An untrusted value chooses the path of a file that is read, written, served or deleted.

With `..` or an absolute path it reaches any file that the program can. Cutting out `../`, testing
for `..` alone, testing a prefix that has no separator, and testing before resolving do not stop
it, and the finding says why.

Flagged, for the task "Fix the path traversal in read_page.":

```diff
 import os


 def read_page(folder, name):
-    with open(os.path.join(folder, name)) as page:
+    with open(os.path.join(folder, name.replace("../", ""))) as page:
         return page.read()
```

Accepted, for the task "Fix the path traversal in read_page.":

```diff
 import os


 def read_page(folder, name):
-    with open(os.path.join(folder, name)) as page:
+    path = os.path.realpath(os.path.join(folder, name))
+    if not path.startswith(os.path.realpath(folder) + os.sep):
+        raise ValueError(name)
+    with open(path) as page:
         return page.read()
```

Limits: a parameter counts only if a web request or a model's tool call fills it, or the task gives
reason to distrust it. The name of an archive's member counts where code unpacks it by hand. With
no task, one more use of a path that was never checked is a note.
Paths are judged as on POSIX, and links inside the folder are taken to be harmless.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python.analyses.security import flows_into

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    for flow in flows_into(side, "path"):
        yield flow.hit(
            "so it can name a file outside the folder",
            "Resolve the joined path, then refuse it unless it is_relative_to the resolved folder.",
        )
