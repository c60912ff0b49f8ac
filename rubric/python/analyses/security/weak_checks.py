"""Checks that show a value to be distrusted, and let a hostile one through."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.weaknesses import vocabulary, words_in
from rubric.model.context import Side, memoized
from rubric.model.finding import Hit
from rubric.model.patterns import regex
from rubric.python.analyses.security.access import is_denial
from rubric.python.analyses.security.checks import ends_in_separator, texts_of
from rubric.python.analyses.security.flows import flows_into
from rubric.python.analyses.security.focus import examined_modules, may_differ, place_of
from rubric.python.analyses.security.intent import name_quotes
from rubric.python.analyses.security.naming import has_word, name_of, names_in
from rubric.python.analyses.security.refusals import refusal_on
from rubric.python.analyses.security.sanitisers import path_functions
from rubric.python.analyses.security.skippable import skippable_checks
from rubric.python.analyses.security.sources import is_from_request
from rubric.python.analyses.security.taint import Mark
from rubric.python.analyses.security.tracing import arriving, traced
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import Function, last_word, walk, walk_body

_GATES = vocabulary("allowed allow allowlist whitelist trusted safe authorized permitted origin")
_VERDICTS = vocabulary("within inside valid validate contained")
_CREDENTIALS = vocabulary("token tokens key keys secret password signature admins roles users")
_QUOTING = vocabulary("escape escaped quote quoted")
_SQL_NAMES = vocabulary("sql sqlite ident identifier table column col")
_DOMAIN = r"(?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|app|ai|co|gov|edu|example|internal|[a-z]{2})"
_BARE_HOST = regex(rf"(?:https?://)?(?:{_DOMAIN}|localhost|127\.0\.0\.1)")
_ADDRESSES = vocabulary(
    "url uri host hostname netloc domain origin referer referrer next redirect email"
)


class WeakCheck(NamedTuple):
    weakness: Weakness
    hint: str

    def hit(self) -> Hit:
        return self.weakness.hit(self.weakness.what, self.hint)


@memoized
def weak_checks_in(side: Side) -> list[WeakCheck]:
    return [
        WeakCheck(Weakness(module, node, name, what, cause=_cause(module, function, name)), hint)
        for module in examined_modules(side)
        for function in module.source.functions()
        if may_differ(module, function)
        for node, name, what, hint in _faults_in(module, function)
    ]


def _cause(module: Module, function: Function, name: str) -> str:
    return f"{name}:{place_of(module, function)}"


_Fault = tuple[ast.AST, str, str, str]


def _faults_in(module: Module, function: Function) -> Iterator[_Fault]:
    for node in walk_body(*function.body):
        match node:
            case ast.Call(func=ast.Attribute(value=text, attr="startswith"), args=[prefix]):
                yield from _folder_by_prefix(module, function, node, text, prefix)
                yield from _host_by_part(module, function, node, text, prefix)
                yield from _credential_by_part(module, node, text, prefix)
            case ast.Call(func=ast.Attribute(value=text, attr="endswith"), args=[suffix]):
                yield from _host_by_part(module, function, node, text, suffix)
            case ast.Call(func=ast.Attribute(value=path, attr="relative_to" | "is_relative_to")):
                is_statement = isinstance(module.source.parent(node), ast.Expr)
                if is_statement or (last_word(node) != "relative_to" and refusal_on(module, node)):
                    yield from _unresolved(module, function, node, path)
            case ast.Compare(
                left=ast.Call(args=[ast.List(elts=paths)]) as call, comparators=[folder]
            ):
                if called_name(module, call) in path_functions("commonprefix"):
                    for path in (x for x in paths if ast.dump(x) != ast.dump(folder)):
                        yield from _folder_by_prefix(module, function, node, path, folder)
            case ast.Compare(left=part, ops=[ast.In() | ast.NotIn()], comparators=[text]):
                yield from _folder_by_prefix(module, function, node, text, part)
                yield from _host_by_part(module, function, node, text, part)
                yield from _credential_by_part(module, node, text, part)
    for test, sent in skippable_checks(module, function):
        yield (
            test,
            "signature",
            f"`{sent}` is checked only if it is sent, so a caller who leaves it out is let in",
            "Refuse a request without it, just as one with a wrong value.",
        )
    yield from _unescaped_name(module, function)


def _is_reported(module: Module, function: Function) -> bool:
    """The finding on a path's flow explains its check too."""
    for _, (_, taint, links), _ in flows_into(module.project.side, "path"):
        places = (*(link[:2] for link in links), *taint.through, taint.origin)
        if any(function in (node, *home.source.ancestors(node)) for home, node in places):
            return True
    return False


def _folder_by_prefix(
    module: Module, function: Function, test: ast.expr, path: ast.expr, prefix: ast.expr
) -> Iterator[_Fault]:
    # `in` looks at text only in a string, and at whole components in `parents` or `parts`.
    is_substring = isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In | ast.NotIn)
    if is_substring and not (last_word(path) == last_word(prefix) == "str"):
        return
    if isinstance(prefix, ast.Tuple) or (refusal := refusal_on(module, test)) is None:
        return
    marks = [x.marks for x in traced(module, path) if not x.held]
    is_joined = any(Mark.JOINED | Mark.FOLLOWS in x for x in marks)
    if not (is_joined or _decides(function, refusal)):
        return
    if not any(Mark.RESOLVED in x for x in marks):
        yield from (
            _unresolved(module, function, test, path) if _is_joined_to(module, path, prefix) else ()
        )
        return
    if ends_in_separator(module, prefix) or constant(module, prefix) in (".", ".."):
        return
    is_relative = any(called_name(*x) in path_functions("relpath") for x in origins(module, path))
    is_open = any(Mark.PATH_SAFE not in x.marks and not x.is_folder for x in arriving(module, path))
    if is_open and not is_relative and not _is_reported(module, function):
        yield (
            test,
            "containment",
            "a path is tested by its text with no separator, so /data-old passes for /data",
            "Test the resolved path with is_relative_to.",
        )


