"""Flagged:

```diff
@@ rows.ts
 function split(line: string) {
   return line.split(",");
 }
 export function readRow(line: string) {
-  return split(line);
+  return line.split(/[,;]/);
 }
```

Accepted:

```diff
@@ rows.ts
 function split(line: string) {
-  return line.split(",");
+  return line.split(/[,;]/);
 }
 export function readRow(line: string) {
   return split(line);
 }
```

Limits: private code is what a module does not export, and a class's `private` and `#` methods. A
name that starts with `_` is taken to be unused on purpose. A file that exports nothing is accepted,
since its names may be global.
"""

from collections import defaultdict
from collections.abc import Iterator

from rubric.change import role
from rubric.model import Hit, Side
from rubric.task import task_of
from rubric.typescript import (
    CALLS,
    STRINGS,
    Node,
    Source,
    changed_sources,
    definitions_of,
    project_of,
)

_INERT = ("Set", "Map", "WeakMap", "RegExp", "Symbol", "freeze")


def check_state(side: Side) -> Iterator[Hit]:
    for source in changed_sources(side):
        is_module = "export" in source.text and ".d." not in source.path
        if not is_module or role(side.context.change, source.path) != "code":
            continue
        spelled = _spellings(source)
        for found in definitions_of(source).values():
            name, node = found.name, found.nodes[0]
            is_judged = found.kind == "function" or (name and not found.owner)
            uses = (
                x
                for x in spelled[name]
                if found.owner or x.holder.name is not x or not x.holder.expression
            )
            if not is_judged or any(x.line not in found.lines for x in uses):
                continue
            if found.is_private and _is_inert(node, name) and not _is_wanted(side, node, name):
                yield node.hit(
                    subject=name,
                    renamable=True,
                    message=f"{found.qualified} is never used",
                    hint="Remove it, or call it where it was meant to be.",
                    cause=f"unused:{source.path}",
                )


def _spellings(source: Source) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for node in source.nodes("Identifier", "PrivateIdentifier", *STRINGS):
        found[node.text.removeprefix("#")].append(node)
    return found


def _is_inert(node: Node, name: str) -> bool:
    """Tell whether nothing comes of a definition unless it is named."""
    if name == "constructor" or node.kind == "ModuleDeclaration" or node.has("declare"):
        return False
    if node.has("override") or node.is_decorated:
        return False
    if not node.declaration_list:
        return True
    acts = node.walk(*CALLS, "AwaitExpression", into_functions=False)
    is_alone = len(node.declaration_list.declarations) == 1
    return is_alone and all(x.expression.label in _INERT for x in acts)


def _is_wanted(side: Side, node: Node, name: str) -> bool:
    """A test or a template may reach a private method, and a new name in the task may get users."""
    if node.parent is node.source.root:
        is_reachable = name.startswith("_")
    else:
        is_hidden = node.has("private") or (node.name and node.name.kind == "PrivateIdentifier")
        is_shared = len(project_of(side).index.files_with(name)) > 1
        is_reachable = not is_hidden or is_shared or "this[" in node.source.text
    if is_reachable:
        return True
    is_named = task_of(side.context).spells(name)
    return is_named and not project_of(side.context.before).index.files_with(name)
