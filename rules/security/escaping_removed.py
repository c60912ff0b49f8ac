"""A value that was escaped, quoted or masked is now used as it is.

Somebody had reason to distrust it, even if rubric cannot see where it comes from.

Flagged:

```diff
 import html


 def cell(review):
-    return f"<td>{html.escape(review.text)}</td>"
+    return f"<td>{review.text}</td>"
```

Accepted:

```diff
 import html


 def cell(review):
-    return f"<td>{html.escape(review.text)}</td>"
+    text = html.escape(review.text)
+    return f"<td>{text}</td>"
```

Limits: the statement must be the same but for the call, which is known by its name, or be a deleted
`x = escape(x)`. The rule is silent when the patch escapes something else, or the task speaks of
escaping.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.python.analyses.security import removed_escapes
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for name, (module, statement), _ in removed_escapes(context):
        if not (task_of(context).mentions("escaping") or task_of(context).spells(name)):
            owner = module.source.definition_name(statement)
            yield module.hit(
                statement,
                subject=owner,
                message=f"{owner} no longer passes this value through {name}",
                hint=f"Put {name} back.",
                cause=f"escape:{module.path}:{owner}",
            )
