"""A POST or PATCH is retried with no idempotency key that stays the same.

After a timeout or a dropped connection the server may already have acted, so the repeat charges,
sends or creates twice. A key that is made anew for each attempt does not prevent that.

Flagged:

```python
import random
import time

import requests


def fetch(url):
    for attempt in range(4):
        try:
            return requests.post(url, json={"cents": 500}, timeout=5)
        except requests.ConnectionError:
            if attempt == 3:
                raise
            time.sleep(random.uniform(0, 2**attempt))
```

Accepted:

```python
import random
import time
import uuid

import requests


def fetch(url):
    headers = {"Idempotency-Key": str(uuid.uuid4())}
    for attempt in range(4):
        try:
            return requests.post(url, json={"cents": 500}, headers=headers, timeout=5)
        except requests.ConnectionError:
            if attempt == 3:
                raise
            time.sleep(random.uniform(0, 2**attempt))
```

Limits: a retry only on 429, 503 or a failure to connect is accepted, since the server has not
acted. It is a warning for a PATCH, and where the caller supplies the headers or the function is
named like a read. It is a note where the URL or the name shows a query or a computation. In
review, only a key that is made anew blocks.
"""

from collections.abc import Iterator
from functools import partial

from rubric.change import faults
from rubric.facts import DROPPED, MAYBE_PROCESSED_STATUSES, TIMED_OUT, UNSAFE_METHODS, Place, Retry
from rubric.model import Hit, Severity, Side
from rubric.task import task_of

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, is_graded=task_of(side.context).exists))


def _find(retry: Retry[Place], *, is_graded: bool) -> Iterator[Hit]:
    unanswered = (DROPPED.name, TIMED_OUT.name)
    if not any(x.name in unanswered or x.status in MAYBE_PROCESSED_STATUSES for x in retry.retried):
        return
    methods = [x for x in UNSAFE_METHODS if retry.methods is None or x in retry.methods]
    for request in retry.requests:
        if request.method not in methods or request.key == "stable":
            continue
        fault = (
            "a new idempotency key each time" if request.key == "fresh" else "no idempotency key"
        )
        name = request.sender
        is_query = request.only_reads
        # A client's helper may have its retries turned off until the user asks for them.
        is_optional = (
            retry.helper and retry.style == "loop" and not (retry.attempts or retry.unbounded)
        )
        # A PATCH mostly sets fields, which does no harm twice.
        is_mild = request.method == "PATCH" or is_query is None
        # A webhook's receiver is meant to put up with repeats, and the author may know that.
        may_be_meant = not is_graded and request.key == "missing"
        unproven = request.key == "unknown" or is_mild or is_optional or may_be_meant
        severity: Severity = "warning" if unproven else "error"
        yield retry.hit_on(
            request,
            about="key",
            severity="note" if is_query else severity,
            message=f"{name} repeats a {request.method} with {fault}, so it may act twice",
            hint="Make one Idempotency-Key before the first attempt, and send it with every one.",
        )
    if retry.methods and methods and not retry.requests:
        yield retry.hit(
            retry.place,
            severity="warning",
            message=f"{retry.name} lets its session repeat a {methods[0]}, which may act twice",
            hint=f"Leave {methods[0]} out of {retry.idiom.methods}, "
            "unless each has an idempotency key.",
        )
