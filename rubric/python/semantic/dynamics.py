"""The ways in which a class gets members that no statement spells out."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic import decorators
from rubric.python.semantic.bindings import receiver_of
from rubric.python.semantic.checking_only import skipped_at_run_time
from rubric.python.semantic.classes import Class, classes_of
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.library import is_standard
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import Bound, definitions, opened
from rubric.python.syntax.nodes import Function, dotted, walk, walk_body
from rubric.python.syntax.source import Source

# Their instances take any attribute, though their stubs do not say so.
_TAKE_ANYTHING = (
    *("builtins.type", "builtins.function", "builtins.super", "types.FunctionType"),
    *("logging.LogRecord", "functools.partial", "typing.TypedDict"),
)
_HOOKS = frozenset(("__getattr__", "__getattribute__"))
_COPIERS = ("__setstate__", "__copy__", "__deepcopy__", "__setattr__")
# What tells an object-relational mapper or a validator to take fields from elsewhere.
_OPENING = regex(r"__table__|autoload|extra\W{1,6}(?:Extra\.)?allow")


_COMPUTING_WORDS = ("setattr", "__dict__", "vars(", "locals(", "exec(", "__class__ =")
_ANY_NAME = r"\w*"
_HOLE = regex(r"%(?:\(\w+\))?\w|\{[^{}]*\}")


class Openness(IntEnum):
    CLOSED = 0
    GENERATED = 1
    """A metaclass or a decorator adds members, whose names must come from some source code."""
    OPEN = 2
    """Any name may be a member."""


def openness(cls: Class) -> Openness:
    return _openness(*cls)


@memoized
def _openness(module: Module, node: ast.ClassDef) -> Openness:
    own = Class(module, node)
    classes = own.mro
    found = max(_own_openness(*cls) for cls in classes) if own.is_complete else Openness.OPEN
    if found is Openness.GENERATED:
        texts = [_text(*cls) for cls in classes if cls.in_project]
        if any(map(_OPENING.search, texts)):
            return Openness.OPEN
    return found


def _text(module: Module, node: ast.AST) -> str:
    return "\n".join(
        module.source.lines[getattr(node, "lineno", 1) - 1 : getattr(node, "end_lineno", 0)]
    )


@memoized
def _own_openness(module: Module, node: ast.ClassDef) -> Openness:
    cls = Class(module, node)
    if cls.qualified_name in _TAKE_ANYTHING:
        return Openness.OPEN
    hooks = [b.node for name in _HOOKS for b in cls.body.get(name, ())]
    if is_standard(module):
        return Openness.OPEN if hooks and module.name != "builtins" else Openness.CLOSED
    if not all(_is_hidden_from_checkers(module.source, hook) for hook in hooks):
        return Openness.OPEN
    made_by = makers(cls)
    if None in made_by or (not hooks and _ANY_NAME in computed_names(module, node)):
        return Openness.OPEN
    generated = hooks or made_by or "__init_subclass__" in cls.body
    return Openness.GENERATED if generated else Openness.CLOSED


def _is_hidden_from_checkers(source: Source, hook: ast.AST) -> bool:
    """Such a hook, as pydantic has, is not meant to let arbitrary names through."""
    outer = source.parent(hook)
    if not isinstance(outer, ast.If) or hook in skipped_at_run_time(source, outer):
        return False
    return "TYPE_CHECKING" in ast.unparse(outer.test)


def is_computed(cls: Class, name: str) -> bool:
    """Tell whether a class sets an attribute through a string that could be this name."""
    bases = (base for base in cls.mro if not base.module.is_stub)
    patterns = {pattern for base in bases for pattern in computed_names(*base)} - {_ANY_NAME}
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def serves_by_itself(cls: Class, name: str) -> bool:
    """Tell whether the project's own code for a class may supply a name that it never spells."""
    return any(
        not _HOOKS.isdisjoint(base.body)
        or any(re.fullmatch(x, name) for x in computed_names(*base))
        for base in cls.project_mro
    )


def is_open_to_data_only(cls: Class) -> bool:
    """Tell whether a class is open for no other reason than a `setattr` of its own."""
    classes, complete = cls.mro, cls.is_complete
    opening = [x for x in classes if _own_openness(*x) is Openness.OPEN]
    return (complete and bool(opening)) and all(
        not x.module.is_stub
        and _HOOKS.isdisjoint(x.body)
        and None not in makers(x)
        and "__class__ =" not in _text(*x)
        for x in opening
    )


def may_compose_names(cls: Class) -> bool:
    """A decorator that never sets an attribute through a string adds only names that it spells."""
    if cls.metaclass or not _HOOKS.isdisjoint(cls.body) or "__init_subclass__" in cls.body:
        return True
    homes = [*makers(cls), *([cls.module] if computed_names(*cls) else [])]
    return any(not x or any(word in x.source.text for word in _COMPUTING_WORDS) for x in homes)


