"""How the language's own functions, and those of libraries, pass a text on."""

from rubric.facts.weaknesses import vocabulary
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.taint import Mark

KEEPING_METHODS = vocabulary(
    "trim trimStart trimEnd toLowerCase toUpperCase toString slice substring substr split at pop"
    " shift filter find flat sort reverse normalize padStart padEnd catch finally"
)
VISITORS = vocabulary("map flatMap forEach filter find some every then")
LOOKUPS = ("get", "getAll", "query", "queries", "param", "header")
# What each function of a library does to the text that it is given.
EFFECTS = {
    **dict.fromkeys(
        vocabulary(
            "String JSON.parse Buffer.from atob Array.from Object.values Object.entries"
            " Object.fromEntries Object.keys Promise.all Promise.resolve URL URLSearchParams"
            " url.URL url.parse querystring.parse qs.parse marked marked.marked marked.parse"
            " marked.marked.parse path.dirname"
        ),
        Mark.NONE,
    ),
    **dict.fromkeys(("decodeURIComponent", "decodeURI", "unescape"), Mark.DECODED),
    **dict.fromkeys(
        ("path.normalize", "fs.realpathSync", "fs.promises.realpath", "path.resolve"), Mark.RESOLVED
    ),
    "path.join": Mark.RESOLVED | Mark.NO_ROOT,
    "path.relative": Mark.RELATIVE,
    "path.basename": Mark.PATH,
    "encodeURI": Mark.HTML,
    "encodeURIComponent": Mark.SAFE & ~Mark.SQL,
    "JSON.stringify": Mark.SAFE & ~Mark.HTML,
}
LIBRARY_WORDS = frozenset(x.rpartition(".")[2] for x in (*EFFECTS, "util.format"))
FETCHES = regex(r"(?:node-)?fetch|undici\.fetch|(?:axios|got|ky)(?:\.create\(\))?(?:\.get|\.post)?")
