"""Where a class's methods assign to the attributes of `self` or `cls`."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from rubric.model.context import Memo, memoized
from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding, attribute_bindings, receiver_of
from rubric.python.syntax.nodes import Function, dotted
from rubric.python.syntax.source import Source

_AMONG_TARGETS = r"[\w\s\\.,*()\[\]]"
# An attribute before an assignment's sign, or before other targets: a few and a sign, or many.
_MAY_BE_TARGET = regex(
    r"\.[\s\\]*+(\w++)[\s\\]*+(?=:|[-+*/%&|^@<>]*=(?!=)|in\b"
    rf"|[,)\]](?:{_AMONG_TARGETS}{{0,300}}?(?:=(?!=)|\bin\b|:)|{_AMONG_TARGETS}{{300}}))"
)


@memoized
def may_assign(source: Source, function: Function) -> set[str]:
    """Go by a function's text, which is enough to rule out nearly every attribute."""
    return set(_MAY_BE_TARGET.findall(source.text_of(function)))


class Writes(Mapping[str, Sequence[Binding]]):
    """By attribute. To look one up parses only the methods whose text may assign to it."""

    def __init__(self, source: Source, methods: Sequence[Function], *, updates: bool) -> None:
        self.memo: Memo = {}
        self._source, self._updates = source, updates
        self._methods = sorted(methods, key=lambda method: method.lineno)
        self._spelling: dict[str, list[Function]] = defaultdict(list)
        for method in self._methods:
            for name in may_assign(source, method):
                self._spelling[name].append(method)

    def __getitem__(self, name: str) -> Sequence[Binding]:
        if found := name in self._spelling and self._to(name):
            return found
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        methods = (x for x in self._methods if may_assign(self._source, x))
        return iter(dict.fromkeys(x.name for method in methods for x in self._in(method)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @memoized
    def _to(self, name: str) -> list[Binding]:
        return [x for method in self._spelling[name] for x in self._in(method) if x.name == name]

    @memoized
    def _in(self, method: Function) -> list[Binding]:
        owners = ("self", getattr(receiver_of(method), "arg", "self"))
        return [
            binding
            for binding in attribute_bindings(method)
            if dotted(cast(ast.Attribute, binding.node).value) in owners
            and isinstance(binding.origin, ast.AugAssign) == self._updates
        ]
