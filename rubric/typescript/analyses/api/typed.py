"""The shape of an export, as the compiler has it."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import Any

from rubric.facts.symbols import Parameter
from rubric.typescript.analyses.api.atoms import ARRAY, atom_of, signatures_of
from rubric.typescript.analyses.api.parameters import is_hidden, parameters_of
from rubric.typescript.analyses.api.shapes import STEP, Shape
from rubric.typescript.semantic.program import Program, program_of
from rubric.typescript.semantic.types import Type, type_of
from rubric.typescript.semantic.values import constant
from rubric.typescript.syntax.nodes import Node

_CONTAINERS = ("Promise", "Map", "Set", "Generator", "AsyncGenerator", "Iterable", "AsyncIterable")
# The compiler's flags for a symbol.
_VARIABLE = 0b11
_FUNCTION = 1 << 4
_CLASS = 1 << 5
_TYPE = 1 << 6 | 1 << 19
_ENUM = 0b11 << 7
_OPTIONAL = 1 << 24


class Typed(Shape):
    """Asks the compiler only for what is read."""

    def __init__(
        self,
        find: Callable[[], Type],
        node: Node | None = None,
        traits: frozenset[str] = frozenset(),
        overload: int = 0,
    ) -> None:
        self._find, self._overload = find, overload
        self.node, self.traits = node, traits

    @cached_property
    def type(self) -> Type:
        return self._find()

    @property
    def identity(self) -> Hashable:
        return self.type.program, self.type.id, self._overload

    @property
    def core_identity(self) -> Hashable:
        """That of its type without `null`, `undefined` and the other primitives."""
        return self._core and (self._core.program, self._core.id, 0)

    @cached_property
    def text(self) -> str:
        return re.sub(r'import\("[^"]*"[^)]*\)\.', "", self.type.text)

    @cached_property
    def atoms(self) -> tuple[str, ...]:
        return tuple(sorted({atom for atom, _ in self._alternatives}))

    @cached_property
    def parameters(self) -> tuple[Parameter, ...] | None:
        if declared := self._function:
            return None if is_hidden(declared) else parameters_of(declared)
        is_implicit = self._is_constructor and not self._signatures[0].get("declaration")
        return () if is_implicit and not self.lacks_a_base else None

    @property
    def signature(self) -> str:
        return self._function.code if self._function else ""

    @cached_property
    def _function(self) -> Node | None:
        handle = self._signatures and self._signatures[self._overload].get("declaration")
        return self.type.program.node(handle) if handle else None

    @cached_property
    def value(self) -> str:
        if not self.node or self.node.kind != "EnumMember":
            return ""
        known = self.node.initializer and constant(self.node.initializer)
        if not self.node.initializer:
            known = self._ask("getConstantValue", location=self.node)
            known = known.get("value") if isinstance(known, dict) else known
        return "" if known is None else f'"{known}"' if isinstance(known, str) else f"{known:g}"

    @cached_property
    def nature(self) -> frozenset[str]:
        flags = {
            "listed": self._kind in ("object", "function") or self._is_tuple,
            "class": self._symbol.get("flags", 0) & _CLASS,
            "untyped": any(x.source.is_javascript for x in self._homes),
            "constructor": self._is_constructor,
        }
        return frozenset(name for name, holds in flags.items() if holds)

    @cached_property
    def parts(self) -> dict[str, Shape]:
        found: dict[str, Shape] = dict(self._called())
        if self._core is None or self._overload:
            return found if self._overload else {k: x for k, x in self.cases.items() if k}
        if self._is_constructor:
            instance = self._ask("getReturnTypeOfSignature", objectId=self._signatures[0]["id"])
            found |= self._members(self._core, "::") | self._members(self._of(instance), ".")
        elif "listed" in self.nature:
            found |= self._members(self._core, ".")
            for index in (
                () if found else self._ask("getIndexInfosOfType", type=self._core.id) or ()
            ):
                found["[]"] = _shape(self._of(index["valueType"]))
        elif (name := self._kind.removeprefix("library:")) in ("Array", *_CONTAINERS):
            held = self._ask("getTypeArguments", type=self._core.id) or ()
            for number, reply in enumerate(held[: 1 + (name == "Map")], 1):
                found["[]" if name == "Array" else f"<{number}>"] = _shape(self._of(reply))
        return found

    @cached_property
    def cases(self) -> dict[str, Shape]:
        """Its objects, each by its first literal member. "" stands for any that has none."""
        found: dict[str, Shape] = {}
        for one in (x for atom, x in self._alternatives if atom == "object"):
            members = (
                self._type_of(x) for x in self._ask("getPropertiesOfType", type=one.id) or ()
            )
            tag = next(
                (x.text.strip('"') for x in members if x.is_("literal") and not x.is_("union")), ""
            )
            step = f"{{{tag.rpartition('.')[2]}}}"
            found[step if STEP.fullmatch(step) and step not in found else ""] = _shape(one)
        return found

    def may_have(self, name: str) -> bool:
        """A library's base class, or an index signature, may serve a name that is not listed."""
        core = self._core
        if core and self._is_constructor:
            made = self._ask("getReturnTypeOfSignature", objectId=self._signatures[0]["id"])
            core = self._of(made)
        if core is None or self.lacks_a_base:
            return True
        served = self._ask("getPropertyOfType", type=core.id, name=name)
        own = filter(None, map(core.program.node, (served or {}).get("declarations") or ()))
        is_served = served and not any(map(is_hidden, own))
        keys = (x["keyType"] for x in self._ask("getIndexInfosOfType", type=core.id) or ())
        return bool(is_served) or any(not self._of(key).is_("number") for key in keys)

    @cached_property
    def lacks_a_base(self) -> bool:
        bases = (x for home in self._homes for y in home.heritage_clauses for x in y.types)
        found = (type_of(x) for x in bases if x.holder.code.startswith("extends"))
        return any(not x or x.is_("any") or _shape(x).lacks_a_base for x in found)

    @cached_property
    def _alternatives(self) -> list[tuple[str, Type]]:
        return [(atom_of(x), x) for x in self.type.alternatives if not x.is_("never")]

    @cached_property
    def _core(self) -> Type | None:
        """The one alternative that has parts."""
        found = [x for _, x in self._alternatives if x.is_("object", "intersection")]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _kind(self) -> str:
        return next((atom for atom, x in self._alternatives if x is self._core), "")

    @property
    def _is_tuple(self) -> bool:
        return bool(self._core and self._kind == ARRAY and not self._core.name)

    @cached_property
    def _symbol(self) -> dict[str, Any]:
        return (self._core and self._ask("getSymbolOfType", objectId=self._core.id)) or {}

    @cached_property
    def _homes(self) -> list[Node]:
        return list(filter(None, map(self.type.program.node, self._symbol.get("declarations", ()))))

    @cached_property
    def _is_constructor(self) -> bool:
        return self._kind == "function" and bool(self._symbol.get("flags", 0) & _CLASS)

    @cached_property
    def _signatures(self) -> list[dict[str, Any]]:
        return signatures_of(self._core) if self._core and self._kind == "function" else []

    def _called(self) -> Iterator[tuple[str, Shape]]:
        if self.parameters is None:
            return
        number = self._signatures[self._overload]["id"]
        symbols = self._ask("getParametersOfSignature", objectId=number) or ()
        for position, symbol in enumerate(symbols, 1):
            declared = self._declaration(symbol)
            # In JavaScript the compiler guesses a parameter's type from its default.
            if declared and not declared.source.is_javascript and not declared.dot_dot_dot_token:
                yield f"({position})", Typed(partial(self._type_of, symbol), declared)
        if not self._is_constructor:
            yield (
                "()",
                Typed(lambda: self._of(self._ask("getReturnTypeOfSignature", objectId=number))),
            )
        for overload in () if self._overload else range(1, len(self._signatures)):
            yield f"#{overload + 1}", Typed(self._find, self.node, overload=overload)

    def _members(self, owner: Type, mark: str) -> dict[str, Shape]:
        found: dict[str, Shape] = {}
        for symbol in self._ask("getPropertiesOfType", type=owner.id) or ():
            name, node = symbol["name"], self._declaration(symbol)
            is_own = name.isdigit() if self._is_tuple else node or not symbol.get("declarations")
            if (
                not (is_own and STEP.fullmatch(mark + name))
                or name[0] == "_"
                or name == "prototype"
            ):
                continue
            if not (node and is_hidden(node)):
                traits = _traits(node) | ({"optional"} if symbol["flags"] & _OPTIONAL else set())
                found[mark + name] = Typed(partial(self._type_of, symbol), node, frozenset(traits))
        return found

    def _declaration(self, symbol: dict[str, Any]) -> Node | None:
        handles = symbol.get("declarations") or ()
        return self.type.program.node(handles[0]) if handles else None

    def _type_of(self, symbol: dict[str, Any]) -> Type:
        return self._of(self._ask("getTypeOfSymbol", symbol=symbol["reference"]))

    def _of(self, reply: dict[str, Any]) -> Type:
        return Type.of(self.type.program, reply)

    def _ask(self, method: str, **params: object) -> Any:
        return self.type.program.ask(method, **params)


