"""The cache folder. Nothing in it changes a report, and any of it may vanish at any moment."""

from pathlib import Path


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("rubric", appauthor=False)
