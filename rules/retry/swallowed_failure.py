"""When its attempts run out, a retry returns as if nothing had gone wrong.

The caller gets None or an empty result in place of the error, and fails later and elsewhere, or
takes the work for done. A last-attempt test that is off by one has the same effect.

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

Limits: `return False` is accepted, as is a `return None` that the annotation, the docstring or the
task declares.
"""

from collections.abc import Iterator

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Side
from rubric.task import task_of

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    if not task_of(side.context).permits("giving up quietly"):
        yield from faults(side, _find)


def _find(retry: Retry[Place]) -> Iterator[Hit]:
    if retry.swallowed:
        yield retry.hit(
            retry.swallowed,
            message=f"{retry.name} drops the last failure, so its caller never learns of it",
            hint=f"{retry.idiom.raise_.title()} the last error when the attempts run out.",
        )
