"""Cuts a sentence into words and phrases, each with the part that it plays."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rubric.model.patterns import regex

QUOTATION = re.compile(
    r"\"[^\"\n]*\"|(?<!\w)'[^'\n]*(?:'\w[^'\n]*)*'(?!\w)|`[^`\n]*`",
)
_IGNORE_COMMENT = r"(?:# ?)?type: ?ignore(?:\[[\w-]*\])?s?"
ROUTE_FOLDER = r"/(?:\[\[?[\w.-]+\]\]?|\([\w-]+\))"
"""As in `app/(shop)/[id]/page.tsx`."""
_WORD = regex(
    rf"{QUOTATION.pattern}|{_IGNORE_COMMENT}|w/o\b|and/or\b|--?>|=>|[<>]=|\.\.\.|--(?= )"
    r"|(?:(?:\.\./)+|\.?/|[.*]|@(?=[\w-]+/\w)|[@~]/|node:)?"
    rf"[\w*]+(?:(?:[-./\\']|::|/\.)[\w*]+|{ROUTE_FOLDER})*(?:/|\([^()]{{0,80}}\))?|'s\b|\S"
)
_CONTRACTION = regex(
    r"(do|does|did|is|are|was|were|has|have|had|must|should|need|could|would|ca|wo)n'?t|(can)not"
    r"|(\w+)'(re|ll|ve|d|m)|(it|that|there|let|what|here)'s"
)
_IN_FULL = {"ca": "can", "wo": "will", "re": "are", "ll": "will", "ve": "have", "d": "would"}
_IN_FULL |= {"m": "am"}
_SPELT_OUT = {"nothing": "no anything", "nowhere": "no anything", "don'ts": "donts"}
_LONGEST_PHRASE = 5


class Token(NamedTuple):
    word: str
    part: str
    """Its class in lexicon.txt, or else `name`, `number`, `quotation`, `word` or `word-ed`."""
    start: int
    end: int


def is_quotation(text: str) -> bool:
    """Tell quoted speech from a name or a piece of code in quotes."""
    if not QUOTATION.fullmatch(text) or " " not in text:
        return False
    if re.fullmatch(_IGNORE_COMMENT, text[1:-1]):
        return False
    is_code = (
        re.match(r"`(?:[#@]|try|except|import |from \S+ import |[\w.]+\()", text)
        or text.count(" ") < 2
    )
    return text[0] != "`" or not is_code


def tokens_of(text: str) -> list[Token]:
    words, parts = list(_words(text)), _lexicon()
    tokens, index = [], 0
    while index < len(words):
        longest = _LONGEST_PHRASE if words[index].word in _phrase_starts() else 1
        for size in range(longest, 0, -1):
            run = words[index : index + size]
            phrase = " ".join(token.word for token in run)
            if size == 1 or phrase in parts:
                break
        part = run[0].part or parts.get(phrase) or _part_by_form(phrase)
        tokens.append(Token(phrase, part, run[0].start, run[-1].end))
        index += len(run)
    return tokens


def has_part(text: str, parts: frozenset[str]) -> bool:
    """Guess, far more cheaply than `tokens_of` could tell, whether a word plays one of these."""
    lexicon, words = _lexicon(), re.findall(r"[\w-]+", text.lower().replace("n't", " not"))
    phrases = (*words, *map(" ".join, pairwise(words)))
    return "dont" in words or any(lexicon.get(phrase) in parts for phrase in phrases)


def _words(text: str, offset: int = 0) -> Iterator[Token]:
    for match in _WORD.finditer(text):
        word, start, end = match[0].lower(), match.start() + offset, match.end() + offset
        if is_quotation(match[0]):
            yield Token("<quotation>", "quotation", start, end)
        elif QUOTATION.fullmatch(word) and " " in word and "(" not in word:
            yield from _words(match[0][1:-1], start + 1)
        elif re.fullmatch(_IGNORE_COMMENT, word):
            yield Token("<name>", "name", start, end)
        elif short := _CONTRACTION.fullmatch(word):
            first, verb = short[1] or short[2] or short[3] or short[5], short[4]
            second = "us" if first == "let" else "is" if short[5] else verb or "not"
            yield from (Token(_IN_FULL.get(x, x), "", start, end) for x in (first, second))
        elif word in _SPELT_OUT:
            yield from (Token(x, "", start, end) for x in _SPELT_OUT[word].split())
        elif word.endswith("'s") and len(word) > 2:
            yield from _words(match[0][:-2], start)
            yield Token("'s", "", end - 2, end)
        elif (match[0] == "None" and text[: match.start()].strip()) or (
            word not in _lexicon() and re.search(r"\w[./_(`\"']|[._/]\w|[a-z][A-Z]", match[0])
        ):
            yield Token("<name>", "name", start, end)
        else:
            yield Token(word, "", start, end)


def _part_by_form(word: str) -> str:
    if word.isdigit():
        return "number"
    return next((f"word-{x}" for x in ("ed", "ing") if word[2:].endswith(x)), "word")


@cache
def _lexicon() -> dict[str, str]:
    listed, derived = {}, {}
    for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
        part, _, entries = line.partition(": ")
        for entry in () if line.startswith("#") else entries.split():
            phrase = entry.replace("_", " ")
            listed[phrase] = part.removesuffix("+")
            if part.endswith("+"):
                verb, space, rest = phrase.partition(" ")
                for form, ending in _forms(verb):
                    derived[f"{form}{space}{rest}"] = f"{part[:-1]}-{ending}"
    return derived | listed


@cache
def _phrase_starts() -> frozenset[str]:
    return frozenset(phrase.partition(" ")[0] for phrase in _lexicon() if " " in phrase)


def _forms(verb: str) -> Iterator[tuple[str, str]]:
    """Yield every way in which the verb might be inflected. Those that are no words do no harm."""
    stem = verb.removesuffix("e")
    yield from ((form, "s") for form in (f"{verb}s", f"{stem}es", f"{verb[:-1]}ies"))
    yield from ((form, "ed") for form in (f"{stem}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied"))
    yield from ((form, "ing") for form in (f"{stem}ing", f"{verb}{verb[-1]}ing"))
