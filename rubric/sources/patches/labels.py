"""Finds the path that a reply gives for a block."""

import re
from typing import NamedTuple

_LONGEST = 400
_PATH = r"[\w./\\@+~-]+"
_BARE_NAMES = ("Makefile", "Dockerfile", "LICENSE", "README", "Procfile", "CODEOWNERS")
_EXTENSIONS = re.compile(
    r"\.(?:py[iwx]?|toml|cfg|ini|txt|md|rst|json|ya?ml|html|css|[jt]sx?|sh|sql|in|xml|csv|env)$"
)
_ALONE = re.compile(
    r"(?:[#>*_\s-]|\d+\.\s|//|<!--)*?"
    r"(?:(?:(?:new|updated|modified) )?(?:file(?: ?name| ?path)?|path)[*:\s]+)?"
    rf"(?:\*{{0,2}}[`\"']([^`\"']+)[`\"']|\*{{0,2}}({_PATH}))"
    r"[*:\s]*(?:\([\w ]+\)[*:\s]*)?(?:-->|-{3,})?",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""\b(?:title|file|filename|path|name)=(?:["']([^"']+)["']|([^\s>]+))""")
_ELEMENT = re.compile(r"<(?:path|file|file_path|filename)>([^<>]+)</")


class Label(NamedTuple):
    path: str
    is_heading: bool
    """The path stands alone. One in a sentence may only say where some quoted code is from."""


def label_in_prose(line: str) -> Label | None:
    line = line.strip()
    if len(line) > _LONGEST:
        return None
    if line.startswith("<") and (named := _ATTRIBUTE.search(line) or _ELEMENT.match(line)):
        return Label(named[named.lastindex or 1], is_heading=True)
    if (alone := _ALONE.fullmatch(line)) and _is_path(path := alone[1] or alone[2], alone=True):
        return Label(path, is_heading=True)
    words = {word.rstrip(".") for word in re.findall(_PATH, line)}
    paths = [word for word in words if _is_path(word, alone=False)]
    return Label(paths[0], is_heading=False) if len(paths) == 1 else None


def label_in_fence(info: str) -> Label | None:
    """Read the text after a fence: `python title="a.py"`, `python:a.py` or `a.py`."""
    if named := _ATTRIBUTE.search(info[:_LONGEST]):
        return Label(named[1] or named[2], is_heading=True)
    paths = [word for word in re.split(r"[\s:]", info[:_LONGEST]) if _is_path(word, alone=True)]
    return Label(paths[0], is_heading=True) if paths else None


def label_in_comment(line: str) -> Label | None:
    """Read a block's first line, such as `# shop/cart.py`."""
    label = label_in_prose(line) if line.startswith(("# ", "// ", "<!-- ")) else None
    return label if label and label.is_heading and _is_path(label.path, alone=False) else None


def _is_path(word: str, *, alone: bool) -> bool:
    name = re.split(r"[/\\]", word)[-1]
    if name in _BARE_NAMES or _EXTENSIONS.search(name):
        return not word.startswith("//")
    has_suffix = re.fullmatch(r"[\w+-]*\.[a-z]\w{0,11}", name)
    return bool(alone and (has_suffix or (name and "/" in word and not name.isupper())))
