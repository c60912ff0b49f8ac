"""Passwords, tokens and keys that are written to a log."""

import ast
from collections.abc import Iterator
from itertools import islice, pairwise

from rubric.facts.weaknesses import ABOUT_A_SECRET, names_secret, vocabulary, words_in
from rubric.model.context import Side, memoized
from rubric.python.analyses.security.focus import (
    asked_about,
    examined_modules,
    nodes_that_may_differ,
)
from rubric.python.analyses.security.formatting import Slot, pieces
from rubric.python.analyses.security.naming import name_of, names_in
from rubric.python.analyses.security.sources import input_of
from rubric.python.analyses.security.tracing import traced
from rubric.python.analyses.security.variables import insertions
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.annotations import annotation
from rubric.python.semantic.calls import callee
from rubric.python.semantic.fields import fields, record_style
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.inference import type_of
from rubric.python.semantic.logs import LOG_LEVELS, is_log_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.search import given_by_callers
from rubric.python.semantic.types import Instance
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import (
    Function,
    dotted,
    given_values,
    last_word,
    returned_values,
    walk,
    walk_body,
)

_SERVERS = vocabulary("database db postgres postgresql mysql redis mongo mongodb amqp broker")
_SHOW_WHOLE = frozenset(
    (
        *(f"builtins.{x}" for x in ("str", "repr", "dict", "list", "vars")),
        *("json.dumps", "pprint.pformat", "shlex.join", "dataclasses.asdict"),
    )
)
_KEEP_WHOLE = (
    "copy",
    "items",
    "values",
    "strip",
    "decode",
    "encode",
    "dict",
    "model_dump",
    "model_dump_json",
)
_TEXTS = ("builtins.str", "builtins.bytes", "typing.Any", "")
_CREDENTIAL_HEADERS = (["auth", "header"], ["authorization", "header"])
_DEEPEST = 6


@memoized
def secrets_in_logs(side: Side) -> list[Weakness]:
    return [found for module in examined_modules(side) for found in _logged_in(module)]


def _logged_in(module: Module) -> Iterator[Weakness]:
    for call in _log_calls(module):
        secrets = (x for value in given_values(call) for x in _shown(module, value, _DEEPEST))
        keywords = (
            x.arg for x in call.keywords if x.arg and _is_secret_entry(module, x.arg, x.value)
        )
        if secret := next(secrets, None) or next(keywords, None):
            owner = module.source.definition_name(call)
            yield Weakness(
                module,
                call,
                secret,
                f"`{secret}` is written to the log",
                asked_to_fix=bool(asked_about(module, call, "log")),
                cause=f"log:{module.path}:{owner}:{secret}",
            )


def _log_calls(module: Module) -> Iterator[ast.Call]:
    """What a command prints is for its own user, who may have asked for the token."""
    for call in nodes_that_may_differ(module, ast.Call):
        if last_word(call) in LOG_LEVELS and is_log_call(module, call):
            yield call


@memoized
def _shown(module: Module, node: ast.AST, depth: int) -> list[str]:
    """Name the first secret that is whole in a value's text, if there is one."""
    return list(islice(_secrets_in(module, node, depth), 1))


def _secrets_in(module: Module, node: ast.AST, depth: int) -> Iterator[str]:

    def inside(*nodes: ast.AST | None) -> Iterator[str]:
        return (x for inner in nodes if inner for x in _shown(module, inner, depth - 1))

    if not depth or isinstance(node, ast.Constant):
        return
    if (row := pieces(module, node)) is not None:
        for before, slot in zip(("", *row), row, strict=False):
            if isinstance(slot, Slot) and not slot.step.startswith((".", "[")):
                yield from inside(slot.value)
                if (
                    depth < _DEEPEST
                    and _introduces_secret(before)
                    and _is_whole(module, slot.value)
                ):
                    yield name_of(slot.value)
            elif isinstance(slot, Slot) and isinstance(slot.value, ast.Tuple):
                yield from inside(slot.value)
        return
    match node:
        case ast.Tuple(elts=items) | ast.List(elts=items):
            yield from inside(*items)
        case ast.Dict(keys=keys, values=values):
            for key, value in zip(keys, values, strict=True):
                if isinstance(key, ast.Constant) and _is_secret_entry(
                    module, str(key.value), value
                ):
                    yield str(key.value)
            yield from inside(*values)
        case ast.Call(func=ast.Attribute(attr="get_secret_value", value=owner)):
            yield name_of(owner) or "get_secret_value"
        case ast.Call(args=args, keywords=keywords) if called_name(module, node) in _SHOW_WHOLE:
            yield from inside(*args[:1], *(x.value for x in keywords))
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="join"), args=[items]):
            yield from inside(items)
        case ast.Call(func=ast.Attribute(value=owner, attr=method), keywords=[]) if (
            method in _KEEP_WHOLE
        ):
            yield from inside(owner)
        case ast.Name() | ast.Attribute() | ast.Subscript() | ast.Call():
            yield from _held_by(module, node, depth)


