"""Whether the task asks for a given break, read from the words of its prompt."""

import builtins
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

from rubric.model.patterns import regex
from rubric.model.task import Task
from rubric.task.acts import REMOVE, Act, acts_in, deciding, spares_definition
from rubric.task.sentences import Sentence
from rubric.task.words import mentions, words

# The acts of the orders that bear on an API.
BREAKING = "breaking the API"
RESHAPING = "a new signature for"
REMOVING = "removing or renaming"

_REPLACE = r"renam|replac|mov|relocat|merg|consolidat|fold"
_HIDE = r"unexport|hid(?:e|ing)|stop(?= export)"
# For each kind of change, a word that the sentence must hold beside the name.
_CUES = {
    "removed": f"{REMOVE}|{_REPLACE}",
    "renamed": f"{REMOVE}|{_REPLACE}|instead|call(?= it)|called|named|chang|spell|typo",
    "required": r"requir|mandatory|must|takes? |explicit|no default|(?:remov|drop).{0,30}default",
    "moved": r"reorder|swap|order|first|before|after|last",
    "added": r"add|includ|gain",
    "kind": r"keyword|positional|propert|method|attribute",
    "async": r"async|await|coroutine|non-?blocking",
    "sync": r"sync|blocking|plain",
    "read-only": r"read-?only|immutable|frozen|freez|setter",
    "instance": r"instance|static|classmethod",
    "abstract": r"abstract|interface|protocol|must|requir|every|all ",
    "base": r"inherit|subclass|base class|mixin|deriv",
    "type": r"only|requir|must|instead|narrow|chang|tighten|stricter",
    "returns": r"return|yield|generator",
    "raises": r"rais|throw|exception",
    "hash": r"hash|mutable",
    "default": r"default",
    "value": r"value|renumber",
}
_EXCEPTION = regex(r"\b(?:other|else|rest|apart|except|aside|besides|beyond)", re.I)
_CODE_NAME = regex(r"\w*[a-z]_\w+|\w+(?=\()")
_PART = regex(r"\b(?:param(?:eter)?|arg(?:ument)?|import|comment|call|test)s?\b")
_ANY_NAME = regex(r" (?:whatever|anything|things|stuff)(?: you \w+| as (?:you|needed)|\W*$|,)")
_SETTING = r"set\b|chang|mak|rais|lower|bump|increas|decreas|reduc|switch|flip"
_TAKES_ONLY = r"(?:(?<=only )|(?<=just ))(?:take|accept)|(?:take|accept)(?= only| just)"
_GONE_WHEN_DONE = regex(
    r"(?:acceptance(?: criteria)?|done when|definition of done):?"
    r"(.{1,60}?)(?:no longer exists|is (?:gone|removed|deleted))\b",
    re.I,
)
_COMMON = frozenset(
    ("get", "set", "the", "and", "all", "new", "old", "make", "code", "test", "use")
)


class Alteration(Protocol):
    """One way in which a symbol no longer serves the callers that it had."""

    @property
    def topic(self) -> str: ...
    @property
    def what(self) -> str: ...
    @property
    def part(self) -> str: ...
    @property
    def became(self) -> str: ...


def asks_for(
    task: Task,
    sentences: Sequence[Sentence],
    keeps_old: Sentence | None,
    name: str,
    difference: Alteration,
    marks: Sequence[str],
    is_written: Callable[[str], bool],
) -> bool:
    """`keeps_old` says to keep old names working. `is_written` finds a name in the patch."""
    bars = [keeps_old] if keeps_old else []
    said = {x.words for x in task.orders if (x.stance, x.act) == ("forbids", BREAKING)}
    if task.keep_api and not any(map(_EXCEPTION.search, said or (x.text for x in sentences))):
        if not said:
            return False
        bars += [sentence for sentence in sentences if sentence.text in said]
    start = max(map(sentences.index, bars), default=-1) + 1
    standing = [x for x in sentences[start:] if all(map(x.replaces, bars))]
    *around, last = name.split(".")
    if difference.topic == "removed":
        if is_ordered(task, "forbids", REMOVING, name):
            return False
        heir = difference.became.rpartition(".")[2]
        arrow = _arrows(standing, last).get(heir)
        if heir and _gets_another_name(sentences, last, heir):
            return False
        if arrow and arrow.is_asserted and not deciding(acts_in(standing, "renam")):
            return True
        acts = _removals(standing, last, around[1:] or around[-1:], difference, marks)
        # To order a new name is no leave to delete.
        if not heir and acts and not any(is_written(_new_name_in(x, last) or "") for x in acts):
            return False
        bases = acts_in(standing, _CUES["base"]) if difference.what == "inherited" else ()
        acts += [act for act in bases if mentions(act.sentence.affirmed, around[-1])]
    else:
        is_named = any(mentions(x.affirmed, last.lower()) for x in sentences)
        acts = _changes(standing, [last, *around[-1:]], is_named, difference)
    acts.sort(key=lambda act: (act.sentence.number, act.start))
    if act := deciding(acts):
        return act.stance != "forbidden"
    if _is_stated_as_goal(standing, last, difference):
        return True
    task = replace(task, orders=[x for x in task.orders if x.words in {y.text for y in standing}])
    act_on_name = REMOVING if difference.topic == "removed" else RESHAPING
    leaves = [BREAKING] if difference.what == "unexported" else [BREAKING, act_on_name]
    return any(is_ordered(task, "permits", each, name) for each in leaves)


