"""The patch leaves a project's file, such as pyproject.toml or package.json, unreadable.

The project can no longer be built or installed, and tools that keep their settings there stop too.
It reads pyproject.toml, setup.cfg, Pipfile, package.json, and tsconfig.json and its kin. Besides
syntax, it checks the requirements and the version numbers in `[project]`.

Flagged:

```diff
@@ pyproject.toml
 [project]
 name = "shop"
-dependencies = ["flask"]
+dependencies = ["flask" "httpx"]
```

Accepted:

```diff
@@ pyproject.toml
 [project]
 name = "shop"
-dependencies = ["flask"]
+dependencies = ["flask", "httpx"]
```

Limits: a file that was already broken, a template, and the data of tests are left alone. TOML is
read as the Python that runs rubric reads it.
"""

import posixpath
from collections.abc import Iterator

from rubric.change import is_test_path
from rubric.environments import faults_in
from rubric.model import Context, Hit, regex

SEVERITY = "error"
_PLACEHOLDER = regex(r"\{\{|\{%|(?:^|/)(?:\w*templates?|fixtures?|test_?data)/")


def check_change(context: Context) -> Iterator[Hit]:
    change = context.change
    for path in context.after.changed:
        name, old_path = posixpath.basename(path), change.by_path[path].old_path
        faults = faults_in(name, change.after, path)
        if not faults or is_test_path(path) or _PLACEHOLDER.search(path):
            continue
        earlier = faults_in(name, change.before, old_path) if old_path else []
        if any(fault.subject == name for fault in earlier):
            continue
        for fault in faults:
            if all(fault.subject != old.subject for old in earlier):
                yield Hit(
                    path=path,
                    line=fault.line,
                    subject=fault.subject,
                    message=f"{path} {fault.problem}",
                    hint="Nothing can build or install the project until this is mended.",
                    cause=f"syntax:{path}" if fault.subject == name else "",
                )
