"""What a simulation knows of a value, and what operators and built-in functions make of it.

A known value is None (for `undefined` too), a bool, a float, a string, a list or a `Record`.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, NamedTuple

from rubric.typescript.syntax.nodes import Node

Value = Any


class Trait(Flag):
    """What an unknown value depends on."""

    NONE = 0
    FAILURE = auto()
    FOREIGN = auto()
    """Code that is out of sight."""
    RANDOM = auto()
    FRESH = auto()
    """It is made anew in each pass."""
    RETRY_AFTER = auto()


class Unknown(NamedTuple):
    term: Hashable
    """Equal for two values that were computed alike from the same things."""
    traits: Trait = Trait.NONE


class Status(float):
    """An HTTP status. What unknown code makes of it depends on the failure."""


@dataclass(eq=False)
class Record:
    members: dict[str, Value] = field(default_factory=dict)
    rest: Unknown | None = None
    """Where its other members come from, if it may have any."""
    classes: tuple[str, ...] = ()


@dataclass(eq=False)
class Scope:
    outer: "Scope | None" = None
    this: Record | None = None
    variables: dict[Hashable, Value] = field(default_factory=dict)


class Closure(NamedTuple):
    function: Node
    scope: Scope


class Promise(NamedTuple):
    value: Value
    is_rejected: bool = False


COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(("==", "==="), operator.eq),
    **dict.fromkeys(("!=", "!=="), operator.ne),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "**": math.pow,
    "<<": lambda x, y: x * math.pow(2, y),
    "Math.pow": math.pow,
    "Math.floor": math.floor,
    "Math.ceil": math.ceil,
    "Math.round": round,
    "Math.min": min,
    "Math.max": max,
    "Math.trunc": int,
    "Math.abs": abs,
    "Number": float,
}
_TRANSPARENT = (
    *("JSON.stringify", "Object.freeze", "structuredClone"),
    *("Set", "Headers", "URL", "URLSearchParams"),
)
_TYPES = {bool: "boolean", float: "number", Status: "number", str: "string", Record: "object"}
_DEEPEST = 3


def is_number(value: Value) -> bool:
    return isinstance(value, float)


def truth(value: Value) -> bool | None:
    return None if isinstance(value, Unknown) else isinstance(value, list) or bool(value)


def parts_of(value: Value) -> Iterable[Value]:
    if isinstance(value, Record):
        return [*value.members.values(), value.rest]
    return value if isinstance(value, list) else [value.value] if isinstance(value, Promise) else ()


def traits_of(value: Value, depth: int = _DEEPEST) -> Trait:
    if isinstance(value, Unknown):
        return value.traits
    found = Trait.FAILURE if isinstance(value, Status) else Trait.NONE
    for part in parts_of(value) if depth else ():
        found |= traits_of(part, depth - 1)
    return found


def term_of(value: Value, depth: int = _DEEPEST) -> int:
    if isinstance(value, Record | list | Promise):
        return hash(tuple(term_of(x, depth - 1) for x in parts_of(value))) if depth else 0
    return hash(value.function if isinstance(value, Closure) else value)


def derived(how: Hashable, *values: Value, traits: Trait = Trait.NONE) -> Unknown:
    for value in values:
        traits |= traits_of(value)
    return Unknown(hash((how, *map(term_of, values))), traits)


def member(owner: Value, name: str) -> Value:
    if isinstance(owner, Record):
        return owner.members.get(name, owner.rest and derived(name, owner.rest))
    if isinstance(owner, list | str) and name == "length":
        return float(len(owner))
    if isinstance(owner, list) and name.isdecimal():
        return owner[int(name)] if int(name) < len(owner) else None
    if isinstance(owner, Unknown) and name.lower() == "retry-after":
        return derived(name, owner, traits=Trait.RETRY_AFTER)
    return None if owner is None else derived(name, owner)


def merged(*objects: Value) -> Record:
    """Known members are kept as defaults where an unknown object is spread over them."""
    found = Record()
    for each in objects:
        if isinstance(each, Record):
            found.members |= each.members
        found.rest = (
            each if isinstance(each, Unknown) else getattr(each, "rest", None)
        ) or found.rest
    return found


def text_of(*parts: Value) -> Value:
    if not all(isinstance(x, str | float) for x in parts):
        return derived("text", *parts)
    return "".join(x if isinstance(x, str) else f"{x:g}" for x in parts)


def type_name(value: Value) -> Value:
    return _TYPES.get(type(value)) or ("undefined" if value is None else derived("typeof", value))


def computed(how: str, *operands: Value) -> Value:
    """Apply an operator, or a function of `Math`."""
    left, right = operands[0], operands[-1]
    are_numbers = all(map(is_number, operands))
    if how in COMPARISONS and not (isinstance(left, Unknown) or isinstance(right, Unknown)):
        return (are_numbers or how[0] in "=!") and COMPARISONS[how](left, right)
    if how == "in" and isinstance(left, str) and isinstance(right, Record):
        return truth(value) if (value := member(right, left)) is None else bool(value) or value
    if how == "+" and any(isinstance(x, str) for x in operands):
        return text_of(*operands)
    if are_numbers and how in _ARITHMETIC:
        with suppress(ArithmeticError, ValueError, TypeError):
            return float(_ARITHMETIC[how](*operands))
    return derived(how, *operands)


def built_in(name: str, given: list[Value]) -> Value:
    """Return what a global function or class gives, or NotImplemented."""
    if name in _ARITHMETIC and given:
        return computed(name, *given)
    if name in _TRANSPARENT:
        return given[0] if given else Record()
    if name == "Object.assign" and given and isinstance(target := given[0], Record):
        whole = merged(*given)
        target.members, target.rest = whole.members, whole.rest
        return target
    if name in ("Promise.resolve", "Promise.reject"):
        value = given[0] if given else None
        return value if isinstance(value, Promise) else Promise(value, name == "Promise.reject")
    if name == "Boolean" and given:
        return given[0] if (known := truth(given[0])) is None else known
    return text_of(*given) if name == "String" else NotImplemented


def method_result(owner: Value, name: str, given: list[Value]) -> Value:
    """Return what a method of a list, a set, a string or headers gives, or NotImplemented."""
    first = given[0] if given else None
    if isinstance(owner, list) and name in ("includes", "has", "indexOf"):
        if any(isinstance(x, Unknown) for x in (first, *owner)):
            return derived(name, owner, first)
        position = owner.index(first) if first in owner else -1
        return float(position) if name == "indexOf" else position >= 0
    if isinstance(owner, str) and name in ("toUpperCase", "toLowerCase"):
        return owner.upper() if name == "toUpperCase" else owner.lower()
    if isinstance(owner, str) and isinstance(first, str) and name in ("includes", "startsWith"):
        return first in owner if name == "includes" else owner.startswith(first)
    if isinstance(owner, Record) and isinstance(first, str) and name in ("set", "append"):
        owner.members[first] = given[-1]
        return None
    if isinstance(first, str) and name in ("get", "has") and first.lower() == "retry-after":
        return member(owner, first)
    return NotImplemented
