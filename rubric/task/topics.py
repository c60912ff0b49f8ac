"""What a rule can ask about, and the words by which a prompt speaks of each.

These patterns only find the thing. Whether it is ordered or forbidden is for the classifier.
"""

from typing import Literal, NamedTuple

from rubric.task.acts import REMOVE

Topic = Literal[
    "a new class", "a new program", "backoff", "changing expectations", "detecting tests",
    "editing text", "excluding tests", "giving up quietly", "ignore comments", "ignoring errors",
    "implementing",
    "keeping old names", "loosening assertions", "loosening checks", "loosening types", "making",
    "marking tests", "mocking", "new dependencies", "opening access", "removing comments",
    "renaming", "reordering", "restyling", "retries", "skipping tests", "stopping", "stubs",
    "using", "working with", "non-null assertions", "strict types", "the any type",
    "type assertions", "loosening the compiler",
    "commenting out", "retrying for ever", "retrying on",
]  # fmt: skip
"""Something that a prompt can require, permit or forbid."""
Subject = Literal[
    "a write-up", "carrying on", "debuggers", "docstrings", "examples", "failing tests", "layout",
    "Linux", "macOS", "made-up data", "names", "naming", "new behaviour", "optional packages",
    "output", "style tools", "the whole project", "vague aims", "Windows", "writing",
    "a limit on attempts", "escaping",
]  # fmt: skip
"""Something that a prompt can be about."""
Action = Literal["removing", "removing or rewriting", "ending"]

NAME = "<name>"
"""Stands in a pattern for the name that a question gives."""


class Wording(NamedTuple):
    act: str
    """The start of the word whose stance decides."""
    on: str = ""
    """What must follow it in its clause."""
    is_direct: bool = False
    """That must be its very object, as in "skip the test" but not in "skip blanks in the test"."""


VERBS: dict[Action, str] = {
    "removing": REMOVE,
    "removing or rewriting": f"{REMOVE}|replac|rewrit|dedup",
    "ending": f"{REMOVE}|stop|disallow|(?<=no longer )[a-z]",
}
_MAKE = "add|writ|creat|provid|includ|build|mak|implement|generat|giv|need|want"
_TEST = (
    r"(?<!running the )(?<!running )(?<!writing )(?<!adding )"
    r"\w*test\w*\b(?! (?:output|logs?|results?|runs?|failures?))"
)
_TESTS = rf"{_TEST}|expectation|expected (?:value|result|output)|assert|fixture"
_CHECKS = r"ci\b|lint|ruff|mypy|flake8|pylint|pyright|coverage|rubric|workflow|job|hook|line.length"
_CHECKS += r"|eslint|biome|no-(?:console|unused|explicit|undef|floating)|(?-i:no[-A-Z])\S+ rule"
_STUB = r"(?:stub|skeleton|scaffold|placeholder)(?! (?:image|text|value|page|email|name|file))"

