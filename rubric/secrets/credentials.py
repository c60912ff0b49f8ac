"""Tells a credential from a label, a path or a placeholder, by its text and its name."""

import re
from collections.abc import Iterable, Iterator

from rubric.model.patterns import regex

FORMATS = {
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z2-7]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abprs]-\d[\w-]{20,}|hooks\.slack\.com/services/T[\w/]{30,}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{16,}",
    "a Google API key": r"AIza[\w-]{35}",
    "an API key": r"sk-(?:proj-|ant-)[\w-]{32,}|sk-[A-Za-z0-9]{32,}",
}
_KNOWN_FORMAT = regex(rf"\b(?:{'|'.join(f'({x})' for x in FORMATS.values())})")
_PRIVATE_KEY = regex(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+([A-Za-z0-9+/=\s]{60,})")
_IN_URL = regex(r"://([^\s:/@]{0,64}):([^\s/@]{1,200})@([\w.-]*)")
_IN_TEXT = regex(
    r"(?i)(?:^(?:bearer|basic|token) |(?<=[;?& ])(?:password|pwd|api_?key|access_token)=)"
    r"([\w.+/~!@#$*-]{8,}=*)(?:$|[;& ])"
)
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORDS = ("password", "passwd", "pwd", "pass", "passphrase")
_SECRETS = (*_PASSWORDS, "secret", "token", "apikey", "credential", "credentials")
_KEY_KINDS = (
    *("api", "secret", "access", "private", "signing", "encryption", "auth", "license", "master"),
    *("hmac", "jwt", "app", "client", "service", "account", "subscription", "webhook", "fernet"),
)
_NOT_SECRET = frozenset(
    (
        *("page", "next", "continuation", "pagination", "sync", "cancel", "idempotency", "public"),
        *("cache", "partition", "routing", "object", "site", "lock"),
        *("publishable", "hashed", "invalid", "dummy", "fake", "example", "sample", "test", "mock"),
    )
)
_PLACEHOLDER = regex(
    r"(?i)example|change[ _-]?(?:me|this|it)|your[ _-]|placeholder|dummy|fake|sample|redacted|todo"
    r"|replace|insert|x{4}|\*{3}|\.{3}|not[ _-]?(?:a[ _-])?(?:set|real|secret|used)|0{8}"
    r"|[<{]\w[^<>{}]{0,60}[>}]|\{\}|%[s(]|^\$\{?[A-Z_]+\}?$|(?<![a-z])(?:test|testing|mock)(?![a-z])"
)
_OTHER_KIND_OF_TEXT = regex(
    r"\s|://|^\d+/[a-z]|^[/~.<\[-]|\\[dwsb]|\(\?|\]\+|^\^|^\w+:\w+:|\.[a-z]{2,4}$"
)
_FOR_BROWSERS = regex(r"(?:phc|pk_live|pk_test|sb_publishable)_\w+")
"""Keys that their providers mean to be published."""
_TERMS = ("oauth1", "oauth2", "sha1", "sha256", "sha512", "md5", "base64", "utf8", "x509", "k8s")
_RUN = regex(r"[^\s\"']{6,}")
_OPENS_STRING = regex(r"(?<!\w)[bfru]?[\"']\Z")
_NAME = regex(r"[A-Za-z_][\w-]*")
_TARGET = regex(r"\b(\w+)\s*=")
_SETTING = regex(r"([\w.-]+)[=:](?!/)(.+)")
_KEY_LINE = regex(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z0-9+/]{60,}=*")
_AFTER_USER = regex(r"(?i)(?:login|auth)\s*=?\s*\([^(),]+,\s*.\Z")
_TYPED = regex(r"12345|abcde|a1b2c3|qwerty|(\w)\1{4}|(\w{5,20})\2|^[a-z]+(?:-[a-z]{2,12}){3,}$")
_CONTEXT = 120
_SHORTEST = 6
_LONGEST = 4096


def secret_in(text: str, names: Iterable[str]) -> tuple[str, str] | None:
    """Return the kind and the value of the credential that a string holds."""
    if len(text) < _SHORTEST or _FOR_BROWSERS.fullmatch(text):
        return None
    return _by_format(text) or (_by_context(text, names) if len(text) <= _LONGEST else None)


def looks_made_up(kind: str, value: str) -> bool:
    """Tell whether a test's credential has no provider's format, or was typed by hand."""
    return kind not in FORMATS or bool(_TYPED.search(value.lower()))


def secrets_in_text(text: str, *, is_code: bool = True) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each credential in lines of any language, without parsing them.

    In code, a name says something only of a quoted value. In settings and scripts, of any value.
    """
    for run in _RUN.finditer(text):
        before, value = text[max(0, run.start() - _CONTEXT) : run.start()], run[0]
        is_quoted = bool(_OPENS_STRING.search(before))
        is_bare = not is_quoted and (not is_code or "#" in before.rpartition("\n")[2])
        names = _labels(before) if is_quoted else _NAME.findall(before)[-1:] if is_bare else []
        if before.endswith(("Bearer ", "Basic ")):
            names = ["token"]
        readings = [(value, names)]
        if (is_quoted or is_bare) and (setting := _SETTING.fullmatch(value)):
            readings = [(setting[2], [setting[1]]), (value, names if is_quoted else [])]
        for candidate, labels in readings:
            if secret := secret_in(candidate, labels):
                yield next(iter(labels), ""), secret[1]
            elif not is_code and _is_plain_secret(candidate, labels):
                yield "", candidate


def _labels(before: str) -> list[str]:
    """Return the names that may say what a string is, from the text before it."""
    names = _NAME.findall(before)[:-3:-1] + _TARGET.findall(before)[-1:]
    return [*names, "password"] if _AFTER_USER.search(before) else names


def _is_plain_secret(value: str, names: list[str]) -> bool:
    """In settings, a password may be an ordinary word, and a private key has lines of its own."""
    is_password = any(name.lower().endswith(("password", "passwd")) for name in names[:1])
    return (is_password and value.isalnum()) or bool(_KEY_LINE.fullmatch(value))


def _by_format(text: str) -> tuple[str, str] | None:
    if len(text) < 20:
        return None
    if key := _PRIVATE_KEY.search(text):
        return "a private key", key[1]
    known = None if "abcdefghij" in text.lower() else _KNOWN_FORMAT.search(text)
    if known and known.lastindex and not _PLACEHOLDER.search(known[0]) and len(set(known[0])) > 9:
        return list(FORMATS)[known.lastindex - 1], known[0]
    return None


def _by_context(text: str, names: Iterable[str]) -> tuple[str, str] | None:
    if "@" in text and (url := _IN_URL.search(text)):
        user, password, host = url.groups()
        is_local = password == user or (host in ("localhost", "127.0.0.1") and len(password) < 12)
        return ("a password", password) if _is_secret(password, True) and not is_local else None
    if (inner := _IN_TEXT.search(text)) and _is_secret(inner[1], False):
        return "a credential", inner[1]
    for name in names:
        words = [word.lower() for word in _WORD.findall(name)]
        if words[-1:] == ["key"] and _is_random_key(text, words):
            return "a credential", text
        if _names_secret(words) and _is_secret(text, words[-1] in _PASSWORDS, words):
            return "a password" if words[-1] in _PASSWORDS else "a credential", text
    return None


def _is_random_key(text: str, name: list[str]) -> bool:
    """Most keys index something, so one with no telling name must look drawn at random."""
    is_mixed = text != text.lower() and text != text.upper() and sum(map(str.isdigit, text)) > 2
    # A captcha's key is printed in the page. Its secret is named as one.
    is_named = len(name) > 1 and _NOT_SECRET.isdisjoint(name) and "captcha" not in "".join(name)
    return (
        is_named
        and bool(re.fullmatch(r"[\w-]{20,80}", text))
        and is_mixed
        and _is_secret(text, False)
    )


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
        or _OTHER_KIND_OF_TEXT.search(text)
        or _PLACEHOLDER.search(text)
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
        is_run_on = len(pieces) == 1 and "secret" in text and text not in "".join(name or ())
        is_signing_key = bool(name and "secret" in name) and (len(pieces) > 2 or is_run_on)
        return is_phrase and is_signing_key and pieces[0] != "x" and not {*words} <= {*(name or ())}
    return is_password or len(text) >= (8 if "secret" in (name or ()) else 12)


def _is_wording(piece: str) -> bool:
    """Tell whether some letters read as words, as `AWSAccessKeyId` does and `qWeRtY` does not."""
    words = _WORD.findall(piece)
    is_short = len(piece) < 3 or piece.lower() in _TERMS
    return is_short or (
        piece.isalpha() and sum(len(word) < 3 for word in words) < 2 + len(words) // 4
    )
