"""A class as its statement shows it: its place in the hierarchy, and the members that it sets."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.semantic.bindings import Binding, bindings
from rubric.python.semantic.library import LibraryModule
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import (
    Bound,
    Referent,
    definitions,
    external_name,
    opened,
    qualified_name,
)
from rubric.python.semantic.writes import Writes
from rubric.python.syntax.nodes import FUNCTIONS, Function, walk
from rubric.python.syntax.parsing import Unparsed, parse_text
from rubric.python.syntax.source import Source

# These bases add no member that code would name.
_BARE_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")


class Class(NamedTuple):
    module: Module
    node: ast.ClassDef

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def qualified_name(self) -> str:
        return f"{self.module.name}.{self.name}"

    @property
    def in_project(self) -> bool:
        return not isinstance(self.module, LibraryModule)

    @property
    def body(self) -> Mapping[str, Sequence[Binding]]:
        """What the class statement binds."""
        return bindings(self.module.source, self.node)

    @property
    def methods(self) -> list[Function]:
        found = (binding.node for places in self.body.values() for binding in places)
        return [method for method in found if isinstance(method, FUNCTIONS)]

    @property
    def stores(self) -> Mapping[str, Sequence[Binding]]:
        """Where its methods give a value to an attribute of `self` or `cls`."""
        return _writes(*self, False)

    @property
    def updates(self) -> Mapping[str, Sequence[Binding]]:
        """Where they change one that must be there already, as in `self.count += 1`."""
        return _writes(*self, True)

    @property
    def declared(self) -> frozenset[str]:
        """The names in its body and in its slots."""
        return _declared(*self)

    @property
    def names(self) -> frozenset[str]:
        """Every member that it sets itself. To ask about one, `sets` parses far less."""
        return self.declared.union(self.stores)

    def sets(self, name: str) -> bool:
        return name in self.declared or name in self.stores

    def has_member(self, name: str) -> bool:
        return any(cls.sets(name) for cls in self.mro)

    @property
    def member_names(self) -> set[str]:
        """Every member that it or an ancestor sets."""
        return {name for cls in self.mro for name in cls.names}

    @property
    def bases(self) -> list[ast.expr]:
        return [x for base in self.node.bases for x in (_with_metaclass(base) or [base, base])[1:]]

    @property
    def base_names(self) -> list[str]:
        return [qualified_name(self.module, _unsubscripted(base)) for base in self.bases]

    @property
    def metaclass(self) -> ast.expr | None:
        named = (keyword.value for keyword in self.node.keywords if keyword.arg == "metaclass")
        given = (x for base in self.node.bases for x in _with_metaclass(base)[:1])
        return next(named, None) or next(given, None)

    @property
    def mro(self) -> "list[Class]":
        """It and the ancestors that can be read, in the order in which Python looks for members."""
        return [x for x in _linearization(*self) or (self,) if isinstance(x, Class)]

    @property
    def project_mro(self) -> "list[Class]":
        return [cls for cls in self.mro if cls.in_project]

    @property
    def is_complete(self) -> bool:
        """Every ancestor can be followed to a class statement."""
        line = _linearization(*self)
        return bool(line) and all(isinstance(x, Class) for x in line)

    @property
    def outside_bases(self) -> list[str]:
        """The names by which the project inherits from libraries here. "" is an unknown base."""
        return _outside_bases(*self)

    @property
    def is_enum(self) -> bool:
        by_name = (x.startswith("enum.") or x.endswith("Choices") for x in self.outside_bases)
        return any(cls.module.name == "enum" for cls in self.mro) or any(by_name)

    def owner_of(self, name: str, *, skip: int = 0) -> "Class | None":
        """Return the first ancestor whose statement binds a name. `super()` skips one."""
        return next((cls for cls in self.mro[skip:] if name in cls.body), None)

    def is_settled_by(self, ancestor: "Class | None") -> bool:
        """Tell whether no base that cannot be read comes before an ancestor, or at all."""
        line = _linearization(*self)
        before = takewhile(lambda x: x != ancestor, line)
        return bool(line) and all(isinstance(x, Class) for x in before)


def class_named(project: Project, dotted: str) -> Class | None:
    """Return a library's class by its dotted name."""
    return next(iter(_classes(project, [dotted])), None)


@query([None])
def classes_of(module: Module, node: ast.expr) -> list[Class | None]:
    """Return the classes that an expression names, through aliases. None is anything else."""
    node = _unsubscripted(node)
    if isinstance(node, ast.Call):
        return [named_tuple(module, node)]
    return _classes(module.project, definitions(module, node))