def shape_of(declared: Node) -> Typed | None:
    """Describe what `export_named` found. Of a constant and a type of one name, the type."""
    program = program_of(declared)
    symbol = _symbol_of(program, declared)
    if symbol is None:
        found = type_of(declared)
        return _shape(found, declared) if found else None
    flags = symbol["flags"]
    is_type = flags & _TYPE and (flags & _VARIABLE or not flags & (_CLASS | _ENUM | _FUNCTION))
    method = "getDeclaredTypeOfSymbol" if is_type else "getTypeOfSymbol"
    traits = frozenset(["type"] if is_type else [])
    return Typed(
        lambda: Type.of(program, program.ask(method, symbol=symbol["reference"])), declared, traits
    )


def _shape(known: Type, node: Node | None = None) -> Typed:
    return Typed(lambda: known, node)


def _symbol_of(program: Program, declared: Node) -> Any:
    if declared.kind.endswith("Expression"):
        return None
    if declared.name:
        return program.ask("getSymbolAtLocation", location=declared.name)
    return program.ask("getSymbolOfNode", location=declared)


def _traits(member: Node | None) -> set[str]:
    if member is None:
        return set()
    is_settable = any(
        x.kind == "SetAccessor" and x.label == member.label for x in member.holder.members
    )
    is_fixed = member.has("readonly") or (member.kind == "GetAccessor" and not is_settable)
    flags = {"read-only": is_fixed, **{x: member.has(x) for x in ("abstract", "protected")}}
    return {name for name, holds in flags.items() if holds}
