"""The calls that run their argument as SQL, a command or code, or open or unpickle it."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.facts.weaknesses import vocabulary
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.analyses.security.commands import interpreted_arguments
from rubric.python.analyses.security.formatting import literal_text
from rubric.python.analyses.security.sanitisers import PATH_TYPES, names
from rubric.python.analyses.security.senders import library_of
from rubric.python.analyses.security.web_sinks import VOUCHERS, WEB_FUNCTIONS, WEB_METHODS, web_sink
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import argument, dotted, last_word
from rubric.python.syntax.source import Source

SinkKind = Literal["sql", "shell", "code", "path", "object", "html", "url", "redirect"]
TEXT_KINDS: tuple[SinkKind, ...] = ("sql", "shell", "code")
WEB_KINDS: tuple[SinkKind, ...] = ("html", "url", "redirect")


class Sink(NamedTuple):
    kind: SinkKind
    module: Module
    call: ast.expr
    value: ast.expr
    name: str
    needs_sql: bool = False
    """The method's name does not show that it takes SQL, so the text must."""

    @property
    def vouches(self) -> bool:
        return self.name in VOUCHERS

    @property
    def is_for_text(self) -> bool:
        """Compiling a caller's template or formula is its job, so only an outsider's counts."""
        return self.name in _COMPILERS or self.name == "from_string"


class _Takes(NamedTuple):
    kind: SinkKind
    positions: tuple[int, ...] = (0,)
    keywords: str = ""


_YAML_LOADS = names("yaml", "load load_all")
_YAML_UNSAFE = names("yaml", "unsafe_load unsafe_load_all")
_SUBPROCESS = names("subprocess", "run call check_call check_output Popen")
_COMPILERS = frozenset().union(
    (
        f"{owner}.Template"
        for owner in ("jinja2", "mako.template", "django.template", "tornado.template")
    ),
    ("jinja2.environment.Template", "sympy.sympify", "sympy.parse_expr", "pandas.eval"),
    ("sympy.parsing.sympy_parser.parse_expr",),
)
# Each unpickles when this option has this value.
_PICKLING = {"torch.load": ("weights_only", False), "numpy.load": ("allow_pickle", True)}
_FUNCTIONS: dict[str, _Takes] = {
    name: takes
    for takes, group in {
        _Takes("shell", keywords="cmd command"): names("os", "system popen")
        | names("subprocess", "getoutput getstatusoutput")
        | names("invoke", "run sudo")
        | names("asyncio", "create_subprocess_shell subprocess.create_subprocess_shell"),
        _Takes("code", keywords="source"): names("builtins", "eval exec"),
        _Takes("code", keywords="source template"): _COMPILERS
        | {"flask.render_template_string", "quart.render_template_string"},
        _Takes("object", keywords="data file stream"): frozenset().union(
            *(names(owner, "load loads Unpickler") for owner in ("pickle", "_pickle", "dill")),
            names("cloudpickle", "load loads") | names("marshal", "load loads"),
            ("jsonpickle.decode", "joblib.load", "pandas.read_pickle"),
            _YAML_LOADS | _YAML_UNSAFE | {*_PICKLING},
        ),
        _Takes("sql", keywords="text sql"): frozenset().union(
            *(
                names(f"sqlalchemy{x}", "text literal_column")
                for x in ("", ".sql", ".sql.expression")
            ),
            ("sqlalchemy.DDL", "sqlalchemy.schema.DDL", "peewee.SQL", "sqlmodel.literal_column"),
            names("pandas", "read_sql read_sql_query"),
            ("django.db.models.expressions.RawSQL", "psycopg2.sql.SQL", "psycopg.sql.SQL"),
            (
                "sqlmodel.text",
                "duckdb.sql",
                "duckdb.execute",
                "duckdb.query",
                "polars.read_database",
            ),
        ),
        _Takes("path", keywords="file path path_or_file filename name"): frozenset().union(
            (f"{owner}.open" for owner in ("builtins", "io", "os", "codecs", "gzip", "aiofiles")),
            names("os", "remove unlink rmdir mkdir makedirs listdir scandir walk chmod"),
            names("flask", "send_file helpers.send_file") | names("werkzeug.utils", "send_file"),
            (f"{owner}.responses.FileResponse" for owner in ("fastapi", "starlette")),
            ("shutil.rmtree", "quart.send_file", "aiohttp.web.FileResponse", "tarfile.open"),
            names("aiofiles.os", "remove unlink")
            | names("pandas", "read_csv read_excel read_parquet"),
            ("zipfile.ZipFile", "bz2.open", "lzma.open", "shutil.unpack_archive"),
        ),
        _Takes("path", keywords="directory"): names("flask", "send_from_directory"),
        _Takes("path", (0, 1), "src dst"): names("os", "rename replace symlink")
        | names("shutil", "copy copy2 copyfile copytree move"),
    }.items()
    for name in group
}
_SQL_METHODS = frozenset(("execute", "executemany", "executescript", "exec_driver_sql"))
_MAYBE_SQL_METHODS = frozenset(
    (
        *("raw", "query", "sql", "text", "execute_sql", "execute_query", "exec"),
        *("fetch", "fetchrow", "fetchval", "fetch_all", "fetch_one", "execute_fetchall"),
    )
)
_PATH_METHODS = frozenset(
    (
        "read_text",
        "read_bytes",
        "write_text",
        "write_bytes",
        "unlink",
        "rmdir",
        "iterdir",
        "mkdir",
        "touch",
    )
)
_REMOTE_SHELLS = vocabulary("fabric invoke asyncssh")
_METHODS = (_SQL_METHODS | _MAYBE_SQL_METHODS | _PATH_METHODS | WEB_METHODS) | vocabulary(
    "open save extra exec_command from_string run sudo"
)
_WORDS = _METHODS | {
    x.rpartition(".")[2]
    for x in (*_FUNCTIONS, *_SUBPROCESS, *WEB_FUNCTIONS, "create_subprocess_exec")
}
_SQL_VERB = regex(
    r"^\W*(?:select|insert|update|delete|create|drop|alter|with|replace|truncate|pragma|grant"
    r"|merge|copy|call|show|describe|explain)\s",
    re.IGNORECASE | re.MULTILINE,
)
_SQL_CLAUSE = regex(
    r"\b(?:from|into|set|table|index|view|database|schema|where|order by)\b", re.IGNORECASE
)
_CYPHER = regex(r"\b(?:MATCH|MERGE) \(")
_ARTICLE = regex(r" (?:the|an?|your) ")
_CONNECTION = regex(r"(?:^|[._])(?:cur|curs|cursor|conn|con|connection|db|database)$")