def _classes(project: Project, found: list[Referent]) -> list[Class | None]:
    classes: list[Class | None] = []
    for definition in opened(project, found):
        match definition:
            case Bound(home, Binding(node=ast.ClassDef() as node)):
                classes.append(Class(home, node))
            case Bound(home, Binding(name=name)) if alias := typing_alias(f"{home.name}.{name}"):
                classes.append(class_named(project, alias))
            case Bound(home, Binding(value=ast.expr() as value)):
                classes += classes_of(home, value)
            case _:
                classes.append(None)
    return list(dict.fromkeys(classes))


def typing_alias(dotted: str) -> str | None:
    """Return `builtins.list` for `typing.List`."""
    home, _, name = dotted.rpartition(".")
    if home not in ("typing", "typing_extensions"):
        return None
    if name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type"):
        return f"builtins.{name.lower()}"
    if name in ("DefaultDict", "Deque"):
        return f"collections.{name.lower()}"
    return f"collections.{name}" if name in ("Counter", "OrderedDict", "ChainMap") else None


_Line = tuple[Class | ast.expr, ...]
"""An expression stands for a base that cannot be read."""


@query(())
def _linearization(module: Module, node: ast.ClassDef) -> _Line:
    own = Class(module, node)
    lines: list[_Line] = []
    for base, name in zip(own.bases, own.base_names, strict=True):
        # A base that differs by version or platform gives the members of each.
        for parent in classes_of(module, base) if name not in _BARE_BASES else ():
            is_read = parent and parent.qualified_name != "typing.Any"
            if parent != own:
                lines.append((_linearization(*parent) if parent and is_read else ()) or (base,))
    return (own, *_merged([*lines, tuple(line[0] for line in lines)]))


def _merged(lines: list[_Line]) -> Iterator[Class | ast.expr]:
    """Merge by C3. Where Python would refuse the bases, the first head is taken."""
    while lines := [line for line in lines if line]:
        if len(lines) == 1:
            yield from lines[0]
            return
        waiting = {x for line in lines for x in line[1:]}
        yield (head := next((x[0] for x in lines if x[0] not in waiting), lines[0][0]))
        lines = [tuple(x for x in line if x != head) for line in lines]


@memoized
def _outside_bases(module: Module, node: ast.ClassDef) -> list[str]:
    found = (
        external_name(cls.module, _unsubscripted(base)) or ""
        for cls in Class(module, node).project_mro
        for base in cls.bases
        if not all(parent and parent.in_project for parent in classes_of(cls.module, base))
    )
    return list(dict.fromkeys(found))


@memoized
def _writes(module: Module, node: ast.ClassDef, updates: bool) -> Writes:
    return Writes(module.source, Class(module, node).methods, updates=updates)


@memoized
def _declared(module: Module, node: ast.ClassDef) -> frozenset[str]:
    cls = Class(module, node)
    declared = (binding.origin for binding in cls.body.get("__slots__", ()))
    slots = (x.value for slot in declared for x in walk(slot) if isinstance(x, ast.Constant))
    return frozenset((*cls.body, *map(str, slots)))


def _with_metaclass(base: ast.expr) -> list[ast.expr]:
    """Return the metaclass and the bases in six's helper, which projects copy under its name."""
    match base:
        case ast.Call(ast.Name("with_metaclass") | ast.Attribute(attr="with_metaclass"), given):
            return given
    return []


def _unsubscripted(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


@memoized
def named_tuple(module: Module, call: ast.Call) -> Class | None:
    """Write out the class that `namedtuple("Point", "x y")` makes."""
    match call:
        case ast.Call(args=[ast.Constant(str(name)), fields], keywords=[]):
            if qualified_name(module, call) != "collections.namedtuple":
                return None
        case _:
            return None
    parts = fields.elts if isinstance(fields, ast.List | ast.Tuple) else [fields]
    if not all(isinstance(part, ast.Constant) for part in parts) or _is_extended(module, name):
        return None
    names = [word for part in parts for word in re.findall(r"\w+", ast.unparse(part))]
    # Defaults can be put in afterwards, so every field has one here.
    body = "".join(f"    {field}: object = ...\n" for field in names)
    text = f"import typing\nclass {name}(typing.NamedTuple):\n{body}"
    if isinstance(parsed := parse_text(text), Unparsed):
        return None
    source = Source(parsed)
    home = LibraryModule(module.project.context, "collections", "namedtuple.pyi", source)
    return Class(home, source.nodes(ast.ClassDef)[0])


def _is_extended(module: Module, name: str) -> bool:
    """With no class statement to hold them, methods are attached by `Point.norm = norm`."""
    return bool(re.search(rf"\n[ \t]*{re.escape(name)}\.(?!__doc__)\w+ = ", module.source.text))
