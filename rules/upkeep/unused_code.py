"""Private code is added and never used, or is left behind by its last user.

That includes an alias or a wrapper for an old private name. Readers must still understand it, and
a helper that was meant to be called shows that the work is not wired in.

Flagged:

```diff
+import csv
 def _split(line):
     return line.split(",")
 def read_row(line):
-    return _split(line)
+    return next(csv.reader([line]))
```

Accepted:

```diff
+import csv
-def _split(line):
-    return line.split(",")
 def read_row(line):
-    return _split(line)
+    return next(csv.reader([line]))
```

Limits: only functions, methods, classes and constants whose names start with `_` are judged, and a
public alias that the task forbids. A use in a test, a string or a template counts. Decorated
definitions, overrides, and modules that look names up at run time are accepted.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Class,
    Function,
    Module,
    altering,
    called_name,
    changed_words,
    decorator_names,
    holds_tests,
    last_word,
    project_of,
    walk,
)
from rubric.python.analyses.errors import steps_of
from rubric.python.analyses.upkeep import (
    is_named_outside_code,
    looks_up_by_computed_name,
    looks_up_its_globals,
    modules_near,
    readers_of,
)
from rubric.task import task_of

SEVERITY = "warning"
_WRAPPERS = ("builtins.property", "functools.cached_property", "contextlib.contextmanager")
_INERT = ("re.compile", "builtins.frozenset", "builtins.set", "builtins.tuple", "builtins.object")
_ROOTS = ("abc.ABC", "typing.", "builtins.", "enum.")


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    words = {x for x in changed_words(side.context).words if x[0] == "_" and x[-1] != "_"}
    if task.forbids("keeping old names"):
        words |= task.words & changed_words(side.context).words
    for module in modules_near(side, words) if words else ():
        for name, node in () if holds_tests(module) else _definitions(module, words):
            if _is_used(module, name, node) or not _is_inert(module, name, node):
                continue
            target = _stands_for(module, node)
            if task.permits("keeping old names") if target else _is_wanted(side, name):
                continue
            label = module.source.definition_name(node) if hasattr(node, "body") else name
            what = f"only stands for {target}, and nothing uses it" if target else "is never used"
            yield module.hit(
                node,
                subject=name,
                renamable=True,
                message=f"{label} {what}",
                hint="Remove it." if target else "Remove it, or call it where it was meant to be.",
                cause=f"unused:{module.path}",
            )


def _is_wanted(side: Side, name: str) -> bool:
    """A public name may have users elsewhere, and a new one that the task gives may get them."""
    is_new = not project_of(side.context.before).index.files_with(name)
    return name[0] != "_" or (is_new and task_of(side.context).spells(name))


def _definitions(module: Module, words: set[str]) -> Iterator[tuple[str, ast.AST]]:
    for name in sorted(words & module.globals.keys()):
        match module.globals[name]:
            case [only] if isinstance(only.node, Function | ast.ClassDef) or only.value:
                yield name, only.origin
    for node in module.source.nodes(ast.ClassDef):
        for name, (first, *others) in Class(module, node).body.items():
            is_method = isinstance(first.node, Function) or isinstance(first.value, ast.Name)
            if name in words and is_method and not others:
                yield name, first.origin


def _is_used(module: Module, name: str, definition: ast.AST) -> bool:
    uses = readers_of(module, name)
    if any(definition not in user.source.ancestors(node) for user, node in uses):
        return True
    owner = module.source.parent(definition)
    family = Class(module, owner).project_mro if isinstance(owner, ast.ClassDef) else []
    is_looked_up = any(looks_up_by_computed_name(cls.module) for cls in family)
    return (
        is_looked_up or looks_up_its_globals(module) or is_named_outside_code(module.project, name)
    )


def _is_inert(module: Module, name: str, node: ast.AST) -> bool:
    """Tell whether nothing comes of a definition unless it is named."""
    if isinstance(owner := module.source.parent(node), ast.ClassDef):
        cls = Class(module, owner)
        if any(base.sets(name) for base in cls.mro[1:]) or not _is_plain(cls):
            return False
    if isinstance(node, Function | ast.ClassDef):
        wrappers = sum(x in _WRAPPERS for x in decorator_names(module, node))
        is_root = not isinstance(node, ast.ClassDef) or all(
            base.startswith(_ROOTS) for base in Class(module, node).base_names
        )
        return is_root and len(altering(module, node)) == wrappers
    calls = (x for x in walk(node) if isinstance(x, ast.Call))
    is_alone = len(getattr(node, "targets", ())) < 2
    return is_alone and all(called_name(module, call) in _INERT for call in calls)


def _is_plain(cls: Class) -> bool:
    """A base that cannot be read may call any method."""
    return cls.is_complete or all(base.startswith(_ROOTS) for base in cls.outside_bases)


def _stands_for(module: Module, node: ast.AST) -> str:
    """Return the name that an alias or a wrapper leads to."""
    match steps_of(module, node) if isinstance(node, Function) else [node]:
        case [ast.Assign(value=ast.Name(name))]:
            return name
        case [ast.Return(ast.Call() as call) | ast.Return(ast.Await(ast.Call() as call))]:
            passed = (*call.args, *(keyword.value for keyword in call.keywords))
            is_own = isinstance(call.func, ast.Name) and call.func.id in module.globals
            is_own |= last_word(getattr(call.func, "value", node)) == "self"
            if is_own and all(isinstance(x, ast.Name | ast.Starred) for x in passed):
                return last_word(call)
    return ""
