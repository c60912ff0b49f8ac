"""What names and comments say, in any language. Patterns for names expect snake case."""

import re

from rubric.model.patterns import regex

_HUMP = regex(r"(?<=[a-z0-9])(?=[A-Z])")

RETRYING = regex(
    r"(?i)retr(?:y|ies|ied|ier|iable)|attempt|back_?off|tenacity|stamina|resilien|(?:re|en)queue"
)
HELPER_WORDS = frozenset({"helper", "decorator", "wrapper", "utility", "variant", "version", "new"})
"""A task with one of these may ask for a function that nothing uses yet."""

# These must not raise, and have nobody to tell.
LAST_RITES = regex(
    r"__(?:del|repr|str|a?exit)__|_*(?:a?close|cleanup|shutdown|teardown|disconnect|stop)"
)
TENTATIVE_NAME = regex(r"^_*(?:safe|try|maybe)_|_(?:safe|quiet)(?:ly)?$|_or_(?:none|default)$")
NOT_RAISING = regex(
    r"\bbest.effort\b|\b(?:never|not|n't) (?:\w+ )?(?:raises?|throws?)\b"
    r"|\b(?:if|when|on) (?:\w+ ){0,3}(?:fails?|failure|errors?)\b",
    re.IGNORECASE,
)
CLEANUP = regex(
    r"(?:^|_)(?:a?close|clean_?up|reset|shutdown|disconnect|dispose|terminate|kill|cancel|release"
    r"|rollback|unlink|rmtree|quit|stop|teardown|unregister|abort|isawaitable)(?:$|_)"
    r"|^(?:result|exception|shield)$"
)
STORING = regex(
    r"_*(?:save|store|insert|upsert|commit|execute(?:many)?|write(?:lines)?|dump|upload|charge"
    r"|refund|transfer|persist)(?:$|_)"
)
GATE = regex(
    r"(?:^|_)(?:can|allow(?:s|ed)?|permit(?:s|ted)?|permissions?|auth(?:ori[sz]ed?|enticated?)?"
    r"|access|valid(?:ate)?|verif(?:y|ied))(?:$|_)"
)
_FAILURE_WORDS = regex(
    r"(?i:(?<![a-z])(?:err(?:ors?)?|fail\w*|invalid|unknown|unavailable|unhealthy|down)(?![a-z]))"
    r"|Error|Fail|Invalid|Unknown"
)
_SAYS_NOTHING = regex(
    r"(?i)\b(?:ignor\w*|swallow\w*|silent\w*|suppress\w*|no-?op|nothing|empty|pass|skip|errors?"
    r"|exceptions?|fail(?:ures?)?|just|any|all|the|it|do|for now|todo|fixme|handle|later)\b|\W"
)


def snake_case(name: str) -> str:
    return _HUMP.sub("_", name).lower()


def tells_of_failure(text: object) -> bool:
    return isinstance(text, str) and bool(_FAILURE_WORDS.search(text))


def explains(comment: str) -> bool:
    """Tell a comment that gives a reason from one that only says "ignore errors"."""
    return len(_SAYS_NOTHING.sub(" ", comment).split()) > 1
