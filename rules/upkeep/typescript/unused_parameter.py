"""Flagged:

```typescript
export function purge(files: Set<string>, dryRun = false) {
  files.clear();
}
```

Accepted:

```typescript
export function purge(files: Set<string>, dryRun = false) {
  if (!dryRun) files.clear();
}
```

Limits: a destructured option or prop counts too, unless it is named to keep it out of `...rest`.
Methods of object literals and of classes that extend or implement something are accepted, and so
are functions with a declared type, and a handler's `req` and `res`.
"""

import re
from collections.abc import Iterator
from itertools import islice

from rubric.model import Hit, Side
from rubric.task import task_of
from rubric.typescript import CALLS, CLASSES, FUNCTIONS, TAGS, Node, project_of, sources_with, uses
from rubric.typescript.analyses.upkeep import edited_functions

_FEW_FILES = 12
_BY_CUSTOM = ("", "this", "req", "res")
_CALLERS = (*CALLS, *TAGS)
_ONLY_NAME_IT = (
    *("ImportSpecifier", "ImportClause", "ExportSpecifier", "ExportAssignment", "BindingElement"),
    *("JsxClosingElement", "TypeQuery", "TypeReference"),
)
_WORK = (*CALLS, "BinaryExpression", "PropertyAccessExpression", "TemplateExpression", *_CALLERS)
_DISOWNED = r"\bNAME\b.*\b(?:ignored|unused|not used|deprecated|no effect)|no-?unused"


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    for function in edited_functions(side):
        unread = list(_unread(function)) if function.label else []
        if not unread or _is_stub(function) or _is_dictated(function):
            continue
        if (is_called := _is_only_called(function)) is None:
            continue
        for declared in unread:
            name, label = declared.label, function.definition_name
            if is_called or declared.initializer or declared.question_token or task.spells(name):
                around = function.source.text[
                    _statement_of(function).full_start : function.body.start
                ]
                is_owned = re.search(_DISOWNED.replace("NAME", re.escape(name)), around, re.I)
                yield declared.hit(
                    subject=name,
                    severity="warning" if task.exists or not is_owned else "note",
                    message=f"{label} accepts {name} and never reads it, "
                    "so giving it has no effect",
                    hint="Use it or remove it.",
                    cause=f"parameter:{function.path}:{label}",
                )


def _unread(function: Node) -> Iterator[Node]:
    for parameter in function.parameters:
        parts = parameter.name.elements if parameter.name.kind == "ObjectBindingPattern" else ()
        if parameter.modifiers or any(x.dot_dot_dot_token for x in (parameter, *parts)):
            continue
        for declared in parts or [parameter]:
            is_named = declared.label not in _BY_CUSTOM and not declared.label.startswith("_")
            if is_named and not uses(declared):
                yield declared


def _is_stub(function: Node) -> bool:
    """A function that does no work is a hook for others to fill, or is for `errors.stub`."""
    steps = function.body.statements if function.body.kind == "Block" else [function.body]
    return not any(any(x.walk(*_WORK)) for x in steps if x.kind != "ThrowStatement")


def _is_dictated(function: Node) -> bool:
    holder = function.holder if function.holder.initializer else function
    owner = holder.holder
    if (holder is not function and holder.type) or owner.kind == "ObjectLiteralExpression":
        return True
    if function.kind == "FunctionExpression" and holder is function:
        return True
    is_inherited = owner.heritage_clauses and not holder.has("private")
    is_decorated = holder.is_decorated or owner.is_decorated
    reads_all = any(x.text == "arguments" for x in function.body.walk("Identifier"))
    return bool(is_inherited) or is_decorated or reads_all or function.kind == "SetAccessor"


def _is_only_called(function: Node) -> bool | None:
    """Tell whether product code calls it. None if it is handed on, or shares its signature."""
    side, is_called = function.source.side, False
    owner = function.enclosing(*CLASSES) if function.kind == "Constructor" else None
    name = (owner or function).label
    is_local = function.enclosing(*FUNCTIONS) or _statement_of(function).has("private")
    if not is_local and len(project_of(side).index.files_with(name)) > _FEW_FILES:
        return None
    for source in [function.source] if is_local else islice(sources_with(side, name), _FEW_FILES):
        for node in () if source.is_test else source.nodes("Identifier", "PrivateIdentifier"):
            if node.text != name or node.holder in (function, function.holder, owner):
                continue
            used = node.holder if node.holder.name is node and node.holder.expression else node
            if used.holder.kind in _CALLERS and used not in used.holder.arguments:
                is_called = True
            elif not (used.holder.kind in _ONLY_NAME_IT or _is_exported_by(used.holder)):
                return None
    return is_called


def _is_exported_by(node: Node) -> bool:
    assignment = node.enclosing("ExpressionStatement")
    is_listed = node.kind == "ShorthandPropertyAssignment"
    return is_listed and bool(assignment and assignment.code.startswith("module.exports"))


def _statement_of(function: Node) -> Node:
    return function if function.name else function.enclosing("VariableStatement") or function
