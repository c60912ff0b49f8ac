"""A retry cannot fire, or cannot succeed when it does.

The code looks protected, and the first failure still reaches the caller. The usual causes:

- It waits for the built-in `ConnectionError`, or another library's, which the client never raises.
- The function handles the failure itself, or never calls `raise_for_status()`.
- `fetch` does not throw on a status, or its promise leaves the `try` without `await`.
- A decorator wraps a generator, or a plain wrapper a coroutine, so that no work runs inside it.
- The adapter is mounted for `http://` and the requests go to `https://`, or past the session.
- The task names a status that the policy leaves out, or a POST that it does not repeat.
- The body is a file that the first attempt has read to its end.
- No `break` or `return` follows a success, so every attempt is made.

Flagged:

```python
import requests
import stamina


@stamina.retry(on=ConnectionError)
def fetch(url):
    return requests.get(url, timeout=5)
```

Accepted:

```python
import requests
import stamina


@stamina.retry(on=requests.ConnectionError)
def fetch(url):
    return requests.get(url, timeout=5)
```

Limits: the request and its library must be in sight. A class that other code in the attempt may
raise is accepted.
"""

from collections.abc import Iterator

from rubric.change import faults, retries_of
from rubric.facts import Place, Retry, answered
from rubric.model import Hit, Side
from rubric.task import task_of

SEVERITY = "warning"

_HINT = "Make the failure happen in a test, and count the attempts."


def check_state(side: Side) -> Iterator[Hit]:
    yield from faults(side, _find)
    if not side.is_original:
        yield from _statuses_left_out(side)


def _find(retry: Retry[Place]) -> Iterator[Hit]:
    if retry.futile:
        message = f"the retry of {retry.name} does no good: {retry.futile}"
        yield retry.hit(retry.place, about="futile", message=message, hint=_HINT)


def _statuses_left_out(side: Side) -> Iterator[Hit]:
    retries = [x for x in retries_of(side) if x.place.path in side.changed]
    for status in task_of(side.context).statuses_to_retry if retries else ():
        if all(answered(status) in x.passed_over and not x.futile for x in retries):
            retry = retries[0]
            hint = f"Treat {status} as a failure that leads to another attempt."
            if retry.style == "urllib3":
                hint = f"Put {status} in status_forcelist, and the method in allowed_methods."
            message = f"the task asks for a retry on {status}, and {retry.name} makes none"
            yield retry.hit(retry.place, about="futile", message=message, hint=hint)
            return