def makers(cls: Class) -> list[Module | None]:
    """Return the modules of a class's own metaclass and decorators. None is one that is unknown."""
    changing = (x for x in decorators.altering(*cls) if not decorators.is_marker(cls.module, x))
    named = [x.func if isinstance(x, ast.Call) else x for x in changing]
    named += filter(None, [cls.metaclass])
    found = (x for node in named for x in opened(cls.module.project, definitions(cls.module, node)))
    homes = [x.module if isinstance(x, Bound) else None for x in found]
    return [home for home in homes if not (home and home.name in ("abc", "enum", "builtins"))]


def metaclasses(cls: Class) -> list[Class]:
    """Return the metaclasses of a class and its bases, with their own bases."""
    return [
        ancestor
        for base in cls.mro
        if base.metaclass
        for metaclass in filter(None, classes_of(base.module, base.metaclass))
        for ancestor in metaclass.mro
    ]


@memoized
def computed_names(module: Module, node: ast.ClassDef) -> set[str]:
    """Return patterns for the attribute names that a class sets by way of strings."""
    text = _text(module, node)
    if not any(word in text for word in _COMPUTING_WORDS):
        return set()
    in_body = (dotted(x.func) for x in walk_body(*node.body) if isinstance(x, ast.Call))
    if not {"locals", "vars", "exec"}.isdisjoint(in_body):
        return {_ANY_NAME}
    return {
        _pattern(place)
        for method in Class(module, node).methods
        for name in (_computed(method) if method.name not in _COPIERS else ())
        for place in _spellings(module, name)
    }


@memoized
def filled_by_name(module: Module) -> list[tuple[ast.expr, str]]:
    """Return the objects, other than `self`, that get computed attributes, each with a pattern."""
    source = module.source
    found = []
    for node in source.nodes_near(ast.Call, ast.Subscript, words=("setattr", "__dict__", "vars")):
        match node:
            case ast.Call(ast.Name("setattr"), [owner, name, _]) | ast.Subscript(
                ast.Attribute(owner, "__dict__"), name, ast.Store()
            ) if not isinstance(name, ast.Constant):
                found.append((owner, _pattern(name)))
            case ast.Call(
                ast.Attribute(
                    ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]), "update"
                )
            ):
                found.append((owner, _ANY_NAME))
    return [
        (owner, pattern)
        for owner, pattern in found
        if getattr(owner, "id", "") != "self"
        and getattr(source.enclosing_function(owner), "name", "") not in _COPIERS
    ]


def _spellings(module: Module, name: ast.AST) -> list[ast.AST]:
    found = reaching(module, name) if isinstance(name, ast.Name) else ()
    return [binding.value or binding.node for binding in found] or [name]


def _pattern(name: ast.AST) -> str:
    return re.sub(r"(?:\\w\*)+", lambda _: _ANY_NAME, _pieces(name))


def _pieces(name: ast.AST) -> str:
    match name:
        case ast.Constant(str(text)):
            return re.escape(text)
        case ast.JoinedStr(parts):
            return "".join(map(_pieces, parts))
        case ast.BinOp(left, ast.Add(), right):
            return _pieces(left) + _pieces(right)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()) | ast.Call(
            ast.Attribute(ast.Constant(str(text)), "format")
        ):
            return _ANY_NAME.join(map(re.escape, _HOLE.split(text)))
    return _ANY_NAME


def _computed(method: Function) -> Iterator[ast.AST]:
    """Yield each name that a method sets on its object, or the statement that may set any."""
    own = getattr(receiver_of(method), "arg", None)

    def is_own(value: ast.expr) -> bool:
        # What a class method sets attributes on is most likely the instance that it makes.
        is_made = own == "cls" and isinstance(value, ast.Name)
        return is_made or ast.unparse(value) in (own, f"type({own})", f"{own}.__class__")

    def is_own_table(value: ast.expr) -> bool:
        match value:
            case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]):
                return is_own(owner)
        return False

    for node in walk(method):
        match node:
            case ast.Call(
                ast.Name("setattr") | ast.Attribute(attr="__setattr__"), [x, name, _]
            ) if is_own(x):
                yield name
            case ast.Call(ast.Attribute(attr="__setattr__"), [name, _]):
                yield name
            case ast.Subscript(table, name, ast.Store()) if is_own_table(table):
                yield name
            case (
                ast.Call(ast.Attribute(table, "update" | "setdefault")) | ast.Assign(value=table)
            ) if is_own_table(table):
                yield node
            case ast.Attribute(owner, "__dict__" | "__class__", ast.Store()) if is_own(owner):
                yield node


def is_plain(cls: Class) -> bool:
    """Tell whether what the class statement assigns is what its attributes hold afterwards."""
    classes, complete = cls.mro, cls.is_complete
    decorated = any(base.node.decorator_list and not base.module.is_stub for base in classes)
    return complete and not decorated and not any(makers(base) for base in classes)


def hides_construction(cls: Class) -> bool:
    """Tell whether calling a class may give something other than an instance of it."""
    if cls.qualified_name in ("builtins.object", "builtins.type"):
        return True
    classes = (base for base in cls.mro if not base.module.is_stub)
    called = (meta for meta in metaclasses(cls) if not is_standard(meta.module))
    return any("__new__" in base.body for base in classes) or any(
        "__call__" in meta.body for meta in called
    )
