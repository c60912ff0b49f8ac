import pytest
from staging import make_pytest_environment, stage_result

from rubric import Tests


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    make_pytest_environment(folder)
    return folder


@pytest.fixture
def judge(environment):
    """Run the test stage, with no sandbox, on a tree and edits to it. None deletes a file."""

    def run(before, edits, command="pytest -q", **options):
        after = {path: text for path, text in (before | edits).items() if text is not None}
        stage = Tests(command, **{"sandbox": "none"} | options)
        return stage_result(stage, before, after, environment)

    return run
