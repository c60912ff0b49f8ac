"""An arrow function that gets braces needs a `return` too.

Flagged:

```javascript
export const doubled = (prices) => prices.map((price) => { price * 2; });
```

Accepted:

```javascript
export const doubled = (prices) => prices.map((price) => price * 2);
```

Limits: the function must return nothing anywhere, and end in a value that nothing takes, or in the
very expression that it used to return. One with a return type is left to the compiler.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.typescript import (
    FUNCTIONS,
    Node,
    callee,
    calls_named,
    original_of,
    product_sources,
    returned,
)
from rubric.typescript.analyses.promises import is_dropped

_MOST_FILES = 12
_OF_LISTS = ("filter", "reduce")
_COMPUTING = ("+", "-", "*", "/", "%", "**", "===", "!==", "<", ">", "<=", ">=")
_VALUES = ("TemplateExpression", "ObjectLiteralExpression", "JsxElement", "JsxSelfClosingElement")


def check_change(context: Context) -> Iterator[Hit]:
    for source in product_sources(context.after):
        for function in (x for x in source.nodes(*FUNCTIONS) if x.body and not x.type):
            last = function.body.statements[-1] if function.body.statements else None
            if not (last and last.kind == "ExpressionStatement" and source.is_written(last)):
                continue
            value = last.expression.bare
            if not returned(function) and (_is_only_a_value(value) or _was_used(function, value)):
                name = function.whereabouts
                yield last.hit(
                    subject=name,
                    message=f"{name} ends here with no return, so its callers get undefined",
                    hint="Return the result.",
                    cause=f"discarded:{source.path}:{last.line}",
                )


def _is_only_a_value(value: Node) -> bool:
    if value.kind != "CallExpression":
        return value.operator in _COMPUTING or value.kind in _VALUES
    named = value.expression
    if named.code.startswith("Math."):
        return True
    acts = any(x.kind == "Block" for given in value.arguments for x in given.walk())
    is_list = named.label in _OF_LISTS and any(x.kind in FUNCTIONS for x in value.arguments)
    return not acts and (is_list or named.label in ("trim", "toFixed"))


def _was_used(function: Node, value: Node) -> bool:
    """Tell whether the original returned this, and a call still takes the function's result."""
    name = function.label
    old = original_of(function.source) if name else None
    earlier = (x for x in old.nodes(*FUNCTIONS) if x.label == name) if old else ()
    results = [x.bare.code for each in earlier for x in returned(each)]
    if value.code not in results or len(results) > 1:
        return False
    calls = calls_named(function.source.side, name, _MOST_FILES)
    return any(_is_taken(x) and callee(x) is function for x in calls)


def _is_taken(call: Node) -> bool:
    value = call.holder if call.holder.kind == "AwaitExpression" else call
    passing = ("ReturnStatement", "ArrowFunction", "VoidExpression")
    return not is_dropped(value) and value.holder.kind not in passing
