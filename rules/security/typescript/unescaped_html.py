"""That is `innerHTML` and its kin, `dangerouslySetInnerHTML`, and a response. The page's own
address is untrusted.

Flagged:

```typescript
const term = new URLSearchParams(location.search).get("q");
document.body.innerHTML = `<h1>Results for ${term}</h1>`;
```

Accepted:

```typescript
const term = new URLSearchParams(location.search).get("q");
document.body.textContent = `Results for ${term}`;
```

Limits: a parameter counts in the DOM unless it is named as markup, and with no task that is a note.
A component's state, template files and values from a database are not followed.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript.analyses.security import flows_into


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in flows_into(side, "html"):
        yield weakness.hit(
            "so its text can run scripts in a reader's browser",
            "Set it as text, or escape or sanitise it first.",
        )
