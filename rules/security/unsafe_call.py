"""A call is unsafe in itself, by the bandit tests that are seldom wrong and a few like them.

These are Flask's debugger, a world-writable file, `tarfile` with no filter, MD5 or SHA-1 of a
password, `random` for a secret, broken ciphers, short keys, old TLS versions, `mktemp`, an SSH
client that trusts any host, Jinja for HTML with no escaping, CORS that allows credentials from any
origin, a caller's JWT read unverified, an HMAC compared with `==`, and a traceback sent to a
client.

Flagged:

```python
import hashlib


def digest(password):
    return hashlib.md5(password.encode()).hexdigest()
```

Accepted:

```python
import hashlib


def cache_key(url):
    return hashlib.md5(url.encode()).hexdigest()
```

Limits: what a hash or a random value is for is told from the names around it. Test files are not
read. `.bandit` and `# nosec` have no effect.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python.analyses.security import matches

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    # Loaders have a rule of their own.
    return (match.hit() for match in matches(side) if match.pattern.topic != "object")
