"""What a name refers to, through aliases, imports and re-exports."""

import ast
import builtins
import sys
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import remembered
from rubric.python.layout import folder_of
from rubric.python.project import Module
from rubric.python.scopes import Binding, bindings, lookup, parameters
from rubric.python.source import DEFINITIONS, FUNCTIONS

# Aliases can form a cycle.
_MOST_STEPS = 24


class Located(NamedTuple):
    """A node of the project, with the module in which its names are to be resolved."""

    module: Module
    node: ast.AST


class Namespace(NamedTuple):
    """A folder of the project that has no `__init__.py`."""

    folder: str


Target = str | Located | Namespace
"""A dotted name outside the project, or the module, definition or assigned value inside it."""


def external_name(module: Module, node: ast.AST) -> str | None:
    """Return `time.sleep` for `sleep`, `t.sleep` or an alias. Builtins are `builtins.open`."""
    target = resolve(module, node)
    return target if isinstance(target, str) else None


def called_name(module: Module, node: ast.AST) -> str | None:
    """Return the external name of what a call calls, or None for any other node."""
    return external_name(module, node.func) if isinstance(node, ast.Call) else None


@remembered
def resolve(module: Module, node: ast.AST) -> Target | None:
    """Resolve a name or a chain of attributes. None means that it is unknown or ambiguous.

    `self.x`, `Class.x` and `Class().x` resolve to what a class body or its bases define. What
    methods assign to `self` is for `values` to follow.
    """
    return _resolve(module, node, _MOST_STEPS)


def absolute_name(module: Module, statement: ast.ImportFrom) -> str:
    """Return the absolute name of the module that a `from` import names."""
    if not statement.level:
        return statement.module or ""
    parts = module.name.split(".")
    kept = parts[: max(0, len(parts) - statement.level + module.is_package)]
    return ".".join(filter(None, (*kept, statement.module)))


def receiver_class(module: Module, binding: Binding) -> ast.ClassDef | None:
    """Return the class of a method, if this binding is the method's `self` or `cls`."""
    method = binding.origin
    if not isinstance(method, FUNCTIONS) or parameters(method)[:1] != [binding.node]:
        return None
    static = any(isinstance(d, ast.Name) and d.id == "staticmethod" for d in method.decorator_list)
    owner = module.source.parent(method)
    named = binding.node in (*method.args.posonlyargs, *method.args.args)
    return owner if isinstance(owner, ast.ClassDef) and named and not static else None


def lineage(module: Module, node: ast.ClassDef) -> list[Target | None]:
    """Return a class and then its bases, depth first. None stands for a base that is unknown."""
    return list(_lineage(module, node, _MOST_STEPS, set()))


def _lineage(
    module: Module, node: ast.ClassDef, steps: int, seen: set[ast.AST]
) -> Iterator[Target | None]:
    seen.add(node)
    yield Located(module, node)
    for base in node.bases:
        plain = base.value if isinstance(base, ast.Subscript) else base
        match _resolve(module, plain, steps - 1):
            case Located(home, ast.ClassDef() as parent) if parent is not node:
                if parent not in seen:
                    yield from _lineage(home, parent, steps - 1, seen)
            case other:
                yield other if isinstance(other, str) else None


def _resolve(module: Module, node: ast.AST, steps: int) -> Target | None:
    if steps <= 0:
        return None
    match node:
        case ast.Name(id=name):
            if found := lookup(module.source, name, node):
                return _agreed(module, list(found), steps)
            known = f"builtins.{name}" if hasattr(builtins, name) else None
            return _from_star(module, name, steps, guess=not known) or known
        case ast.Attribute(value=value, attr=name):
            is_call = isinstance(value, ast.Call)
            owner = _resolve(
                module, value.func if isinstance(value, ast.Call) else value, steps - 1
            )
            if is_call and not (
                isinstance(owner, Located) and isinstance(owner.node, ast.ClassDef)
            ):
                return None
            return _member(module, owner, name, steps - 1) if owner else None
    return None


