"""A new request has no timeout.

requests, urllib, urllib3's pools, http.client, smtplib and imaplib wait for ever by default, so a
server that accepts the connection and then says nothing hangs the caller.

Flagged:

```python
import requests


def fetch(url):
    return requests.get(url)
```

Accepted:

```python
import requests


def fetch(url):
    return requests.get(url, timeout=5)
```

Limits: tests are left alone, and `retry.no-timeout` speaks for a request that is retried. It is a
note in a file whose requests had no timeouts before. In review it is one too in a script, which
whoever runs it can interrupt.
"""

import ast
import re
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Located,
    Module,
    called_name,
    changed_modules,
    is_main_guard,
    project_of,
)
from rubric.python.analyses.retries import requests_in, retries_in
from rubric.task import task_of

SEVERITY = "warning"
_CONNECTIONS = ("HTTPConnection", "HTTPSConnection", "SMTP", "SMTP_SSL", "IMAP4", "IMAP4_SSL")
_TIMED_LATER = re.compile(r"set(?:default)?timeout")
_PROTOCOLS = ("http.client.", "smtplib.", "imaplib.")


def check_state(side: Side) -> Iterator[Hit]:
    for module in (x for x in changed_modules(side) if not x.is_test):
        untimed = [x for x in requests_in(module) if x.has_timeout is False]
        retried = {x.place for retry in retries_in(side) for x in retry.requests} if untimed else ()
        places = [x.place for x in untimed if x.place not in retried]
        for place in (*places, *_untimed_connections(module)):
            name = module.source.definition_name(place.node) or module.path
            yield place.hit(
                subject=name,
                renamable=True,
                severity="note" if _is_tolerated(module, place.node) else "warning",
                message=f"{name} sends a request with no timeout, which can hang for ever",
                hint="Pass timeout= to the request.",
                cause=f"untimed:{module.path}",
            )


def _untimed_connections(module: Module) -> Iterator[Located]:
    for call in module.source.named(_CONNECTIONS, ast.Call):
        is_plain = len(call.args) <= 2 and all(
            x.arg not in ("timeout", None) for x in call.keywords
        )
        is_known = (called_name(module, call) or "").startswith(_PROTOCOLS)
        if is_plain and is_known and not _TIMED_LATER.search(module.source.text):
            yield Located(module, call)


def _is_tolerated(module: Module, call: ast.AST) -> bool:
    context = module.project.context
    file = context.change.by_path.get(module.path)
    original = project_of(context.before).module((file and file.old_path) or "")
    earlier = requests_in(original) if original else []
    if earlier and all(request.has_timeout is False for request in earlier):
        return True
    source = module.source
    is_script = any(map(is_main_guard, source.tree.body)) or not source.enclosing_function(call)
    return (is_script or source.text.startswith("#!")) and not task_of(context).exists
