"""A call has too many or too few arguments, or an option that its parameter's type lacks. In plain
JavaScript, an argument that the function would drop is a warning.

Flagged:

```typescript
import { mkdirSync } from "node:fs";

mkdirSync("out", { parents: true });
```

Accepted:

```typescript
import { mkdirSync } from "node:fs";

mkdirSync("out", { recursive: true });
```

Limits: an argument of the wrong type is left to types.new-error.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.complaints import complaints


def check_state(side: Side) -> Iterator[Hit]:
    for complaint in complaints(side, "argument", "option"):
        call, is_option = complaint.call, complaint.kind == "option"
        name, fault = (
            (call.expression or call).label,
            complaint.node.label if is_option else "count",
        )
        place = f"call:{call.path}:{call.line}"
        # A call that the patch left alone is told of with the API change that broke it.
        is_own = call.source.is_written(call)
        counts = complaint.wording.replace("expected", "takes").replace("but got", "and is given")
        counts = counts.replace(" 1 arguments", " 1 argument")
        yield complaint.hit(
            subject=f"{name}.{fault}",
            message=f"{name}() has no option {fault}" if is_option else f"{name}() {counts}",
            hint=f"Pass what {name}() declares.",
            cause=f"call:{name}.{fault}" if is_own else place,
            explains=(place,) if is_own else (),
        )
