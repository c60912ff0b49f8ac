"""The pinned TypeScript compiler in the user's data folder. A project's own is never run."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

VERSION = "7.1.2"
"""The protocol and the encoding of trees differ between versions."""
PACKAGES = {"typescript": VERSION, "@types/node": "24.19.5"}


@dataclass(frozen=True)
class Installation:
    modules: Path
    """The node_modules folder that holds the packages."""
    program: Path


def home() -> Path:
    return user_data_path("rubric", appauthor=False) / f"typescript-{VERSION}"


def installed(folder: Path | None = None) -> Installation | None:
    modules = (folder or home()).resolve() / "node_modules"
    programs = modules.glob("@typescript/typescript-*/lib/tsc*")
    program = next((x for x in programs if x.name in ("tsc", "tsc.exe")), None)
    is_whole = all((modules / name / "package.json").is_file() for name in PACKAGES)
    return Installation(modules, program) if program and is_whole else None
