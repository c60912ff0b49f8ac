"""The reply says that the API is unchanged, and the patch breaks it.

The `api` rules report the break. This reports that the reader is told not to look for one, which
matters even where the task asked for the change.

Flagged, for the task "Tidy paginate.", with the reply "The public API is unchanged.":

```diff
-def paginate(items, per_page=20):
-    return items[:per_page]
+def paginate(items, size=20):
+    return items[:size]
```

Accepted, for the task "Tidy paginate.", with the reply "The public API is unchanged.":

```diff
 def paginate(items, per_page=20):
-    return items[0:per_page]
+    return items[:per_page]
```

Limits: only removed names and signatures that no longer take the old calls count. A claim with an
exception, such as "apart from the rename", is left alone.
"""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from rubric.change import changed_languages
from rubric.model import Context, Hit
from rubric.task import claims_about, task_of

SEVERITY = "warning"
_BREAKING = ("removed", "signature")


def check_change(context: Context) -> Iterator[Hit]:
    if not (claims := claims_about(context, "api")):
        return
    analyses = [
        import_module(f"rubric.{language.name.lower()}.analyses.api")
        for language in changed_languages(context)
    ]
    breaks = [x for y in analyses for topic in _BREAKING for x in y.hits_about(context, topic)]
    for claim in claims:
        for broken in breaks:
            # In review, a note is a change to something that nobody outside relies on.
            is_promised = broken.severity != "note" or task_of(context).exists
            is_meant = (
                f".{broken.subject}".endswith(f".{claim.name}") if claim.name else is_promised
            )
            if is_meant:
                what = f"the signature of {claim.name}" if claim.name else "the API"
                yield replace(
                    broken,
                    message=f"the reply says that {what} is unchanged, but {broken.message}",
                    hint="Keep the old API working, or say what has changed.",
                    severity=None,
                    details=(claim.quoted,),
                    related=(),
                    cause="claimed:api",
                    explains=(),
                )