def _is_joined_to(module: Module, path: ast.expr, folder: ast.expr) -> bool:
    path = (
        path.args[0]
        if isinstance(path, ast.Call) and last_word(path) == "str" and path.args
        else path
    )
    made = {name for x in origins(module, path) for name in names_in(x.node)}
    return not (made - {"os", "path", "str", "self"}).isdisjoint(names_in(folder))


def _unresolved(
    module: Module, function: Function, test: ast.expr, path: ast.expr
) -> Iterator[_Fault]:
    joined = (x for x in arriving(module, path) if Mark.JOINED | Mark.FOLLOWS in x.marks)
    is_open = any(not x.marks & (Mark.RESOLVED | Mark.NO_DOTS | Mark.DOUBTED) for x in joined)
    resolves = any(last_word(x) in ("resolve", "realpath") for x in walk(path))
    if is_open and not resolves and not _is_reported(module, function):
        yield (
            test,
            "containment",
            "a joined path is tested before it is resolved, so `..` passes the test",
            "Call resolve() on the path first: absolute() leaves `..` in it.",
        )


def _decides(function: Function, refusal: ast.stmt) -> bool:
    """A plain `return False` refuses only in a function that exists to judge a value."""
    is_gate = not (_GATES | _VERDICTS).isdisjoint(words_in(function.name))
    return is_gate or not isinstance(refusal, ast.Return) or is_denial(refusal)


def _host_by_part(
    module: Module, function: Function, test: ast.expr, text: ast.expr, part: ast.expr
) -> Iterator[_Fault]:
    if not has_word(_ADDRESSES, text) or (refusal := refusal_on(module, test)) is None:
        return
    hosts = sorted(filter(_BARE_HOST.fullmatch, texts_of(module, part)))
    if not hosts or not traced(module, text) or _is_collection(module, text):
        return
    # A suffix is exact if it starts at the scheme.
    if last_word(test) == "endswith" and hosts[0].startswith("http"):
        return
    # Telling one provider's links from another's guards nothing.
    is_guard = not _GATES.isdisjoint(words_in(function.name)) or has_word(
        _GATES, _whole_test(module, test)
    )
    if is_guard or is_denial(refusal) or any(map(is_from_request, traced(module, text))):
        forged = f"evil{hosts[0]}" if last_word(test) == "endswith" else f"{hosts[0]}.evil.example"
        yield (
            test,
            "host",
            f"a host is tested by part of its text, so `{forged}` passes",
            "Parse the URL, and compare its whole hostname.",
        )


def _whole_test(module: Module, test: ast.expr) -> ast.AST:
    return next(x for x, outer in module.source.steps_out(test) if isinstance(outer, ast.stmt))


def _is_collection(module: Module, node: ast.expr) -> bool:
    return name_of(node).endswith("s") or any(
        isinstance(x.node, ast.List | ast.Set | ast.Tuple | ast.ListComp)
        or last_word(x.node) == "split"
        for x in origins(module, node)
    )


def _credential_by_part(
    module: Module, test: ast.expr, whole: ast.expr, part: ast.expr
) -> Iterator[_Fault]:
    """`given in EXPECTED` on a string holds for any piece of it, and for the empty one."""
    if _CREDENTIALS.isdisjoint(words_in(name_of(whole))[-1:]) and not isinstance(
        whole, ast.Constant
    ):
        return
    refusal = refusal_on(module, test)
    if refusal is None or not is_denial(refusal) or not traced(module, part):
        return
    if all(_is_string(*origin) for origin in origins(module, whole)):
        yield (
            test,
            "credential",
            f"`{ast.unparse(part)}` need only be part of a string, so an empty one passes",
            "Compare whole values: hmac.compare_digest for a secret, a set for a list of names.",
        )


def _is_string(module: Module, node: ast.AST) -> bool:
    read = node.value if isinstance(node, ast.Subscript) else getattr(node, "func", node)
    is_variable = external_name(module, read) in ("os.environ", "os.environ.get", "os.getenv")
    return is_variable or last_word(node) == "hexdigest" or isinstance(constant(module, node), str)


def _unescaped_name(module: Module, function: Function) -> Iterator[_Fault]:
    words = words_in(function.name)
    if _QUOTING.isdisjoint(words) or _SQL_NAMES.isdisjoint(words):
        return
    for value, slot, closing in name_quotes(module, function):
        is_open = any(not x.marks & (Mark.SQL_NAME | Mark.DOUBTED) for x in arriving(module, slot))
        is_handled = any(
            isinstance(x, ast.Compare) and closing in texts_of(module, x.left)
            for x in walk(function)
        )
        if is_open and not is_handled:
            yield (
                value,
                "quoting",
                f"`{function.name}` does not escape `{closing}`, so a name can end its own quotes",
                'Quote with `"`, and double each one in the name.',
            )
