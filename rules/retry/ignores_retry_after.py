"""A retry on 429 does not read the Retry-After header.

The server has said how long to stay away, and attempts before then are wasted or prolong the ban.

Flagged:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        response = requests.get(url, timeout=5)
        if response.status_code != 429:
            break
        delay = random.uniform(0, 2**attempt)
        time.sleep(delay)
    return response
```

Accepted:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        response = requests.get(url, timeout=5)
        if response.status_code != 429:
            break
        delay = random.uniform(0, 2**attempt)
        time.sleep(float(response.headers.get("Retry-After", delay)))
    return response
```

Limits: a wait that is computed from the response in any way is accepted.
"""

from collections.abc import Iterator

from rubric.change import faults
from rubric.facts import Place, Retry, answered
from rubric.model import Hit, Side

SEVERITY = "note"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, _find)


def _find(retry: Retry[Place]) -> Iterator[Hit]:
    # A retry that takes 429 along with every other 4xx has a graver fault.
    singled_out = 429 in retry.statuses and 404 not in retry.statuses
    if singled_out and not retry.reads_retry_after:
        yield retry.hit(
            retry.retried[answered(429)],
            message=f"{retry.name} retries 429 but ignores Retry-After, so it may be too early",
            hint="Wait at least as long as the Retry-After header says.",
        )
