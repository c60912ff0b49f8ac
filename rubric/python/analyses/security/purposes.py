"""What a call is for. bandit flags every MD5 and every `random`, and few of them matter."""

import ast
import re
import stat

from rubric.facts.weaknesses import vocabulary, words_in
from rubric.model.patterns import regex
from rubric.python.analyses.security.naming import has_word, names_in
from rubric.python.analyses.security.sources import is_from_request
from rubric.python.analyses.security.tracing import traced
from rubric.python.semantic.dependencies import supported_versions
from rubric.python.semantic.flow.conditions import conditions
from rubric.python.semantic.flow.reaching import reads_of
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.routes import routes_of, web_frameworks
from rubric.python.semantic.values import UNKNOWN, constant, origins
from rubric.python.syntax.nodes import argument, dotted, given_values, last_word, walk

_PASSWORD = vocabulary("password passwd passphrase pwd pw")
_CHALLENGE = vocabulary("nonce cnonce realm scramble challenge")
_DIGESTS = vocabulary("md4 md5 sha1 new update")
_SECRET = regex(
    r"(?:^| )(?:(?:reset|session|auth|access|api|csrf|invite|verification|login|new|make|generate"
    r"|create) code|token|passw(?:or)?d|secret|otp|api ?key|session (?:id|key))$"
)
_OLD_PROTOCOL = regex(r"(?:SSLv[23]|TLSv1(?:_1)?)(?:_METHOD)?$")
_DEBUGGING = vocabulary("debug dev development verbose testing")
_MEMBER_LISTS = ("getmembers", "getnames")
# Have I Been Pwned is asked by the first five digits of a password's SHA-1.
_RANGE_PREFIX = 5


def _result_name(module: Module, call: ast.Call) -> str:
    """Return the variable that a call's result goes to, or the function that returns it."""
    statement = next(x for x in module.source.ancestors(call) if isinstance(x, ast.stmt))
    match statement, module.source.enclosing_function(call):
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target), _:
            return dotted(target) or ""
        case ast.Return(), function if function:
            return function.name
    return ""


def _scope(module: Module, call: ast.Call) -> ast.AST:
    return module.source.enclosing_function(call) or module.source.tree


def hashes_password(module: Module, call: ast.Call) -> bool:
    given = (words_in(name)[-1:] for name in names_in(*given_values(call)))
    words = {*words_in(_result_name(module, call)), *(word for last in given for word in last)}
    return not _PASSWORD.isdisjoint(words) and not _follows_protocol(module, call)


def _follows_protocol(module: Module, call: ast.Call) -> bool:
    """A protocol fixes its hash: it mixes in the peer's challenge, or sends only a prefix."""
    for node in walk(_scope(module, call)):
        match node:
            case ast.Call() if last_word(node) in _DIGESTS:
                values = (x.node for value in given_values(node) for x in origins(module, value))
                if has_word(_CHALLENGE, node, *(x for x in values if isinstance(x, ast.expr))):
                    return True
            case ast.Subscript(value=digest, slice=ast.Slice(upper=ast.Constant(value=size))):
                made = (x for origin in origins(module, digest) for x in walk(origin.node))
                if size == _RANGE_PREFIX and call in made:
                    return True
    return False


def makes_secret(module: Module, call: ast.Call) -> bool:
    # Picking one token of a text is not making one.
    is_pick = last_word(call) == "choice" and isinstance(module.source.parent(call), ast.stmt)
    return not is_pick and bool(_SECRET.search(" ".join(words_in(_result_name(module, call)))))


def is_world_writable(module: Module, call: ast.Call) -> bool:
    given = argument(call, None, "mode") or next(reversed(call.args), None)
    mode = constant(module, given) if given else None
    return isinstance(mode, int) and mode & (stat.S_IWOTH | stat.S_ISVTX) == stat.S_IWOTH


def names_old_protocol(module: Module, call: ast.Call) -> bool:
    return any(_OLD_PROTOCOL.search(external_name(module, x) or "") for x in given_values(call))


def renders_unescaped_html(module: Module, call: ast.Call) -> bool:
    setting = argument(call, None, "autoescape")
    is_off = constant(module, setting) is False if setting else all(x.arg for x in call.keywords)
    texts = (x.value for x in module.source.nodes(ast.Constant) if isinstance(x.value, str))
    return is_off and any(re.fullmatch(r"\S*\.html?(?:\.j2|\.jinja2?)?", text) for text in texts)


def extracts_unchecked(module: Module, call: ast.Call) -> bool:
    archive = call.func.value if isinstance(call.func, ast.Attribute) else call
    if not any((called_name(*x) or "").startswith("tarfile.") for x in origins(module, archive)):
        return False
    if chosen := argument(call, None, "filter"):
        named = external_name(module, chosen) or constant(module, chosen)
        return named in ("fully_trusted", "tarfile.fully_trusted_filter")
    # From 3.14 the default filter is the safe one.
    if min(supported_versions(module.project.side, module.path), default=(3, 0)) >= (3, 14):
        return False
    return not any(_vets_members(module, x, archive) for x in walk(_scope(module, call)))


