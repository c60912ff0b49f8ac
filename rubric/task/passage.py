"""A paragraph as sentences and clauses, with its code set aside."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rubric.model.patterns import regex
from rubric.task.outline import Paragraph
from rubric.task.sentences import sentences_of

SPAN = r"`\d+`"
"""Stands for a piece of code or a path, by its number in the paragraph."""
_LINK = regex(r"\[([^\[\]]{1,200})\]\([^()\s]{0,300}\)")
_CODE = regex(
    r"``(.+?)``|`([^`]+)`|(#? ?(?:type: ?ignore|\bnoqa)"
    r"|@ts-(?:ignore|expect-error|nocheck)|\b(?:eslint-disable|biome-ignore)[a-z-]*)\b"
    r"|(?<![\w./*-])(?!e\.g\b|i\.e\b|and/or\b)"
    r"((?:\*?[\w-]*[./])+[\w-]*(?:\w|(?<=/))(?:\(\))?|\w+\(\))(?![\w(])"
)
_DECORATION = regex(r"\*\*|(?<!\w)__|__(?!\w)|^\[[ x]\]|[\u2600-\u27bf\u2b00-\U0001faff]")
_CROSS = regex(r"\W{0,3}[\u274c\u26d4\u2717\u2718\U0001f6ab]")
_ASIDE = regex(r" ?\(([^()]*)\)")
# In "The domain layer (`app/domain/`) must", the brackets say what the subject is.
_GLOSSED = regex(rf"^(?:[\w-]+ ){{1,3}}\(({SPAN})\)(?= (?:is|are|must|never|may|should|can))")
_GLOSSED_FILES = regex(
    rf"(?:(?<=hand-edit )(?:[\w-]+ ){{1,2}}|(?<=generated ))(?:files|outputs|code|artifacts) "
    rf"\((?:e\.g\.,? )?({SPAN}(?:, {SPAN})*)\)"
)
_NARROWS = regex(r"(?:in|inside|outside|except|unless|not|never) ", re.I)
_OWN_CLAUSE = regex(r"(?:[\w -]+[,;] )?(?:never|do not|don't) .*(?:edit|modify| in )", re.I)
_JOINT = regex(
    r" ?[;|\u2014] ?| (?:\u2013|--?) |: |,? (?=(?:because|since|so|which|as (?:it|they|this)) )"
    rf"|(?:,| and|, and) (?=(?:do not|don't|always|use|prefer|it|they|never(?! {SPAN})) )"
    rf"|, (?=no {SPAN}(?:[,;]|$))|,? but (?:rather|instead) ",
    re.I,
)
_OPENING = regex(r"(?:(?:so|please|also|important|critical|note|therefore|and),? )+", re.I)
_PLACE_FIRST = regex(
    r"((?:in|inside|within|under|when|if|for) .+?),? ((?:never|do not|don't|no|always|use) .*)",
    re.I,
)


class PassageLine(NamedTuple):
    """One sentence."""

    text: str
    clauses: list[str]
    asides: list[str]
    """What it has in brackets."""


class Passage:
    def __init__(self, paragraph: Paragraph) -> None:
        self.paragraph = paragraph
        self.spans: list[str] = []
        self.is_crossed = bool(_CROSS.match(paragraph.text))
        masked = _CODE.sub(self._set_aside, _LINK.sub(r"\1", paragraph.text))
        self.text = _DECORATION.sub("", masked).replace("\u2019", "'").strip()

    @cached_property
    def sentences(self) -> list[PassageLine]:
        # A final colon would make a heading of it, and a heading is not split.
        found = sentences_of(self.text.removesuffix(":"))
        return [_line(sentence.text) for sentence in found if sentence.is_own]

    def spans_in(self, words: str) -> list[str]:
        return [self.shown(span).strip("`") for span in re.findall(SPAN, words)]

    def shown(self, words: str) -> str:
        """Put the code back."""
        return re.sub(SPAN, lambda span: f"`{self.spans[int(span[0][1:-1])]}`", words)

    def line_of(self, sentence: PassageLine) -> int:
        """Return the line on which a sentence starts."""
        wanted = re.findall(r"[^\W_]+", self.shown(sentence.text))[:6]
        shown = _LINK.sub(r"\1", "\n".join(self.paragraph.lines))
        found = re.search(r"[\W_]+".join(wanted), shown)
        return self.paragraph.line + (shown.count("\n", 0, found.start()) if found else 0)

    def _set_aside(self, code: re.Match[str]) -> str:
        written = code[code.lastindex or 0]
        self.spans.append(written.strip())
        return f"{' ' * (written[0] == ' ')}`{len(self.spans) - 1}`"


def _line(text: str) -> PassageLine:
    asides: list[str] = []

    def without_brackets(aside: re.Match[str]) -> str:
        # After several names, it is unclear which of them "(do not edit)" is about.
        if _OWN_CLAUSE.match(aside[1]) and len(re.findall(SPAN, whole[: aside.start()])) == 1:
            return f"; {aside[1]};"
        if _NARROWS.match(aside[1]):
            return f" {aside[1]}"
        asides.append(aside[1])
        return ""

    whole = _GLOSSED.sub(r"\1", re.sub(r"^\(([^()]*)\)$", r"\1", text))
    whole = _GLOSSED_FILES.sub(r"\1", whole)
    plain = _ASIDE.sub(without_brackets, whole).strip(" .!:")
    return PassageLine(text, list(_clauses(plain)), asides)


def _clauses(text: str) -> Iterator[str]:
    if first := _PLACE_FIRST.match(text):
        yield first[1]
        text = first[2]
    for clause in filter(None, (x.strip(" ,.!") for x in _JOINT.split(text))):
        opening = _OPENING.match(clause)
        yield clause[opening.end() :] if opening else clause
