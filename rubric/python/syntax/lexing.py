"""Reads strings, comments and words from Python's text, with no parser."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from rubric.model.patterns import regex
from rubric.model.tree import split_words

# Atomic groups, since possessive ones are faulty before Python 3.11.5.
STRING = "|".join(
    (
        *(rf"{q}{q}{q}(?>(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*){q}{q}{q}" for q in "\"'"),
        *(rf"{q}(?>(?:[^{q}\\\n]++|\\.)*){q}" for q in "\"'"),
    )
)
_STRING_OR_COMMENT = regex(rf"#[^\n]*+|{STRING}", re.DOTALL)


def strings_and_comments(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each with the line on which it starts."""
    line, counted = 1, 0
    for found in _STRING_OR_COMMENT.finditer(text):
        line += text.count("\n", counted, counted := found.start())
        yield line, found


def words_of(text: str) -> set[str]:
    """Python reads a name in its normal form, so that counts too."""
    words = set(map(bytes.decode, set(split_words(text.encode()))))
    wide = "" if text.isascii() else " ".join(word for word in words if not word.isascii())
    return words.union(re.findall(r"\w+", f"{wide} {normalize('NFKC', wide)}"))