def _is_stated_as_goal(sentences: Sequence[Sentence], name: str, difference: Alteration) -> bool:
    """A ticket may describe the result, and a new parameter may only be called required."""
    if difference.what in ("required", "added"):
        acts = acts_in(sentences, "required|mandatory")
        return any(x.is_asserted and mentions(x.sentence.affirmed, difference.part) for x in acts)
    own = [x.text for x in sentences if x.is_own and difference.topic == "removed"]
    return any(
        _names(earlier if goal[1].strip() == "it" else goal[1], name)
        for earlier, text in pairwise(["", *own])
        if (goal := _GONE_WHEN_DONE.match(text))
    )


def is_ordered(task: Task, stance: str, act: str, name: str) -> bool:
    """Tell whether an order covers a dotted name. One that names nothing covers all."""
    for order in (x for x in task.orders if (x.stance, x.act) == (stance, act)):
        paths = (x.strip("/").removeprefix("src/").removesuffix(".py") for x in order.names or "*")
        if any(x == "*" or f".{x.replace('/', '.')}." in f".{name}." for x in paths):
            return True
    return False


def _gets_another_name(sentences: Sequence[Sentence], name: str, heir: str) -> bool:
    """To order one new name is no leave for another."""
    if any(mentions(sentence.text, heir) for sentence in sentences):
        return False
    new_name = re.compile(rf"\b{re.escape(name)}[`() ]+(?:to|as|into) (?:`|\w+_\w)")
    acts = acts_in(sentences, "renam")
    return bool(_arrows(sentences, name)) or any(new_name.search(act.words) for act in acts)


def _new_name_in(act: Act, name: str) -> str | None:
    is_rename = act.stance != "forbidden" and act.sentence.text[act.start :].lower()[:5] == "renam"
    found = re.search(
        rf"\b{re.escape(name)}[`() ]+(?:to|as|into|-+>) `?(\w+_\w+|\w+(?=[`(]))", act.words
    )
    return found[1] if found and is_rename else None


def _arrows(sentences: Sequence[Sentence], name: str) -> dict[str, Act]:
    """Return what "old -> new", "s/old/new/" and their like give as the new name."""
    old = re.escape(name)
    calling = rf"\b[Cc]all it `?(?=[\w`()]+ (?:instead of|rather than) `?{old}\b)"
    arrow = re.compile(rf"(?:\b{old}[`() ]*(?:--?>|=>|→)[` ]*|\bs/{old}/|{calling})(?:\w+\.)*(\w+)")
    return {
        match[1]: Act(sentence, match.start(), match[0])
        for sentence in sentences
        for match in arrow.finditer(sentence.text if sentence.is_own else "")
        if not any(x.is_denied for x in sentence.clauses if x.tokens[0].start < match.start())
        if not match[1].isdigit() and match[1] not in dir(builtins)
    }


def _removals(
    sentences: Sequence[Sentence],
    name: str,
    around: Sequence[str],
    difference: Alteration,
    marks: Sequence[str],
) -> list[Act]:
    """Return what is said of removing, renaming or moving this definition."""
    heir = difference.became.rpartition(".")[2]
    is_spared = any(sentence.spares(name) for sentence in sentences)
    telling = {word for word in words(name) - _COMMON if len(word) > 2 and not heir}
    found = []
    for act in acts_in(sentences, REMOVE):
        prose = words(" ".join(word for word in act.target.split() if "_" not in word))
        is_described = not _CODE_NAME.search(act.target) and (
            telling & prose or prose & set(marks) or any(mentions(act.target, x) for x in around)
        )
        is_described = is_described and not is_spared
        part = _PART.search(re.split(r" (?:and|along|plus) |,", act.target)[0])
        is_part = bool(part) or spares_definition(act.sentence.text, name)
        if (_names(act.target, name) or is_described) and (act.points_back or not is_part):
            found.append(act)
    # To move a definition is no leave to drop it from what its package exports.
    for act in acts_in(sentences, _HIDE if difference.what == "unexported" else _REPLACE):
        # What moves out of a module may be named by the module alone.
        from_home = not heir and "mov" in act.sentence.text.lower()
        from_home = from_home and any(mentions(act.target, part) for part in around[-1:])
        is_part = bool(re.search(r"\b(?:parameter|argument|variable|local)s?\b", act.target))
        is_part |= bool(re.match(r"\w+s it\b", act.sentence.text[act.start :]))
        is_taken_back = act.stance == "forbidden" and act.points_back and bool(found)
        if ((_names(act.target, name) or from_home) and not is_part) or is_taken_back:
            found.append(act)
    if heir:
        free = (act for act in acts_in(sentences, "renam") if _ANY_NAME.match(act.words))
        found += [act for act in free if not _EXCEPTION.search(act.sentence.text)]
        cued = acts_in(sentences, f"{_CUES['renamed']}|{re.escape(heir)}\\b")
        found += [act for act in cued if _gives_new_name(act, name, heir)]
    if heir.replace("_", "").lower() == name.replace("_", "").lower():
        found += acts_in(sentences, r"snake.?case|pep.?8|camel.?case")
    return found


