"""What names and comments say, in any language. Patterns for names expect snake case."""

from rubric.model.patterns import regex

_HUMP = regex(r"(?<=[a-z0-9])(?=[A-Z])")

RETRYING = regex(
    r"(?i)retr(?:y|ies|ied|ier|iable)|attempt|back_?off|tenacity|stamina|resilien|(?:re|en)queue"
)
HELPER_WORDS = frozenset({"helper", "decorator", "wrapper", "utility", "variant", "version", "new"})
"""A task with one of these may ask for a function that nothing uses yet."""


def snake_case(name: str) -> str:
    return _HUMP.sub("_", name).lower()
