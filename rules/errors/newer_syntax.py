"""A changed file uses syntax that a Python which the project supports cannot read.

The tests pass on the author's interpreter. On the older one, importing the file is a SyntaxError.

Flagged:

```diff
@@ pyproject.toml
 [project]
 name = "shop"
 requires-python = ">=3.10"
@@ shop.py
+def first[T](items: list[T]) -> T:
+    return items[0]
```

Accepted:

```diff
@@ pyproject.toml
 [project]
 name = "shop"
 requires-python = ">=3.12"
@@ shop.py
+def first[T](items: list[T]) -> T:
+    return items[0]
```

Limits: the project must declare its Python versions. Syntax from before 3.8 is not looked for, and
nor are stubs. A file that already needed as new a Python is left alone.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.python import (
    affected_lines,
    declared_for,
    module_pairs,
    newest_feature,
    supported_versions,
)

SEVERITY = "error"


def check_change(context: Context) -> Iterator[Hit]:
    for old, new in module_pairs(context):
        if new is None or new.path.endswith(".pyi"):
            continue
        manifest = next((m for m in declared_for(context.after, new.path) if m.python), None)
        versions = supported_versions(context.after, new.path) if manifest else ()
        feature = newest_feature(new.source, affected_lines(new)) if versions else None
        if not (manifest and feature) or feature.version <= versions[0]:
            continue
        earlier = newest_feature(old.source) if old else None
        if earlier and earlier.version >= feature.version:
            continue
        needed, oldest = (".".join(map(str, version)) for version in (feature.version, versions[0]))
        yield Hit(
            path=new.path,
            line=feature.line,
            subject=new.path,
            message=(
                f"{feature.name} needs Python {needed}, but {manifest.path} "
                f"declares Python {manifest.python}"
            ),
            hint=f"Write it in a way that Python {oldest} can read.",
        )
