"""Keeps the environment's keys out of result files."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
# Taking `postgres` or `password` out of an answer would break its code.
_ORDINARY = re.compile(r"[A-Za-z][a-z]{,14}|\d+")


def without_keys(text: str, key_variable: str | None) -> str:
    """Agents print their environment, and endpoints quote a key that they reject."""
    for variable, value in os.environ.items():
        secret = value.strip()
        is_key = variable == key_variable or variable.endswith("API_KEY")
        is_secret = is_key or (_SECRET_NAME.search(variable) and not _ORDINARY.fullmatch(secret))
        if is_secret and len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, f"<{variable}>")
    return text
