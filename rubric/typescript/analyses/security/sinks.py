"""The places that run a text as SQL, a command or code, show it as HTML, or open what it names."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from rubric.facts.weaknesses import vocabulary
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.taint import Mark
from rubric.typescript.semantic.resolution import called_name, imported_name, library_name
from rubric.typescript.semantic.values import constant, option, origin, properties_of
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, STRINGS, Node

SinkKind = Literal["sql", "shell", "code", "path", "html", "url", "redirect"]
TEXT_KINDS: tuple[SinkKind, ...] = ("sql", "shell", "code")
WEB_KINDS: tuple[SinkKind, ...] = ("html", "url", "redirect")
SINK_NODES = (*CALLS, "BinaryExpression", "PropertyAssignment")


class Sink(NamedTuple):
    kind: SinkKind
    node: Node
    value: Node
    name: str
    library: str = ""
    """A pattern for the library's name of the call. It is tried last, since that costs most."""
    needs: Mark = Mark.NONE
    """The call's name does not show what it takes, so the text must."""

    @property
    def is_real(self) -> bool:
        return not self.library or bool(re.fullmatch(self.library, called_name(self.node) or ""))


_RAW_SQL = regex(r"\$(?:query|execute)RawUnsafe|[a-z]\w*Raw|unsafe")
_SQL_METHODS = vocabulary(
    "query execute exec run all get each prepare raw literal none one oneOrNone many any sql"
)
_SQL_CLAUSES = vocabulary("where andWhere orWhere having andHaving")
_DATABASE = regex(r"(?i)(?:db|database|pool|conn|connection|sequelize|knex|sql|prisma|dataSource)$")
_SHELLS = r"child_process\.exec(?:Sync)?|shelljs\.exec"
_PROGRAMS = r"child_process\.(?:spawn|execFile)(?:Sync)?|execa(?:\.\w+)?|cross-spawn(?:\.sync)?"
_RUNS_CODE = regex(r"eval|Function|runIn\w+Context|Script|compileFunction")
_FILES = vocabulary(
    "readFile writeFile appendFile createReadStream createWriteStream open unlink rm rmdir remove"
    " readdir mkdir copyFile copy cp rename move readJson writeJson outputFile truncate chmod"
    " file write readTextFile writeTextFile"
)
_TWO_PATHS = vocabulary("copyFile copy cp rename move")
_FILE_LIBRARIES = (
    r"(?:fs(?:-extra)?(?:\.promises)?|graceful-fs)\.(?!write(?:Sync)?$)\w+|(?:Bun|Deno)\.\w+"
)
_HTML_PROPERTIES = ("innerHTML", "outerHTML", "srcdoc", "__html")
_HTML_METHODS = {"insertAdjacentHTML": 1, "createContextualFragment": 0, "setHTMLUnsafe": 0}
_REPLY = regex(r"(?:res|response|reply|ctx|c)\b")
_CLIENTS = r"(?:node-)?fetch|undici\.\w+|(?:axios|got|ky|superagent)(?:\.[a-z]+)?|https?\.\w+"
_CLIENT_WORDS = vocabulary("fetch axios got ky get post put head request")


def sinks_at(node: Node) -> Iterator[Sink]:
    if node.kind in CALLS:
        yield from _in_call(node, _word_of(node)) if node.arguments else ()
    elif node.kind == "PropertyAssignment":
        if node.label == "__html":
            yield Sink("html", node, node.initializer, "dangerouslySetInnerHTML")
    elif node.left.label in _HTML_PROPERTIES and node.operator in ("=", "+="):
        yield Sink("html", node, node.right, node.left.label)
    elif node.left.code == "ctx.body" and node.operator == "=":
        yield Sink("html", node, node.right, "ctx.body", needs=Mark.IN_MARKUP)


def _word_of(call: Node) -> str:
    """Return a function's own name, past an alias and `promisify`."""
    function = call.expression.bare
    declared = binding(function)
    # To look in another file costs a parse, which only a text that is put together is worth.
    if declared and call.arguments[0].kind in ("TemplateExpression", "BinaryExpression"):
        name = library_name(function)
    else:
        name = imported_name(function) if declared else None
    if name and not name.endswith(")"):
        return name.rpartition(".")[2].removeprefix("node-")
    value = declared.initializer.bare if declared and declared.initializer else None
    if value and value.arguments and value.expression.label == "promisify":
        value = value.arguments[0]
    if value and value.kind in ("Identifier", "PropertyAccessExpression"):
        return str(value.label)
    return str(((declared and declared.property_name) or function).label)


