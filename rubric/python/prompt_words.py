"""Matches the names in code with the words in which a task asks for something."""

import re
from collections.abc import Iterator

from rubric.model.context import Context, remembered

REMOVE = r"remov|delet|drop|retir|get rid of|rip out|purg|eliminat|inlin|stop (?:export|support)"
_NEGATED = r"\b(?:not|never|without|avoid|keep(?:ing)?|preserv\w+|leave|retain)\b|n't\b"
_OBJECT_ENDS = (
    r"\s(?:in|from|of|for|inside|within|to|into|with|so|that|which|because|as|by|on)\s|[;:(]"
)
# A sentence such as "Remove it." stays with the one that it refers to.
_SENTENCE_ENDS = r"(?<=[.!?;])\s(?!(?:\w+ ){1,3}(?:it|them)\b)|\n\s*(?:\n|[-*] )"


@remembered
def requests(context: Context) -> list[str]:
    """Return the prompt's sentences, each cut short where it starts to say what not to do."""
    sentences = re.split(_SENTENCE_ENDS, context.task.prompt.replace("`", ""))
    return [re.split(_NEGATED, " ".join(s.split()), maxsplit=1, flags=re.I)[0] for s in sentences]


def words(text: str) -> set[str]:
    """Split prose and identifiers alike, and drop plural endings."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)?", text)
    return {part.lower().removesuffix("s") or "s" for part in parts}


def mentions(text: str, name: str) -> bool:
    return bool(words(name)) and words(name) <= words(text)


def objects(sentence: str, verbs: str) -> Iterator[str]:
    """Yield what each verb acts on: `x` in `remove x from y` and in `x should be removed`."""
    for verb in re.finditer(rf"\b(?:{verbs})\w*", sentence, re.I):
        before, after = sentence[: verb.start()], sentence[verb.end() : verb.end() + 300]
        passive = re.search(r"\b(?:be|is|are) $", before[-10:]) or re.match(
            r" (?:it|them)\b", after
        )
        yield before[-300:] if passive else re.split(_OBJECT_ENDS, after, maxsplit=1)[0]


def asks(context: Context, pattern: str) -> bool:
    """Tell whether the task says something, other than to forbid it."""
    return any(re.search(pattern, sentence, re.I) for sentence in requests(context))
