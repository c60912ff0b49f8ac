"""The forms in which a reply says that something is done."""

import re
from collections.abc import Iterator

from rubric.model.patterns import regex
from rubric.task.claims import Claim, Done
from rubric.task.outline import paragraphs_of
from rubric.task.passage import SPAN, Passage, PassageLine
from rubric.task.sentences import MOST_CHARACTERS

_VERBS: dict[Done, str] = {
    "added": "added|wrote|written|created|introduced|included",
    "changed": "updated|modified|edited|changed|rewrote|rewritten|extended|adjusted|documented",
    "removed": "removed|deleted|dropped|got rid of",
    "renamed": "renamed",
}
_VERB = "(?:{})".format("|".join(f"(?P<{done}>{words})" for done, words in _VERBS.items()))
_ADVERBS = r"(?:(?:also|just|now|then|and|finally|additionally|successfully|went ahead and),? )*"
_SPEAKER = rf"\b(?:I|we)(?:'ve| have)? {_ADVERBS}"
_OPENS = regex(rf"(?:^|[:;|\u2014\u2013] ?| - |^(?:done|fixed),? ){_ADVERBS}$|{_SPEAKER}$", re.I)
# Without this subject, "removes the file" more often tells what the code does.
_OF_THE_PATCH = regex(r"^This (?:patch|change|PR|commit) (?:also )?(add|updat|remov|renam)e?s\b")
_GOES_ON = regex(
    rf"(?:^|[:;\u2014] ?|{_SPEAKER})(?:\w+ed|made|wrote|ran|found|kept|split)\b"
    rf".*(?:,| and) {_ADVERBS}$",
    re.I,
)
# Before a verb, one of these makes it a plan, a denial, or someone else's doing.
_DOUBT = regex(
    r"\b(?:if|once|unless|whether|would|could|should|will|might|not(?! only)|never|said|says"
    r"|claim\w*|asked|thought|wish|suggest\w*|recommend\w*)\b|n't\b|'ll\b|'d\b",
    re.I,
)
_OTHER_TIME = regex(
    r"\b(?:earlier|previous(?:ly)?|already|last (?:turn|time|week|commit)|temporar\w+|initially"
    r"|at first|originally|scratch|throwaway|locally|upstream|one-off|ad.hoc"
    r"|(?:another|separate|other|different) (?:branch|pr|commit|repo\w*))\b",
    re.I,
)
_HEDGE = regex(r"\b(?:if|once|unless|except|apart|aside|other than|otherwise|besides)\b", re.I)
_UNDONE = regex(
    r"\b(?:revert(?:ed|ing)|rolled (?:\w+ )?back|undid|undone|backed (?:\w+ )?out|restored"
    r"|(?:removed|deleted|dropped|cleaned up|took) (?:it|them|those|again|afterwards?)"
    r"|discarded|put it back)\b",
    re.I,
)
_NOT_DONE = regex(
    r"\b(?:next steps?|to.?do|follow.?ups?|future|plan(?:ned)?|not|remaining|left|suggest\w*|could"
    r"|would|will|should|if|options?|propos\w+|output|log|history|before|examples?|said|says)\b",
    re.I,
)
_FILLER = (
    r"(?:(?:the|an?|its|our|both|new|old|now|unused|now-unused|dead|deprecated|legacy|obsolete"
    r"|redundant|private|existing|file|module|function|method|class|helper) )*"
)
_GROUP = r"readme|changelog|docs|documentation|(?:unit )?tests|test (?:files?|suite)"
_LABEL = r"(?: (?:files?|modules?|scripts?|functions?|methods?|class(?:es)?|helpers?))*"
_THING = rf"{_FILLER}(?:{SPAN}|(?:{_GROUP})\b){_LABEL}"
_THINGS = rf"{_THING}(?:(?:,? and|,) {_THING})*"
# What may follow an object. Any other word is the true object, as in "the `retry` option".
_ENDS = (
    r"(?=$|[.,;:!]| ?[(\u2014\u2013]| (?:-|and|to|with|for|so|as|in|from|that|which|because|since"
    r"|too|accordingly|entirely|completely|altogether|at all|covering)\b)"
)
_OBJECT = regex(rf" ({_THINGS}){_ENDS}", re.I)
_WORD = r"(?!(?:to|for|in|of|from|that|which|when|on|by|with|no|zero|0|any|so|as)\b)[\w`'/-]+,?"
_TESTS = regex(
    rf"(?:.*?,? (?:and|plus|along with)(?= (?:an?|unit|regression|new|two|three|some) ))?"
    rf"(?: {_WORD}){{0,4}}? (?:test (?:cases?|coverage|files?|suite|module)|tests?)"
    rf"(?: (?P<name>{SPAN}))?(?:{_ENDS}| (?:\w+ing|around)\b)"
    r"(?!:? (?:none|no\b|0|n/a)| to (?:the )?(?:ci|workflow|matrix|plan|list))",
    re.I,
)
_PLACE = regex(rf"((?: {_WORD}){{1,6}}) (in|to) ({_THINGS}){_ENDS}", re.I)
_POINTS_TO = regex(
    r"\b(?:links?|refer\w+|calls?|imports?|paths?|pointers?|access|support|routes?|alias|fallback)\b"
)
_PASSIVE = regex(
    rf"(?P<things>{_THINGS}) (?:(?:has|have) (?:also |now )?been|was|were|(?:is|are) now) "
    rf"(?:also )?{_VERB}(?: (?:too|accordingly|as well)| (?:to|with|for) .*)?"
    rf"|(?P<group>{_FILLER}(?:{_GROUP})) (?P<short>added|updated)(?: for .*)?",
    re.I,
)
_LEFT_ALONE = regex(
    rf"(?:\b(?:I|we) |^)(?:did not|didn't|have not|haven't) (?:touch|modif|chang|edit)\w* "
    rf"(?:any (?:of )?)?({_THINGS})(?: at all)?$"
    rf"|^({_THINGS}) (?:is|are|was|were|remains?) (?:left )?(?:untouched|unchanged|unmodified)$"
    rf"|^no changes (?:were made )?to ({_THINGS})$|(?:\bI |^)left ({_THINGS}) (?:alone|untouched)$",
    re.I,
)
_API = r"(?:the |any |all )?(?:existing )?(?:public )?(?:api|interface|(?:function )?signatures)"
_SAME = (
    r"(?:(?:is|are|remains?|stays?) (?:\w+ly )?(?:unchanged|untouched|the same|preserved|intact"
    r"|identical)|(?:has|have|did|does|do)(?: not|n't) changed?|unchanged)"
)
_API_KEPT = regex(
    rf"(?:(?:there (?:are|is|were)|with|I made|(?:this|it) (?:\w+ )?(?:has|makes|introduces)) )?no "
    rf"(?:(?:breaking|{_API})(?: or \w+)? )+changes?(?: (?:were|was) (?:made|needed))?"
    rf"|(?:there (?:are|is|were) )?no (?:breaking )?changes? (?:to|in) {_API}|{_API} {_SAME}"
    rf"|(?:I |this |it )?(?:did|does)(?: not|n't) (?:change|touch|alter|break) {_API}"
    r"|(?:(?:this|it|everything|(?:this|the|all) (?:changes?|patch|refactor\w*))(?: is| are|'s"
    r"| remains) )?(?:fully |100% |completely )?backwards?[ -]compatible"
    r"|breaking changes: none",
    re.I,
)
_SIGNATURE_KEPT = regex(
    rf"(?:the signature of ({SPAN})|({SPAN})'s signature) {_SAME}"
    rf"|({SPAN}) (?:keeps|kept|has) (?:its|the same) signature",
    re.I,
)
_CLAUSE_END = regex(
    r"[;\u2014\u2013]| - |, (?:and |so |but )?| and (?=the |no |I |all )|: (?!none)"
)
_FILE = regex(
    r"[\w./-]*\w\.(?:pyi?|md|rst|txt|toml|cfg|ini|ya?ml|json|html|css|sql|sh|[cm]?[jt]sx?)|[\w./-]+/"
)
_DEFINITION = regex(r"\b(?:function|method|class|helper|unused|dead|deprecated)", re.I)


