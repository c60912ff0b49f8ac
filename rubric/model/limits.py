"""Bounds on input, set well above real projects. docs/inputs.md lists them."""

MAX_FILES = 200_000
MAX_CHANGED_FILES = 20_000
MAX_FILE_BYTES = 20_000_000
MAX_SOURCE_BYTES = 2_000_000
MAX_NESTING = 1_000
MAX_PATCH_BYTES = 20_000_000
MAX_PATCH_LINES = 500_000
MAX_PATCH_WORK = 500_000_000
"""Characters searched to place a patch's edits. Hunks with the right line numbers need no search."""
