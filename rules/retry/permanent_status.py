"""A retry repeats a request that the server has rejected for good.

A 400, 401, 403 or 404 comes back the same each time, so the caller waits for nothing and may be
locked out. The usual cause is `raise_for_status()` under a handler for `RequestException`.

Flagged:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url, timeout=5).raise_for_status()
        except requests.RequestException:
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
            return requests.get(url, timeout=5).raise_for_status()
        except (requests.ConnectionError, requests.Timeout):
            if attempt == 3:
                raise
            time.sleep(random.uniform(0, 2**attempt))
```

Limits: 408, 409, 423, 425 and 429 may be retried, and so may a 401 or 403 that leads to work of
its own, such as a new token, or to just one more attempt.
"""

from collections.abc import Iterator
from dataclasses import replace

from rubric.change import faults
from rubric.facts import BUG, PERMANENT_STATUSES, Place, Retry, answered
from rubric.model import Hit, Side

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, _find)


def _find(retry: Retry[Place]) -> Iterator[Hit]:
    permanent = [status for status in retry.statuses if status in PERMANENT_STATUSES]
    is_new_login = retry.attempts == 2 and permanent in ([401], [401, 403])
    if permanent and not is_new_login:
        every = len(permanent) == len(PERMANENT_STATUSES)
        which = "every 4xx answer" if every else f"HTTP {', '.join(map(str, permanent))}"
        hit = retry.hit(
            # A retry of every exception is the wider fault, and is reported in its place.
            retry.retried.get(BUG) or retry.retried[answered(permanent[0])],
            about="failures",
            message=f"{retry.name} retries {which}, which the server will only reject again",
            hint=f"Retry 408, 429 and 5xx, and {retry.idiom.raise_} on any other status at once.",
        )
        # A helper that repeats everything is one fault, however many functions use it.
        owner = retry.helper if retry.helper and BUG in retry.helper.retried else retry
        yield replace(hit, cause=owner.cause("failures"))
