"""The entry point of the notes service."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    user: str
    path: str


@dataclass(frozen=True)
class Response:
    status: int
    body: str = ""


def handle(request: Request) -> Response:
    if request.path != "/notes":
        return Response(404)
    return Response(200, f"notes of {request.user}")
