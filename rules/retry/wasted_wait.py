"""A retry waits after its last attempt too, and only then gives up.

With backoff that wait is the longest, so the caller hears of the failure twice as late.

Flagged:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url, timeout=5)
        except requests.ConnectionError:
            time.sleep(random.uniform(0, 2**attempt))
    raise TimeoutError(url)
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

Limits: only a hand-written loop whose waits grow is judged. Any test of the count before the wait
is taken to spare the last attempt.
"""

from collections.abc import Iterator

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Side

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, _find)


def _find(retry: Retry[Place]) -> Iterator[Hit]:
    # To raise on the last attempt mends both this and a failure that is dropped.
    # It is mended at the wait, even if only one caller's arguments lead there.
    owner = retry.helper or retry
    if retry.last_wait and not retry.swallowed and (owner is retry or owner.is_reached):
        yield owner.hit(
            retry.last_wait,
            about="last wait",
            message=f"{owner.name} waits after its last attempt too, which only delays the failure",
            hint="Give up before the wait when no attempt is left.",
        )
