"""Finds the things that a sentence is about. What it says of them is for the classifier."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.model.patterns import regex
from rubric.task.names import Name, Names
from rubric.task.sentences import Sentence
from rubric.task.stance.grammar import Setting

ThingKind = Literal["name", "rest", "api", "signature", "dependencies", "lines", "size"]

_NUMBERS = {
    word: number
    for number, word in enumerate(
        "one two three four five six seven eight nine ten eleven twelve".split(),  # noqa: SIM905
        1,
    )
} | {"single": 1, "dozen": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40}
_NUMBERS |= {"fifty": 50, "hundred": 100}
_COUNT = rf"(?<![\w.-])(?:\d{{1,6}}|{'|'.join(_NUMBERS)})"
_LIMIT = r"(?:line|diff|loc|size)[ -](?:count )?(?:budget|limit|cap|restriction)"
_PUBLIC = r"(?:public|exported|external)(?:[ -]facing)?"
_NEW = r"(?:(?:new|extra|additional|other|external|outside|runtime|pip|npm|(?:third|3rd).party) )"
# Of two that overlap, the earlier in this list is taken.
_PHRASES: dict[tuple[ThingKind, str], str] = {
    ("lines", "count"): rf"{_COUNT}[ -]?(?:(?:changed|modified|added|diff) )?(?:lines?|loc|liner)"
    rf"(?: of (?:code|diff|changes?))?|{_LIMIT}(?::| is| of| to| now)* {_COUNT}(?: lines)?",
    ("lines", "limit"): _LIMIT,
    ("api", "compatible"): r"(?:(?:backwards?|back|api)[ -]?)?compat(?:ib(?:le|ility))?|(?-i:BC)"
    r"|non-?breaking|drop-in",
    ("api", "breaking"): r"(?:breaking|incompatible)(?: api)?[ -](?:changes?|release)"
    r"|api[ -]break(?:s|ages?)?|breakage",
    ("api", "public"): rf"{_PUBLIC} (?:\w+ )?(?:apis?|interfaces?|surface|contract|signatures?"
    r"|names?|functions?|methods?|class(?:es)?|symbols?|types?)"
    r"|(?:any|every)thing (?:that's |that is )?"
    rf"{_PUBLIC}|(?<=nothing ){_PUBLIC}|api surface|exports",
    ("api", "api"): r"apis?|interfaces?",
    ("api", "callers"): r"callers?|call ?sites|calling code|consumers|downstream(?: (?:code|users"
    r"|projects))?|existing (?:calls|clients|users|imports|scripts|integrations|usages?)|clients"
    r"|existing code|(?:(?:code|people|stuff|any\w+|every\w+)(?: that| who)?|wh\w+ever)"
    r" (?:uses?|using|calls?|calling|imports?|importing|(?:depend|rel)\w+ on) (?:it|this|that|them)"
    r"|(?:(?<=break )|(?<=breaking ))(?:whatever|any\w+|things|stuff|people|users)",
    ("signature", "signature"): r"(?:(?:function|method|call) )?signatures?"
    r"|(?:parameter|param|argument|arg) lists?|calling convention",
    ("signature", "parameters"): r"parameters|params|arguments|args",
    ("dependencies", "standard"): r"(?:python(?:'s)? )?(?:standard[ -]lib(?:rary)?|std ?lib)"
    r"(?: modules)?|(?:pure|plain|vanilla) python|built-?in modules"
    r"|what(?:'s| is| we) (?:already )?(?:installed|have|use|depend on)"
    r"|what (?:ships|comes) with (?:python|node)|(?:node(?:\.js)?(?:'s)?) built-?ins",
    ("dependencies", "new"): rf"{_NEW}+(?:dependenc(?:y|ies)|deps?|packages?|librar(?:y|ies)|libs?"
    r"|requirements?)|(?:third|3rd).party(?: (?:code|modules?|imports?|stuff))?"
    r"|pip(?:[ -]install(?:s|ing)?)?|pypi(?: packages?)?|npm (?:install(?:s|ing)?|packages?)"
    r"|(?:(?<=install )|(?<=installing ))(?:anything|nothing)(?: new)?"
    r"|anything (?:new )?(?:to|in) (?:the )?(?:requirements(?:\.txt)?|pyproject(?:\.toml)?"
    r"|package\.json)",
    ("dependencies", "any"): r"dependenc(?:y|ies)|deps?|packages?|librar(?:y|ies)|libs?",
    ("rest", "files"): r"(?:other|another|remaining) (?:\w+ )?(?:files?|modules?|folders?)",
    ("rest", "definitions"): r"(?:other|another|remaining) (?:functions?|methods?|class(?:es)?)",
    ("rest", "anything"): r"(?:(?:any|every)(?:thing|where) |(?<=nothing )|(?<=nowhere ))else"
    r"|elsewhere|rest(?: of the (?:code\w*|repo\w*|project|tree))?|other code",
    ("size", "small"): r"smallest|minimal(?:ly)?|minimum|minimi[sz]e|tiniest|tiny|small|tight"
    r"|surgical(?:ly)?|least invasive|as (?:little|few)(?: \w+)? as"
    r"|what(?:'s| is| you) (?:\w+ly )?(?:needed|necessary|required|need|must|have to)",
}
_WEAK = ("word", "pronoun")
_PATTERNS = {key: re.compile(rf"\b(?:{x})\b(?![./]\w)", re.I) for key, x in _PHRASES.items()}


class Thing(NamedTuple):
    kind: ThingKind
    form: str
    """How it is written, such as `path` or `pronoun`."""
    start: int
    end: int
    names: tuple[Name, ...] = ()
    """A list such as "a.py and b.py" is one thing."""
    number: int = 0

    def setting_in(self, sentence: Sentence) -> Setting:
        return Setting(sentence.tokens, self.start, self.end, self.kind, self.form)


def things_in(sentence: Sentence, names: Names) -> list[Thing]:
    """Return them from left to right."""
    named = list(names.within(sentence))
    phrases = list(_phrases(sentence))
    # An ordinary word gives way to a phrase that holds it: "the public api" is not api.py.
    candidates = [
        *(x for x in phrases if x.form == "new" and "anything" in sentence.text[x.start : x.end]),
        *(_named(name) for name in named if name.form not in _WEAK),
        *phrases,
        *(_named(name) for name in named if name.form in _WEAK),
    ]
    found: list[Thing] = []
    for thing in candidates:
        if all(thing.end <= other.start or other.end <= thing.start for other in found):
            found.append(thing)
    return _with_lists_joined(sorted(found, key=lambda thing: thing.start), sentence)


def _named(name: Name) -> Thing:
    return Thing("name", name.form, name.start, name.end, (name,))


def _phrases(sentence: Sentence) -> Iterator[Thing]:
    for (kind, form), pattern in _PATTERNS.items():
        for match in pattern.finditer(sentence.text):
            count = re.search(_COUNT, match[0].lower()) if form == "count" else None
            number = _NUMBERS.get(count[0]) or int(count[0]) if count else 0
            yield Thing(kind, form, *match.span(), number=number)


_JOINER = regex(
    r"(?:,? (?:and|n?or|&|\+|plus|and/or)|,| ?/) ?(?:(?:the|its|their|any|our|in|under) )*", re.I
)
_HAS_OWN_VERB = regex(
    r" (?:is|are|was|has|have|must|should|can|may|needs?|stays?|remains?|does|will)(?:n'?t)?\b"
    r"| (?!plus)[a-z]{3,}s (?:it|that|the)\b",
    re.I,
)


def _with_lists_joined(things: list[Thing], sentence: Sentence) -> list[Thing]:
    joined: list[Thing] = []
    for thing in things:
        if joined and _continues_list(joined[-1], thing, sentence):
            first = joined.pop()
            form = thing.form if first.form == "word" else first.form
            thing = Thing("name", form, first.start, thing.end, first.names + thing.names)
        joined.append(thing)
    return joined


def _continues_list(first: Thing, second: Thing, sentence: Sentence) -> bool:
    if not (first.names and second.names) or "pronoun" in (first.form, second.form):
        return False
    # In "edit a.py and b.py must stay", the second name starts a clause.
    lead = [x.part for x in sentence.tokens if x.end <= first.start and x.part != "filler"]
    is_subject = not lead or lead[-1] in ("only", "but", "comma", "colon", "mark", "and")
    has_own_verb = not is_subject and _HAS_OWN_VERB.match(sentence.text, second.end)
    return bool(_JOINER.fullmatch(sentence.text, first.end, second.start)) and not has_own_verb
