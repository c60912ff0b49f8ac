"""An export as its users see it: a tree of types, from the compiler or from a snapshot."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping

from rubric.facts.symbols import Parameter
from rubric.typescript.syntax.nodes import Node

STEP = re.compile(r"(?:\.|::)[\w$-]+|\(\d*\)|\[\]|<\d>|#\d+|\{[\w-]+\}")
"""Leads to a member, a static member, a parameter, the result, an element, a type argument, a
further overload, or the case of a union that has this tag."""
_LONGEST_HEADER = 200


class Shape(ABC):
    traits: frozenset[str]
    node: Node | None = None
    """Its declaration."""

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    @abstractmethod
    def atoms(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def parameters(self) -> tuple[Parameter, ...] | None: ...

    @property
    @abstractmethod
    def value(self) -> str:
        """Of an enum's member."""

    @property
    @abstractmethod
    def parts(self) -> Mapping[str, "Shape"]:
        """By `STEP`."""

    @property
    @abstractmethod
    def nature(self) -> frozenset[str]:
        """`listed` if `parts` has its members, `class` if they are a class's, and `untyped`."""

    @property
    def identity(self) -> Hashable:
        return id(self)

    @property
    def signature(self) -> str:
        """As it is written, if that is known."""
        return ""


def header(declared: Node) -> str:
    """Return a declaration for people to read, in one line and without a body."""
    value = (declared.initializer or declared).bare
    if declared.kind == "SourceFile" or value.members or value.properties:
        return ""
    end = value.body.full_start if value.body else declared.end
    text = " ".join(declared.source.text[declared.start : end].split()).replace("( ", "(")
    text = re.sub(r"^export (?:default )?|,? (?=\))|(?: =>|[;,])$", "", text)
    return text if len(text) <= _LONGEST_HEADER else f"{text[:_LONGEST_HEADER]}..."