def _in_call(call: Node, word: str) -> Iterator[Sink]:
    first, *others = call.arguments
    owner = call.expression.bare.expression
    if owner:
        yield from _sql(call, word, owner)
        yield from _web(call, word, owner)
    elif word in ("query", "execute", "raw", "literal"):
        yield Sink("sql", call, first, word, needs=Mark.IN_SQL)
    if re.search(r"exec|spawn", word):
        yield from _commands(call, word)
    if _RUNS_CODE.fullmatch(word):
        value = call.arguments[-1] if word == "Function" else first
        yield Sink("code", call, value, word, r"eval|Function|vm\.\w+")
    if (verb := word.removesuffix("Sync")) in _FILES:
        for value in (first, *others[: verb in _TWO_PATHS]):
            yield Sink("path", call, value, word, _FILE_LIBRARIES)
    if word in _CLIENT_WORDS:
        yield Sink("url", call, first, call.expression.code, _CLIENTS)
    if word == "redirect":
        yield Sink("redirect", call, others[0] if others and first.text.isdigit() else first, word)
    if word in ("Response", "NextResponse") and "text/html" in call.code:
        yield Sink("html", call, first, word, needs=Mark.COMPOSED)


def _sql(call: Node, word: str, owner: Node) -> Iterator[Sink]:
    first = call.arguments[0]
    if first.kind == "ObjectLiteralExpression":
        first = option(first, "text") or option(first, "sql") or first
    is_database = bool(_DATABASE.search(owner.label))
    if (
        _RAW_SQL.fullmatch(word)
        and (is_database or word.startswith(("$", "where", "order", "hav")))
    ) or (is_database and word in ("query", "execute", "prepare", "raw", "literal")):
        yield Sink("sql", call, first, word)
    elif word in _SQL_METHODS or _RAW_SQL.fullmatch(word):
        yield Sink("sql", call, first, word, needs=Mark.IN_SQL)
    elif word in _SQL_CLAUSES and re.search(r"(?i)[=<>]|\b(?:like|in)\b", _texts_in(first)):
        yield Sink("sql", call, first, word, needs=Mark.COMPOSED)


def _texts_in(node: Node) -> str:
    return " ".join(x.text for x in origin(node).walk(*STRINGS, "TemplateHead", "TemplateMiddle"))


def _web(call: Node, word: str, owner: Node) -> Iterator[Sink]:
    first, *others = call.arguments
    is_reply = bool(_REPLY.match(owner.code))
    if word in _HTML_METHODS and call.arguments[_HTML_METHODS[word] :]:
        yield Sink("html", call, call.arguments[_HTML_METHODS[word]], word)
    elif word == "html" or (word in ("write", "writeln") and owner.label == "document"):
        yield Sink("html", call, first, word)
    elif is_reply and word in ("send", "end", "write"):
        function = call.enclosing(*FUNCTIONS) or call
        # Only express takes any text for HTML.
        is_page = word == "send" and owner.code.startswith("res")
        if not re.search(
            r"text/(?:plain|event|csv|xml)|application/|type\(.(?:te?xt|json)", function.code
        ):
            yield Sink(
                "html", call, first, word, needs=Mark.COMPOSED if is_page else Mark.IN_MARKUP
            )
    elif word in ("sendFile", "download") and owner.code.startswith("res"):
        has_root = any(x.kind not in STRINGS and option(x, "root") for x in others)
        yield from () if has_root else [Sink("path", call, first, word)]


def _commands(call: Node, word: str) -> Iterator[Sink]:
    first, *others = call.arguments
    yield Sink("shell", call, first, word, _SHELLS)
    lists = [x for x in others[:1] if origin(x).kind != "ObjectLiteralExpression"]
    words = list(origin(lists[0]).elements) if lists else []
    shell = next(filter(None, (properties_of(x).get("shell") for x in others)), None)
    if shell and constant(shell) is not False:
        for value in (first, *lists):
            yield Sink("shell", call, value, f"{word} with a shell", _PROGRAMS)
    elif re.fullmatch(r"(?:.*/)?(?:(?:ba|z|da)?sh|cmd(?:\.exe)?)", first.text):
        scripts = (b for a, b in pairwise(words) if a.text in ("-c", "-lc", "/c"))
        yield from (Sink("shell", call, x, f"{first.text} -c", _PROGRAMS) for x in scripts)
