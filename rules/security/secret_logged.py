"""A password, token or key is written to a log.

Logs are kept, shipped and pasted into bug reports, so more people read them than may hold the
secret. That goes for the debug level too.

Flagged:

```python
import logging


def headers_for(token):
    headers = {"Authorization": f"Bearer {token}"}
    logging.debug("sending %s", headers)
    return headers
```

Accepted:

```python
import logging


def headers_for(token):
    headers = {"Authorization": f"Bearer {token}"}
    logging.debug("sending %s", sorted(headers))
    return headers
```

Limits: a secret is known by its name or its key, and a bare `token` only where it is sent as a
credential. A database's address counts, and so does a dataclass or a model with such a field. A
`repr` that is written out is not read, nor a logging filter that masks. `print` is not a log.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python.analyses.security import secrets_in_logs

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in secrets_in_logs(side):
        yield weakness.hit(
            f"{weakness.what}, so whoever reads the log can use it",
            "Log only that it is set, or mask it first.",
        )
