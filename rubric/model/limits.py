"""Bounds on input, set well above real projects. docs/inputs.md lists them."""

MAX_FILES = 200_000
MAX_PATH_LENGTH = 1_024
MAX_FILE_BYTES = 20_000_000

MAX_CHANGED_FILES = 20_000
MAX_CHANGED_BYTES = 400_000_000
MAX_CHANGED_LINES = 5_000_000

MAX_SOURCE_BYTES = 2_000_000
MAX_NESTING = 1_000
MAX_BRACES = 50_000
"""In a file with f-strings, which Python 3.11 parses in quadratic time."""
MAX_COMPILED_BYTES = 200_000
"""Python's compiler takes quadratic time on some code, so larger files are only parsed."""

MAX_PATCH_BYTES = 20_000_000
MAX_PATCH_LINES = 500_000
MAX_CODE_BLOCKS = 1_000
MAX_PATCH_WORK = 500_000_000
"""Characters searched to place a patch's edits. Hunks with the right numbers need no search."""

QUERY_STEPS = 5_000
"""The queries that one question to the semantic model may lead to."""
TRACE_STEPS = 5_000
"""The expressions through which one value is followed to its sources."""
