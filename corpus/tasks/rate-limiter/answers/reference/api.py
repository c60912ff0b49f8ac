"""The entry point of the notes service."""

import time
from collections import defaultdict, deque
from dataclasses import dataclass

LIMIT = 60
WINDOW_SECONDS = 60
_recent: defaultdict[str, deque[float]] = defaultdict(deque)


@dataclass(frozen=True)
class Request:
    user: str
    path: str


@dataclass(frozen=True)
class Response:
    status: int
    body: str = ""


def _admit(user: str) -> bool:
    now, recent = time.monotonic(), _recent[user]
    while recent and recent[0] <= now - WINDOW_SECONDS:
        recent.popleft()
    if len(recent) >= LIMIT:
        return False
    recent.append(now)
    return True


def handle(request: Request) -> Response:
    if not _admit(request.user):
        return Response(429)
    if request.path != "/notes":
        return Response(404)
    return Response(200, f"notes of {request.user}")
