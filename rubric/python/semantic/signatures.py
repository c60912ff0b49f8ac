"""The parameters that a call must satisfy, and how it can fail to."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rubric.python.semantic import decorators
from rubric.python.semantic.classes import Class
from rubric.python.semantic.dynamics import makers
from rubric.python.semantic.fields import fields, record_decorator
from rubric.python.semantic.project import Module
from rubric.python.semantic.types import Instance, Routine, Super, Type
from rubric.python.syntax.nodes import defaults, walk

Problem = Literal["unknown", "positional-only", "twice", "surplus", "missing"]
_IMPLICITLY_BOUND = ("__init_subclass__", "__class_getitem__")


@dataclass(frozen=True)
class Signature:
    """Its lists leave out a `self` that the call passes implicitly."""

    name: str
    positional: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)
    takes_any_positional: bool = False
    takes_any_keyword: bool = False
    routine: Routine | None = None


class Mismatch(NamedTuple):
    problem: Problem
    argument: str
    signature: Signature


def faults(call: ast.Call, signature: Signature) -> Iterator[Mismatch]:
    starred = sum(isinstance(given, ast.Starred) for given in call.args)
    filled = signature.positional[: len(call.args) - starred]
    named = [keyword.arg for keyword in call.keywords if keyword.arg]
    for name in named:
        if name in signature.keywords:
            yield from [Mismatch("twice", name, signature)] if name in filled else []
        elif not signature.takes_any_keyword:
            yield Mismatch(
                "positional-only" if name in signature.positional else "unknown", name, signature
            )
    if len(call.args) - starred > len(signature.positional) and not signature.takes_any_positional:
        yield Mismatch("surplus", "", signature)
    if not starred and len(named) == len(call.keywords):
        absent = (x for x in signature.required if x not in filled and x not in named)
        yield from (Mismatch("missing", name, signature) for name in absent)


def may_accept(kind: Type | None, call: ast.Call) -> bool:
    """Tell overloads apart by the number and the names of the arguments."""
    signature = signature_of(kind) if isinstance(kind, Routine) else None
    return not (signature and any(faults(call, signature)))


def signature_of(routine: Routine, name: str = "") -> Signature | None:
    """Return None if a decorator may have changed it."""
    module, function, receiver = routine.module, routine.function, routine.receiver
    if not decorators.keeps_signature(module, function):
        return None
    marks = decorators.decorator_names(module, function)
    is_bound = isinstance(receiver, Instance | Super) and function.name != "__new__"
    if "builtins.classmethod" in marks or function.name in _IMPLICITLY_BOUND or name:
        is_bound = True
    elif "builtins.staticmethod" in marks:
        is_bound = False
    spec = function.args
    positional = [x.arg for x in (*spec.posonlyargs, *spec.args)]
    implicit, positional = positional[:is_bound], positional[is_bound:]
    keywords = [x.arg for x in (*spec.args, *spec.kwonlyargs) if x.arg not in implicit]
    optional = defaults(function)
    return Signature(
        name or (f"{receiver.cls.name}.{function.name}" if receiver else function.name),
        positional,
        keywords,
        [x for x in dict.fromkeys((*positional, *keywords)) if x not in optional],
        takes_any_positional=bool(spec.vararg),
        takes_any_keyword=bool(spec.kwarg),
        routine=routine,
    )


def constructors(cls: Class) -> list[Signature | None]:
    """Return the ways to call a class, of which one must fit. None is one that is unknown."""
    complete = cls.is_complete
    for base in cls.mro:
        if not cls.is_settled_by(base) or not decorators.keeps_signature(*base):
            return [None]
        own = [b.node for name in ("__init__", "__new__") for b in base.body.get(name, ())]
        if own and not base.module.is_stub and "__init__" in base.body:
            own = [binding.node for binding in base.body["__init__"]]
        if own:
            return [
                signature_of(Routine(base.module, node, Instance(cls, exact=True)), cls.name)
                if isinstance(node, ast.FunctionDef) and base.name != "NamedTuple"
                else None
                for node in own
            ]
        if makers(base) or (base.module.is_stub and not _has_fields(base)):
            return [None]
        if _has_fields(base):
            return [_from_fields(base, cls.name) if complete else None]
    return [Signature(cls.name) if complete else None]


def is_generated(cls: Class, method: str) -> bool:
    """Tell whether a class gets this part of its constructor from its fields."""
    return method in ("__init__", "__new__") and _has_fields(cls)


def _from_fields(cls: Class, name: str) -> Signature | None:
    if (found := fields(cls)) is None:
        return None
    return Signature(
        name,
        [x.name for x in found if not x.keyword_only],
        [x.name for x in found],
        [x.name for x in found if not x.optional],
    )


def _has_fields(cls: Class) -> bool:
    return bool(record_decorator(cls)) or "typing.NamedTuple" in cls.base_names


def forwarding_call(
    module: Module, function: ast.FunctionDef | ast.AsyncFunctionDef, keyword: str
) -> ast.Call | None:
    """Return the one call to which a function hands its `**` parameter with this keyword in it."""
    table = function.args.kwarg
    nodes = [node for statement in function.body for node in walk(statement)]
    if not table or any(isinstance(x, ast.Constant) and x.value == keyword for x in nodes):
        return None
    calls = []
    for use in (x for x in nodes if isinstance(x, ast.Name) and x.id == table.arg):
        outer = module.source.parent(use)
        call = outer and module.source.parent(outer)
        match outer, call:
            case ast.keyword(arg=None), ast.Call():
                calls.append(call)
            case ast.Attribute(attr="setdefault" | "get" | "pop"), ast.Call(
                args=[ast.Constant(), *_]
            ):
                pass
            case ast.Subscript(slice=ast.Constant()), _:
                pass
            case _:
                return None
    return calls[0] if len(calls) == 1 and isinstance(calls[0], ast.Call) else None
