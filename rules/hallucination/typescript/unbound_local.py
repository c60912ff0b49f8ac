"""A `const`, `let`, class or enum is used before its declaration, which throws a ReferenceError.

Flagged:

```javascript
export const total = price * 2;
const price = 5;
```

Accepted:

```javascript
export const total = () => price * 2;
const price = 5;
```

Limits: a use inside a function is not reported, even if that function is called too early.
"""

from collections.abc import Iterator

from rubric.model import Hit, Related, Side
from rubric.typescript import binding
from rubric.typescript.analyses.complaints import complaints


def check_state(side: Side) -> Iterator[Hit]:
    for complaint in complaints(side, "unbound"):
        node, name = complaint.node, complaint.node.code
        # The order in which scripts load is not known.
        if declared := binding(node):
            yield complaint.hit(
                subject=name,
                message=f"{name} is read before it can have a value",
                hint=f"Declare {name} before this line.",
                related=(Related(node.path, declared.line, f"{name} is declared"),),
                cause=f"unbound:{node.path}:{node.definition_name}:{name}",
            )
