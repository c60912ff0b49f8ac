"""Each changed file is checked against the environment of its own project."""

import base64
import hashlib
import os

import pytest

from rubric import Revision, WorkingTree, score
from support import commit, git, run_rubric, write

SITE = "lib/python3.12/site-packages"
PROJECT = '[project]\nname = "shop"\ndependencies = ["mailkit"]\n'
MAILKIT = """
from pathlib import Path

SPOOL = Path("spool")

def send(to: str) -> None: ...

class Client:
    def open(self, host: str) -> None: ...
"""
SENDS, POSTS = (f"import mailkit\n\nmailkit.{name}('a')\n" for name in ("send", "post"))


def environment(folder, version="1.0", **packages):
    files = {"pyvenv.cfg": "version = 3.12.4\n"}
    for name, code in packages.items():
        files |= {f"{SITE}/{name}/__init__.py": code, f"{SITE}/{name}/py.typed": ""}
        files[f"{SITE}/{name}-{version}.dist-info/RECORD"] = f"{name}/__init__.py,,\n"
    return write(folder, files)


def digest(path, algorithm="sha256"):
    return base64.urlsafe_b64encode(hashlib.new(algorithm, bytes(path)).digest()).decode()[:8]


def scored(folder, files):
    return score(Revision(folder), WorkingTree(write(folder, files)))