def sinks_in(module: Module) -> list[Sink]:
    source = module.source
    words = source.with_aliases(_WORDS)
    for statement in source.nodes_near(ast.Assign, words=_WORDS):
        words.update(map(last_word, statement.targets) if _names_sink(statement.value) else ())
    return [sink for call in source.named(words, ast.Call) for sink in sinks_at(module, call)]


def _may_be_sink(source: Source, call: ast.Call) -> bool:
    """Go by the call's last word, or by that of what it is an alias for."""
    word = last_word(call)
    if not isinstance(call.func, ast.Name):
        return word in _METHODS or (word in _WORDS and _starts_at_import(source, call))
    return word in _WORDS or any(
        x.node.name in _WORDS if isinstance(x.node, ast.alias) else _names_sink(x.value)
        for x in lookup(source, word, call)
    )


def _names_sink(value: ast.expr | None) -> bool:
    return bool(value and dotted(value) and last_word(value) in _WORDS)


def _starts_at_import(source: Source, call: ast.Call) -> bool:
    return _is_imported(source, (dotted(call.func) or "").partition(".")[0])


@memoized
def _is_imported(source: Source, name: str) -> bool:
    aliases = source.nodes_near(ast.alias, words=[name])
    return any(name == (x.asname or x.name.partition(".")[0]) for x in aliases)


@memoized
def sinks_at(module: Module, call: ast.Call) -> list[Sink]:
    """A method is known by its name alone: telling whether it is the project's own costs more."""
    if not _may_be_sink(module.source, call):
        return []
    if found := web_sink(module, call):
        name = called_name(module, call) or last_word(call)
        return [Sink(found.kind, module, call, found.value, name)]
    if isinstance(call.func, ast.Attribute) and not _starts_at_import(module.source, call):
        return list(_method_sinks(module, call, call.func))
    name = called_name(module, call) or ""
    shown = name.removeprefix("builtins.")
    if name in _YAML_LOADS and not is_unsafe_yaml(module, call):
        return []
    if name in _PICKLING:
        option = argument(call, None, _PICKLING[name][0])
        if option is None or constant(module, option) is not _PICKLING[name][1]:
            return []
    if takes := _FUNCTIONS.get(name):
        values = [argument(call, position) for position in takes.positions]
        values += [argument(call, None, keyword) for keyword in takes.keywords.split()]
        return [Sink(takes.kind, module, call, value, shown) for value in values if value]
    if name in _SUBPROCESS or name.endswith(".create_subprocess_exec"):
        return [
            Sink(kind, module, call, x, shown) for kind, x in interpreted_arguments(module, call)
        ]
    if isinstance(call.func, ast.Attribute):
        return list(_method_sinks(module, call, call.func))
    return []


