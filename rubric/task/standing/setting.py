"""What the words around a ban do to it: they may narrow it, or make it depend on something."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rubric.task.names import TESTS
from rubric.task.passage import SPAN, Passage
from rubric.task.standing.habits import GENERAL_WORDS
from rubric.task.standing.subjects import Subjects
from rubric.task.standing.wording import is_list, items_of

_CONDITION = re.compile(
    r"^\W*(?:when(?:ever)?|if|while|during|before|after|until|once|for|in|inside|within|on|to"
    r"|step|phase|stage)\b|\b(?:when|while|if|during|examples?|e\.g|mode|roles?|async\w*"
    r"|troubleshooting|prefer\w*|suggestions?|tips|recommend\w*|ask first|approval|permission)\b",
    re.I,
)
_FOR_EVERYONE = re.compile(
    r"for (?:all )?(?:ai |coding )?(?:agents|assistants|contributors|developers)"
    r"|(?:when )?(?:working )?(?:in|on) this (?:repo\w*|project|codebase|directory|folder)",
    re.I,
)
_EXCEPTION = re.compile(
    r"\b(?:unless|except|exempt\w*|other than|apart from|however|but|if|only (?:in|for|when)"
    r"|without (?:\S+ ){0,3}(?:approval|asking|reason|justif\w+|discuss\w+)|last resort|sparingly"
    r"|(?<!no )(?:(?<=the )|(?<=only )|(?<=one )|(?<=sole )|^)exceptions?"
    r"|(?<!not )(?:allowed|permitted|acceptable|fine|ok|okay)|(?:when|where) (?:\w+ )?"
    r"(?:necessary|needed|possible|unavoidable|required))\b",
    re.I,
)
_PLACE = re.compile(
    r"(?:(?:rules for|working in|in|inside|within|under|for) )?(?P<place>.+?)"
    r"(?: (?:rules|conventions|guidelines))?",
    re.I,
)
_SUBJECT = re.compile(
    r"(?P<place>.+?) (?:is|are|holds?|contains?|has|have|stays?|must|owns?|should)\b.*", re.I
)
_ABOUT_TESTS = re.compile(r"\btest(?:s|ing)?\b", re.I)
_PART = re.compile(
    r"^(?:\S+ ){1,2}(?:layer|package|module|service|component|handler|script)s?$", re.I
)
# A package may have one of these names, but a heading means the subject.
_TOPICS = GENERAL_WORDS | {"security", "docs", "architecture", "dependencies", "agents", "agent"}
_TOPICS |= {"core", "project", "development", "instructions"}
_OF_ALL_TESTS = GENERAL_WORDS | {"test", "tests", "testing", "writing", "in", "backend"}
_OF_ALL_TESTS |= {"instructions", "strategy"}


class UnsureError(Exception):
    """The reading is unsure, for this reason."""


class Heading(NamedTuple):
    """A heading, a lead-in, a label or an earlier sentence."""

    passage: Passage
    words: str
    is_title: bool
    """It is a heading or a label, which names what follows."""


def check_unconditional(frames: Iterable[Heading], code: Subjects | None) -> None:
    """`code` is the language that the order is read for, unless it is about files."""
    for passage, words, is_title in frames:
        condition = _CONDITION.search(words)
        if _FOR_EVERYONE.fullmatch(words):
            continue
        is_place = is_title and re.search(rf"{SPAN}|tests$", words) and _place(words)
        if condition and not is_place and (is_title or condition.start() == 0):
            raise UnsureError(f'it holds only under "{passage.shown(words)[:60]}"')
        if code and is_title and code.other_languages.search(words):
            raise UnsureError("it is about another language")


def makes_exception(words: str) -> bool:
    return bool(_EXCEPTION.search(words))


def narrows(remark: str) -> bool:
    """Tell whether a remark after a ban says where or when it holds."""
    return bool(re.match(r"(?:for|when|while|during|on|at|in|inside|with\w*|only(?! `)) ", remark))


def subject_of(frame: Heading) -> list[str]:
    """Return the paths or names that these words are a title for, or make a statement about."""
    words = (frame.is_title and _place(frame.words)) or _place(frame.words, _SUBJECT)
    return frame.passage.spans_in(words)


def _place(words: str, pattern: re.Pattern[str] = _PLACE) -> str:
    match = pattern.fullmatch(words)
    return match["place"] if match and is_list(match["place"]) else ""


def _tests_under(frame: Heading, subjects: Subjects, folder: str) -> Sequence[str]:
    """ "Unit tests" binds the folder of that name, if there is one."""
    kinds = set(re.findall(r"[a-z]\w+", frame.words.lower())) - _OF_ALL_TESTS
    if not kinds:
        return TESTS
    if len(kinds) == 1 and (found := subjects.paths(f"tests/{kinds.pop()}/", folder)):
        return found
    raise UnsureError(f'it is unclear which tests "{frame.passage.shown(frame.words)[:60]}" are')


def scope_of(frames: Sequence[Heading], subjects: Subjects, folder: str) -> Sequence[str]:
    """Return globs for the code that the nearest frame is about. With none, a ban binds all."""
    for frame in reversed(frames):
        passage, words, is_title = frame
        named = passage.spans_in(words) if is_title else subject_of(frame)
        if places := [x for name in named for x in subjects.places(name, "", folder)]:
            return places
        if not is_title:
            continue
        if _ABOUT_TESTS.search(words):
            return _tests_under(frame, subjects, folder)
        for word, label, _ in items_of(_place(words)):
            is_topic = word.lower() in _TOPICS and label not in ("layer", "package")
            if not is_topic and (own := subjects.places_called(word, label, folder)):
                return own
        # "Worker pitfalls" binds workers/. What "Retries in workers" binds is unclear.
        telling = set(re.findall(r"[a-z]\w+", words.lower())) - _TOPICS
        parts = [x for word in sorted(telling) for x in subjects.places_called(word, "", folder)]
        parts = [x for x in parts if not folder.startswith(x[1:])]
        if parts and len(telling) == 1:
            return parts
        is_place = any("/" in name for name in named) or (named and _CONDITION.match(words))
        if parts or is_place or _PART.search(words):
            raise UnsureError(f'it is unclear which code "{passage.shown(words)[:60]}" is')
    return ()
