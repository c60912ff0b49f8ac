"""Passwords, tokens and keys that are written into the source."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Side, remembered
from rubric.python.calls import defaults, last_word
from rubric.python.project import Module
from rubric.python.reach import reached_modules
from rubric.python.security.focus import asked_about, examined_modules
from rubric.python.security.weakness import Weakness
from rubric.python.source import Source, dotted

_FORMATS = {
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z2-7]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abprs]-\d[\w-]{20,}|hooks\.slack\.com/services/T[\w/]{30,}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{16,}",
    "a Google API key": r"AIza[\w-]{35}",
    "an API key": r"sk-(?:proj-|ant-)[\w-]{32,}|sk-[A-Za-z0-9]{32,}",
}
_KNOWN_FORMAT = re.compile(rf"\b(?:{'|'.join(f'({x})' for x in _FORMATS.values())})")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+([A-Za-z0-9+/=\s]{60,})")
_IN_URL = re.compile(r"://([^\s:/@]{0,64}):([^\s/@]{1,200})@([\w.-]*)")
_IN_TEXT = re.compile(
    r"(?i)(?:^(?:bearer|basic|token) |(?<=[;?& ])(?:password|pwd|api_?key|access_token)=)"
    r"([\w.+/~!@#$*-]{8,}=*)(?:$|[;& ])"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORDS = ("password", "passwd", "pwd", "pass", "passphrase")
_SECRETS = (*_PASSWORDS, "secret", "token", "apikey", "credential", "credentials")
_KEY_KINDS = (
    *("api", "secret", "access", "private", "signing", "encryption", "auth", "license", "master"),
    *("hmac", "jwt", "app", "client", "service", "account", "subscription", "webhook", "fernet"),
)
_NOT_SECRET = frozenset(
    (
        *("page", "next", "continuation", "pagination", "sync", "cancel", "idempotency", "public"),
        *("publishable", "hashed", "invalid", "dummy", "fake", "example", "sample", "test", "mock"),
    )
)
_PLACEHOLDER = re.compile(
    r"(?i)example|change[ _-]?(?:me|this|it)|your[ _-]|placeholder|dummy|fake|sample|redacted|todo"
    r"|replace|insert|x{4}|\*{3}|\.{3}|not[ _-]?(?:a[ _-])?(?:set|real|secret|used)|0{8}"
    r"|[<{]\w[^<>{}]{0,60}[>}]|\{\}|%[s(]|^\$\{?[A-Z_]+\}?$|(?<![a-z])(?:test|testing|mock)(?![a-z])"
)
_TERMS = ("oauth1", "oauth2", "sha1", "sha256", "sha512", "md5", "base64", "utf8", "x509", "k8s")
_LOOKUPS = ("get", "getenv", "setdefault", "config", "env", "str")
_LOGINS = ("login", "HTTPBasicAuth", "HTTPDigestAuth", "BasicAuth", "DigestAuth")
_SHORTEST = 6
_LONGEST = 4096


class Credential(NamedTuple):
    weakness: Weakness
    secret: str
    """Its value, and its spelling in the source, a line each."""


class _Found(NamedTuple):
    node: ast.Constant
    name: str
    kind: str
    value: str


@remembered
def credentials(side: Side) -> list[Credential]:
    # Tests are read too, for tokens that no one would make up.
    modules = dict.fromkeys((*examined_modules(side), *reached_modules(side)))
    return [
        _credential(module, found)
        for module in modules
        for found in _in_source(module.source)
        if not module.is_test or found.kind in _FORMATS
    ]


def _credential(module: Module, found: _Found) -> Credential:
    node, name, kind, value = found
    what = f"`{name}` holds {kind}" if name else f"a string holds {kind}"
    asked = not module.is_test and bool(asked_about(module, node, "credential", name))
    lines = [value]
    if value not in module.source.lines[node.lineno - 1]:
        # It has escapes, or is in several pieces.
        text = ast.get_source_segment(module.source.text, node) or ""
        lines += [piece for piece in re.split(r"[\"'\n]", text) if len(piece.strip()) > 2]
    weakness = Weakness(module, node, name or "literal", what, asked_to_fix=asked)
    return Credential(weakness, "\n".join(lines))


@remembered
def _in_source(source: Source) -> list[_Found]:
    found = []
    for node in source.nodes(ast.Constant):
        text = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
        if isinstance(text, str) and _SHORTEST <= len(text) <= _LONGEST:
            is_prose = isinstance(source.parent(node), ast.Expr)
            names = [] if is_prose else list(_names_for(source, node))
            if secret := _by_format(text) or (None if is_prose else _by_context(text, names)):
                name = next((x for x in names if secret[1] not in x), "")
                found.append(_Found(node, name, *secret))
    return found


def _by_format(text: str) -> tuple[str, str] | None:
    if len(text) < 20:
        return None
    if key := _PRIVATE_KEY.search(text):
        return "a private key", key[1]
    known = _KNOWN_FORMAT.search(text)
    if known and known.lastindex and not _PLACEHOLDER.search(known[0]) and len(set(known[0])) > 9:
        return list(_FORMATS)[known.lastindex - 1], known[0]
    return None


def _by_context(text: str, names: list[str]) -> tuple[str, str] | None:
    if "@" in text and (url := _IN_URL.search(text)):
        user, password, host = url.groups()
        is_local = host in ("localhost", "127.0.0.1") or password == user
        return ("a password", password) if _is_secret(password, True) and not is_local else None
    if (inner := _IN_TEXT.search(text)) and _is_secret(inner[1], False):
        return "a credential", inner[1]
    for name in names:
        words = [word.lower() for word in _WORD.findall(name)]
        if _names_secret(words) and _is_secret(text, words[-1] in _PASSWORDS, words):
            return "a password" if words[-1] in _PASSWORDS else "a credential", text
    return None


def _names_secret(words: list[str]) -> bool:
    if not words or not _NOT_SECRET.isdisjoint(words):
        return False
    is_key = words[-1] == "key" and any(word in _KEY_KINDS for word in words[-2:-1])
    return is_key or words[-1] in _SECRETS


def _is_secret(text: str, is_password: bool, name: list[str] | None = None) -> bool:
    """Tell a secret from a label, a header's name, a path, a pattern or a placeholder."""
    if (
        len(text) < _SHORTEST
        or len(set(text)) < 5
        or not text.isascii()
        or _PLACEHOLDER.search(text)
    ):
        return False
    if re.search(
        r"\s|://|^\d+/[a-z]|^[/~.<\[-]|\\[dwsb]|\(\?|\]\+|^\^|^\w+:\w+:|\.[a-z]{2,4}$", text
    ):
        return False
    pieces = re.split(r"[_.:/-]", text)
    words = [word.lower() for word in _WORD.findall(text)]
    is_label = all(map(_is_wording, pieces))
    if is_label and max(map(len, words), default=0) < 20:
        # Plain words are a password only where one is expected, and they do not name the field.
        is_phrase = text.islower() and not re.search(r"[_.:/]", text)
        if is_password:
            return is_phrase and not {*_SECRETS, *(name or ())} & {*words} and len(text) > 11
        is_signing_key = bool(name and "secret" in name) and len(pieces) > 2
        return is_phrase and is_signing_key and pieces[0] != "x" and not {*words} <= {*(name or ())}
    return is_password or len(text) >= (8 if "secret" in (name or ()) else 12)


