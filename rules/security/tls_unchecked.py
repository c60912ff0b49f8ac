"""A client's check of the server's certificate is turned off.

Anyone on the network path can then pose as the server, and read or change the traffic. It is an
error where the client is a known one and the check is always off, and otherwise a warning.

Flagged:

```python
import ssl

context = ssl.create_default_context()
context.check_hostname = False
context.verify_mode = ssl.CERT_NONE
```

Accepted:

```python
import ssl

context = ssl.create_default_context(cafile="company-ca.pem")
```

Limits: code that turns the check off only when an option asks for it is accepted, and so are test
files and requests to the local machine. A value from the environment is not judged. In review it
is a note where a request passes the same option as older ones in its file.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python.analyses.security import unchecked_connections

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    for weakness in unchecked_connections(side):
        yield weakness.hit(
            f"{weakness.what}, so anyone on the network path can pose as the server",
            "Keep the check on, and give the client the certificate of the authority to trust.",
        )
