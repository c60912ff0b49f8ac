"""The names by which a request shows that it is safe to repeat."""

from collections.abc import Iterable

from rubric.model.patterns import regex

_KEY = regex(
    r"(?i)idempoten|dedup|if-(?:none-)?match|repeatability|client.?(?:request.?)?token"
    r"|(?<!x.)request.?id|(?:event|message|delivery|insert|operation|webhook).?(?:uu)?id",
)
_READING_VERBS = ("get", "fetch", "list", "read", "load", "find", "check", "verify", "render")
_QUERYING = regex(
    r"_*(?:(?:make|do|run)_)?(?:search|query|lookup|sign(?:ing)?(?!_up|_in|_off)|(?:en|de)crypt"
    r"|translate|classify|predict|embed|compute|calculate|estimate|validate)(?:$|_(?!.*and_))"
    r"|.*(?:token_(?:endpoint|request)|(?:get|fetch|refresh|request)_(?:access_)?token$)"
)
_READING_PATH = regex(r"(?<![a-z])(?:search|query|graphql|lookup|token|embeddings|completions)/?$")


def names_key(text: object) -> bool:
    return isinstance(text, str) and " " not in text and bool(_KEY.search(text))


def only_reads(sender: str, urls: Iterable[str]) -> bool | None:
    """Tell whether a POST only asks or computes. None means perhaps. `sender` is in snake case."""
    name = sender.rpartition(".")[2]
    if _QUERYING.match(name) or any("/" in x and _READING_PATH.search(x) for x in urls):
        return True
    return None if name.lstrip("_").partition("_")[0] in _READING_VERBS else False
