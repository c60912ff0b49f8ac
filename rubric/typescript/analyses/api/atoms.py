"""The kinds of value that a type stands for, which can be compared without the compiler.

An atom is a primitive, a literal such as `string:"a"`, `enum`, `generic`, `object`, `function`, a
class of a library such as `library:Map`, `unknown`, or `any` for all that cannot be told.
"""

from collections.abc import Collection
from functools import partial
from typing import Any

from rubric.typescript.semantic.types import Type

PRIMITIVES = ("string", "number", "boolean", "null", "undefined")
PROMISE, ARRAY = "library:Promise", "library:Array"
_ALIKE = {"ReadonlyArray": "Array", "ReadonlyMap": "Map", "ReadonlySet": "Set"}
_ALIKE |= {"PromiseLike": "Promise"}
_BY_FLAG = {1 << 1: "unknown", 0b11 << 15: "enum", 1 << 17: "library:object", 1 << 19: "generic"}
_MAY_PASS_FOR = {"enum": ("string", "number"), "string": ("library:Iterable",), "number": ("enum",)}


def atom_of(one: Type) -> str:
    """Of a type that is no union."""
    if flagged := next((atom for flag, atom in _BY_FLAG.items() if one.flags & flag), None):
        return flagged
    if primitive := next((x for x in PRIMITIVES if one.is_(x)), None):
        is_literal = one.is_("literal") and primitive != "boolean"
        return f"{primitive}:{one.text}" if is_literal else primitive
    if one.is_("intersection"):
        atoms = set(map(atom_of, one.parts))
        ranked = (*PRIMITIVES, "any", "generic", "function", "object")
        return next((x for x in ranked if x in atoms), "any")
    if not one.is_("object"):
        return "any"
    name, files = one.name, one.files
    if name and not name.startswith("__") and not any(map(one.program.path, files)):
        return f"library:{_ALIKE.get(name, name)}"
    if signatures_of(one):
        return "function"
    is_tuple = not files and one.program.ask("isArrayLikeType", type=one.id)
    return ARRAY if is_tuple else "object"


def signatures_of(owner: Type) -> list[dict[str, Any]]:
    """Return those by which it is called, or else those by which it is constructed."""
    ask = partial(owner.program.ask, "getSignaturesOfType", type=owner.id)
    return list(ask(kind=0) or ask(kind=1) or ())


def widened(atom: str) -> str:
    return atom.partition(":")[0] if atom.startswith(PRIMITIVES) else atom


def passes(atom: str, others: Collection[str]) -> bool:
    """Tell whether a value of one kind may be of one of the others."""
    base = widened(atom)
    if atom == "generic" or ("generic" in others and atom not in ("null", "undefined")):
        return True
    if atom in others or base in others or "unknown" in others:
        return True
    if base in (*PRIMITIVES, "enum", "unknown", PROMISE):
        return any(x.startswith(_MAY_PASS_FOR.get(base, ())) for x in others)
    # Whether one class of a library is another is not known, except for arrays and promises.
    is_vague = any(x.startswith("library:") and x not in (PROMISE, ARRAY) for x in others)
    return is_vague or (atom != ARRAY and "object" in others)
