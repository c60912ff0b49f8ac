"""A retry has no limit on its attempts or its time.

While the service is down, the caller never returns and keeps adding to the load. A counter that
some path does not advance is no limit, and tenacity and backoff have none by default.

Flagged, for the task "Make fetch survive an outage.":

```python
import itertools
import random
import time

import requests


def fetch(url):
    for attempt in itertools.count():
        try:
            return requests.get(url, timeout=5)
        except requests.ConnectionError:
            time.sleep(random.uniform(0, 2**attempt))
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

Limits: a condition or a call that rubric cannot read is taken to end the retry. Polling and
worker loops are not retries. A retry that waits is accepted if the task asks for no limit, and is a
note if it keeps a daemon connected. In review, it is a note if it waits and is written out as
endless, by hand or with a setting: only an oversight or a busy loop blocks.
"""

from collections.abc import Iterator
from functools import partial

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Severity, Side
from rubric.task import Reading, task_of

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, task=task_of(side.context)))


_HINTS = {
    "tenacity": "Pass stop=stop_after_attempt(n) or stop=stop_after_delay(seconds).",
    "backoff": "Pass max_tries or max_time.",
    "stamina": "Leave attempts or timeout set.",
    "urllib3": "Set total to a number.",
    "Celery": "Set max_retries to a number.",
    "recursion": "Pass an attempt number down, and {} when it reaches a limit.",
    "loop": "Count the attempts or set a deadline, and {} the last error when it is reached.",
}


def _find(retry: Retry[Place], *, task: Reading) -> Iterator[Hit]:
    if not retry.unbounded:
        return
    may_be_meant = not (retry.immediate or retry.skipped_counter)
    if may_be_meant and task.permits("retrying for ever"):
        return
    severity: Severity = "error"
    # A policy that is endless by its library's default has no setting to point at.
    is_written_out = retry.style in ("loop", "recursion") or retry.unbounded != retry.place
    if retry.is_service and not task.mentions("a limit on attempts"):
        severity = "note" if may_be_meant else "warning"
    elif may_be_meant and is_written_out and not task.exists:
        # One that only renews its credentials never waits for anything to mend.
        severity = "note" if retry.retried else "warning"
    message = f"{retry.name} retries with no limit, so it never returns while the failure lasts"
    hint = _HINTS.get(retry.style, "Set a finite number of retries.").format(retry.idiom.raise_)
    if counter := retry.skipped_counter:
        message = f"{retry.name} retries here without advancing {counter}, so it can go on for ever"
        hint = f"Advance {counter} on every path that leads to another attempt."
    yield retry.hit(retry.unbounded, severity=severity, message=message, hint=hint)
