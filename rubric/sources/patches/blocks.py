"""A block of code in a reply, and whether it shows all of a file."""

import re
from typing import NamedTuple

from rubric.model.errors import PatchError
from rubric.model.patterns import regex
from rubric.model.tree import has_python_suffix, has_typescript_suffix
from rubric.sources.patches.labels import Label, announces_content
from rubric.sources.patches.listings import Listing, ScriptListing, listing_of
from rubric.sources.patches.paths import normalised

PYTHON = ("python", "py", "python3", "py3", "pyi")
TYPESCRIPT = ("typescript", "ts", "tsx", "mts", "cts")
SCRIPT = (*TYPESCRIPT, "javascript", "js", "jsx", "mjs", "cjs")
_SESSIONS = ("bash", "sh", "shell", "console", "zsh", "pycon", "output", "traceback", "log")
_PLAIN = ("text", "txt", "plaintext")
_TRANSCRIPT = regex(
    r"\$ |>>> |Traceback \(|(?:python3?|pytest|pip|uv|git|cd|np[mx]|pnpm|yarn|node) [\w./-]|pytest$"
)
_SHORT_FILE_LINES = 30
_DEFINITION = regex(r"(?:async )?(?:def|class) (\w+)")
_ELISION = regex(
    r"(?:#|(?:^|[;{])\s*/[/*]).{0,40}(?:\.\.\.|…|rest of|unchanged|existing code)", re.IGNORECASE
)


class Block(NamedTuple):
    at: int
    language: str
    label: Label | None
    lines: list[str]
    is_closed: bool
    lead: str = ""
    """The line of prose before it."""

    @property
    def is_headed(self) -> bool:
        """Its path stands alone, or in a sentence that announces the file's content."""
        return bool(self.label and (self.label.is_heading or announces_content(self.lead)))

    @property
    def path(self) -> str:
        return normalised(self.label.path) if self.label else ""

    @property
    def is_elided(self) -> bool:
        return any(map(_ELISION.search, self.lines))

    @property
    def is_code(self) -> bool:
        """Tell it from commands to run and what they print."""
        if self.language in _SESSIONS:
            is_source = has_python_suffix(self.path) or has_typescript_suffix(self.path)
            return self.is_headed and not is_source
        if self.is_headed:
            return True
        if not any(line.strip() for line in self.lines) or _TRANSCRIPT.match(self.lines[0]):
            return False
        return self.language not in _PLAIN or self.path.endswith(".txt")

    def suits(self, path: str) -> bool:
        """Tell whether its fence names a file's language, or none."""
        return self.language in ("", *(SCRIPT if has_typescript_suffix(path) else PYTHON))

    @property
    def listings(self) -> list[Listing]:
        """Its lines, read in each language that they may be in."""
        return [listing_of(path, self.lines) for path in (".py", ".ts") if self.suits(path)]

    def error(self, problem: str) -> PatchError:
        return PatchError(f"line {self.at + 1} of the patch: {problem}")


def is_fragment(path: str, old: list[str], new: list[str]) -> bool:
    """Tell whether a block shows a part of a file, which must not replace all of it."""
    first = next((line for line in new if line.strip()), "")
    is_script = has_typescript_suffix(path)
    if (is_script or has_python_suffix(path)) and first.startswith((" ", "\t")):
        return True
    # A block that says it leaves code out is offered as the file, and the rules report that.
    if len(new) * 2 >= len(old) or any(map(_ELISION.search, new)):
        return False
    defined = _declared if is_script else _defined
    return len(old) > _SHORT_FILE_LINES or bool(defined(old) - defined(new))


def _defined(lines: list[str]) -> set[str]:
    return {found[1] for found in map(_DEFINITION.match, lines) if found}


def _declared(lines: list[str]) -> set[str]:
    return {part.name for part in ScriptListing(lines).parts() if part.kind == "definition"}
