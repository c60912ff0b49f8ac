"""The names and comments by which code says that its data is made up."""

import re

from rubric.model.patterns import regex

_FAKE = r"mock(?:ed)?|fake|dummy|simulated?|synthetic|placeholder|made.up|sample|demo"
ADMISSION = regex(
    rf"\b(?:(?:{_FAKE}) (?:\w+ ){{0,2}}?(?:data|values?|results?|\w+s)\b|simulate\b"
    r"|in (?:production|a real)\b.{0,40}\b(?:would|will)|real implementation)",
    re.IGNORECASE,
)
_CALLED_FAKE = regex(rf"(?:^|[_./])(?:{_FAKE}|stub|simulat\w+|example|seed|bench\w*)s?(?:$|[_./])")


def says_fake(name: str) -> bool:
    return bool(_CALLED_FAKE.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))
