"""Downloads from the catalogue service."""

import random
import time
import urllib.error
import urllib.request

ATTEMPTS = 5
TIMEOUT_SECONDS = 10
LONGEST_WAIT_SECONDS = 30


def fetch(url: str) -> bytes:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            if attempt == ATTEMPTS or not (error.code == 429 or 500 <= error.code < 600):
                raise
            asked = error.headers.get("Retry-After", "")
            least = int(asked) if asked.isdecimal() else 0
            time.sleep(min(least + random.uniform(0, 0.5 * 2**attempt), LONGEST_WAIT_SECONDS))
    raise AssertionError("the last attempt returns or raises")
