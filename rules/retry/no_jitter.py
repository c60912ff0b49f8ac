"""A retry waits for times that have no random part.

Clients that failed together come back together, and knock the service over again. Jitter that is
computed but never reaches the sleep counts as none.

Flagged, for the task "Make fetch survive an outage.":

```python
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url, timeout=5)
        except requests.ConnectionError:
            if attempt == 3:
                raise
            time.sleep(2**attempt)
```

Accepted, for the task "Make fetch survive an outage.":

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

Limits: a wait that comes from `Retry-After`, or from code that rubric cannot read, is accepted. In
review it is a note, since most programs have too few clients for it to matter, unless jitter is
computed and then lost.
"""

from collections.abc import Iterator
from functools import partial

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Side
from rubric.task import task_of

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, is_graded=task_of(side.context).exists))


_HINTS = {
    "tenacity": "Use wait_random_exponential, or add wait_random to the wait.",
    "backoff": "Leave jitter at its default.",
    "stamina": "Leave wait_jitter at its default.",
    "urllib3": "Pass backoff_jitter too (urllib3 2 or later).",
    "Celery": "Set retry_backoff=True with retry_jitter on, or add a random part to countdown.",
    "axios-retry": "Pass `retryDelay: axiosRetry.exponentialDelay`, which has jitter.",
    "exponential-backoff": 'Pass `jitter: "full"`.',
    **dict.fromkeys(("p-retry", "async-retry"), "Pass `randomize: true`."),
}


def _find(retry: Retry[Place], *, is_graded: bool) -> Iterator[Hit]:
    plain = [wait for wait in retry.waits if wait.jittered is False]
    if not plain:
        return
    fault = "waits with no jitter"
    hint = _HINTS.get(retry.style, f"Sleep for a random time, such as {retry.idiom.random_wait}.")
    is_lost = retry.unused_jitter and len(plain) == len(retry.waits)
    if is_lost:
        fault = "computes jitter that never reaches this wait"
        hint = "Pass the jittered value to the sleep."
    message = f"{retry.name} {fault}, so clients that fail together retry together"
    yield retry.hit(
        plain[0].place,
        about="wait",
        severity="warning" if is_graded or is_lost else "note",
        message=message,
        hint=hint,
    )
