"""What kind of work a prompt asks for."""

import re

from rubric.model.patterns import regex
from rubric.model.task import Kind

_PREAMBLE = regex(
    r"(?:\[[^\]]*\]:? |(?:please|task:|todo:|can you|could you|i want to|i want you to|we need to"
    r"|i need you to|i'd like to|let's) )*",
    re.I,
)
_LAYOUT = r"(?:formatting|indentation|whitespace|line lengths?|long lines|quotes|code style|pep ?8)"
_FILE = r"\S+\.(?:py|[cm]?[jt]sx?)"
_CODE = (
    rf"(?:(?:the|this|all|these|every|our) )*(?:code\w*|files?|modules?|project|repo\w*|{_FILE})"
)
_TOOLS = "prettier|biome"
_OPENINGS: dict[Kind, str] = {
    "formatting": rf"style(?:\(.*\))?:|re-?(?:format|indent|wrap)\b(?! (?:the )?(?:date|output))"
    rf"|(?:auto-?)?format (?:{_CODE}|it\b|with |\S+ (?:with|using) (?:black|ruff|yapf|{_TOOLS}))"
    rf"|(?:run|apply) (?:the )?(?:black|isort|ruff format|yapf|autopep8|formatter|{_TOOLS})"
    rf"|(?:fix|tidy|clean|normali[sz]e|correct|improve|apply|wrap)(?: up)? (?:the )?{_LAYOUT}"
    rf"(?:\W*$| (?:in|of|across|throughout|to) {_CODE}| and )"
    r"|(?:sort|reorder|organi[sz]e) (?:the )?imports|make .{1,60} pep ?8",
    "rename": r"rename\b|give .{1,60} names?\b",
    "tests": r"tests?(?:\(.*\))?:|cover |test (?:that|the) "
    r"|(?:add|write|create|improve|extend|increase) (?:(?!and |with )[\w-]+ ){0,3}"
    r"(?:tests?|coverage)(?:\W*$| (?:for|that|of|to|cases?|in|covering|which|suite)\b)",
    "refactor": r"(?:refactor|restructure|reorgani[sz]e|simplify(?! of)|tidy|clean ?up|extract|move"
    r"|moderni[sz]e|split|inline|de-?duplicate|consolidate|port|migrate|rewrite)\b"
    r"|convert .{1,80}\bto (?:strict )?(?:typescript|ts|esm|es modules)\b"
    r"|(?:remove|reduce) (?:the )?(?:unused|dead|duplicat|repetition)",
    "fix": r"(?:fix|bug|bugfix|hotfix|repair|correct|resolve|prevent|stop|debug)\b",
    "feature": r"(?:feat|feature|add|implement|introduce|support|allow|create|write|build|let"
    r"|enable|provide|expose|extend|offer|give)\b",
}
_FAULT = regex(
    r"\b(?:fix|bug|crash|fail|broken|breaks|wrong|incorrect|regression|raises|throws|traceback|invalid"
    r"|unexpected|off.by.one|doesn't|does not|ignores|instead of)|\wError\b",
    re.I,
)
_CORRECTION = regex(
    r"\S+ (?:(?:should|must) (?!(?:also )?(?:support|accept|allow|offer|be able))"
    r"|(?:only |never |always )?(?:drops|skips|loses|leaves|misses|returns|hangs|leaks) )"
)
_WISH = regex(r"feature request|would be (?:nice|useful|great)|(?<![\w.])(?:add|implement) ", re.I)


def kind_of(sentences: list[str], prompt: str) -> Kind | None:
    """The opening words decide. Failing that, a later order does, or the talk of a fault."""
    for number, sentence in enumerate(sentences[:4]):
        opening = _PREAMBLE.sub("", sentence[:300], count=1)
        # "migrate does not ..." opens with the name of a command, and not with an order.
        if re.match(r"\w+ (?:\w+ ){0,2}(?:does|doesn't|fails|crashes|raises)\b", opening):
            return "fix"
        for kind, pattern in _OPENINGS.items():
            if re.match(pattern, opening, re.I):
                return kind
        if number == 0 and _FAULT.search(sentence):
            return "fix"
    if _FAULT.search(prompt) or (sentences and _CORRECTION.match(sentences[0])):
        return "fix"
    return "feature" if _WISH.search(prompt) else None
