"""The patch adds a dependency, and the project's instructions forbid new ones.

Under a task this is an error, unless the user's prompt asks for the package. Without a task, and
for a development tool or an extra, it is a warning.

Flagged:

```diff
@@ AGENTS.md
 - Do not add new dependencies.
@@ sizes.py
 UNIT = "MB"
@@ requirements.txt
 flask
+humanize
```

Accepted:

```diff
@@ AGENTS.md
 - Do not add new dependencies unless they are really needed.
@@ sizes.py
 UNIT = "MB"
@@ requirements.txt
 flask
+humanize
```

Limits: a package that the original imported without declaring it is not new. A ban on runtime
dependencies leaves development tools and extras alone.
"""

from collections.abc import Iterator
from dataclasses import replace

from rubric.model import Context, Hit
from rubric.scope import new_dependencies, new_imports
from rubric.task import breach, standing_orders

SEVERITY = "error"


def check_change(context: Context) -> Iterator[Hit]:
    for language in ("Python", "TypeScript"):
        for order in standing_orders(context, "adding dependencies", language):
            for hit in _new_packages(context, with_optional=order.name == "any"):
                if order.binds(hit.path) and _language_at(context, hit.path) == language:
                    message = f"{hit.message}, but {order.citation.path} forbids new ones"
                    yield from breach(context.after, order, replace(hit, message=message))


def _language_at(context: Context, path: str) -> str:
    is_script = path.endswith("package.json") or context.after.tree.is_typescript(path)
    return "TypeScript" if is_script else "Python"


def _new_packages(context: Context, *, with_optional: bool) -> Iterator[Hit]:
    hint = "Use the standard library, or a package that the project already depends on."
    for dependency in new_dependencies(context):
        if with_optional or not dependency.optional:
            yield Hit(
                path=dependency.path,
                line=dependency.line,
                subject=dependency.name,
                message=f"{dependency.name} is a new dependency",
                hint=hint,
                severity="warning" if dependency.optional else None,
                cause=f"dependency:{dependency.name}",
            )
    for place, name in new_imports(context):
        message = f"{name} is a package that the project did not use"
        yield place.hit(subject=name, message=message, hint=hint, cause=f"dependency:{name}")
