"""The options with which each of many patches is scored."""

import os
from pathlib import Path
from typing import Any

from rubric.engine.pipeline import Location
from rubric.environments.environment import read_environment
from rubric.model.errors import RubricError
from rubric.model.settings import PROFILES
from rubric.sources.settings import one_of

PATCH_TIMEOUT = 300.0


def worker_options(python: Location | None, profile: str | None, **more: Any) -> dict[str, Any]:
    """Check options of `score()` now, so that a bad one stops the run and not every patch."""
    interpreter = None if python is None else Path(os.path.abspath(python))
    if interpreter and not (interpreter.exists() and read_environment(interpreter)):
        raise RubricError(f"{python} is not a Python environment or its interpreter")
    return {
        "python": interpreter,
        "profile": profile and one_of(profile, PROFILES, "profile"),
    } | more
