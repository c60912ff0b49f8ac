"""A retry does not wait between attempts, or waits no longer as they fail.

A service that is struggling gets its heaviest load just then, and the attempts are used up before
it can recover. A wait that is random but does not grow is a note, and so is a daemon's steady
pause before it reconnects, unless the task asks for backoff.

Flagged:

```python
import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.get(url, timeout=5)
        except requests.ConnectionError:
            if attempt == 3:
                raise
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

Limits: one immediate second attempt is accepted, as is a wait that comes from `Retry-After` or
from code that rubric cannot read. In review, a steady wait is a note unless it answers a rate
limit.
"""

from collections.abc import Iterator
from functools import partial

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Side
from rubric.task import Reading, task_of

SEVERITY = "warning"

_HINTS = {
    "tenacity": "Pass wait=wait_random_exponential(max=30).",
    "backoff": "Use backoff.expo.",
    "urllib3": "Use a Retry with backoff_factor and backoff_jitter.",
    "Celery": "Set retry_backoff=True with autoretry_for, or pass a growing, random countdown.",
    "axios-retry": "Pass `retryDelay: axiosRetry.exponentialDelay`.",
    "exponential-backoff": "Leave startingDelay and timeMultiple at their defaults.",
    **dict.fromkeys(("p-retry", "async-retry"), "Leave minTimeout and factor at their defaults."),
}


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, task=task_of(side.context)))


def _find(retry: Retry[Place], *, task: Reading) -> Iterator[Hit]:
    asked = task.requires("backoff")
    if retry.attempts == 2 and not asked:
        return
    by_hand = f"Wait longer after each failure, as in sleep({retry.idiom.growing_wait})."
    hint = _HINTS.get(retry.style, by_hand)
    if retry.immediate:
        message = f"{retry.name} retries with no wait, so it hammers a service that is failing"
        yield retry.hit(retry.immediate, about="wait", message=message, hint=hint)
    elif retry.waits and all(wait.grows is False for wait in retry.waits):
        wait = retry.waits[0]
        harm = "its load on a failing service never eases"
        if wait.jittered is False:
            harm = "clients come back in step and their load never eases"
        matters = (task.exists or retry.is_for_rate_limits) and not retry.is_service
        yield retry.hit(
            wait.place,
            about="wait",
            severity="warning" if asked or (wait.jittered is False and matters) else "note",
            message=f"{retry.name} waits no longer after each failure, so {harm}",
            hint=hint,
        )