def _held_by(module: Module, node: ast.expr, depth: int) -> Iterator[str]:
    name = name_of(node)
    if external_name(module, node) == "os.environ":
        yield "os.environ"
    elif _is_secret(module, node) and _is_whole(module, node):
        yield name
    elif part := _secret_field(module, node) or _secret_item(module, node):
        yield part
    elif name in ("headers", "cookies", "COOKIES", "META") and _is_of_request(module, node):
        yield dotted(node) or name
    elif not _is_scrubbed(module, node) and not (isinstance(node, ast.Call) and given_values(node)):
        yield from _put_into(module, node, depth)
        yield from _handed_in(module, node) if isinstance(node, ast.Name) else ()
        for home, value in origins(module, node):
            # A helper that is handed the secret may well be the one that masks it.
            is_own = home is module and not _is_handed_on(module, node)
            if value is not node and (is_own or _is_built_by_name(node)):
                yield from _shown(home, value, depth - 1)
                maker = home.source.enclosing_function(value)
                if _is_built_by_name(node) and maker is not module.source.enclosing_function(node):
                    yield from _filled_by_maker(home, value)


def _filled_by_maker(module: Module, made: ast.AST) -> Iterator[str]:
    """Yield the secrets that a function adds to a dictionary which it makes and returns."""
    function = module.source.enclosing_function(made) if isinstance(made, ast.Dict) else None
    for result in returned_values(function) if function else ():
        is_it = isinstance(result, ast.Name) and (module, made) in origins(module, result)
        if is_it and not _is_scrubbed(module, result):
            yield from _put_into(module, result, 1)


@query([])
def _handed_in(module: Module, name: ast.Name) -> list[str]:
    """Return the secrets that callers put in a `headers` parameter, read whole or by its items."""
    match [binding.node for binding in reaching(module, name)]:
        case [ast.arg() as parameter] if _is_built_by_name(name):
            given = given_by_callers(module, parameter)
            return [x for value in given for x in _shown(*value, _DEEPEST)]
        case [ast.Name() as target] if mapping := _values_of(module, target):
            return [] if _is_scrubbed(module, mapping) else _handed_in(module, mapping)
    return []


def _values_of(module: Module, target: ast.Name) -> ast.Name | None:
    """Return the mapping of which a loop takes every value. One with a test may mask some."""
    pair = module.source.parent(target) or target
    match loop := module.source.parent(pair):
        case ast.For(ast.Tuple([_, value]), ast.Call(ast.Attribute(ast.Name() as owner, "items"))):
            is_choosy = any(isinstance(x, ast.If | ast.IfExp) for x in walk_body(*loop.body))
            return owner if value is target and not is_choosy else None
    return None


def _is_secret(module: Module, node: ast.expr) -> bool:
    name = name_of(node)
    is_named = names_secret(name) or words_in(name)[-2:] in _CREDENTIAL_HEADERS
    return is_named or _is_credential_token(module, node) or _names_login(module, name)


def _names_login(module: Module, name: str) -> bool:
    """A database's address holds its password, unless it is SQLite's file."""
    *kind, last = words_in(name) or [""]
    is_address = last in ("url", "uri") and not _SERVERS.isdisjoint(kind[-1:])
    is_login = is_address or last == "dsn" or (kind[-1:], last) == (["connection"], "string")
    is_plain = is_login and ABOUT_A_SECRET.isdisjoint(kind)
    return is_plain and "sqlite" not in module.source.text.lower()


def _secret_field(module: Module, node: ast.expr) -> str:
    """A record's text shows every field that is not declared to be hidden."""
    match type_of(module, node) if isinstance(node, ast.Name) else ():
        case [Instance(cls)] if cls.in_project and record_style(cls) in ("data", "model"):
            if any(x.sets("__repr__") or x.sets("__str__") for x in cls.project_mro):
                return ""
            for field in (x for x in fields(cls) or () if names_secret(x.name) and x.annotation):
                assert field.annotation
                forms = annotation(field.module, field.annotation)
                declared = field.module.source.parent(field.annotation) or field.annotation
                options = {x.arg for x in walk(declared) if isinstance(x, ast.keyword)}
                if "repr" not in options and any(x.name == "builtins.str" for x in forms):
                    return f"{name_of(node)}.{field.name}"
    return ""


@memoized
def _secret_look_ups(module: Module, function: Function) -> list[ast.expr]:
    found = (x for x in walk_body(*function.body) if isinstance(x, ast.Subscript | ast.Call))
    return [x for x in found if names_secret(name_of(x))]


@memoized
def _secret_item(module: Module, node: ast.expr) -> str:
    """A mapping holds a secret if code takes one out of it, in the block that logs it."""
    function = module.source.enclosing_function(node)
    if not function or not isinstance(node, ast.Name) or _is_scrubbed(module, node):
        return ""
    for item in _secret_look_ups(module, function):
        match item:
            case (
                ast.Subscript(value=ast.Name() as owner, ctx=ast.Load())
                | ast.Call(func=ast.Attribute(value=ast.Name() as owner, attr="get"))
            ) if owner.id == node.id:
                taken, logged = ({y.test for y in conditions(module, x)} for x in (item, node))
                is_alike = reaching(module, owner) == reaching(module, node)
                is_failure = any(
                    isinstance(x, ast.ExceptHandler) for x in module.source.ancestors(node)
                )
                if is_alike and taken >= logged and not is_failure:
                    return f"{node.id}[{name_of(item)!r}]"
    return ""


