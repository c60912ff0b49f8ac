"""A request that is retried has no timeout.

requests, urllib and urllib3 wait for ever by default. One stalled attempt then hangs the caller,
and the retry never gets its turn. A retry library's own time limit does not interrupt a request.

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
the project's own is taken to set one.
"""

from collections.abc import Iterator
from dataclasses import replace

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Side

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, _find)


def _find(retry: Retry[Place]) -> Iterator[Hit]:
    for request in retry.requests:
        if request.has_timeout is False:
            name = request.sender
            hit = retry.hit_on(
                request,
                about="timeout",
                message=f"{name} retries a request with no timeout, which can hang for ever",
                hint="Pass timeout= to the request itself.",
            )
            yield replace(hit, cause=f"untimed:{hit.path}")
