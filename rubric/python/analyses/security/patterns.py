"""Which of bandit's tests speak, and of which calls. A few patterns that it lacks are added."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rubric.model.context import Side, memoized
from rubric.model.finding import Hit
from rubric.python.analyses.security import purposes
from rubric.python.analyses.security.focus import (
    asked_about,
    examined_modules,
    nodes_that_may_differ,
)
from rubric.python.analyses.security.sinks import is_unsafe_yaml
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import dotted, given_values, last_word
from rubric.task import Threat


class Pattern(NamedTuple):
    tests: str
    """bandit's. With none, `matters` decides alone."""
    libraries: str
    """A file must import one of these, if there are any."""
    words: str
    """The last words of the calls in question, or keywords of theirs with `=`."""
    what: str
    hint: str
    matters: Callable[[Module, ast.Call], bool] = lambda module, call: True
    topic: Threat = "other"


_CRYPTOGRAPHY = "cryptography Crypto Cryptodome"
_PATTERNS = (
    Pattern(
        "B201",
        "flask",
        "debug=",
        "runs Flask's debugger, which lets whoever can reach it run code",
        "Take the debug flag from the environment, with off as the default.",
    ),
    Pattern(
        "B303 B324",
        f"hashlib {_CRYPTOGRAPHY}",
        "md4 md5 sha1 new",
        "hashes a password with a broken hash that is quick to guess against",
        "Use hashlib.scrypt, argon2 or bcrypt, with a salt.",
        purposes.hashes_password,
        "hash",
    ),
    Pattern(
        "B304 B305",
        _CRYPTOGRAPHY,
        "new ARC4 Blowfish CAST5 IDEA SEED TripleDES ECB",
        "is a cipher or mode that no longer keeps data secret",
        "Use AES-GCM or ChaCha20-Poly1305.",
    ),
    Pattern(
        "B505",
        _CRYPTOGRAPHY,
        "generate generate_private_key",
        "makes a key that is short enough to break",
        "Use at least 2048 bits for RSA and DSA, and 224 for a curve.",
    ),
    Pattern(
        "B306",
        "tempfile",
        "mktemp",
        "returns a name that another user can take before the file is made",
        "Use tempfile.NamedTemporaryFile or mkstemp.",
    ),
    Pattern(
        "B311",
        "random",
        "random randrange randint choice choices sample randbytes getrandbits",
        "makes a secret that can be predicted from earlier ones",
        "Use the secrets module.",
        purposes.makes_secret,
        "random",
    ),
    Pattern(
        "B507",
        "paramiko",
        "set_missing_host_key_policy",
        "trusts any SSH host, so another machine can pose as the server",
        "Load the known hosts, and keep paramiko's RejectPolicy.",
    ),
    Pattern(
        "B701",
        "jinja2",
        "Environment",
        "does not escape values in HTML, so they can carry scripts",
        "Pass autoescape=jinja2.select_autoescape().",
        purposes.renders_unescaped_html,
    ),
    # For the rest, bandit has no test, or one that knows a single spelling.
    Pattern(
        "",
        "",
        "chmod",
        "lets every user of the machine change the file",
        "Grant writing to the owner only, as 0o644 or 0o755 does.",
        purposes.is_world_writable,
    ),
    Pattern(
        "",
        "tarfile",
        "extractall extract",
        "trusts the archive's member names, which can point outside the folder",
        'Pass filter="data".',
        purposes.extracts_unchecked,
        "path",
    ),
    Pattern(
        "",
        "",
        "ssl_version= method= protocol= SSLContext",
        "asks for a version of TLS that has known attacks",
        "Use ssl.create_default_context(), which needs TLS 1.2 or later.",
        purposes.names_old_protocol,
    ),
    Pattern(
        "",
        "yaml",
        "load load_all unsafe_load unsafe_load_all",
        "builds any Python object that the document names, so the document can run code",
        "Use yaml.safe_load, or a subclass of SafeLoader for your own tags.",
        is_unsafe_yaml,
        "object",
    ),
    Pattern(
        "",
        "",
        "allow_credentials= supports_credentials=",
        "allows credentials from any origin, so any site can call as a signed-in user",
        "List the origins, with no wildcard as the default, or do not allow credentials.",
        purposes.shares_credentials_with_any_origin,
    ),
    Pattern(
        "",
        "jwt jose",
        "decode get_unverified_claims",
        "reads a caller's token without checking its signature, so anyone can write one",
        "Pass the key and the algorithms, and leave verification on.",
        purposes.trusts_unsigned_token,
    ),
    Pattern(
        "",
        "traceback",
        "format_exc",
        "sends a traceback to the client, with the server's paths, code and perhaps secrets",
        "Log the traceback, and answer with a fixed message.",
        purposes.is_sent_to_client,
    ),
    Pattern(
        "",
        "hmac",
        "digest hexdigest",
        "is compared with `==`, whose timing tells how much of a forged signature is right",
        "Use hmac.compare_digest.",
        purposes.is_compared_plainly,
    ),
)
_BY_WORD = {
    word: [pattern for pattern in _PATTERNS if word in pattern.words.split()]
    for each in _PATTERNS
    for word in each.words.split()
}


class Match(NamedTuple):
    weakness: Weakness
    pattern: Pattern
    details: tuple[str, ...]

    def hit(self) -> Hit:
        return self.weakness.hit(self.weakness.what, self.pattern.hint, details=self.details)


@memoized
def matches(side: Side) -> list[Match]:
    return [match for module in examined_modules(side) for match in _matches_in(module)]


def _matches_in(module: Module) -> Iterator[Match]:
    candidates = list(_candidates(module))
    yield from (_match(module, call, pattern) for call, pattern in candidates if not pattern.tests)
    if asked := {(call, x): pattern for call, pattern in candidates for x in pattern.tests.split()}:
        from rubric.python.tools.run_bandit import run_bandit

        calls = {call for call, _ in asked}
        values = ((x, constant(module, x)) for call in calls for x in given_values(call))
        constants = {node: value for node, value in values if isinstance(value, str | int)}
        for test, cwe, call in run_bandit(module.source, {x for _, x in asked}, calls, constants):
            if pattern := asked.get((call, test)):
                yield _match(module, call, pattern, f"bandit {test}, CWE-{cwe}")


def _candidates(module: Module) -> Iterator[tuple[ast.Call, Pattern]]:
    """Yield the calls that are worth loading bandit for."""
    source = module.source
    aliases = {x.asname: x.name for x in source.named(_BY_WORD, ast.alias) if x.asname}
    for call in nodes_that_may_differ(module, ast.Call):
        words = (aliases.get(word := last_word(call), word), *(f"{x.arg}=" for x in call.keywords))
        for pattern in dict.fromkeys(x for word in words for x in _BY_WORD.get(word, ())):
            wanted = pattern.libraries.split()
            is_used = not wanted or uses_library(source, *wanted)
            if is_used and pattern.matters(module, call):
                yield call, pattern


def _match(module: Module, call: ast.Call, pattern: Pattern, *details: str) -> Match:
    name = called_name(module, call) or dotted(call.func) or last_word(call)
    asked = pattern.topic != "other" and bool(asked_about(module, call, pattern.topic))
    what, word = f"`{name}` {pattern.what}", name.rpartition(".")[2]
    return Match(Weakness(module, call, word, what, asked_to_fix=asked), pattern, details)
