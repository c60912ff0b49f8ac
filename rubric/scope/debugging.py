"""The words that tell output for debugging from output that is meant."""

import re

SPEAKERS = "print show display report main log debug dump cli command cmd prompt ask"
"""A function with one of these in its name is there to print."""
SWITCHES = "verbose verbosity debug quiet trace dry"
"""Output under a test of one of these is asked for."""


def reads_like_debugging(code: str, quotes: str) -> bool:
    """`quotes` are the characters with which the language opens a string."""
    marks = rf"DEBUG|[Dd]ebug ?[:\]]|(?i:dbg|xxx+|(?:got )?here\W*\d*[{quotes}])"
    return bool(re.search(rf"[{quotes}]\W*(?:{marks})", code))