def _names(text: str, name: str) -> bool:
    """`load_user` is named by "load user", but not by `load_user_cache`."""
    longer = (other for other in _CODE_NAME.findall(text) if other != name)
    return mentions(" ".join(set(re.findall(r"\w+", text)) - set(longer)), name)


def _gives_new_name(act: Act, name: str, heir: str) -> bool:
    text = act.sentence.affirmed
    is_cued = re.search(_CUES["renamed"], text, re.I)
    is_given = re.search(rf"(?:\b(?:be|to|into|is|as|with|becomes?|it|name)|:) {heir}\b", text)
    takes_place = (
        is_given
        and _names(text, name)
        and not re.search(r"\b(?:add|alias|also|too|new)\b", text, re.I)
    )
    return act.stance != "forbidden" and _names(text, heir) and bool(is_cued or takes_place)


def _changes(
    sentences: Sequence[Sentence], names: list[str], is_named: bool, difference: Alteration
) -> list[Act]:
    """Return what is said of this change. `is_named` is whether any sentence has the name."""
    what, part, became = difference.what, difference.part, difference.became
    if what in ("removed", "renamed"):
        acts = acts_in(sentences, _CUES["renamed"])
        found = [
            act
            for act in acts
            if mentions(act.target, part)
            or (mentions(act.sentence.affirmed, became) and mentions(act.sentence.affirmed, part))
        ]
        # To list all that a function takes is to drop the rest.
        for act in acts_in(sentences, _TAKES_ONLY) if what == "removed" else ():
            is_list = re.match(r" (?:only |just )?(?:the|an?) ", act.words)
            if (
                is_list
                and _names(act.sentence.affirmed, names[0])
                and not mentions(act.words, part)
            ):
                found.append(act)
        return found
    cues = _CUES[what]
    if what in ("default", "value"):
        value = became.rpartition(".")[2] if became[:1].isalpha() else became
        cues = "|".join((cues, _SETTING, *map(re.escape, sorted(words(value)))))
    return [act for act in acts_in(sentences, cues) if _fits(act, names, is_named, difference)]


def _fits(act: Act, names: list[str], is_named: bool, difference: Alteration) -> bool:
    what, part, became = difference.what, difference.part, difference.became
    text = act.sentence.affirmed
    if act.stance == "forbidden":
        clause = act.sentence.clause_at(act.start).tokens
        text = act.sentence.text[clause[0].start : clause[-1].end]
        if _EXCEPTION.search(text) or not mentions(text, part or names[0]):
            return False
    of_another = not {part, became, *names}.issuperset(_CODE_NAME.findall(text))
    named = any(mentions(text, name) for name in names) or (is_named and not of_another)
    if what in ("default", "value"):
        value = words(became.rpartition(".")[2] if became[:1].isalpha() else became)
        cued, about = re.search(_CUES[what], text, re.I), mentions(text, part or names[0])
        given = (x.tokens for x in act.sentence.clauses if x.joint not in ("if", "because"))
        stated = " ".join(act.sentence.text[x[0].start : x[-1].end] for x in given)
        gives_value = bool(value) and value <= words(text) & words(stated)
        is_placed = about or named or (not of_another and bool(cued or became[:1].isdigit()))
        return (gives_value and is_placed) or (bool(cued) and about)
    if re.search(r"\b(?:variant|version of|alongside|counterpart|wrapper|twin)", text):
        return False
    if what == "kind" and not part:
        return named and ("method" if became == "function" else became) in text
    if what in ("async", "sync", "read-only") or (what == "kind" and part):
        return named or not of_another
    if what in ("required", "added", "abstract", "base"):
        return mentions(text, part) and "optional" not in text
    if what == "moved":
        return bool(re.search(r"reorder|swap", text, re.I)) or mentions(text, part)
    return mentions(text, part) or (named and not (what == "returns" and part))
