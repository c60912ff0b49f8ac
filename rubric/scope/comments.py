"""Which comments tell a reader something."""

import re

from rubric.model.patterns import regex
from rubric.scope.request import stems

DIRECTIVE = regex(
    r"!|noqa|nosec|type:|pragma|pylint:|pyright:|mypy:|ruff:|flake8:|fmt:|isort:|-\*-|coding"
    r"|(?:es|ts|ox)lint-|@ts-|@jsx|@(?:vitest|jest)-|(?:biome|prettier)-ignore|<reference "
    r"|(?:istanbul|[cv]8) ignore|[@#]__PURE__"
)
"""Matches the start of a comment that is meant for a tool."""

# The words in which a step is narrated. They tell nothing that the code does not.
_NARRATION = stems(
    "add apply build calculate call check compute convert create determine each extract find first"
    " handle if initialize iterate loop new now our over parse process result return run should"
    " store then through try up update use validate value verify was we"
)


def restates(comment: str, code: str) -> bool:
    """Tell whether a comment has at most one word that its code does not have too."""
    said = stems(comment) | set(re.findall(r"\d+|\bnot\b", comment))
    news = said - stems(code) - set(re.findall(r"\w+", code)) - _NARRATION
    return len(news) <= (len(said) > 2)