def missing(report):
    return [(x.path, x.subject) for x in report.findings if x.severity == "error"]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    managers = ("VIRTUAL_ENV", "CONDA_", "POETRY_", "PIPENV_", "WORKON_", "HATCH_", "PDM_", "UV_")
    for name in [name for name in os.environ if name.startswith((*managers, "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    commit(tmp_path / "shop", {"pyproject.toml": PROJECT, ".gitignore": ".venv\n.pdm-python\n"})
    return tmp_path / "shop"


def test_two_projects_in_one_patch_have_an_environment_each(shop):
    commit(shop, {f"{name}/pyproject.toml": PROJECT for name in ("old", "new", "none")})
    environment(shop / "old/.venv", mailkit=MAILKIT)
    environment(shop / "new/.venv", mailkit=MAILKIT.replace("send", "post"))
    both = SENDS + "mailkit.post('a')\n"
    report = scored(shop, {f"{name}/app/mail.py": both for name in ("old", "new", "none")})
    assert missing(report) == [
        ("new/app/mail.py", "mailkit.send"),
        ("old/app/mail.py", "mailkit.post"),
    ]
    assert [gap.path for gap in report.unchecked] == ["none/app/mail.py"]


def test_a_linked_worktree_has_the_main_checkouts(shop, tmp_path):
    commit(shop, {"api/requirements.txt": "mailkit\n"})
    environment(shop / "api/.venv", mailkit=MAILKIT)
    git(shop, "worktree", "add", "-q", tmp_path / "linked")
    assert missing(scored(tmp_path / "linked", {"api/mail.py": POSTS}))


@pytest.mark.parametrize(
    ("files", "variables", "place"),
    [
        ({}, {}, ".cache/pypoetry/virtualenvs/shop-{sha}-py3.12"),
        ({}, {"POETRY_CACHE_DIR": "~/kept"}, "kept/virtualenvs/shop-{sha}-py3.12"),
        ({"poetry.toml": 'virtualenvs.path = "~/all"'}, {}, "all/shop-{sha}-py3.12"),
        ({"Pipfile": ""}, {}, ".local/share/virtualenvs/shop-{pipfile}"),
        ({"Pipfile": "", ".venv": "mail\n"}, {"WORKON_HOME": "~/all"}, "all/mail"),
        ({}, {}, ".local/share/hatch/env/virtual/shop/{sha}/shop"),
        ({"hatch.toml": 'envs.default.path = "../own"'}, {}, "own"),
        ({}, {}, ".local/share/pdm/venvs/shop-{md5}-3.12"),
        ({".pdm-python": "../own/bin/python"}, {}, "own"),
        ({"uv.lock": ""}, {"UV_PROJECT_ENVIRONMENT": "../own"}, "own"),
    ],
)
def test_a_managers_environment_is_found(files, variables, place, shop, monkeypatch):
    commit(shop, files)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    digests = {"sha": digest(shop), "md5": digest(shop, "md5"), "pipfile": digest(shop / "Pipfile")}
    environment(shop.parent / place.format(**digests), mailkit=MAILKIT)
    assert missing(scored(shop, {"mail.py": POSTS})) == [("mail.py", "mailkit.post")]


def test_the_patch_cannot_point_at_another_environment(shop):
    environment(shop.parent / "other", mailkit="def post(to): ...")
    report = scored(shop, {"mail.py": POSTS, "hatch.toml": 'envs.default.path = "../other"'})
    assert [gap.path for gap in report.unchecked] == ["mail.py"]


@pytest.mark.parametrize(
    ("place", "packages", "displaces"),
    [
        ("../tools", {"linter": ""}, False),
        ("../twin", {"mailkit": "def post(to): ..."}, True),
        ("sibling/.venv", {"mailkit": "def post(to): ..."}, False),
    ],
)
def test_an_active_one_must_hold_the_dependencies(place, packages, displaces, shop, monkeypatch):
    commit(shop, {"sibling/pyproject.toml": PROJECT})
    environment(shop / ".venv", mailkit=MAILKIT)
    monkeypatch.setenv("VIRTUAL_ENV", str(environment(shop / place, **packages)))
    assert bool(missing(scored(shop, {"mail.py": POSTS}))) != displaces


def test_the_active_one_of_the_top_yields_to_a_subprojects(shop, monkeypatch):
    commit(shop, {"api/pyproject.toml": PROJECT})
    environment(shop / "api/.venv", mailkit=MAILKIT)
    monkeypatch.setenv("VIRTUAL_ENV", str(environment(shop / ".venv", mailkit="post = print")))
    assert missing(scored(shop, {"api/mail.py": POSTS}))


LOCKS = {
    "uv.lock": '[[package]]\nname = "mailkit"\nversion = "2.0"\n',
    "pylock.toml": '[[packages]]\nname = "MailKit"\nversion = "2.0"\n',
    "Pipfile.lock": '{"_meta": {}, "default": {"mailkit": {"version": "==2.0"}}}',
    "requirements.txt": "mailkit==2.0 --hash=sha256:00\n",
}
NEWER_USES = (
    "from mailkit import post",
    "mailkit.post('a')",
    "mailkit.Client().close()",
    "mailkit.SPOOL.flush()",
    "mailkit.send('a', cc='b')",
    "mailkit.Client().open('a', port=25)",
    "def notify() -> None: mailkit.send(['a'])",
)


@pytest.mark.parametrize(
    ("lock", "use"),
    [*((lock, NEWER_USES[0]) for lock in LOCKS), *(("uv.lock", use) for use in NEWER_USES[1:])],
)
def test_another_version_than_the_locked_one_proves_nothing(lock, use, shop, tmp_path):
    before = {"pyproject.toml": PROJECT, lock: LOCKS[lock], "app/mail.py": "import mailkit\n"}
    after = before | {"app/mail.py": f"import mailkit\n{use}\n"}
    older, locked = (
        score(before, after, python=environment(tmp_path / version, version, mailkit=MAILKIT))
        for version in ("1.0", "2.0.0")
    )
    assert (older.verdict, older.findings) == ("pass", ())
    assert all("mailkit 1.0 differs from" in x.reason and lock in x.reason for x in older.unchecked)
    assert older.unchecked
    assert locked.findings
    assert not locked.unchecked


@pytest.mark.parametrize(
    ("start", "line", "is_listed"),
    [
        ("import mailkit as kit", "kit.post()", True),
        ("from mailkit import send", "send(cc=1)", True),
        ("import mailkit\nclient = mailkit.Client()", "client.close()", True),
        ("try: import undeclared\nexcept ImportError: raise", "undeclared.post()", True),
        ("import mailkit\nclient = mailkit.Client()", "count = 1", False),
    ],
)
def test_a_new_use_of_an_unreadable_package_is_listed(start, line, is_listed):
    before = {"pyproject.toml": PROJECT, "mail.py": f"{start}\n"}
    report = score(before, before | {"mail.py": f"{start}\n{line}\n"})
    assert (report.verdict, len(report.unchecked)) == ("pass", is_listed)


def test_a_commit_hook_says_what_it_could_not_read(shop):
    git(write(shop, {"mail.py": SENDS}), "add", "-A")
    done = run_rubric("hook", "pre-commit", cwd=shop)
    assert done.returncode == 0
    assert "no Python environment with mailkit was found" in done.stdout


def test_in_review_a_name_that_the_original_imports_too_is_of_another_version(tmp_path):
    uses = "from mailkit import (\n    post,\n)\n\npost('a')\n"
    before = {"pyproject.toml": PROJECT, "app/mail.py": uses}
    after, python = before | {"app/news.py": uses}, environment(tmp_path, mailkit=MAILKIT)
    report = score(before, after, python=python)
    assert report.verdict == "pass"
    assert "mailkit.post was not checked" in report.unchecked[0].reason
    assert score(before, after, python=python, task="Send the news.").verdict == "fail"


@pytest.mark.parametrize(("method", "found"), [("sign", []), ("seal", ["Plain.seal"])])
def test_a_librarys_factory_may_return_the_projects_plugin(tmp_path, method, found):
    kit = (
        "class Base: ...\nclass Plain(Base): ...\nclass Keyed(Base): ...\n"
        "def backend(name: str) -> Plain: ...\n"
    )
    plugin = (
        "import mailkit\n\nclass Signing:\n    def sign(self): ...\n\n"
        "class Relay(Signing, mailkit.Keyed): ...\n"
    )
    before = {"pyproject.toml": PROJECT, "relay.py": plugin}
    test = f"import mailkit\n\ndef test_it():\n    assert mailkit.backend('relay').{method}()\n"
    python = environment(tmp_path, mailkit=kit)
    report = score(before, before | {"tests/test_relay.py": test}, python=python)
    assert [subject for _, subject in missing(report)] == found


def test_a_library_may_fill_its_one_instance_in_another_module(tmp_path):
    kit = {
        "mailkit/tables.py": "class Table(dict):\n    def __init__(self): ...\n",
        "mailkit/status.py": (
            "from .tables import Table\n\ncodes = Table()\n\n"
            "for title, code in {'bounced': 550}.items():\n    setattr(codes, title, code)\n"
        ),
    }
    python = environment(tmp_path, mailkit="from .status import codes\n")
    write(tmp_path / SITE, kit)
    before = {"pyproject.toml": PROJECT}
    after = before | {"app.py": "import mailkit\n\nBOUNCED = mailkit.codes.bounced\n"}
    assert missing(score(before, after, python=python)) == []


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"psycopg2/errors.py": ""}, "import psycopg2.errors\npsycopg2.errors.UniqueViolation\n"),
        (
            {
                "telethon/sync.py": "from .client import Client\n",
                "telethon/client.py": "class Client:\n    async def connect(self): ...\n",
            },
            "from telethon.sync import Client\nasync def later(): ...\nClient().connect()\n",
        ),
    ],
)
def test_libraries_that_differ_from_their_source_when_they_run(tmp_path, files, code):
    python = environment(tmp_path, psycopg2="", telethon="")
    write(tmp_path / SITE, files)
    assert missing(score({}, {"app.py": code}, python=python)) == []


@pytest.mark.parametrize(("path", "verdict"), [("noxfile.py", "pass"), ("app.py", "fail")])
def test_in_review_a_task_runner_may_have_its_own_packages(tmp_path, path, verdict):
    before, python = {"pyproject.toml": PROJECT}, environment(tmp_path, mailkit=MAILKIT)
    report = score(before, before | {path: "import nox\n"}, python=python)
    assert (report.verdict, report.findings[0].rule) == (verdict, "hallucination.unknown-package")


def test_an_alias_in_a_stub_has_every_overload(tmp_path):
    stub = (
        "from typing import overload\n\n@overload\ndef send(to: str) -> None: ...\n"
        "@overload\ndef send(to: str, *, copy: str) -> None: ...\n\npost = send\n"
    )
    python = environment(tmp_path, mailkit="")
    write(tmp_path / SITE, {"mailkit/__init__.pyi": stub})
    before, wrong = {"pyproject.toml": PROJECT}, "import mailkit\n\nmailkit.post()\n"
    assert missing(score(before, before | {"app.py": POSTS}, python=python)) == []
    assert missing(score(before, before | {"app.py": wrong}, python=python))
