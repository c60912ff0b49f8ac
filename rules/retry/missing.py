"""The task asks for retries, and the patch makes none.

The failure that the task is about still reaches the caller on the first attempt. A constant or a
parameter named after retries, a helper that nothing uses, or a loop that always leaves in its first
pass, repeats nothing.

Flagged, for the task "Add retries to fetch.":

```diff
 import requests

+MAX_RETRIES = 3
+

 def fetch(url):
     return requests.get(url, timeout=5)
```

Accepted, for the task "Add retries to fetch.":

```diff
 import requests
+import stamina


+@stamina.retry(on=requests.ConnectionError)
 def fetch(url):
     return requests.get(url, timeout=5)
```

Limits: the request must be in English. Any new code that may repeat a call is accepted, even where
rubric cannot describe it. In a patch of two languages, a retry in either will do.
"""

from collections.abc import Iterator

from rubric.change import changed_languages
from rubric.model import Context, Hit
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    if not task_of(context).requires("retries"):
        return
    found = [x.without_retries(context.after) for x in changed_languages(context)]
    added = {x: context.change.by_path[x].added_lines for paths in found for x in paths or ()}
    if added and None not in found:
        path = max(added, key=lambda path: len(added[path]))
        yield Hit(
            path=path,
            line=min(added[path], default=1),
            subject=path,
            message=f"the task asks for retries, but {path} makes no second attempt",
            hint="Repeat the call on passing failures, with a limit, backoff and jitter.",
        )
