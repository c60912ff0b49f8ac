import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from rubric import Patch, RubricError, score
from rubric.environments.environment import environment_of, read_environment
from rubric.model.context import Context
from rubric.sources.inputs import read_change
from support import write

SITE = "lib/python3.12/site-packages"


def virtual(folder, files=(), settings=""):
    own = {"pyvenv.cfg": f"version = 3.12.4\n{settings}", f"{SITE}/kit.py": "real = 1\n"}
    return write(folder, own | {"bin/python": "#!/bin/sh\nexit 1\n"} | dict(files))


def chosen(original, modified=None, **options):
    change = read_change(original, modified or original, ExitStack())
    environment = environment_of(Context(change=change, **options))
    return environment and environment.prefix


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PRE_COMMIT"):
        monkeypatch.delenv(name, raising=False)
    return write(tmp_path / "project", {"app.py": ""})


def test_named_then_active_then_beside(folder, tmp_path, monkeypatch):
    assert chosen(folder) is None
    beside = virtual(folder / "sandbox")
    assert chosen(folder) == beside
    active, named = virtual(tmp_path / "active"), virtual(tmp_path / "named")
    monkeypatch.setenv("VIRTUAL_ENV", str(active))
    assert chosen(folder) == active
    assert chosen(folder, python=named) == chosen(folder, python=named / "bin/python") == named


@pytest.mark.parametrize("mark", ["pipx_metadata.json", "uv-receipt.toml", ".install_state_v2"])
def test_a_tools_environment_is_passed_over(mark, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(virtual(tmp_path / "tool", {mark: ""})))
    assert chosen(folder) is None


def test_own_environment_is_passed_over_in_a_commit_hook(folder, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert chosen(folder) == Path(sys.prefix)
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin")
    assert chosen(folder) is None


def test_a_commit_hook_finds_the_active_one_behind_its_own(folder, tmp_path, monkeypatch):
    hook, active = virtual(tmp_path / "hook", {".install_state_v2": ""}), virtual(tmp_path / "own")
    monkeypatch.setenv("VIRTUAL_ENV", str(hook))
    monkeypatch.setenv("PATH", os.pathsep.join(str(x / "bin") for x in (hook, tmp_path, active)))
    assert chosen(folder) is None
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert chosen(folder) == active


def test_conda_base_yields_to_one_beside_the_project(folder, tmp_path, monkeypatch):
    conda = write(tmp_path / "conda", {"lib/python3.12/os.py": "", f"{SITE}/kit.py": ""})
    monkeypatch.setenv("CONDA_PREFIX", str(conda))
    beside = virtual(folder / ".venv")
    assert chosen(folder) == conda
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert chosen(folder) == beside


def test_search_goes_up_only_within_a_repository(folder, tmp_path):
    above = virtual(tmp_path / ".venv")
    assert chosen(folder) is None
    (tmp_path / ".git").mkdir()
    assert chosen(folder) == above


def test_one_that_the_patch_adds_is_passed_over(folder):
    virtual(folder / ".venv")
    patch = "--- /dev/null\n+++ b/.venv/fake.pth\n@@ -0,0 +1 @@\n+..\n"
    assert chosen(folder, Patch(patch)) is None


def test_a_string_gets_the_callers_environment(folder):
    assert chosen("a = 1\n", "a = 2\n") == Path(sys.prefix)


def test_what_is_no_environment_is_refused(folder):
    with pytest.raises(RubricError, match="is not a Python environment"):
        score("a = 1\n", "import os\n", python=folder)


def test_contents_are_read_from_disk(tmp_path):
    base = {"lib/python3.12/os.py": "", f"{SITE}/Old_Kit-2.1.egg-info/top_level.txt": "old\n"}
    write(tmp_path / "base", base)
    mapped = write(tmp_path / "mapped", {"__init__.py": ""})
    added = write(tmp_path / "added", {"extra.py": ""})
    files = {
        f"{SITE}/extra.pth": f"# note\nimport os; os.abort()\n{added}\n",
        f"{SITE}/__editable___a_finder.py": f"MAPPING: dict = {{'mapped': {str(mapped)!r}}}\n",
        f"{SITE}/The.Kit-1.0.dist-info/RECORD": "kit.py,,\n../../../bin/kit,,\n",
    }
    settings = f"home = {tmp_path}/base/bin\ninclude-system-site-packages = true\n"
    environment = read_environment(virtual(tmp_path / "env", files, settings))
    assert environment.version == (3, 12)
    assert environment.standard_library == tmp_path / "base/lib/python3.12"
    assert environment.search_path[:2] == (tmp_path / "env" / SITE, added)
    assert environment.editable_modules == {"mapped": mapped}
    assert environment.distributions["the-kit"].modules == {"kit"}
    assert environment.distributions["old-kit"].modules == {"old"}


def test_an_environment_layered_on_another(tmp_path):
    upper, lower = tmp_path / "upper" / SITE, tmp_path / "lower" / SITE
    for own, other in ("upper", lower), ("lower", upper):
        layer = f"import site; site.addsitedir({str(other)!r})\n"
        virtual(tmp_path / own, {f"{SITE}/layer.pth": layer})
    assert read_environment(tmp_path / "upper").search_path == (upper, lower)


def test_a_single_file_may_import_what_is_out_of_sight(folder):
    write(folder, {"new.py": "from . import a\nfrom .b import c\nimport app\nimport elsewhere\n"})
    findings = score(folder / "app.py", folder / "new.py").findings
    found = [(x.severity, x.subject) for x in findings if x.family == "hallucination"]
    assert found == [("warning", "elsewhere")]


def test_a_response_of_requests_is_known_without_annotations(tmp_path):
    library = {
        "__init__.py": "from .api import get\n",
        "api.py": "def get(url, **options):\n    return options['send'](url)\n",
        "models.py": "class Response:\n    status_code = 0\n",
    }
    python = virtual(tmp_path, {f"{SITE}/requests/{name}": x for name, x in library.items()})

    def rules_for(member):
        code = f"import requests\nprint(requests.get('/').{member})\n"
        report = score({"app.py": ""}, {"app.py": code}, python=python)
        return [x.rule for x in report.findings if x.severity == "error"]

    assert rules_for("status_code") == []
    assert rules_for("status") == ["hallucination.unknown-attribute"]


def test_a_keyword_is_followed_into_a_session_of_requests(tmp_path):
    library = {
        "__init__.py": "from .api import get\n",
        "api.py": "from .sessions import Session\n"
        "def get(url, **options):\n    return Session().request(url, **options)\n",
        "sessions.py": "class Session:\n    def request(self, url, timeout=None): ...\n"
        "def link(reply, sent):\n    reply.request = sent\n",
    }
    python = virtual(tmp_path, {f"{SITE}/requests/{name}": x for name, x in library.items()})

    def rules_for(keyword, setup=""):
        code = f"import requests\n{setup}requests.get('/', {keyword}=2)\n"
        report = score({"app.py": ""}, {"app.py": code}, python=python)
        return [x.rule for x in report.findings if x.severity == "error"]

    assert rules_for("timeout") == []
    assert rules_for("tries") == ["hallucination.bad-arguments"]
    assert rules_for("tries", "requests.sessions.Session.request = print\n") == []