def _agreed(module: Module, found: list[Binding], steps: int) -> Target | None:
    """Return what all the bindings of a variable agree on."""
    if len(found) > 1:
        # `x = None` beside an import is the fallback for an optional one.
        imports = [b for b in found if isinstance(b.node, ast.alias)]
        if imports and all(b in imports or isinstance(b.value, ast.Constant) for b in found):
            found = imports[:1]
        # Overloads, and a property with its setter.
        elif all(isinstance(b.node, FUNCTIONS) for b in found):
            found = found[-1:]
    found = [b for b in found if b.value or not isinstance(b.origin, ast.AnnAssign)]
    return _target(module, found[0], steps - 1) if len(found) == 1 else None


def _target(module: Module, binding: Binding, steps: int) -> Target | None:
    match binding:
        case Binding(node=ast.alias() as alias, origin=ast.ImportFrom() as statement):
            home = _imported(module, statement.module or "", statement.level)
            if isinstance(home, Located) and home.module is module:
                return _submodule(module, module.path, alias.name)
            return _member(module, home, alias.name, steps) if home else None
        case Binding(node=ast.alias() as alias):
            return _imported(module, alias.name if alias.asname else binding.name, 0)
        case Binding(node=node) if isinstance(node, DEFINITIONS):
            return Located(module, node)
        case Binding(value=ast.expr() as value):
            return _resolve(module, value, steps) or Located(module, value)
    owner = receiver_class(module, binding)
    return Located(module, owner) if owner else None


def _imported(module: Module, name: str, level: int) -> Target | None:
    path = module.project.imported_by(module, name, level)
    if path is None:
        return None if level else name
    if not level and path.endswith("/") and not _holds_code(module, path):
        return name
    # A script named after the library that it uses does not import itself.
    return name if path == module.path and not module.is_package else _at(module, path)


def _holds_code(module: Module, folder: str) -> bool:
    """A plain folder such as `redis/` or `docs/` gives way to an installed package of its name."""
    top = folder.rstrip("/").rpartition("/")[2]
    paths = module.project.layout.python_paths
    return top not in sys.stdlib_module_names and any(p.startswith(folder) for p in paths)


def _at(module: Module, path: str | None) -> Target | None:
    if path and path.endswith("/"):
        return Namespace(path)
    home = module.project.module(path) if path else None
    return Located(home, home.source.tree) if home else None


def _submodule(module: Module, package_path: str, name: str) -> Target | None:
    return _at(module, module.project.layout.at(folder_of(package_path) + name))


def _member(module: Module, owner: Target, name: str, steps: int) -> Target | None:
    if steps <= 0:
        return None
    match owner:
        case str():
            return f"{owner}.{name}"
        case Namespace(folder):
            return _submodule(module, folder, name)
        case Located(home, ast.Module() as tree):
            if found := bindings(home.source, tree).get(name):
                return _agreed(home, list(found), steps)
            below = _submodule(home, home.path, name) if home.is_package else None
            return below or _from_star(home, name, steps - 4, guess=True)
        case Located(home, ast.ClassDef() as definition):
            for ancestor in _lineage(home, definition, steps, set()):
                if isinstance(ancestor, Located) and (
                    found := bindings(ancestor.module.source, ancestor.node).get(name)
                ):
                    return _agreed(ancestor.module, list(found), steps)
        case Located(home, ast.Call(func=made_by)):
            kind = _resolve(home, made_by, steps - 1)
            if isinstance(kind, Located) and isinstance(kind.node, ast.ClassDef):
                return _member(home, kind, name, steps - 1)
    return None


def _from_star(module: Module, name: str, steps: int, *, guess: bool) -> Target | None:
    """With `guess`, a name found nowhere else is put down to the only external star import."""
    stars = (star.origin for star in bindings(module.source, module.source.tree).get("*", ()))
    homes = [
        _imported(module, s.module or "", s.level) for s in stars if isinstance(s, ast.ImportFrom)
    ]
    for home in reversed(homes):
        found = _member(module, home, name, steps - 1) if isinstance(home, Located) else None
        if found and (guess or isinstance(found, Located)):
            return found
    external = [home for home in homes if isinstance(home, str)]
    return f"{external[0]}.{name}" if guess and len(external) == 1 else None
