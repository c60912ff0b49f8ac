"""How far a value is trusted, what its name says of it, and how grave a weakness is."""

from enum import IntEnum
from typing import Any

from rubric.model.patterns import regex

_WORD = regex(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_OPENS_STATEMENT = regex(r"(?:from|join|copy|as|exists)\(|explain|analyze|union")
_OPENS_VALUE = regex(r"[=<>!]+|like|ilike|match|limit|offset|values\(")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CLAUSES = vocabulary(
    "sql where select clause clauses statement statements stmt query subquery ddl condition"
    " predicate expr expression"
)
_PROGRAMS = vocabulary("command commands cmd cmdline script sql query statement code")
_SECRETS = vocabulary("password passwd passphrase secret apikey authorization")
_KINDS = {
    "key": vocabulary("api secret private signing encryption master"),
    "token": vocabulary(
        "access refresh auth bearer api bot id oauth jwt admin github slack reset session"
    ),
    "cookie": vocabulary("session auth"),
}
ABOUT_A_SECRET = vocabulary(
    "has is use uses need needs require requires with without no missing masked redacted hashed"
    " encrypted safe truncated short show mask"
)


class Trust(IntEnum):
    """From the least sure to the surest that an attacker chooses the value."""

    LOCAL = 1
    """A parameter, or input from whoever runs the program. It counts in SQL, shell and code."""
    LIKELY = 2
    PROVEN = 3


def words_in(name: str) -> list[str]:
    """Split `hashPassword`, `HASH_PASSWORD` and `hash-password` alike."""
    return [word.lower() for word in _WORD.findall(name)]


def names_program(name: str) -> bool:
    return not _PROGRAMS.isdisjoint(words_in(name)[-1:])


def is_clause(name: str, lead: str) -> bool:
    """Tell whether an unquoted value is SQL itself, by its name and by the text before it."""
    is_named = not _CLAUSES.isdisjoint(words_in(name)[-1:])
    return not _OPENS_VALUE.fullmatch(lead) and (is_named or bool(_OPENS_STATEMENT.fullmatch(lead)))


def names_secret(name: str) -> bool:
    words = words_in(name)
    if not words or not ABOUT_A_SECRET.isdisjoint(words):
        return False
    return words[-1] in _SECRETS or not _KINDS.get(words[-1], frozenset()).isdisjoint(words[-2:-1])


def graded(
    message: str, definition: str, name: str, *, is_proven: bool, asked_to_fix: bool, is_note: bool
) -> dict[str, Any]:
    """Return the fields of a weakness's hit. `name` is a word for the value or setting at fault."""
    severity = "error" if is_proven or asked_to_fix else "warning"
    return {
        "subject": ".".join(filter(None, (definition, name))),
        "message": f"The task asks to fix this, but {message}" if asked_to_fix else message,
        "severity": "note" if is_note else severity,
        "asked_to_fix": asked_to_fix,
        # A function that becomes a method, or changes class, keeps its old faults.
        "definition": definition.rpartition(".")[2],
        "renamable": True,
    }
