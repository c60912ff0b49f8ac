"""Downloads from the catalogue service."""

import urllib.request


def fetch(url: str) -> bytes:
    with urllib.request.urlopen(url) as response:
        return response.read()