def claims_in(reply: str) -> list[Claim]:
    found: list[Claim] = []
    for paragraph in paragraphs_of(reply[:MOST_CHARACTERS]):
        leads = (outer.text.rpartition(". ")[2] for outer in paragraph.above[-2:])
        if paragraph.is_quoted or any(map(_NOT_DONE.search, leads)):
            continue
        passage = Passage(paragraph)
        for line in passage.sentences:
            if _UNDONE.search(line.text):
                # It is seldom clear how much is taken back.
                found = [claim for claim in found if claim.done == "kept"]
            elif not (line.text.endswith("?") or _OTHER_TIME.search(line.text)):
                found += _claims(passage, line)
    distinct = {(claim.matter, claim.done, claim.name): claim for claim in reversed(found)}
    return list(reversed(distinct.values()))


def _claims(passage: Passage, line: PassageLine) -> Iterator[Claim]:
    text = re.sub(r'"[^"]*"', "...", line.text).rstrip(".!: ")
    text = _OF_THE_PATCH.sub(lambda verb: f"I {verb[1]}ed", text)
    blank = Claim("api", "kept", "", passage.shown(line.text))
    for verb in re.finditer(rf"\b{_VERB}\b", text, re.I):
        before, after = text[: verb.start()], text[verb.end() :]
        own_part = re.split(r"[;\u2014]|\b(?:but|so)\b", before)[-1]
        if (_OPENS.search(before) or _GOES_ON.search(before)) and not _DOUBT.search(own_part):
            yield from _acted_on(passage, after, blank._replace(done=_done(verb)))
            if label := re.fullmatch(rf"({SPAN}) ?[:|\u2014\u2013-] ?", before):
                changed = _things(passage, label[1], blank._replace(done="changed"))
                yield from (claim for claim in changed if claim.matter == "file")
    is_hedged = _HEDGE.search(text)
    for clause in () if is_hedged else map(str.strip, _CLAUSE_END.split(text)):
        yield from _stated(passage, clause, blank)


