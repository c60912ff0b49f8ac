"""In a file that the project checks, it is a member that the receiver's type lacks. In plain
JavaScript it must be absent when the code runs, from a built-in type, a module or a class.

Flagged:

```javascript
export const tags = Object.values({ a: 1 }).unique();
```

Accepted:

```javascript
export const tags = [...new Set(Object.values({ a: 1 }))];
```

Limits: nothing is said of a type with a base that cannot be read. A member that only some of a
union have, or only a subclass of an element or an error, is left to types.new-error.
"""

import re
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.complaints import complaints


def check_state(side: Side) -> Iterator[Hit]:
    for complaint in complaints(side, "member"):
        node, name = complaint.node, complaint.node.code
        receiver, kind = node.holder.expression, complaint.wording.partition(" on type ")[2]
        is_named = receiver and re.search(r"^typeof |Constructor$|[{(]|^$", kind)
        owner = receiver.label or kind if is_named else kind or "the value"
        owner = re.sub(r'^typeof import\("(?:.*/)?([^"]*).*', r"\1", owner)
        owner = node.definition_name.partition(".")[0] if owner == "this" else owner
        place = f"missing:{node.path}:{node.line}:{name}"
        # A read that the patch left alone is told of with the API change that broke it.
        is_own = node.source.is_written(node)
        cause = f"missing:{owner}.{name}" if is_own else place
        yield complaint.hit(
            subject=f"{owner}.{name}",
            renamable=not is_own,
            message=f"{owner} has no member {name}",
            hint=f"Use a member that {owner} has.",
            # A missing `await` is told of by `async.never-awaited`, where that sees it.
            cause=f"call:{node.path}:{node.line}" if kind.startswith("Promise<") else cause,
            explains=(place,) if is_own else (),
        )