def _is_wording(piece: str) -> bool:
    """Tell whether some letters read as words, as `AWSAccessKeyId` does and `qWeRtY` does not."""
    words = _WORD.findall(piece)
    is_short = len(piece) < 3 or piece.lower() in _TERMS
    return is_short or (
        piece.isalpha() and sum(len(word) < 3 for word in words) < 2 + len(words) // 4
    )


def _names_for(source: Source, node: ast.AST) -> Iterator[str]:
    """Yield the names that say what a literal is: its variable's, its keyword's, its key's."""
    match outer := source.parent(node):
        case ast.Assign(targets=targets):
            yield from filter(None, map(_name_of, targets))
        case ast.AnnAssign(target=target) if outer.value is node:
            yield _name_of(target)
        case ast.keyword(arg="default") if call := source.parent(outer):
            yield from map(_name_of, getattr(call, "args", [])[:1])
            yield from _names_for(source, call)
        case ast.keyword(arg=str(name)):
            yield name
        case ast.Dict(keys=keys, values=values):
            if len(keys) < 200 and node in values:
                yield _name_of(keys[values.index(node)])  # type: ignore[arg-type]
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()]) if left is not node:
            yield _name_of(left)
        case ast.BoolOp(op=ast.Or()) | ast.IfExp():
            yield from _names_for(source, outer)
        case ast.arguments() if function := source.enclosing_function(node):
            yield from (name for name, value in defaults(function).items() if value is node)
        case ast.Call(args=[key, last]) if last is node and last_word(outer) in _LOOKUPS:
            yield from _names_for(source, outer)
            yield _name_of(key)
        case ast.Call(args=[_, last]) if last is node and last_word(outer) in _LOGINS:
            yield "password"
        case ast.Call(args=[_]) if last_word(outer) in ("SecretStr", "Secret"):
            yield from _names_for(source, outer)
        case ast.Tuple(elts=[_, last]) if last is node:
            holders = _names_for(source, outer)
            yield from ("password" for name in holders if name.lower().endswith("auth"))


def _name_of(node: ast.AST | None) -> str:
    match node:
        case ast.Constant(value=str(name)) | ast.Subscript(slice=ast.Constant(value=str(name))):
            return name
        case ast.Call(args=[ast.Constant(value=str(name)), *_]) if last_word(node) == "get":
            return name
    return (dotted(node) or "").rpartition(".")[2] if node else ""
