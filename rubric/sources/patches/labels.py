"""Finds the path that a reply gives for a block."""

import re
from typing import NamedTuple

from rubric.model.patterns import regex

_LONGEST = 600
_PATH = r"[\w./\\@+~-]++"
_BARE_NAMES = ("Makefile", "Dockerfile", "LICENSE", "Procfile", "CODEOWNERS")
_EXTENSION = regex(
    r"\.(?:py[iwx]?|toml|cfg|conf|ini|txt|md|rst|json|ya?ml|html|css|[jt]sx?|[cm][jt]s|sh|sql|in|xml|csv|env"
    r"|lock|go|rs|c|h|cpp|java|rb|j2|proto|typed)$"
)
_ALONE = regex(
    r"(?:[#>*\s-]|\d+\.\s|//|<!--)*+"
    r"(?:(?:(?:new|updated|modified) )?(?:file(?: ?name| ?path)?|path)[*:\s]++)?"
    rf"(?:[`\"']([^`\"']++)[`\"']|({_PATH}))"
    r"[*:\s]*+(?:\([\w ]+\)[*:\s]*+)?(?:-->|-{3,})?",
    re.IGNORECASE,
)
_ATTRIBUTE = regex(r"""\b(?:title|file|filename|path|name)=(?:["']([^"']+)["']|([^\s>]+))""")
_ELEMENT = regex(r"<(?:path|file|file_path|filename)>([^<>]+)</")
_ANNOUNCES_FILE = regex(r"\b(?:create|new (?:test )?(?:file|module))\b", re.IGNORECASE)
_WHOLE = "(?:full|complete|entire|whole|updated|new|final|revised|corrected|fixed|rewritten)"
_A_FILE = r"[`*\"']*[\w./-]+\.\w+[`*\"']*"
_ANNOUNCES_CONTENT = regex(
    rf"\b(?:(?:replace|overwrite|rewrite|swap) (?:all of |everything in |(?:the|its) contents?\b)"
    rf"|{_WHOLE} (?:file|module|contents?|version of (?:the file|{_A_FILE}))(?!\w)"
    rf"|(?:replace|overwrite|rewrite|{_WHOLE}) (?:the file )?(?P<named>{_A_FILE})"
    rf"|save (?:this|it|the following) (?:as|to)\b|in (?:full|its entirety)\b)"
    rf"|(?P<subject>{_A_FILE}) (?:becomes|(?:should|must|will) (?:now )?(?:be:|read|become|contain)"
    rf"|(?:should )?now (?:reads?|looks?|contains?))",
    re.IGNORECASE,
)
_ORDERS_EDIT = regex(
    r"(?:^\W*|\b(?:then|also|next|finally|and|now)\b,? |, )"
    r"(?:add|append|change|edit|insert|modify|put|replace|set|update)\b",
    re.IGNORECASE,
)


class Label(NamedTuple):
    path: str
    is_heading: bool
    """The path stands alone. One in a sentence may only say where some quoted code is from."""
    is_announced: bool = False
    """The sentence says that the file is to be made."""


def label_in_prose(line: str) -> Label | None:
    line = line.strip()
    if not line or len(line) > _LONGEST:
        return None
    if line.startswith("<") and (named := _ATTRIBUTE.search(line) or _ELEMENT.match(line)):
        path = named[named.lastindex or 1]
        return Label(path, is_heading=True) if _may_be_path(path) else None
    if (alone := _ALONE.fullmatch(line)) and _may_be_path(path := alone[1] or alone[2]):
        return Label(path, is_heading=True)
    paths = set(filter(_is_path, (word.rstrip(".") for word in re.findall(_PATH, line))))
    if len(paths) != 1:
        return None
    return Label(paths.pop(), is_heading=False, is_announced=bool(_ANNOUNCES_FILE.search(line)))


def announces_content(line: str) -> bool:
    """Tell whether a sentence says that all of a file's new content follows."""
    found = _ANNOUNCES_CONTENT.search(line[-_LONGEST:])
    if not found or re.search(r"\b(?:run|execute)\b[^.]*$", line[-_LONGEST:], re.IGNORECASE):
        return False
    name = found["named"] or found["subject"]
    return not name or _is_path(name.strip("`*\"'"))


def orders_edit(line: str) -> bool:
    """Tell "Then add this to a.py:" from a sentence that only shows or suggests some code."""
    line = line[-_LONGEST:]
    is_optional = re.search(r"\b(?:could|may|might|can|optional\w*|if you)\b", line, re.IGNORECASE)
    return bool(_ORDERS_EDIT.search(line)) and not is_optional


def label_in_fence(info: str) -> Label | None:
    """Read the text after a fence: `python title="a.py"`, `python:a.py` or `a.py`."""
    named = _ATTRIBUTE.search(info[:_LONGEST])
    words = [named[1] or named[2]] if named else re.split(r"[\s:]", info[:_LONGEST])
    return next((Label(word, is_heading=True) for word in words if _may_be_path(word)), None)


def label_in_comment(line: str) -> Label | None:
    """Read a block's first line, such as `# shop/cart.py`."""
    label = label_in_prose(line) if line.startswith(("# ", "// ", "<!-- ")) else None
    return label if label and label.is_heading and _is_path(label.path) else None


def _is_path(word: str) -> bool:
    """Tell a file's name from `os.path` and from the rest of a URL."""
    is_named = word.rpartition("/")[2] in _BARE_NAMES or _EXTENSION.search(word)
    return bool(is_named) and "//" not in word


def _may_be_path(word: str) -> bool:
    name = word.rpartition("/")[2]
    is_nested = "/" in word and "//" not in word and ("." in name or name.islower())
    return _is_path(word) or is_nested or bool(re.fullmatch(r"\.[a-z][\w.-]+", word))
