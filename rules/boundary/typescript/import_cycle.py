"""As it loads, a module reads a class or a constant of one that has not run yet.

In CommonJS it may also keep what `require` gave too early. Imports used only as types are erased.

Flagged:

```diff
@@ dog.ts
 import { Animal } from "./animal";
 export class Dog extends Animal {}
@@ animal.ts
+import { Dog } from "./dog";
 export class Animal {
+  isDog() { return this instanceof Dog; }
 }
```

Accepted:

```diff
@@ dog.ts
 import { Animal } from "./animal";
 export class Dog extends Animal {}
@@ animal.ts
+import { Dog } from "./dog";
 export class Animal {
+  chase(dog: Dog) { return dog; }
 }
```

Limits: constructors, and functions of other modules, are not followed. Nor is decorator metadata.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit, Related
from rubric.typescript import binding
from rubric.typescript.analyses.loading import new_failures


def check_change(context: Context) -> Iterator[Hit]:
    for need, owner, route, entry, is_avoidable in new_failures(context):
        first = next((n for n, x in enumerate(route) if x.node.path in (owner, need.path)), 0)
        imported = binding(need.node) or need.node
        is_older = not imported.source.is_written(imported)
        steps = [*route[first:], need if is_older else need._replace(node=imported)]
        place = max(steps, key=lambda x: x.node.source.is_written(x.node))
        modules = " -> ".join((*(x.node.path for x in steps), need.path))
        wanted = "its exports" if need.name in ("*", "default") else need.name
        yield place.node.hit(
            subject=place.node.path,
            message=f"importing {entry} fails in the cycle {modules}: "
            f"{need.node.path} needs {wanted} before {owner} has run",
            hint="Move shared code to a new module, or use `import type` if only a type is needed.",
            severity="warning" if is_avoidable else None,
            related=tuple(
                Related(x.node.path, x.node.line, f"needs {wanted if x.name else x.path}")
                for x in steps
                if x is not place
            ),
        )