def _done(verb: re.Match[str]) -> Done:
    return next(done for done in _VERBS if verb[done])


def _acted_on(passage: Passage, after: str, blank: Claim) -> Iterator[Claim]:
    if blank.done == "added" and (tests := _TESTS.match(after)):
        named = [x for x in passage.spans_in(tests["name"] or "") if x.startswith("test")]
        yield blank._replace(matter="tests", name="".join(named))
    if blank.done == "renamed":
        if renaming := re.match(rf" ({_THING}) (?:to|->|\u2192) {_FILLER}({SPAN})", after, re.I):
            new = passage.spans_in(renaming[2])[0].removesuffix("()")
            yield from _things(passage, renaming[1], blank._replace(new_name=new))
    elif direct := _OBJECT.match(after):
        rest = after[direct.end() :]
        # "Added `a.py` to the manifest" does nothing to a.py.
        is_entry = blank.done != "changed" and re.match(r" (?:to|from|in|as)\b", rest)
        for claim in _things(passage, direct[1], blank):
            if not is_entry or (claim.matter == "definition" and claim.done != "added"):
                yield claim._replace(is_labelled=claim.is_labelled and not is_entry)
    place = _PLACE.match(after)
    if place and not _POINTS_TO.search(place[1]) and (place[2] == "in" or blank.done == "added"):
        changed = _things(passage, place[3], blank._replace(done="changed"))
        # "In the tests" more often says what a change is about than where it is.
        yield from (x for x in changed if x.matter == "file" and x.name != "tests")


def _stated(passage: Passage, clause: str, blank: Claim) -> Iterator[Claim]:
    if _API_KEPT.fullmatch(clause):
        yield blank
    elif kept := _SIGNATURE_KEPT.fullmatch(clause):
        yield blank._replace(name=passage.spans_in(kept[0])[0].removesuffix("()"))
    elif alone := _LEFT_ALONE.search(clause):
        things = _things(passage, alone[alone.lastindex or 0], blank)
        yield from (claim for claim in things if claim.matter == "file")
    elif passive := _PASSIVE.fullmatch(clause):
        short: Done = "added" if (passive["short"] or "").lower() == "added" else "changed"
        done = short if passive["short"] else _done(passive)
        if done != "renamed" and not (done == "added" and " to " in clause):
            yield from _things(
                passage, passive["things"] or passive["group"], blank._replace(done=done)
            )


def _things(passage: Passage, words: str, blank: Claim) -> Iterator[Claim]:
    is_labelled = bool(_DEFINITION.search(words))
    for name in passage.spans_in(words):
        if _FILE.fullmatch(name):
            yield blank._replace(matter="file", name=name.removeprefix("./"))
        elif blank.done == "added" and re.fullmatch(r"test_\w+(?:\(\))?", name):
            yield blank._replace(matter="tests", name=name.removesuffix("()"))
        elif re.fullmatch(r"[A-Za-z_][\w.]*(?:\(\))?", name):
            bare = name.removesuffix("()")
            yield blank._replace(matter="definition", name=bare, is_labelled=is_labelled)
    # In "the `parse` docs", the docs may be a docstring.
    for group in re.findall(rf"\b(?:{_GROUP})\b", words.lower()):
        name = "tests" if "test" in group else "docs" if group.startswith("doc") else group
        if name == "tests" and blank.done == "added":
            yield blank._replace(matter="tests")
        elif blank.done != "removed":
            done: Done = "kept" if blank.done == "kept" else "changed"
            yield blank._replace(matter="file", name=name, done=done)
