"""Fetches the pinned TypeScript compiler. Nothing else in rubric downloads a program."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from rubric.host.typescript import PACKAGES, VERSION, home, installed
from rubric.model.errors import RubricError
from rubric.secrets.masking import mask

_MOST_SECONDS = 600
# The compiler for each platform is an optional dependency, which a user's settings may omit.
_OPTIONS = ("--ignore-scripts", "--include=optional", "--global=false", "--no-audit", "--no-fund")


def install() -> str:
    """Install the compiler unless a working one is there, and say where it is."""
    target = home()
    try:
        if _works(target):
            return f"{VERSION} is already in {target}"
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            if not _works(target):
                # Renamed into place, so that a half-done download is never taken for a compiler.
                _fetch(draft := Path(scratch, "draft"))
                shutil.rmtree(target, ignore_errors=True)
                draft.rename(target)
    except OSError as error:
        raise RubricError(f"cannot install TypeScript in {target}: {error.strerror}") from error
    return f"{VERSION} is now in {target}"


def _fetch(folder: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise RubricError("npm is needed to fetch TypeScript; install Node.js, which comes with it")
    folder.mkdir()
    pins = (f"{name}@{version}" for name, version in PACKAGES.items())
    command = [npm, "install", "--prefix", str(folder), *_OPTIONS, *pins]
    try:
        # In its own folder, since a project's .npmrc could name any registry.
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_MOST_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise RubricError(f"npm did not fetch TypeScript in {_MOST_SECONDS} s") from error
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[:6])
        raise RubricError(f"npm could not fetch TypeScript:\n{mask(said)}")
    if not _works(folder):
        raise RubricError(f"npm has no TypeScript {VERSION} compiler that runs on this machine")


def _works(folder: Path) -> bool:
    if not (found := installed(folder)):
        return False
    try:
        done = subprocess.run([found.program, "--version"], capture_output=True, errors="replace")
    except OSError:
        return False
    return VERSION in done.stdout
