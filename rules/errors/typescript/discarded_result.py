"""Strings are never changed in place, and neither is a list by `concat`, `slice` or `toSorted`.

Flagged:

```typescript
export function charge(cents: number) {
  if (cents < 0) new RangeError("negative amount");
  return cents / 100;
}
```

Accepted:

```typescript
export function charge(cents: number) {
  if (cents < 0) throw new RangeError("negative amount");
  return cents / 100;
}
```

Limits: the compiler must know the receiver's type. A call that is given a function is accepted,
since that may do the work. So are tests, and the last statement of a `try`.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript import ACCESSES, Node, product_sources, type_of

_OF_LISTS = ("concat", "slice", "flat", "toSorted", "toReversed", "toSpliced")
_OF_TEXT = (
    *("trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase", "replace", "replaceAll"),
    *("padStart", "padEnd", "substring", "concat", "slice"),
)


def check_state(side: Side) -> Iterator[Hit]:
    for source in product_sources(side):
        for statement in filter(source.is_written, source.nodes("ExpressionStatement")):
            value, block = statement.expression.bare, statement.holder
            is_trial = block is block.holder.try_block and statement is block.statements[-1]
            if not is_trial and (found := _fault(value)):
                yield statement.hit(
                    subject=(value.expression or value.left).label,
                    message=found[0],
                    hint=found[1],
                    cause=f"discarded:{source.path}:{statement.line}",
                )


def _fault(value: Node) -> tuple[str, str] | None:
    name = value.expression.label if value.expression else ""
    if value.kind == "NewExpression" and name.endswith(("Error", "Exception")):
        made = type_of(value)
        if made and not made.is_("any") and made.member("stack"):
            return f"{name} is made and never thrown", "Put `throw` before it."
    elif value.kind == "CallExpression" and _makes_anew(value, name):
        return f"{name} gives a new value, which is thrown away", "Assign the result."
    elif value.operator in ("==", "===") and value.left.kind in ("Identifier", *ACCESSES):
        return f"{value.left.code} is compared, and nothing is assigned", "Write `=`."
    return None


def _makes_anew(call: Node, method: str) -> bool:
    owner = call.expression.expression
    if not owner or method not in (*_OF_TEXT, *_OF_LISTS) or not (found := type_of(owner)):
        return False
    if all(x.is_("string") for x in found.alternatives):
        given = [type_of(x) for x in call.arguments[1:]]
        return all(x and x.is_("string", "number") for x in given)
    return method in _OF_LISTS and found.name in ("Array", "ReadonlyArray")
