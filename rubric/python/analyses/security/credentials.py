"""Passwords, tokens and keys that are written into the source."""

import ast
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.security.focus import asked_about, examined_modules, serves_tests
from rubric.python.analyses.security.naming import name_of
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.edits import affected_lines
from rubric.python.semantic.project import Module, changed_modules, project_of
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import origins
from rubric.python.syntax.lexing import strings_and_comments
from rubric.python.syntax.nodes import defaults, given_values, last_word, walk
from rubric.python.syntax.parsing import Unparsed
from rubric.python.syntax.source import Source
from rubric.secrets.credentials import FORMATS, looks_made_up, secret_in, secrets_in_text
from rubric.task import task_of

_LOOKUPS = ("get", "getenv", "setdefault", "config", "env", "str")
_LOGINS = ("login", "HTTPBasicAuth", "HTTPDigestAuth", "BasicAuth", "DigestAuth")


class Credential(NamedTuple):
    weakness: Weakness
    secret: str
    """Its value, and its spelling in the source, a line each."""


class _Found(NamedTuple):
    node: ast.Constant
    name: str
    kind: str
    value: str


@memoized
def credentials_in(side: Side) -> list[Credential]:
    # Tests are read too, for tokens that no one would make up.
    asked = examined_modules(side) if task_of(side.context).security.demands else ()
    modules = dict.fromkeys((*changed_modules(side), *asked))
    return [
        _credential(module, found)
        for module in modules
        for found in _in_module(module)
        if not serves_tests(module) or _is_real_in_test(module, found)
    ]


def _is_real_in_test(module: Module, found: _Found) -> bool:
    """A test's own keys are made up: typed in a pattern, or there to be masked or refused."""
    if looks_made_up(found.kind, found.value):
        return False
    source = module.source
    if (function := source.enclosing_function(found.node)) is None:
        return not any(isinstance(x, ast.Call) for x in source.ancestors(found.node))
    # Inside a test, only a key that is handed to a provider's client is likely to work.
    for call in (x for x in walk(function) if isinstance(x, ast.Call)):
        library = (called_name(module, call) or "os").partition(".")[0]
        if library not in (*sys.stdlib_module_names, "pytest", "mock"):
            given = (x.node for value in given_values(call) for x in origins(module, value))
            if found.node in given:
                return True
    return False


def at_syntax_errors(side: Side) -> Iterator[tuple[str, int, str, str]]:
    """Yield the path, line, name and value of a credential that a syntax error would show."""
    for path in filter(side.tree.is_python, side.changed):
        if isinstance(failure := project_of(side).parsed(path), Unparsed) and failure.invalid:
            line = "".join(side.tree.lines(path)[failure.line - 1 : failure.line])
            for name, value in secrets_in_text(line):
                if name:
                    yield path, failure.line, name, value


def _credential(module: Module, found: _Found) -> Credential:
    node, name, kind, value = found
    what = f"`{name}` holds {kind}" if name else f"a string holds {kind}"
    asked = not serves_tests(module) and bool(asked_about(module, node, "credential", name))
    lines = [value]
    if value not in module.source.lines[node.lineno - 1]:
        # It has escapes, or is in several pieces.
        text = ast.get_source_segment(module.source.text, node) or ""
        lines += [piece for piece in re.split(r"[\"'\n]", text) if len(piece.strip()) > 2]
    weakness = Weakness(module, node, name or "literal", what, asked_to_fix=asked)
    return Credential(weakness, "\n".join(lines))


def _constants(module: Module) -> list[ast.Constant]:
    """The product's old credentials are found too, so that no excerpt shows one."""
    source, context = module.source, module.project.context
    if task_of(context).security.demands:
        return source.nodes(ast.Constant)
    tokens = () if module.is_test else strings_and_comments(source.text)
    lines = {line for line, token in tokens if _may_be_secret(context, token[0])}
    return source.nodes_on(lines | affected_lines(module), ast.Constant)


@memoized
def _may_be_secret(context: Context, token: str) -> bool:
    return token[0] != "#" and bool(secret_in(token.strip(token[0]), ("password", "secret")))


def _in_module(module: Module) -> list[_Found]:
    source, found = module.source, []
    for node in _constants(module):
        text = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
        secret = secret_in(text, _names_for(source, node)) if isinstance(text, str) else None
        # A docstring's URL or header is an example.
        if secret and (secret[0] in FORMATS or not isinstance(source.parent(node), ast.Expr)):
            name = next((x for x in _names_for(source, node) if secret[1] not in x), "")
            found.append(_Found(node, name, *secret))
    return found


def _names_for(source: Source, node: ast.AST) -> Iterator[str]:
    """Yield the names that say what a literal is: its variable's, its keyword's, its key's."""
    match outer := source.parent(node):
        case ast.Assign(targets=targets):
            yield from filter(None, map(name_of, targets))
        case ast.AnnAssign(target=target) if outer.value is node:
            yield name_of(target)
        case ast.keyword(arg="default") if call := source.parent(outer):
            yield from map(name_of, getattr(call, "args", [])[:1])
            yield from _names_for(source, call)
        case ast.keyword(arg=str(name)):
            yield name
        case ast.Dict():
            yield name_of(_keys_by_value(source, outer).get(node))
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()]) if left is not node:
            yield name_of(left)
        case ast.BoolOp(op=ast.Or()) | ast.IfExp():
            yield from _names_for(source, outer)
        case ast.arguments() if function := source.enclosing_function(node):
            yield from (name for name, value in defaults(function).items() if value is node)
        case ast.Call(args=[key, last]) if last is node and last_word(outer) in _LOOKUPS:
            yield from _names_for(source, outer)
            yield name_of(key)
        case ast.Call(args=[_, last]) if last is node and last_word(outer) in _LOGINS:
            yield "password"
        case ast.Call(args=[_]) if last_word(outer) in ("SecretStr", "Secret"):
            yield from _names_for(source, outer)
        case ast.Tuple(elts=[_, last]) if last is node:
            holders = _names_for(source, outer)
            yield from ("password" for name in holders if name.lower().endswith("auth"))


@memoized
def _keys_by_value(source: Source, mapping: ast.Dict) -> dict[ast.AST, ast.expr | None]:
    return dict(zip(mapping.values, mapping.keys, strict=True))
