"""What a model gives back, and what that costs."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rubric.model.file import Mode
from rubric.trials.records import Tokens

# Not "exceeded your current quota", which Gemini also says of a limit that passes in a minute.
NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credit|balance|funds)|credit balance|out of credits"
    r"|billing[_ ](?:hard[_ ]limit|not[_ ]active)|(?:used|exhausted) all .{0,20}credits",
    re.IGNORECASE,
)
"""What providers say when waiting will not help."""


@dataclass(frozen=True)
class Answer:
    """A reply, with what is known of how it was made."""

    text: str
    tokens: Tokens = field(default_factory=Tokens)
    reported_model: str | None = None
    latency: float | None = None
    cut_off: bool = False
    refused: bool = False
    files: Mapping[str, str | None] | None = None
    """The files that an agent changed, None for a deleted one. Without it, `text` has the edits."""
    modes: Mapping[str, Mode] = field(default_factory=dict)
    """Of those files, the ones that are executable or links."""
    problem: str = ""
    """Why what an agent left cannot be read."""
    cost: float | None = None
    """As the endpoint or the agent reported it. Your own prices come first."""
    provider: str | None = None
    """Who served the request, where a router chooses."""


Model = Callable[[str], str | Answer]
"""Takes the prompt. If it raises, the trial is recorded apart and not held against the model."""


class EndpointError(Exception):
    """There is no answer, through no fault of the model's."""


@dataclass(frozen=True)
class Prices:
    """For a million tokens, in any one currency."""

    input: float
    output: float
    cached: float | None = None

    def cost(self, tokens: Tokens) -> float | None:
        if tokens.input is None or tokens.output is None:
            return None
        cached = tokens.cached or 0
        cached_price = self.input if self.cached is None else self.cached
        # Some servers count cached tokens apart from the input.
        fresh = (tokens.input - cached if cached <= tokens.input else tokens.input) * self.input
        return (fresh + cached * cached_price + tokens.output * self.output) / 1e6


def amount(reported: object) -> float | None:
    """Return a reported cost if it is one, and None if it is unknown."""
    return reported if isinstance(reported, int | float) and 0 <= reported < math.inf else None
