"""An import names a package that is neither installed nor declared.

The import fails, and whoever then installs the name gets whatever someone has published under it.
It is an error when the environment holds every declared dependency. Otherwise the package may come
with one of those, and it is a warning. So it is in code that the project treats as optional.

Flagged:

```python
from safe_path_tools import confine
```

Accepted:

```python
try:
    import fast_json_parser
except ImportError:
    fast_json_parser = None
```

Limits: what the original already imports counts as known. Each new use of a package that cannot
be read, such as one that is declared but not installed, is listed as unchecked. No package index is
consulted. In review it is a warning in examples, docs and a noxfile.
"""

import ast
import sys
from collections.abc import Iterator

from rubric.environments import environment_of
from rubric.model import Hit, Side, regex
from rubric.python import (
    IMPORT_NAMES,
    absent_provider,
    declares_dependencies,
    distribution_of,
    dotted,
    holds_every_dependency,
    submodules,
    was_always_absent,
)
from rubric.python.analyses.missing import (
    Miss,
    checked_modules,
    import_misses,
    is_loaded_on_demand,
    is_tried,
    nearest_name,
    unread_modules,
)
from rubric.task import task_of

SEVERITY = "error"
# Examples and task runners have environments of their own.
_RUNS_ELSEWHERE = regex(r"(?:^|/)(?:docs?/|examples?/|(?:noxfile|fabfile|dodo)\.py$)")


def check_state(side: Side) -> Iterator[Hit]:
    context = side.context
    environment = environment_of(context)
    reported = set()
    for miss in import_misses(side, "package"):
        module, top = miss.module, miss.dotted.partition(".")[0]
        if absent_provider(module, top) or any(
            was_always_absent(context, name) for name in _installed_together(miss.dotted)
        ):
            continue
        if environment or declares_dependencies(module) or not distribution_of(top):
            reported.add((module, miss.dotted))
            state = "neither installed nor declared" if environment else "not declared"
            yield miss.hit(
                f"{miss.dotted} is {state}, and is not in the standard library",
                _hint(miss),
                severity="error" if _is_proven(miss) else "warning",
                cause=f"package:{module.path}:{miss.dotted}",
            )
    for module in () if side.is_original else checked_modules(side):
        for name, why in unread_modules(module):
            if (module, name) not in reported:
                reason = f"{why}, so names from {name} were not checked"
                side.cannot_check(module.path, reason, blocking=False)


def _installed_together(name: str) -> tuple[str, ...]:
    """Whoever has `pymongo` has `bson`."""
    return (name, *IMPORT_NAMES.get(distribution_of(name) or "", ()))


def _is_proven(miss: Miss) -> bool:
    module, source = miss.module, miss.module.source
    extends_path = any(dotted(x) == "sys.path" for x in source.named(["path"], ast.Attribute))
    if extends_path or _neighbour(miss) or not holds_every_dependency(module):
        return False
    if _RUNS_ELSEWHERE.search(module.path) and not task_of(module.project.context).exists:
        return False
    if None in submodules(module.project).values():
        return False
    # Optional features import in a function, or in a module that is named for their package.
    # Tests get their tools from whoever runs them.
    is_named_so = f"_{miss.name}_" in f"_{module.name.replace('.', '_')}_"
    is_aside = module.is_test or source.enclosing_function(miss.node) or is_named_so
    if is_aside and distribution_of(miss.dotted):
        return False
    return not is_loaded_on_demand(module) and not is_tried(module.project.side, miss.dotted)


def _neighbour(miss: Miss) -> str | None:
    """Return the full name of a module of this name in one of the importer's own packages."""
    project = miss.module.project
    levels = range(1, miss.module.path.count("/") + 1)
    paths = (project.imported_by(miss.module, miss.dotted, level) for level in levels)
    others = (x for x in paths if x and x.endswith(".py") and x != miss.module.path)
    return next(map(project.layout.module_name, others), None)


def _hint(miss: Miss) -> str:
    if neighbour := _neighbour(miss):
        return f"Did you mean {neighbour}?"
    if distribution := distribution_of(miss.dotted):
        return f"Declare and install {distribution}, or do without it."
    if tops := IMPORT_NAMES.get(miss.name.lower().replace("_", "-")):
        return f"That distribution is imported as {tops[0]}."
    project = miss.module.project
    own = (project.layout.module_name(path).split(".")[0] for path in project.layout.python_paths)
    known = (top for tops in IMPORT_NAMES.values() for top in tops)
    if similar := nearest_name(miss.name, {*sys.stdlib_module_names, *known, *own}):
        return f"Did you mean {similar}?"
    return "Check that the package exists before you declare or install it."
