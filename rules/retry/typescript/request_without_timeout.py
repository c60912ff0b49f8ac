"""Most code sends `fetch`, axios and got requests with no time limit, so one is asked for only
where the task speaks of timeouts, or where the file's other requests all had one.

Flagged, for the task "Add a request for the tides, with a timeout.":

```typescript
export async function tides(url: string) {
  return fetch(url);
}
```

Accepted, for the task "Add a request for the tides, with a timeout.":

```typescript
export async function tides(url: string) {
  return fetch(url, { signal: AbortSignal.timeout(5000) });
}
```

Limits: any `signal` counts as a timeout, and so does a timer in the same function. ky and undici
have one by default. In review, the file must have had two requests.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side, regex
from rubric.task import task_of
from rubric.typescript import FUNCTIONS, Source, original_of, product_sources
from rubric.typescript.analyses.retries import requests_in, retries_in

_ASKING = frozenset({"timeout", "timeouts", "hang", "hangs", "hanging"})
_TIMING = regex(r"(?i)timeout|signal")
_OWN_TIMER = regex(r"Promise\.race|(?i:with_?timeout)|pTimeout")


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    is_asked = task.exists and not _ASKING.isdisjoint(map(str.lower, task.words))
    for source in product_sources(side):
        if not (is_asked or _was_always_timed(source)):
            continue
        retried = {x.place for retry in retries_in(side) for x in retry.requests}
        for call in (x.place for x in requests_in(source) if x.has_timeout is False):
            around = (x for x in call.ancestors() if x.kind in FUNCTIONS)
            if call not in retried and not any(_OWN_TIMER.search(x.code) for x in around):
                name = call.whereabouts
                yield call.hit(
                    subject=name,
                    renamable=True,
                    message=f"{name} sends a request with no timeout, so a silent server hangs it",
                    hint="Pass a timeout, or `signal: AbortSignal.timeout(ms)`, to the request.",
                    cause=f"untimed:{source.path}",
                )


def _was_always_timed(source: Source) -> bool:
    context = source.side.context
    if source.side.is_original or not _TIMING.search(source.text):
        return False
    if all(x.has_timeout is not False for x in requests_in(source)):
        return False
    original = original_of(source)
    earlier = [x for x in requests_in(original) if x.library != "ky"] if original else []
    is_enough = len(earlier) >= (1 if task_of(context).exists else 2)
    return is_enough and all(x.has_timeout for x in earlier)