def _is_credential_token(module: Module, node: ast.expr) -> bool:
    """A bare `token` is a secret if it comes from the environment, or is sent as one."""
    name = name_of(node)
    if words_in(name)[-1:] != ["token"]:
        return False
    if isinstance(node, ast.Subscript | ast.Call):
        return name.isupper()
    owner = module.source.enclosing_class(node) if isinstance(node, ast.Attribute) else None
    scope = owner or module.source.enclosing_function(node) or node
    rows = (
        pieces(module, x) or [] for x in walk(scope) if isinstance(x, ast.JoinedStr | ast.BinOp)
    )
    return any(
        before in ("Bearer ", "Token ") and dotted(slot.value) == dotted(node)
        for row in rows
        for before, slot in pairwise(row)
        if isinstance(slot, Slot) and len(row) == 2
    )


def _is_handed_on(module: Module, node: ast.expr) -> bool:
    values = (x.value for x in reaching(module, node)) if isinstance(node, ast.Name) else ()
    calls = (x.value if isinstance(x, ast.Await) else x for x in values)
    return any(isinstance(x, ast.Call) and given_values(x) and callee(module, x) for x in calls)


def _is_built_by_name(node: ast.expr) -> bool:
    return words_in(name_of(node)) == ["headers"]


def _is_of_request(module: Module, node: ast.expr) -> bool:
    """A server's request, and the one that a client's response answers, carry credentials."""
    if (dotted(node) or "").endswith((".request.headers", "session.headers")):
        return True
    sources = map(input_of, traced(module, node))
    return any(source and source.sender == "client" for source in sources)


def _introduces_secret(before: object) -> bool:
    return isinstance(before, str) and before.lower().endswith(
        ("bearer ", "?token=", "&token=", "key=", "password=")
    )


def _is_secret_entry(module: Module, key: str, value: ast.expr) -> bool:
    is_header = key.lower() in ("cookie", "private-token")
    if not (names_secret(key) or is_header):
        return False
    slots = [x.value for x in pieces(module, value) or () if isinstance(x, Slot)]
    return any(_is_whole(module, x) for x in slots or [value])


def _is_whole(module: Module, node: ast.expr) -> bool:
    """Tell whether a value is the text itself, and not a mask, a piece or a fact about it."""
    if not name_of(node) or not ABOUT_A_SECRET.isdisjoint(words_in(name_of(node))):
        return False
    for home, value in origins(module, node):
        match value:
            case ast.arg(annotation=declared):
                if declared is None or any(x.name in _TEXTS for x in annotation(home, declared)):
                    return True
            case ast.Subscript(slice=ast.Slice()) | ast.Constant():
                pass
            case ast.Call():
                library = (called_name(home, value) or "").partition(".")[0]
                if name_of(value) or library in ("secrets", "getpass", "jwt"):
                    return True
            case ast.Attribute() if _is_masked_by_type(home, value):
                pass
            case ast.Attribute() | ast.Subscript() | ast.Name():
                return True
    return False


def _is_masked_by_type(module: Module, node: ast.Attribute) -> bool:
    """pydantic's `SecretStr` prints as stars."""
    return bool(
        module.project.index.has_match(node.attr, r"\bWORD: [\w\[. ]*(?:Secret(?:Str|Bytes)|bool)")
    )


def _put_into(module: Module, node: ast.expr, depth: int) -> Iterator[str]:
    for change in insertions(module.source, node) if isinstance(node, ast.Name) else ():
        match change:
            case _ if change.lineno > node.lineno:
                pass
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))]):
                yield from [key] if _is_secret_entry(module, key, change.value) else []
            case ast.Call(args=[ast.Dict() | ast.List() as more]):
                yield from _shown(module, more, 2)
            case ast.Call(ast.Attribute(attr="append"), [ast.JoinedStr() as line]):
                yield from _shown(module, line, depth - 1)


def _is_scrubbed(module: Module, node: ast.expr) -> bool:
    """Tell whether a secret's entry is taken out of a mapping, or overwritten, on the way here."""
    function = module.source.enclosing_function(node)
    for inner in walk(function) if function and isinstance(node, ast.Name) else ():
        match inner:
            case (
                ast.Call(func=ast.Attribute(value=owner, attr="pop"))
                | ast.Delete(targets=[ast.Subscript(value=owner)])
            ) if dotted(owner) == dotted(node):
                return True
            case ast.Assign(targets=[ast.Subscript(value=owner, slice=key)], value=value):
                is_key = not isinstance(key, ast.Constant) or any(map(names_secret, names_in(key)))
                if (
                    dotted(owner) == dotted(node)
                    and is_key
                    and not _is_secret_entry(module, "secret", value)
                ):
                    return True
    return False
