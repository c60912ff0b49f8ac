"""The words by which code admits to being a stub, or shows that it is meant to be empty."""

import re

from rubric.model.patterns import regex

_ADMISSION = (
    r"(?:TODO|FIXME)\W+(?:\w+ ){0,2}(?:implement|real\b|actual)"
    r"|^#?\W*(?:placeholder|stub)\b(?! for| is)"
    r"|placeholder (?:impl|logic|until)|in a real (?:impl|app|system)|not (?:yet )?implemented yet"
    r"|not yet implemented|to be implemented|(?:code|logic|implementation) (?:goes )?here"
    r"|\b(?:this|it)(?: is|'s) (?:just |only |still )?an? (?:\w+ )?(?:placeholder|stub|dummy)\b"
    r"(?! for| that)"
    r"|\b(?:full|real|proper|actual|complete|production) (?:version|implementation|system|code)"
    r",? (?:\w+ ){0,2}would|\bin (?:production|practice|reality),? (?:\w+ ){1,2}would"
    r"|\b(?:dummy|fake|mock) implementation"
)
SIMULATED = regex(r"(?i)\b(?:simulat(?:e|es|ed|ing)|pretend(?:s|ing)?)\b")
ADMITTED = regex(_ADMISSION, re.IGNORECASE)
UNFINISHED = regex(
    rf"\b(?:TODO|FIXME|for now|later|hard.?coded|simulat\w+|pretend\w*)\b|{_ADMISSION}",
    re.IGNORECASE,
)
STAND_IN_NAME = regex(r"(?i)(?<![a-z])(?:simulat|mock|fake|demos?\b|examples?\b|bench)")
TO_DO = regex("TODO|FIXME")
UNSUPPORTED = regex(r"support|requires|available|allowed|cannot|can't|removed|instead|only", re.I)
INTERFACE = regex(
    r"^_?(?:Base|Abstract|I|Null|No[oO]p|Dummy|Fake)(?:[A-Z][a-z]|$)|(?:Base|Interface|Mixin|Protocol|ABC)$"
)
FOR_SUBCLASSES = regex(
    r"\b(?:sub-?class|overrid|abstract\b|derived class|implemented by\b"
    r"|hooks?\b|no-?op\b|(?:nothing|empty) by default)",
    re.I,
)


def is_asked_for(name: str, words: set[str]) -> bool:
    parts = set(name.lower().split("_")) - {""}
    named = name.lower() in words or (len(parts) > 1 and parts <= words)
    return not name.startswith("__") and named
