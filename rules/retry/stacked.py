"""A retry wraps code that already retries the same failures.

The attempts multiply: five around five is twenty-five requests to a service that is failing, and
the waits multiply with them.

Flagged:

```python
import requests
import tenacity
from requests.adapters import HTTPAdapter, Retry

session = requests.Session()
policy = Retry(total=4, backoff_factor=0.5, backoff_jitter=0.5)
session.mount("https://", HTTPAdapter(max_retries=policy))


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(requests.ConnectionError),
    stop=tenacity.stop_after_attempt(5),
    wait=tenacity.wait_random_exponential(max=20),
)
def fetch(url):
    return session.get(url, timeout=5)
```

Accepted:

```python
import requests
import tenacity

session = requests.Session()


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(requests.ConnectionError),
    stop=tenacity.stop_after_attempt(5),
    wait=tenacity.wait_random_exponential(max=20),
)
def fetch(url):
    return session.get(url, timeout=5)
```

Limits: calls are followed three deep. The retries built into urllib3, boto3, got, ky and the
clients of OpenAI, Anthropic and Groq count, where the call that makes the client is in sight. One
that is only the client's default is a note in review, and under a Celery task, which retries much
later.
"""

from collections.abc import Iterator
from functools import partial

from rubric.change import faults
from rubric.facts import Place, Retry
from rubric.model import Hit, Related, Side
from rubric.task import task_of

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    return faults(side, partial(_find, is_graded=task_of(side.context).exists))


def _find(retry: Retry[Place], *, is_graded: bool) -> Iterator[Hit]:
    for inner in retry.inner[:1]:
        total = "so their attempts multiply"
        if retry.attempts and inner.attempts:
            product = retry.attempts * inner.attempts
            total = f"so one call can make {retry.attempts} x {inner.attempts} = {product} attempts"
        is_mild = inner.is_default and (not is_graded or retry.style == "Celery")
        yield retry.hit(
            retry.place,
            severity="note" if is_mild or retry.is_service else "warning",
            message=f"{retry.name} retries around the retry in {inner.name}, {total}",
            hint="Retry in one layer only.",
            related=(Related(inner.place.path, inner.place.line, "the inner retry"),),
        )
