"""The tests must import the scratch copy, with the project's packages and built files in reach."""

import os
import sys
from pathlib import Path

import pytest
from staging import make_environment, need_bubblewrap, stage_result

from rubric import Patch, Tests
from support import write

EDIT = "--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-SIDE = 'original'\n+SIDE = 'patched'\n"
SHOW = "python -c 'import shop; print(shop.SIDE)'"
# The shape of the hook that setuptools installs for a package in a folder of another name.
FINDER = """\
import sys
from importlib.util import spec_from_file_location
MAPPING = {{'shop': {place!r}}}
class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
"""


def output(command, project, package, environment=None, **options):
    patch = Patch(EDIT.format(f"{package}/__init__.py"))
    result = stage_result(Tests(command, **options), project, patch, environment)
    assert result.status == "passed", result
    return result.data["log"].strip()


@pytest.fixture(params=["bubblewrap", "none"])
def sandbox(request):
    if request.param == "bubblewrap":
        need_bubblewrap()
    return request.param


@pytest.mark.parametrize(
    ("package", "install"),
    [
        ("shop", "none"),
        ("src/shop", "none"),
        ("lib/shop", "path"),
        ("code", "hook"),
        ("packages/shop/python/shop", "release"),
    ],
)
def test_the_copy_is_imported(package, install, sandbox, tmp_path):
    project = write(tmp_path / "project", {f"{package}/__init__.py": "SIDE = 'original'\n"})
    site = make_environment(tmp_path / "env")
    installed = {
        "none": {},
        "path": {"shop.pth": str((project / package).parent)},
        "hook": {
            "shop.pth": "import __editable___shop_finder",
            "__editable___shop_finder.py": FINDER.format(place=str(project / package)),
        },
        "release": {"shop/__init__.py": "SIDE = 'released'\n"},
    }
    write(site, installed[install])
    command = f"cd / && PYTHONPATH=elsewhere {SHOW}"
    assert output(command, project, package, tmp_path / "env", sandbox=sandbox) == "patched"


def test_an_environment_inside_a_project_inside_the_home_folder(tmp_path, monkeypatch):
    need_bubblewrap()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    files = {"src/shop/__init__.py": "SIDE = 'original'\n", ".gitignore": ".env\n", ".env": ""}
    project = write(tmp_path / "project", files)
    sibling = write(tmp_path / "sibling", {"tools/__init__.py": "", ".env": ""})
    site = make_environment(project / ".venv")
    write(site, {"all.pth": f"{project}/src\n{sibling}\n"})
    command = (
        ".venv/bin/python -I -c 'import shop, tools; print(shop.SIDE)' && "
        f"! test -e .env && ! test -e {project}/.env && ! test -e {sibling}/.env"
    )
    assert output(command, project, "src/shop") == "patched"


def test_an_interpreter_behind_a_chain_of_links(tmp_path):
    """uv and pyenv reach an interpreter through a link to its folder, and links to that."""
    need_bubblewrap()
    real = Path(sys.executable).resolve()
    (tmp_path / "python-3").symlink_to(real.parent.parent)
    write(tmp_path / "bin", {"private": ""})
    (tmp_path / "bin/python3").symlink_to(f"../python-3/bin/{real.name}")
    make_environment(tmp_path / "env")
    for link in (tmp_path / "env/bin").glob("python*"):
        link.unlink()
        link.symlink_to(tmp_path / "bin/python3")
    project = {"shop/__init__.py": "SIDE = 'original'\n"}
    command = f"{SHOW} && ! test -e {tmp_path}/bin/private"
    assert output(command, project, "shop", tmp_path / "env") == "patched"


def test_a_program_from_the_callers_path_is_found(tmp_path, monkeypatch):
    need_bubblewrap()
    write(tmp_path, {"bin/runner": "#!/bin/sh\necho found\n"})
    (tmp_path / "bin/runner").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin", prepend=os.pathsep)
    assert output("runner", {"shop/__init__.py": "SIDE = 'original'\n"}, "shop") == "found"


def test_built_files_are_borrowed_but_other_ignored_files_only_when_named(tmp_path):
    built = ["./shop/_fast.abi3.so", "./shop/_version.py"]
    ignored = [*built, "./shop/local_settings.py", "./.env", "./data/big.csv"]
    files = dict.fromkeys(ignored, "") | {
        ".gitignore": "\n".join(path[1:] for path in ignored),
        "shop/__init__.py": "SIDE = 'original'\n",
    }
    project = write(tmp_path, files)

    def copied(**options):
        listing = output("find . -type f -size 0", project, "shop", sandbox="none", **options)
        return sorted(listing.split())

    assert copied() == built
    assert copied(include=["data/"]) == ["./data/big.csv", *built]
