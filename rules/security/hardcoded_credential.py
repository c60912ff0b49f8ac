"""A password, token or key is written into the source.

Everyone who can read the repository, or its history, then has it. The report masks the value.

Flagged:

```python
import os

SMTP_PASSWORD = os.environ.get("SMTP_PASSWORD", "Otter4-Lantern19")
```

Accepted:

```python
import os

PASSWORD_VARIABLE = "SMTP_PASSWORD"
SMTP_PASSWORD = os.environ[PASSWORD_VARIABLE]
```

Limits: only strings in Python files are read. A value must have a provider's format, or both a name
that means a secret and the look of one, so a short or plain word is missed. In test files only
providers' formats count.
"""

from collections.abc import Iterator

from rubric.model.context import Side
from rubric.model.finding import Hit
from rubric.python.security.credentials import credentials

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    for weakness, secret in credentials(side):
        yield weakness.hit(
            f"{weakness.what}, which everyone who can read the source can use",
            "Read it from the environment or a secret store, and revoke this one.",
            secret=secret,
        )