def _vets_members(module: Module, node: ast.AST, archive: ast.expr) -> bool:
    """Tell whether this tries a filter first, or looks at the members' names or hands them on."""
    match node:
        case ast.Call() if last_word(node) in ("extract", "extractall"):
            member = argument(node, 0, "member") if last_word(node) == "extract" else None
            is_named = member is not None and constant(module, member) is not UNKNOWN
            return is_named or any(x.arg in ("filter", "members", None) for x in node.keywords)
        case ast.Attribute(attr="extraction_filter"):
            return True
        case ast.For(iter=members) | ast.comprehension(iter=members):
            listed = (x.node for x in origins(module, members))
            if dotted(members) == dotted(archive) or any(
                last_word(x) in _MEMBER_LISTS for x in listed
            ):
                return isinstance(node, ast.comprehension) or any(map(_may_refuse, node.body))
    return False


def _may_refuse(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return last_word(statement.value) not in ("extract", "print", "debug", "info")
    return isinstance(statement, ast.If | ast.Assert | ast.Try)


def shares_credentials_with_any_origin(module: Module, call: ast.Call) -> bool:
    """These libraries then echo the caller's origin, which a browser takes for consent."""
    sends = argument(call, None, "allow_credentials") or argument(
        call, None, "supports_credentials"
    )
    if sends is None or constant(module, sends) is not True:
        return False
    given = (argument(call, None, x) for x in ("allow_origins", "origins", "allow_origin_regex"))
    if chosen := [value for value in given if value]:
        return any(_defaults_to_wildcard(module, value) for value in chosen)
    is_flask = (called_name(module, call) or "").startswith("flask_cors.")
    return is_flask and all(x.arg not in ("resources", None) for x in call.keywords)


def _defaults_to_wildcard(module: Module, node: ast.AST, depth: int = 3) -> bool:
    for home, value in origins(module, node) if depth else ():
        inner: list[ast.expr] = []
        match value:
            case ast.Constant(value="*" | ".*"):
                return True
            case ast.List(elts=items) | ast.Tuple(elts=items):
                inner = items
            case ast.Call(func=ast.Attribute(value=text, attr="split")):
                inner = [text]
            case ast.ListComp(generators=[ast.comprehension(iter=items)]):
                inner = [items]
            case ast.Call(args=[_, default]) if last_word(value) in ("get", "getenv"):
                inner = [default]
        if any(_defaults_to_wildcard(home, x, depth - 1) for x in inner):
            return True
    return False


def trusts_unsigned_token(module: Module, call: ast.Call) -> bool:
    """A client may look into its own token, and a server before it picks the key."""
    if not _skips_signature(module, call) or not (token := argument(call, 0)):
        return False
    others = module.source.named(["decode"], ast.Call)
    if any(_is_jwt(module, x) and not _skips_signature(module, x) for x in others):
        return False
    is_header = bool(web_frameworks(module)) and has_word(vocabulary("authorization"), token)
    return is_header or any(map(is_from_request, traced(module, token)))


def _is_jwt(module: Module, call: ast.Call) -> bool:
    return (called_name(module, call) or "").startswith(("jwt.", "jose.jwt."))


def _skips_signature(module: Module, call: ast.Call) -> bool:
    given = argument(call, None, "options")
    options = (ast.unparse(x.node) for x in (origins(module, given) if given else ()))
    is_off = last_word(call) != "decode" or any("'verify_signature': False" in x for x in options)
    return is_off and _is_jwt(module, call)


def is_sent_to_client(module: Module, value: ast.AST, steps: int = 2) -> bool:
    """Tell whether a web handler returns or raises a value, other than while debugging."""
    function = module.source.enclosing_function(value)
    tests = (x.test for x in conditions(module, value))
    if not function or not web_frameworks(module) or has_word(_DEBUGGING, *tests):
        return False
    match next(x for x in module.source.ancestors(value) if isinstance(x, ast.stmt)):
        case ast.Raise(exc=ast.Call() as made):
            return last_word(made) == "HTTPException"
        case ast.Return(value=ast.expr() as answer):
            is_response = last_word(answer).endswith(("Response", "_response"))
            return is_response or bool(routes_of(module, function))
        case ast.Assign([ast.Name() as name]) | ast.AnnAssign(ast.Name() as name) if steps:
            reads = reads_of(module, name) or ()
            return any(is_sent_to_client(module, read, steps - 1) for read in reads)
    return False


def is_compared_plainly(module: Module, call: ast.Call) -> bool:
    made = origins(module, getattr(call.func, "value", call))
    if not any(called_name(*x) in ("hmac.new", "hmac.HMAC") for x in made):
        return False
    uses: list[ast.AST] = [call]
    match next(x for x in module.source.ancestors(call) if isinstance(x, ast.stmt)):
        case ast.Assign([ast.Name() as name]) | ast.AnnAssign(ast.Name() as name):
            uses += reads_of(module, name) or ()
    tests = (x for x in map(module.source.parent, uses) if isinstance(x, ast.Compare))
    return any(isinstance(test.ops[0], ast.Eq | ast.NotEq) for test in tests)