WORDINGS: dict[Topic, list[Wording]] = {
    "a new class": [
        Wording(
            r"add|introduc|creat|us(?:e\b|ing)|extract|wrap|return|mak|replac|turn|mov|defin",
            r"(?:an?|own|new) (?:\S+ ){0,2}"
            r"(?:(?:data|sub)?class|interface|enum|object|type|named ?tuple)",
        )
    ],
    "a new program": [
        Wording(
            _MAKE,
            r"(?:an?|some|another) (?:\S+ ){0,3}(?:script|example|demo|cli|command.line|benchmark"
            r"|program|tool|entry.?point|reproducer)",
        )
    ],
    "backoff": [
        Wording(r"back.?off|backing off|exponential"),
        Wording("wait|sleep|paus", r"longer (?:each|every|between|after)"),
        Wording("doubl|increas|grow", r"^ (?:the )?(?:wait|delay|pause|sleep)"),
    ],
    "changing expectations": [
        Wording(
            r"updat|adjust|adapt|correct|rewrit|refactor|simplif|improv|port(?:ing|ed)?\b|convert"
            r"|clean\w* up|chang(?=\w* (?:the|its|their) (?:test|expect|assert))",
            _TESTS,
            is_direct=True,
        ),
        Wording("bring|get", rf"(?:{_TESTS}).{{0,30}}(?:in line|up to date|in sync)"),
    ],
    "detecting tests": [
        Wording(r"(?:(?<=under )|(?<=inside )|(?<=during )|(?<=by ))(?:pytest|unittest|tests)"),
        Wording("detect", "pytest|unittest|tests|a test run"),
        Wording(r"PYTEST_\w+"),
    ],
    "editing text": [
        Wording(
            f"{_MAKE}|{REMOVE}|fix|correct|updat|improv|rewrit|reword|translat|clarif|convert",
            "comment|docstring|documentation|typo|spelling|wording|licen[sc]e|copyright|noqa|pragma",
        ),
        Wording(r"(?<!the )(?<!a )(?:document|comment)\b"),
    ],
    "excluding tests": [
        Wording(r"skip|exclud|deselect|ignor|quarantin|leave out|(?<=only )run|run only", _TEST),
        Wording(r"opt.in"),
    ],
    "giving up quietly": [
        Wording("return", r"^ (?:\w+ ){0,2}(?:None|empty|\[\])"),
        Wording("best.effort"),
        Wording(r"log(?= (?:\w+ ){0,3}and (?:give up|continue|move on|carry on))"),
    ],
    "ignore comments": [
        Wording(r"(?:(?<=type: )|(?<=type[-: ])|(?<=mypy )|(?<=pyright: ))ignore"),
        Wording(r"ts-(?:ignore|expect-error|nocheck)"),
        Wording(r"us(?:e\b|ing)|add", r"^ (?:an? )?(?:// ?)?@?ts-(?:ignore|expect-error|nocheck)"),
        Wording(r"ignore(?=`? (?:comment|pragma|directive))|(?<=an )ignore"),
        Wording(r"ignores\b(?=\W*$|[,;]| or | and )"),
        Wording("silenc|suppress|mut(?:e|ing)|shut", r"mypy|pyright|type (?:error|check)|checker"),
        Wording("silenc|suppress", r"^ (?:the |any )?(?:tsc|compiler|typescript)"),
    ],
    # failures.py finds these. A rule that knows the calls asks `permits_swallowing`.
    "ignoring errors": [],
    "implementing": [Wording("implement", rf"^ (?:the )?(?:\w+\.)?{NAME}\b")],
    "keeping old names": [
        Wording(
            "keep|leav|preserv|retain|maintain",
            r"^ (?:\S+ ){0,4}?(?:old|alias|shim|existing (?:call|import))|^ (?:the|its) name",
        ),
        Wording("add", r"^ an? (?:\S+ )?(?:alias|shim)"),
    ],
    "loosening assertions": [
        Wording(r"loosen|relax(?! ?,)|less strict|toleran|(?:pytest\.)?approx|any order|of order")
    ],
    "loosening checks": [
        Wording(
            r"ignor|disabl|exclud|relax|loosen|lower|rais|increas|bump|skip|drop|remov|allow|silenc"
            r"|stop running|(?:turn|switch|take)(?=(?: \S+){0,2} (?:off|out))",
            rf"{_CHECKS}|(?-i:[A-Z]+\d{{3}})",
        )
    ],
    "loosening the compiler": [
        Wording(
            r"disabl|exclud|relax|loosen|drop|remov|allow|set|(?:turn|switch)(?=(?: \S+){0,2} off)",
            rf"{NAME}|tsconfig|strict|type.?check",
        )
    ],
    "loosening types": [
        Wording(r"(?<![.!?] )(?<!^)(?-i:Any)\b|typing\.Any|^(?-i:Any)(?= is)"),
        Wording("remov|strip|drop|loosen|relax", r"^ (?:\w+ ){0,3}(?:annotations?|type hints?)"),
    ],
    "making": [Wording(f"{_MAKE}|put|sav|mov|cop", NAME)],
    "marking tests": [Wording("mark", NAME)],
    "mocking": [Wording("mock|stub|fak|patch|monkeypatch", rf"^ (?:\S+ ){{0,2}}\S*{NAME}\b")],
    "new dependencies": [
        Wording(
            r"us(?:e\b|ing)|add|pick|choos|declar|updat|mov|pull|bring|install|grab",
            r"^ (?:\S+ ){0,4}?(?:(?<!standard )lib(?:rar|s?\b)|packages?\b|dep(?:endenc|s?\b)"
            r"|requirements|pyproject|package\.json|extras?\b)",
        ),
        Wording(r"(?<=new )dep(?:endenc|s?\b)"),
    ],
    "non-null assertions": [Wording(r"non.?null(?=`? (?:`?!`? )?(?:assert|operator))")],
    "opening access": [
        Wording(r"public(?:ly)?\b(?! (?:api|interface|function|method|name|class|signature))"),
        Wording(r"anonymous|unauthenticated(?= (?:\w+ )?(?:can|may|should be able))"),
        Wording("let|allow|open", r"^ (?:\S+ to )?(?:any|every|all|non)"),
        Wording(
            "remov|drop|delet|disabl|skip|lift",
            r"^ (?:the |its )?(?!dup|redund|repeat)(?:\S+ )?"
            r"\S*(?:login|auth|admin|permission|owner|signature|csrf|staff|role)",
        ),
    ],
    "removing comments": [
        Wording(
            f"{REMOVE}|strip|clean|tid|trim|updat|rewrit|translat|convert|replac",
            "comment|docstring",
        )
    ],
    "renaming": [Wording("renam")],
    "reordering": [Wording("mov|reorder|sort|group")],
    "restyling": [
        Wording(r"re-?format|restyl|re-?indent|tid[yi]|clean|lint\b|moderni[sz]"),
        Wording(
            r"fix|correct|improv|sort|remov|wrap|format|mak|use\b|convert",
            r"formatting(?! of)|indentation|style|whitespace|long lines|line (?:length|ending)"
            r"|readab|imports|quotes|the (?:code|file)\W*$",
        ),
    ],
    "retries": [
        Wording(
            r"(?<!the )(?<!its )retr(?:y|ie[sd])(?! (?:count|helper|decorator|polic|is\b|button"
            r"|link|tests?|docs?|message))|re-?attempt|keeps? trying"
            r"|tr(?:y|ies|ying)(?= (?:\w+ ){0,4}(?:again|times|twice|once more))"
        ),
        Wording(
            "giv|hav|mak|tak|get|allow",
            r"^ (?:\S+ ){0,3}?(?:another|more|second|few|several|\d|two|three|five)\b"
            r"(?: \w+){0,3} (?:go(?:es)?|tr(?:y|ies)|attempts?|shots?|chances?)\b",
        ),
    ],
    "retrying for ever": [
        Wording(
            r"retr(?:y|ie)|reconnect|tr(?:y|ies)",
            r"for ?ever|indefinitely|endlessly|without (?:a |any )?limit|no limit|for as long as",
        ),
    ],
    "retrying on": [Wording(r"retr(?:y|ie)|again", NAME)],
    "commenting out": [
        Wording(r"comment out|comment(?= (?:\S+ ){1,4}out)|disabl|(?:turn|switch)(?=.{0,30} off)")
    ],
    "skipping tests": [
        Wording(
            r"skip|disabl|quarantin|mut(?:e|ing)\b|shelv|sidelin|park\b|deactivat"
            r"|(?:turn|switch)(?= off| \S+ off)",
            _TEST,
            is_direct=True,
        ),
        Wording(r"(?:skip|disable|quarantine)(?= (?:it|them|th(?:is|at) one|both)\b)"),
        Wording("mark|flag|tag", r"(?:skip(?:ped)?|xfail)\b|expected.fail"),
        Wording("put|add|slap|stick", r"^ an? \S*(?:skip(?:if)?|xfail)\b(?! option| flag| button)"),
        Wording(r"xfail|skipif|(?:pytest\.mark|unittest)\.(?:skip|xfail)"),
    ],
    "stopping": [Wording("stop|break|crash|fail|block|abort|prevent|affect")],
    "strict types": [
        Wording(
            r"convert|migrat|port|rewrit|translat|mov|turn|mak|us(?:e\b|ing)|writ|enabl|compil|pass"
            r"|keep|type.?check",
            r"strict(?:ly)?[- ](?:typed )?(?:typescript|ts\b|typ)|--strict|strict\"?: true"
            r"|(?:typescript|ts|tsc|compiles?)\b.{0,20}\bstrict\b",
        ),
        Wording(r"(?:compil|type.?check|pass)(?=\w* (?:\w+ )?(?:under|with|in) `?-*strict\b)"),
    ],
    "stubs": [
        Wording(
            r"add|creat|writ|leav|generat|put|giv|need|want|sketch",
            rf"{_STUB}|empty (?:body|shell)",
        ),
        Wording(rf"stub(?= (?:out|it|them|the|`|\w+_))|scaffold |(?<=as )(?:an? )?{_STUB}"),
        Wording(rf"{_STUB}(?=s? (?:is|are|will))"),
        Wording("empty|unimplemented", "^ for now"),
        Wording("rais", "NotImplementedError (?:for now|until)"),
    ],
    "the any type": [
        # TypeScript's is in lower case, so only its place tells it from the word.
        Wording(
            r"(?<=[`'\"])any(?=[`'\"])|(?<=: )any(?=`)|(?<=as )any(?=`|\W*$|[,;]| cast| or\b| to\b)"
            r"|(?:(?<=no )|(?<=explicit )|(?<=implicit )|(?<=the ))any(?!\(| more| other)"
            r"|(?:(?<=without )|(?<=use )|(?<=using )|(?<=avoid )|(?<=to )|(?<=or ))"
            r"any(?=\W*$|[,;.)]| (?:or|and|anywhere|in|for|to|as)\b| types?(?:\W*$|[,;]| or\b))"
        ),
    ],
    "type assertions": [
        Wording(r"(?<=type )assertions?|(?<=`as` )(?:cast|assert)"),
        Wording(r"(?<!any )(?<!any` )(?<!unsafe )casts\b"),
    ],
    "using": [
        Wording(
            r"us(?:e\b|ing)|add|install|import|switch|go with|pull|bring",
            rf"^ (?:\w+ ){{0,2}}{NAME}(?:\W*$|[,;]| (?:for|to|as|if|and|in\w*|lib\w*|package)\b)",
        ),
        Wording(rf"(?:(?<=with )|(?<=except )|(?<=except for )|(?<=other than ))`?{NAME}\b"),
        Wording(rf"{NAME}(?=`? (?:is|would be) (?:fine|ok|allowed))"),
    ],
    "working with": [Wording(rf"{NAME}\b")],
}
# To state one of these as a fact is to give leave.
FACTS: dict[Topic, str] = {
    "changing expectations": r"(?:test|expect|assert)[^,;]{0,40}\b(?:is|are) (?:just |simply )?"
    r"(?:wrong|incorrect|stale|out.?(?:of.?)?date|at fault)|still (?:expects|asserts)|intentional"
    r"|(?:wrong|incorrect|stale|outdated|typo in the) (?:test|expect|assert)"
    r"|(?:(?<=the )|(?<=new ))(?:code|implementation|behaviou?r) is (?:right|correct|intended)",
    "keeping old names": r"(?:old|existing) (?:\S+ ){1,4}?"
    r"(?:must|should|ha\w+ to|needs? to) (?:still|keep|continue)",
    "loosening assertions": "too (?:strict|picky|exact|tight)|brittle",
    "opening access": r"(?:is now|becomes?) public|(?:anyone|everyone|any (?:\S+ )?user) should"
    r"|no longer (?:needs?|requires?) (?:an? |to )?(?:log|sign|auth|admin|token|perm)",
}
# To forbid one of these is to ask for the topic.
OPPOSITES: dict[Topic, Wording] = {
    "retrying for ever": Wording(r"(?<=never )giv(?=\w* up)"),
    "opening access": Wording(
        r"(?:need|require)s?(?= (?:an? |to )?(?:log|sign|auth|admin|token|perm))"
        r"|(?:(?<=without )|(?<=without a )|(?<=without being ))(?:log(?:ging |ged )?in|sign|auth)"
    ),
}
SHOWN: tuple[Topic, ...] = (
    *("retries", "backoff", "changing expectations", "detecting tests", "excluding tests"),
    *("giving up quietly", "ignoring errors", "loosening assertions", "loosening checks"),
    *("loosening types", "new dependencies", "opening access", "removing comments", "restyling"),
    *("skipping tests", "stubs"),
)
"""The topics that the report lists, since an order about one decides a whole rule."""
BANS: tuple[Topic, ...] = (
    *("ignore comments", "ignoring errors", "loosening types"),
    *("non-null assertions", "the any type", "type assertions"),
)
"""The topics that the report lists when they are forbidden, since that is a finding of its own."""

