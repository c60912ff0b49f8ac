"""Tells which files declare dependencies, for which folder, and reads them from a tree."""

import codecs
import io
import posixpath
import re
from dataclasses import replace

from rubric.environments.manifests.manifest import Manifest
from rubric.environments.manifests.text_files import read_conda, read_requirements, read_setup_cfg
from rubric.environments.manifests.toml_files import read_pipfile, read_pyproject
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.model.tree import Tree

_READERS = {
    "pyproject.toml": read_pyproject,
    "setup.cfg": read_setup_cfg,
    "Pipfile": read_pipfile,
    "environment.yml": read_conda,
    "environment.yaml": read_conda,
}
_NAMES = (*_READERS, "setup.py")
_ENDINGS = (*_NAMES, ".txt", ".in", ".pip")
_REQUIREMENTS = regex(r"(?:requirements|\breqs\b)[^/]*(?:/[^/]+)?$")


def is_manifest(path: str) -> bool:
    if not path.endswith(_ENDINGS):
        return False
    is_listing = not path.endswith(_NAMES) and _REQUIREMENTS.search(path)
    return bool(is_listing) or posixpath.basename(path) in _NAMES


def manifests_of(tree: Tree) -> list[str]:
    return list(filter(is_manifest, tree.paths.ending_with(*_ENDINGS)))


@memoized
def manifests_in(side: Side) -> list[str]:
    return manifests_of(side.tree)


def governed_by(manifest: str) -> str:
    """Return the folder, with its final slash. `requirements/` serves the one that holds it."""
    return re.sub(r"(?:requirements|reqs)[^/]*/$", "", manifest[: manifest.rfind("/") + 1])


@memoized
def read_manifest(side: Side, path: str) -> Manifest:
    """A file of any other name is read as requirements. setup.py is code, and not for this."""
    content, text = side.tree.read(path) or b"", side.tree.text(path)
    # PowerShell's `pip freeze >` writes UTF-16, and pip reads it.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = io.TextIOWrapper(io.BytesIO(content), "utf-16", "replace").read()
    reader = _READERS.get(posixpath.basename(path), read_requirements)
    manifest = (
        Manifest(path, fault="it is a link, or not text") if text is None else reader(path, text)
    )
    return replace(manifest, complete=False) if manifest.fault else manifest
