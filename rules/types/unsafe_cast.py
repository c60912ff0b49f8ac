"""A new `cast` tells the type checker something that is known to be untrue.

A cast converts nothing at run time. One that drops None, names an unrelated builtin type or
turns a known type into Any only moves the failure to where the value is used.

Flagged:

```python
from typing import cast


def port(options: dict[str, str]) -> int:
    return cast(int, options["port"])
```

Accepted:

```python
import json
from typing import cast


def ports(text: str) -> list[int]:
    return cast(list[int], json.loads(text))
```

Limits: casts of Any or `object`, casts to a subclass, and casts in tests or in functions with no
annotation are accepted. So is dropping None from an attribute, unless that replaces a test. In
review it is a note, if the project has checks of its own.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.python import (
    Module,
    affected_lines,
    changed_modules,
    last_word,
    module_edits,
    place_of,
    qualified_name,
    start_type_check,
    type_check,
)
from rubric.python.analyses.types import weight_of_evasion

SEVERITY = "warning"
_WORDING = {
    "any": ("throws away the type of {value}", "Remove the cast, and mend the error that shows."),
    "none": ("hides that {value} can be None", "Check for None instead."),
    "unrelated": ("does not make {value} of that type", "Convert the value instead."),
}


def prepare(context: Context) -> None:
    start_type_check(context)


def check_change(context: Context) -> Iterator[Hit]:
    edits = [x for x in module_edits(context) if not x.after.is_test]
    new = [(x.after, call) for x in edits for call in _casts(x.after)]
    old = (x for module in changed_modules(context.before) for x in _casts(module)) if new else ()
    kept = Counter(map(ast.dump, old))
    for module, call in sorted(new, key=lambda entry: _is_added(context, *entry)):
        kept[ast.dump(call)] -= 1
        if kept[ast.dump(call)] >= 0 or not _is_added(context, module, call):
            continue
        fault = type_check(context).casts.get(place_of(module, call))
        if fault and (fault != "none" or _may_be_none(context, module, call.args[1])):
            claimed, value = map(ast.unparse, call.args)
            effect, hint = _WORDING[fault]
            message = f"the cast to {claimed} {effect.format(value=value)}"
            subject = module.source.definition_name(call) or module.name
            yield module.hit(
                call,
                subject=subject,
                message=message,
                hint=hint,
                severity=weight_of_evasion(module),
            )


def _casts(module: Module) -> list[ast.Call]:
    """Return those of the edited definitions. The others are the same on both sides."""
    source = module.source
    names = source.with_aliases(["cast"])
    calls = (x for x in source.nodes_on(affected_lines(module), ast.Call) if last_word(x) in names)
    return [x for x in calls if len(x.args) == 2 and qualified_name(module, x) == "typing.cast"]


def _may_be_none(context: Context, module: Module, value: ast.expr) -> bool:
    """An attribute is often known to be set by now, unless the original had to test it."""
    if not isinstance(value, ast.Attribute):
        return True
    file = context.change.by_path[module.path]
    old = context.change.before.lines(file.old_path or "")
    test = re.compile(rf"\b(?:if|assert|or|and)\b.*\.{value.attr}\b")
    return any(test.search(old[line - 1]) for line in file.removed_lines)


def _is_added(context: Context, module: Module, call: ast.Call) -> bool:
    return call.lineno in context.change.by_path[module.path].added_lines