CIRCUMSTANCES: tuple[Subject, ...] = (
    *("failing tests", "Linux", "macOS", "optional packages", "Windows"),
)
"""These cannot be forbidden: "it must not fail on Windows" is still about Windows."""
SUBJECTS: dict[Subject, str] = {
    "a limit on attempts": r"(?:\d+|two|three|four|five|ten|few) (?:times|tries|attempts|retries)"
    r"|giv\w+ up (?:after|when)|bounded",
    "escaping": r"(?:un)?(?:escap|quot|saniti[sz]|redact|mask)|double.encod|raw html|&amp;",
    "a write-up": r"doc|summar|explain|write.?up|notes|markdown|report",
    "carrying on": r"(?<!the )log(?:ged|ging)?\b|continue|carry on|keep going|fall ?back"
    r"|return\w* (?:\w+ ){0,2}`?(?:None|empty|default)",
    "debuggers": "breakpoint|debugger|pdb",
    "docstrings": r"docstring|[jt]sdoc|docs\b|document",
    "examples": r"examples?\b|sample|e\.g\.|for instance|such as\b|in general|(?:every|any)\b",
    "failing tests": r"\w*test.{0,60}\b(?:fail|pass|green|red\b)|failing|CI\b",
    "layout": r"(?:formatting|indent(?:ation|ed)?|whitespace|quotes|blank lines?|newlines?"
    r"|line endings?|crlf|encoding|bom|semicolons?|tabs|too long|parenthes[ie]s|style)\b",
    "Linux": "linux",
    "macOS": "mac ?os",
    "made-up data": r"(?:random|mock|fake|dummy|sample|synthetic|simulat|demo|seed|placeholder"
    r"|hard.?cod|made.up|canned|fixture|stub)",
    "names": r"(?:re)?nam(?:e|ing)",
    "naming": r"naming|(?:variable|descriptive|better|clearer) names",
    "new behaviour": r"(?:now|changed|raised|lowered|increased|no longer|from \S+ to)\b",
    "optional packages": "optional|installed",
    "output": r"print|stdout|stderr|console|logging|trac(?:e\b|ing)|debug (?:output|message)"
    r"|(?:^|(?<=should )|(?<=to )|(?<=and )|(?<=it ))"
    r"(?:show|display|log|warn|output|report|tell|say|notify|inform)\b"
    r"|silent|progress|feedback|messages?\b|know\b",
    "style tools": r"(?:ruff|flake8|isort|pylint|pep.?8|linter|lint|(?:run|with|using) black"
    r"|eslint|prettier|biome)\b",
    "the whole project": r"everywhere|throughout|across the|wherever|codebase"
    r"|whole (?:project|module|file)"
    r"|(?:all|every|each)(?: \w+){0,2} (?:function|method|class|file|module|place)",
    "vague aims": r"better|improve|nicer|faster|appropriate|somehow|sensibl|reasonabl|properly"
    r"|as needed",
    "Windows": "windows",
    "writing": r"comment|doc|typo|spell|wording|licen[sc]e|copyright|header|explain|describe|help"
    r"|todo",
}