def _method_sinks(module: Module, call: ast.Call, method: ast.Attribute) -> Iterator[Sink]:
    def sink(kind: SinkKind, value: ast.expr, *, needs_sql: bool = False) -> Sink:
        return Sink(kind, module, call, value, method.attr, needs_sql)

    first = argument(call, 0)
    if method.attr in _SQL_METHODS | _MAYBE_SQL_METHODS:
        texts = (argument(call, 0, keyword) for keyword in ("sql", "query", "statement"))
        if text := next(filter(None, texts), None):
            is_sure = method.attr in _SQL_METHODS and _is_connection(module, method.value)
            yield sink("sql", text, needs_sql=not is_sure)
    elif method.attr == "extra":
        yield from (sink("sql", x.value) for x in call.keywords if x.arg in ("where", "select"))
    elif method.attr == "exec_command" and first:
        yield sink("shell", first)
    elif method.attr in ("run", "sudo") and first:
        is_used = uses_library(module.source, *_REMOTE_SHELLS)
        if is_used and not _REMOTE_SHELLS.isdisjoint(library_of(module, method.value)):
            yield sink("shell", first)
        elif _CYPHER.search(literal_text(module, first)):
            yield sink("sql", first)
    elif method.attr == "from_string" and first:
        if any(called_name(*x) == "jinja2.Environment" for x in origins(module, method.value)):
            yield sink("code", first)
    elif method.attr in _PATH_METHODS or (method.attr == "open" and _is_path(module, method.value)):
        yield sink("path", method.value)
    # A storage's `save` takes a name and the content, and checks the name.
    elif method.attr == "save" and len(call.args) == 1 and first and _is_path(module, first):
        yield sink("path", first)


def _is_connection(module: Module, node: ast.expr) -> bool:
    spelled = (
        dotted(value.func if isinstance(value, ast.Call) else value) or ""
        for value in (node, *(origin.node for origin in origins(module, node)))
    )
    return any(_CONNECTION.search(text) or text.endswith(".connect") for text in spelled)


def _is_path(module: Module, node: ast.expr) -> bool:
    def is_path(home: Module, value: ast.AST) -> bool:
        match value:
            case ast.BinOp(op=ast.Div()) | ast.Attribute(attr="filename"):
                return True
            case ast.BinOp() | ast.JoinedStr():
                return "/" in literal_text(home, value)
            case ast.Call(func=ast.Attribute(attr="joinpath" | "resolve")):
                return True
        name = called_name(home, value) or ""
        return name in PATH_TYPES or name.startswith("os.path.")

    return any(is_path(*origin) for origin in origins(module, node))


def looks_like_sql(module: Module, value: ast.AST) -> bool:
    text = literal_text(module, value)
    verb = _SQL_VERB.search(text)
    is_english = verb and verb[0].istitle() and _ARTICLE.search(text)
    return bool(verb and _SQL_CLAUSE.search(text) and not is_english)


def is_unsafe_yaml(module: Module, call: ast.Call) -> bool:
    """Tell whether a call reads YAML with a loader that builds any Python object."""
    name = called_name(module, call)
    if name not in _YAML_LOADS:
        return name in _YAML_UNSAFE
    loader = argument(call, 1, "Loader")
    if loader is None:
        return True
    kinds: list[object] = []
    for home, value in origins(module, loader):
        target = Located(home, value) if isinstance(value, ast.ClassDef) else resolve(home, value)
        match target:
            case Located(owner, ast.ClassDef() as definition):
                kinds += Class(owner, definition).outside_bases
            case _:
                kinds.append(target)
    unsafe = re.compile(r"yaml\.(?:\w+\.)?C?(?:Unsafe)?Loader")
    return any(isinstance(kind, str) and unsafe.fullmatch(kind) for kind in kinds)
