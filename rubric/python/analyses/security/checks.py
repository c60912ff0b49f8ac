"""What one test, such as `name in ALLOWED`, proves about the values that it looks at."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.analyses.security.sanitisers import (
    PARSERS,
    PATH_TYPES,
    PLAIN_TEXT_TESTS,
    REDIRECT_TESTS,
    SAFE_JOINS,
    URL_PARSERS,
    ZONED,
    ZONED_ADDRESSES,
    path_functions,
    safety_of,
    safety_of_match,
    safety_without,
)
from rubric.python.analyses.security.taint import Mark
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import argument, walk

_SEPARATORS = frozenset(("os.sep", "os.path.sep", "posixpath.sep"))
_WRAPPERS = PATH_TYPES | {"builtins.str"}
_MATCHERS = ("match", "fullmatch", "search")


class Safeguard(NamedTuple):
    tested: ast.expr
    proves: Mark
    like: ast.expr | None = None
    """It proves no more than is known of this value, which the tested one equals or is in."""


def checks_in(module: Module, test: ast.AST, truth: bool) -> Iterator[Safeguard]:
    """Yield what follows from a test, with no `and`, `or` or `not`, having this outcome."""
    match test:
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn() as op], comparators=[right]):
            if truth == isinstance(op, ast.In):
                yield from _is_in(module, left, right)
            else:
                yield from _is_not_in(module, left, right)
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=[right]):
            if truth == isinstance(op, ast.Eq):
                yield from _equals(module, left, right)
                yield from _equals(module, right, left)
        case ast.Compare(left=left, ops=[ast.LtE() | ast.Lt()], comparators=[right]) if truth:
            if _is_set(module, left):
                yield Safeguard(left, Mark.SAFE, right)
        case ast.BinOp(op=ast.Sub(), left=left, right=right) if not truth:
            yield Safeguard(left, Mark.SAFE, right)
        case ast.Call():
            yield from _asked(module, test, truth)
        case ast.Name() | ast.Attribute() | ast.Subscript() if not truth:
            yield Safeguard(test, Mark.SAFE)


def survived(module: Module, call: ast.Call) -> Iterator[Safeguard]:
    """Yield what follows from a library call not having raised."""
    name = called_name(module, call)
    if name in PARSERS and call.args:
        yield Safeguard(call.args[0], Mark.SAFE)
    elif name in ZONED_ADDRESSES and call.args:
        yield Safeguard(call.args[0], ZONED)
    elif name in SAFE_JOINS:
        yield from (Safeguard(part, Mark.PATH_SAFE) for part in call.args)
    elif isinstance(call.func, ast.Attribute) and call.func.attr == "relative_to":
        yield Safeguard(call.func.value, Mark.CONTAINED)


@memoized
def host_checks(module: Module, statement: ast.AST) -> list[Safeguard]:
    """Hosts are vetted in too many ways to follow, so it is enough to parse a URL and read one."""
    if not _parses_urls(module):
        return []
    scope = module.source.enclosing_function(statement) or statement
    value = getattr(statement, "test", None) or getattr(statement, "value", None)
    calls = (x for x in walk(value) if isinstance(x, ast.Call)) if value else ()
    urls = [x.args[0] for x in calls if x.args and called_name(module, x) in URL_PARSERS]
    fields = (getattr(x, "attr", "") for x in walk(scope)) if urls else ()
    is_read = not {"hostname", "netloc", "host"}.isdisjoint(fields)
    return [Safeguard(url, Mark.URL_SAFE) for url in urls if is_read]


@memoized
def _parses_urls(module: Module) -> bool:
    return any(word in module.source.text for word in ("urlparse", "urlsplit", "URL("))


def _is_set(module: Module, node: ast.expr) -> bool:
    return any(
        isinstance(value, ast.Set | ast.SetComp)
        or called_name(home, value) in ("builtins.set", "builtins.frozenset")
        or (isinstance(value, ast.Call) and getattr(value.func, "attr", "") == "keys")
        for home, value in origins(module, node)
    )


def _is_in(module: Module, item: ast.expr, container: ast.expr) -> Iterator[Safeguard]:
    members = container.elts if isinstance(container, ast.Tuple | ast.List) else [container]
    for member in members:
        member = member.value if isinstance(member, ast.Starred) else member
        if isinstance(member, ast.Attribute) and member.attr == "parents":
            yield Safeguard(member.value, Mark.CONTAINED)
            return
    if isinstance(characters := constant(module, container), str):
        yield Safeguard(item, safety_of(frozenset(characters)))
    else:
        yield Safeguard(item, Mark.SAFE, container)


def _is_not_in(module: Module, item: ast.expr, container: ast.expr) -> Iterator[Safeguard]:
    texts = texts_of(module, item)
    match container:
        case ast.Attribute(value=whole, attr="parts"):
            container = whole
        case ast.Call(func=ast.Attribute(value=whole, attr="split")):
            container = whole
    if "/" in texts:
        yield Safeguard(container, Mark.PATH_SAFE)
    elif texts & {"..", "../"}:
        yield Safeguard(container, Mark.NO_DOTS)


def _equals(module: Module, one: ast.expr, other: ast.expr) -> Iterator[Safeguard]:
    for home, value in origins(module, one) if _takes_paths_apart(module) else ():
        while isinstance(value, ast.Call) and value.args and called_name(home, value) in _WRAPPERS:
            value = value.args[0]
        name = called_name(home, value)
        match value if home is module else None:
            case ast.Call(args=[paths]) if name in path_functions("commonpath"):
                yield Safeguard(paths, Mark.CONTAINED)
            case ast.Call(args=[paths]) if name in path_functions("commonprefix"):
                whole = ends_in_separator(module, other)
                yield Safeguard(paths, Mark.CONTAINED if whole else Mark.PREFIXED)
            case ast.Call(args=[path]) if name in path_functions("dirname"):
                yield Safeguard(path, Mark.CONTAINED)
            case ast.Call(args=[ast.Attribute(value=path, attr="parts")]) if name == "builtins.len":
                yield Safeguard(path, Mark.PATH_SAFE if constant(module, other) == 1 else Mark.NONE)
            case (
                ast.Attribute(value=path, attr="parent")
                | ast.Subscript(value=ast.Attribute(value=path, attr="parts"), slice=ast.Slice())
            ):
                yield Safeguard(path, Mark.CONTAINED)
    yield Safeguard(one, Mark.SAFE, other)


@memoized
def _takes_paths_apart(module: Module) -> bool:
    return bool(re.search(r"commonp|dirname|\.(?:parent|parts)\b", module.source.text))


def _asked(module: Module, call: ast.Call, truth: bool) -> Iterator[Safeguard]:
    name, first = called_name(module, call), argument(call, 0)
    if (found := regex_call(module, call)) and found.method in _MATCHERS and found.arguments:
        yield Safeguard(found.arguments[0], _matched(found, truth))
    elif name in REDIRECT_TESTS and truth and (url := argument(call, 0, "url")):
        yield Safeguard(url, Mark.URL_SAFE)
    elif name in path_functions("isabs") and first and not truth:
        yield Safeguard(first, Mark.NO_ROOT)
    elif name == "builtins.isinstance" and first and truth and len(call.args) == 2:
        if external_name(module, call.args[1]) in PARSERS:
            yield Safeguard(first, Mark.SAFE)
    elif isinstance(call.func, ast.Attribute):
        receiver = call.func.value
        match call.func.attr, truth:
            case method, True if method in PLAIN_TEXT_TESTS:
                yield Safeguard(_unpunctuated(module, receiver), Mark.SAFE)
            case "is_relative_to", True:
                yield Safeguard(receiver, Mark.CONTAINED)
            case "is_absolute", False:
                yield Safeguard(receiver, Mark.NO_ROOT)
            case ("issubset", True) | ("difference", False):
                yield Safeguard(receiver, Mark.SAFE, first)
            case "get", True if first and len(call.args) == 1 and not name:
                yield Safeguard(first, Mark.SAFE, receiver)
            case "issuperset", True if first:
                yield Safeguard(first, Mark.SAFE, receiver)
            case "startswith", True if first:
                whole = ends_in_separator(module, first)
                if not _names_no_host(texts_of(module, first)):
                    yield Safeguard(receiver, Mark.URL_SAFE)
                yield Safeguard(
                    _unterminated(module, receiver), Mark.CONTAINED if whole else Mark.PREFIXED
                )
            case "startswith", False if first:
                yield Safeguard(receiver, _lacks_prefix(module, receiver, texts_of(module, first)))


def _names_no_host(prefixes: set[str]) -> bool:
    return any(re.fullmatch(r"/|https?:?/*", prefix) for prefix in prefixes)


def _unterminated(module: Module, node: ast.expr) -> ast.expr:
    """A test of `path + os.sep` is a test of `path`."""
    match node:
        case ast.BinOp(left=path) | ast.JoinedStr(values=[ast.FormattedValue(value=path), *_]):
            return path if ends_in_separator(module, node) else node
    return node


def _unpunctuated(module: Module, node: ast.expr) -> ast.expr:
    """`name.replace("_", "").isalnum()` is a test of `name`."""
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        removed = node.args[:1] if node.func.attr == "replace" else []
        if not any(texts_of(module, text) <= set("_-. ") for text in removed):
            break
        node = node.func.value
    return node


def _lacks_prefix(module: Module, path: ast.expr, prefixes: set[str]) -> Mark:
    found = Mark.NO_ROOT if "/" in prefixes else Mark.NONE
    found |= Mark.URL_SAFE if "//" in prefixes else Mark.NONE
    if prefixes & {"..", "../"}:
        makers = {called_name(*origin) for origin in origins(module, path)}
        if makers <= path_functions("relpath"):
            return Mark.PATH_SAFE
        if makers <= path_functions("normpath"):
            return found | Mark.NO_DOTS
    return found


class RegexCall(NamedTuple):
    method: str
    pattern: object
    arguments: list[ast.expr]
    """Those after the pattern."""


def regex_call(module: Module, call: ast.Call) -> RegexCall | None:
    """Read `re.sub(pattern, ...)` and `compiled.sub(...)` alike."""
    owner, _, method = (called_name(module, call) or "").rpartition(".")
    if owner == "re" and call.args:
        return RegexCall(method, constant(module, call.args[0]), call.args[1:])
    if isinstance(call.func, ast.Attribute) and call.func.attr in (*_MATCHERS, "sub"):
        for home, made in origins(module, call.func.value):
            if isinstance(made, ast.Call) and made.args and called_name(home, made) == "re.compile":
                return RegexCall(call.func.attr, constant(home, made.args[0]), call.args)
    return None


def _matched(call: RegexCall, truth: bool) -> Mark:
    method, pattern, _ = call
    if not isinstance(pattern, str):
        return Mark.DOUBTED
    if not truth:
        return safety_without(pattern) if method == "search" else Mark.NONE
    starts = method != "search" or pattern.startswith(("^", r"\A"))
    ends = method == "fullmatch" or pattern.rstrip().endswith(("$", r"\Z"))
    host = Mark.URL_SAFE if starts and r"\." in pattern else Mark.NONE
    return host | (safety_of_match(pattern) if starts and ends else Mark.NONE)


def texts_of(module: Module, node: ast.AST) -> set[str]:
    """Return the strings that a node may be, as a member of a tuple or a loop's variable too."""
    found = set()
    for home, value in origins(module, node):
        holder = home.source.parent(value)
        if isinstance(holder, ast.comprehension | ast.For) and holder.target is value:
            value = holder.iter
            found |= set(letters) if isinstance(letters := constant(home, value), str) else set()
        for item in value.elts if isinstance(value, ast.Tuple | ast.List) else [value]:
            name = external_name(home, item)
            known = ".." if name in ("os.pardir", "os.path.pardir") else constant(home, item)
            if isinstance(item, ast.BinOp) and not isinstance(known, str):
                known = "../" if external_name(home, item.right) in _SEPARATORS else known
            texts = ("/",) if name in _SEPARATORS else known
            found |= set(texts) if isinstance(texts, tuple) else {texts}
    return {text for text in found if isinstance(text, str)}


def ends_in_separator(module: Module, node: ast.AST, depth: int = 4) -> bool:
    def ends(home: Module, value: ast.AST) -> bool:
        match value:
            case ast.Constant(value=str(text)):
                return text.endswith(("/", "\\"))
            case (
                ast.BinOp(op=ast.Add(), right=last)
                | ast.JoinedStr(values=[*_, last])
                | ast.FormattedValue(value=last)
            ):
                return ends_in_separator(home, last, depth - 1)
            case ast.Name() if isinstance(added := home.source.parent(value), ast.AugAssign):
                return ends_in_separator(home, added.value, depth - 1)
            case ast.Call(args=[_, *_, ast.Constant(value="")]):
                return called_name(home, value) in path_functions("join")
        return external_name(home, value) in _SEPARATORS

    return depth > 0 and any(ends(*origin) for origin in origins(module, node))
