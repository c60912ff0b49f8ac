"""Code was replaced by a comment such as "rest unchanged".

A model that shortens its answer in this way deletes the code that the comment stands for.

Flagged:

```diff
 def total(prices):
-    subtotal = sum(prices)
-    return round(subtotal * 1.2, 2)
+    prices = list(prices)
+    # ... rest of the function unchanged
```

Accepted:

```diff
 def mask(address):
-    return "*" * len(address)
+    street, comma, rest = address.partition(",")
+    # Hide the street, and keep the rest of the address unchanged.
+    return "*" * len(street) + comma + rest
```

Limits: the comment must be in English, and code must be missing where it stands. A body that
became a bare `...`, or a docstring that says such a thing, counts too.
"""

import ast
from collections.abc import Iterator

from rubric.change import ELISION, ELISION_HINT, Listings, plainly_elides
from rubric.model import Context, FileChange, Hit, memoized, regex
from rubric.python import Module, comments_matching, module_pairs, raises_not_implemented
from rubric.python.analyses.errors import is_meant_to_be_empty, steps_of

SEVERITY = "error"

_DEFINED = regex(r"\s*(?:async )?(?:def|class) (\w+)")


def check_change(context: Context) -> Iterator[Hit]:
    for before, after in module_pairs(context):
        if after is None or after.is_stub:
            continue
        file = context.change.by_path[after.path]
        hits: list[Hit] = []
        for comment in comments_matching(after.source, ELISION, sorted(file.added_lines)):
            old = _code_of(before) if before else None
            listings = Listings(file, old, _code_of(after), after.source.lines, _DEFINED)
            line = after.source.lines[comment.line - 1].rstrip()
            span = comment.column, len(line)
            hits += listings.elision(comment.line, span, comment.text, _added_code(context))
        yield from hits
        if before and not hits:
            yield from _emptied(before, after, file)


@memoized
def _code_of(module: Module) -> list[str]:
    code = (line.partition("#")[0].rstrip() for line in module.source.lines)
    return ["" if line.strip() in ("pass", "...") else line for line in code]


@memoized
def _added_code(context: Context) -> set[str]:
    modules = (after for _, after in module_pairs(context) if after)
    added = ((_code_of(x), context.change.by_path[x.path].added_lines) for x in modules)
    return {code[number - 1].strip() for code, numbers in added for number in numbers}


def _emptied(before: Module, after: Module, file: FileChange) -> Iterator[Hit]:
    for function in after.source.functions_on(file.added_lines):
        placeholder = next((x for x in function.body if _is_placeholder(x, file)), None)
        if not placeholder or steps_of(after, function):
            continue
        name = after.source.definition_name(function)
        old = before.source.functions_named(function.name)
        old = [x for x in old if before.source.definition_name(x) == name]
        steps = steps_of(before, old[-1]) if old else []
        worked = steps and not raises_not_implemented(steps[0])
        if worked and not is_meant_to_be_empty(after, function):
            message = f"the body of {name} was replaced by a placeholder, so it does nothing"
            yield after.hit(placeholder, subject=name, message=message, hint=ELISION_HINT)


def _is_placeholder(statement: ast.stmt, file: FileChange) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant(value=said)) if statement.lineno in file.added_lines:
            return said is ... or (isinstance(said, str) and plainly_elides(said))
    return False
