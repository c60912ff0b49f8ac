"""A request that is retried has no timeout.

requests, urllib, urllib3, axios and got wait for ever by default. One stalled attempt then hangs
the caller, and the retry never gets its turn. A retry library's own time limit does not interrupt a
request.

Flagged:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url)
        except requests.ConnectionError:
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

Limits: httpx and aiohttp have a timeout unless it is turned off. A session with an adapter of
the project's own is taken to set one. `fetch` gives up after minutes, and is a note in review.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Side
from rubric.task import task_of

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, is_graded=task_of(side.context).exists))


def _find(retry: Retry[Place], *, is_graded: bool) -> Iterator[Hit]:
    for request in retry.requests:
        if request.has_timeout is False:
            name, how_long = request.sender, "minutes" if request.is_patient else "ever"
            hit = retry.hit_on(
                request,
                about="timeout",
                severity="note" if request.is_patient and not is_graded else "warning",
                message=f"{name} retries a request with no timeout, which can hang for {how_long}",
                hint=f"Pass {retry.idiom.timeout} to the request itself.",
            )
            yield replace(hit, cause=f"untimed:{hit.path}")
