import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
CALLERS_OWN = ("RUBRIC_", "GIT_", "GITHUB_", "GH_", "OPENAI_", "PRE_COMMIT")
AGENTS_OWN = ("CLAUDE_", "COPILOT_", "GEMINI_")


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    """Keep the developer's cache, git settings and variables out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(CALLERS_OWN + AGENTS_OWN)]:
            patch.delenv(name)
        patch.delenv("FORCE_COLOR", raising=False)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("VIRTUAL_ENV", sys.prefix)
        yield


@pytest.fixture
def every_body_folded(monkeypatch):
    """Parse even a short file a body at a time."""
    monkeypatch.setattr("rubric.python.syntax.source.FOLD_ABOVE", 0)
    monkeypatch.setattr("rubric.python.syntax.bodies._FEWEST_CHARACTERS", 0)
