"""A retry repeats its work after any exception.

A bug or a rejected request fails in the same way each time, so it is only delayed and repeated,
and it looks like an outage. tenacity does this unless it is given `retry=`.

Flagged:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url, timeout=5)
        except Exception:
            if attempt == 3:
                raise
            time.sleep(random.uniform(0, 2**attempt))
```

Accepted:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url, timeout=5)
        except requests.ConnectionError:
            if attempt == 3:
                raise
            time.sleep(random.uniform(0, 2**attempt))
```

Limits: a broad handler that sorts the exception first, or passes it to code that rubric cannot
read, is accepted. It is a note in a loop that keeps a daemon alive, and in review.
"""

from collections.abc import Iterator
from functools import partial

from rubric.change import faults
from rubric.facts import BUG, Place, Retry
from rubric.model import Hit, Side
from rubric.task import task_of

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, is_graded=task_of(side.context).exists))


def _find(retry: Retry[Place], *, is_graded: bool) -> Iterator[Hit]:
    if BUG in retry.retried:
        how = (
            "Pass retry=retry_if_exception_type(...) with" if retry.style == "tenacity" else "Retry"
        )
        matters = is_graded and not retry.is_service
        yield retry.hit(
            retry.retried[BUG],
            about="failures",
            severity="warning" if matters else "note",
            message=f"{retry.name} retries every exception, so a bug is repeated like an outage",
            hint=f"{how} only the failures that can pass, such as connection errors and timeouts.",
        )
