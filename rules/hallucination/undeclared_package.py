"""An import names a package that is installed here, but that the project does not declare.

It works in this environment and fails in a fresh one. It is only a note in a test or an example,
or when a declared dependency brings the package along, as the environment or the lock file shows.

Flagged:

```diff
@@ pyproject.toml
 [project]
 name = "shop"
 dependencies = []
@@ shop.py
+import yaml
```

Accepted:

```diff
@@ pyproject.toml
 [project]
 name = "shop"
 dependencies = ["PyYAML"]
@@ shop.py
+import yaml
```

Limits: nothing is said of a project that has no file of dependencies, or computes them, or of a
package that the original already imports.
"""

from collections.abc import Iterator

from rubric.environments import environment_of, is_resolved
from rubric.model import Hit, Side
from rubric.python import (
    brought_by,
    declared_for,
    declares_dependencies,
    dependencies_of,
    installed_providers,
    is_imported,
    is_installed,
    projects_in,
)
from rubric.python.analyses.missing import checked_modules, is_optional, touched_imports

SEVERITY = "warning"
_BESIDE_THE_PRODUCT = ("examples/", "docs/", "benchmarks/")


def check_state(side: Side) -> Iterator[Hit]:
    context = side.context
    for module in checked_modules(side):
        for item in touched_imports(module):
            if item.level or not is_installed(module, item.top):
                continue
            complete = all(manifest.complete for manifest in declared_for(side, module.path))
            if not complete or not declares_dependencies(module):
                break
            providers = installed_providers(environment_of(context), item.top)
            declared = {*(x.name for x in dependencies_of(module)), *projects_in(side)}
            if not providers or any(provider.name in declared for provider in providers):
                continue
            if is_optional(module, item, item.top):
                continue
            if is_imported(context.before, item.top):
                continue
            name, carrier = providers[0].name, brought_by(module, providers[0])
            reason = f"only because {carrier} needs it" if carrier else "but is not declared"
            is_brought = carrier or is_resolved(side, module.path, name)
            # Tests, examples and build scripts get their tools from whoever runs them.
            is_tooling = module.is_test or module.path.endswith(("setup.py", "noxfile.py"))
            is_tooling = is_tooling or module.path.startswith(_BESIDE_THE_PRODUCT)
            yield module.hit(
                item.statement,
                subject=item.top,
                message=f"{item.top} is installed here {reason}",
                hint=f"Add {name} to the project's dependencies.",
                severity="note" if is_brought or is_tooling else None,
                cause=f"undeclared:{item.top}:{bool(is_tooling)}",
            )
