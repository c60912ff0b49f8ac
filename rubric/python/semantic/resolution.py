"""Follows a name through scopes, imports and re-exports to the statements that may define it.

Every alternative is kept, since to prove that something is missing all of them must be known.
A library is read only when a query needs more of it than a dotted name.
"""

import ast
import builtins
import sys
from collections.abc import Iterable
from typing import NamedTuple, TypeGuard, cast

from rubric.model.context import memoized
from rubric.python.semantic.bindings import Binding, bindings, lookup
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.library import LibraryModule, empty_source, library_module
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.queries import query
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, last_word, walk_body, without_call

# `builtins` has these as any module does.
_MODULE_ATTRIBUTES = ("__name__", "__doc__", "__package__", "__loader__", "__spec__")


_MOST_RIVALS = 8


class Bound(NamedTuple):
    """A binding, with its module."""

    module: Module
    binding: Binding


Referent = Bound | Module | str | None
"""A string is a dotted name in a library that has not been opened yet. None is unknown."""


@query([None])
def definitions(module: Module, node: ast.AST) -> list[Referent]:
    """Return what a name, or a chain of attributes of modules and classes, may stand for."""
    match node:
        case ast.Name(id=name):
            # A stub has no locals, and a look at its top spares indexing all of it.
            top = module.globals if module.is_stub else {}
            found = top.get(name, ()) if top else lookup(module.source, name, node)
            return followed(Bound(module, x) for x in found) or _unbound(module, name)
        case ast.Attribute(value=value, attr=name):
            owners = unaliased(_in_force(definitions(module, value)))
            return [x for owner in owners for x in member_of(owner, name)]
    return [None]


def _unbound(module: Module, name: str) -> list[Referent]:
    """A name that nothing in sight binds is put down to the only star import that is unread."""
    if name in _MODULE_ATTRIBUTES:
        return [None]
    if any(starred := _starred(module, name)):
        return followed(starred)
    unread = (x for x in star_sources(module) if isinstance(x, str) and not _read(module, x))
    guesses: list[Referent] = [f"{source}.{name}" for source in unread]
    if hasattr(builtins, name):
        # A library may bring its own `sum`, but hardly its own `ImportError`.
        is_exception = name.endswith(("Error", "Exception"))
        return [f"builtins.{name}", *(() if is_exception else guesses or starred)]
    return guesses if len(guesses) == 1 else [None]


def followed(found: Iterable[Referent]) -> list[Referent]:
    """Follow the imports among these to what they import."""
    return [end for x in found for end in (_imported_by(*x) if _is_import(x) else [x])]


def unaliased(found: Iterable[Referent]) -> list[Referent]:
    """Follow `name = other` too."""
    return [end for x in found for end in (_aliased_by(*x) if isinstance(x, Bound) else [x])]


def opened(project: Project, found: Iterable[Referent]) -> list[Bound | Module | None]:
    """Look up the names that lie in libraries."""
    asker = _folder_module(project, "")
    return [end for x in found for end in (_opened(asker, x) if isinstance(x, str) else [x])]


def member_of(owner: Referent, name: str) -> list[Referent]:
    """Return what an attribute of a module or a class statement may be."""
    match owner:
        case str():
            return [f"{owner}.{name}"]
        case Module():
            return followed(bound_in(owner, name)) or [None]
        case Bound(home, Binding(node=ast.ClassDef() as node)):
            own = bindings(home.source, node).get(name, ())
            return followed(Bound(home, x) for x in own) or [None]
    return [None]


def bound_in(module: Module, name: str) -> list[Referent]:
    """Return where a module gets an attribute: a statement, a star import or a submodule."""
    if found := module.globals.get(name):
        return [Bound(module, binding) for binding in found]
    starred = _starred(module, name)
    below = None if any(starred) else submodule(module, name)
    return [below] if below else starred


def imported(module: Module, name: str, level: int = 0) -> Module | str | None:
    """Return the module that an import in this one names."""
    if isinstance(module, LibraryModule):
        return module.absolute_name(name, level)
    path = module.project.imported_by(module, name, level)
    # A script that is named after the library that it uses does not import itself.
    if path is None or (path == module.path and not module.is_package):
        return None if level else name
    if path.endswith("/") and not level and _gives_way(module, path, name):
        return name
    return _at(module.project, path)


def source_of(module: Module, statement: ast.ImportFrom) -> Module | str | None:
    return imported(module, statement.module or "", statement.level)


@memoized
def star_sources(module: Module) -> list[Module | str | None]:
    stars = (star.origin for star in module.globals.get("*", ()))
    return [source_of(module, star) for star in stars if isinstance(star, ast.ImportFrom)]


def submodule(package: Module, name: str) -> Module | None:
    if not package.is_package:
        return None
    if isinstance(package, LibraryModule):
        return library_module(package.project.context, f"{package.name}.{name}")
    path = package.project.layout.at(folder_of(package.path) + name)
    return _at(package.project, path) if path else None


@query(None)
def exports(module: Module) -> tuple[str, ...] | None:
    """Return `__all__`, or None if there is none or it cannot be worked out."""
    found = module.globals.get("__all__", ())
    if not found or any(isinstance(binding.node, ast.alias) for binding in found):
        return None
    parts = [value for x in found if (value := getattr(x.origin, "value", None))]
    for node in walk_body(module.source.tree) if "__all__." in module.source.text else ():
        match node:
            case ast.Call(ast.Attribute(ast.Name("__all__"), "extend" | "append"), [more]):
                parts.append(more)
    names = _listed(module, ast.List(parts))
    return None if names is None else tuple(dict.fromkeys(names))


def offers(module: Module, name: str) -> bool:
    """Tell whether `from module import *` takes a name, should the module have it."""
    if (listed := exports(module)) is not None:
        return name in listed
    return not name.startswith("_") or "__all__" in module.globals


def external_name(module: Module, node: ast.AST) -> str | None:
    """Return `time.sleep` for `sleep`, `t.sleep` or an alias. Builtins are `builtins.open`."""
    if not isinstance(node, ast.Name | ast.Attribute):
        return None
    return name if isinstance(name := sole_definition(module, node), str) else None


def called_name(module: Module, node: ast.AST) -> str | None:
    """Return the external name of what a call calls, or None for any other node."""
    return external_name(module, node.func) if isinstance(node, ast.Call) else None


def qualified_name(module: Module, node: ast.AST) -> str:
    """Return the dotted name of a decorator, base or typing form, in the project or outside it."""
    match sole_definition(module, named := without_call(node)) or definitions(module, named)[0]:
        case str(name):
            return name.replace("typing_extensions.", "typing.")
        case Bound(home, binding):
            return f"{home.name}.{binding.name}".replace("typing_extensions.", "typing.")
    return ""


@query(None)
def sole_definition(module: Module, node: ast.AST) -> Referent:
    """Return the one thing that a name means, past any aliases. None is unknown or ambiguous."""
    return agreed(definitions(module, node))


def module_named(module: Module, node: ast.AST) -> Module | None:
    """Return the module that a name or an attribute stands for, whichever import ran."""
    found = unaliased(_in_force(definitions(module, node)))
    match list(dict.fromkeys(unaliased(opened(module.project, found)))):
        case [str(alias)]:
            return _read(module, alias)
        case [Module() as named]:
            return named
    return None


def agreed(found: list[Referent]) -> Referent:
    """Return what a name's definitions agree on."""
    found = _in_force(found)
    # Libraries that stand in for each other are alike, but the project's own code may not be.
    if not found or not all(isinstance(x, str) for x in found[1:]):
        return None
    match found[0]:
        case Bound(home, Binding(value=ast.Name() | ast.Attribute() as alias)):
            return sole_definition(home, alias) or found[0]
    return found[0]


def _in_force(found: list[Referent]) -> list[Referent]:
    if len(found) == 1:
        return found
    return list(dict.fromkeys(x for x in found if not _stands_aside(x, found)))


def _stands_aside(one: Referent, every: list[Referent]) -> bool:
    """A bare annotation does, as do an overload and the None for an import that failed."""
    if not isinstance(one, Bound):
        return False
    home, binding = one
    if isinstance(binding.value, ast.Constant) and not binding.value.value:
        return any(not isinstance(x, Bound) or x.module is not home for x in every[:_MOST_RIVALS])
    last = every[-1].binding.node if isinstance(every[-1], Bound) else None
    if not isinstance(earlier := binding.node, FUNCTIONS) or not isinstance(last, FUNCTIONS):
        return binding.is_declaration
    # Alternatives under an `if` do not give way to each other.
    holder = home.source.parent(last)
    is_replaced = isinstance(holder, (ast.Module, *DEFINITIONS)) or all(
        x in getattr(holder, "body", ()) for x in (earlier, last)
    )
    is_overload = any(last_word(x) == "overload" for x in earlier.decorator_list)
    return earlier is not last and (is_replaced or is_overload)


def _is_import(found: Referent) -> TypeGuard[Bound]:
    return isinstance(found, Bound) and isinstance(found.binding.node, ast.alias)


@query([None])
def _imported_by(module: Module, binding: Binding) -> list[Referent]:
    alias = cast(ast.alias, binding.node)
    if not isinstance(binding.origin, ast.ImportFrom):
        return [imported(module, alias.name if alias.asname else binding.name)]
    home = source_of(module, binding.origin)
    if home is module or (isinstance(module, LibraryModule) and home == module.name):
        return [submodule(module, alias.name)]
    return member_of(home, alias.name)


@query([None])
def _aliased_by(module: Module, binding: Binding) -> list[Referent]:
    is_alias = isinstance(binding.value, ast.Name | ast.Attribute)
    found = unaliased(definitions(module, binding.value)) if binding.value and is_alias else []
    return found if any(found) else [Bound(module, binding)]


@query([])
def _starred(module: Module, name: str) -> list[Referent]:
    """The last import to bind comes first. One that cannot be read may bring any name."""
    found: list[Referent] = []
    for star in reversed(module.globals.get("*", ())):
        if not isinstance(star.origin, ast.ImportFrom) or _lacks(module, star.origin, name):
            continue
        source = source_of(module, star.origin)
        home = _read(module, source) if isinstance(source, str) else source
        places = [None] if home is None else bound_in(home, name) if offers(home, name) else []
        found += [f"{source}.{name}"] if isinstance(source, str) and any(places) else places
        if any(places) and star.origin in module.source.tree.body:
            break
    return list(dict.fromkeys(found))


def _lacks(module: Module, statement: ast.ImportFrom, name: str) -> bool:
    """Tell, without a parse, that a star import of a project's module cannot bring a name."""
    if isinstance(module, LibraryModule):
        return False
    path = module.project.imported_by(module, statement.module or "", statement.level)
    text = module.project.tree.searchable(path) if path and path != module.path else b""
    return bool(text) and name.encode() not in text and b"import *" not in text


def _read(importer: Module, name: str) -> Module | None:
    return library_module(importer.project.context, name)


@query([None])
def _opened(asker: Module, dotted: str) -> list[Bound | Module | None]:
    owner, _, name = dotted.rpartition(".")
    if not owner:
        return [_read(asker, name)]
    owners = [home] if (home := _read(asker, owner)) else _opened(asker, owner)
    found = (x for outer in owners for x in member_of(outer, name))
    return list(dict.fromkeys(opened(asker.project, found)))


def _gives_way(importer: Module, folder: str, name: str) -> bool:
    """A plain folder such as `redis/` or `docs/` gives way to a library of its name."""
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    holds_code = any(importer.project.layout.python_paths_in(folder))
    return is_standard or not holds_code or _read(importer, name) is not None


def _at(project: Project, path: str) -> Module | None:
    return _folder_module(project, path) if path.endswith("/") else project.module(path)


@memoized
def _folder_module(project: Project, folder: str) -> Module:
    return Module(project, f"{folder}__init__.py", empty_source())


@query(None)
def _listed(module: Module, node: ast.expr) -> list[str] | None:
    match node:
        case ast.Constant(str(name)):
            return [name]
        case ast.Name("__all__"):
            return []
        case ast.Attribute(value, "__all__"):
            home = sole_definition(module, value)
            listed = exports(home) if isinstance(home, Module) else None
            return None if listed is None else list(listed)
        case (
            ast.List(parts)
            | ast.Tuple(parts)
            | ast.Call(ast.Name("list" | "tuple" | "sorted"), parts)
        ):
            lists = [_listed(module, part) for part in parts]
        case ast.BinOp(left, ast.Add(), right):
            lists = [_listed(module, left), _listed(module, right)]
        case ast.Starred(inner):
            return _listed(module, inner)
        case _:
            found = sole_definition(module, node)
            if not isinstance(found, Bound) or found.binding.value is None:
                return None
            is_filled = f"{found.binding.name}." in found.module.source.text
            return None if is_filled else _listed(found.module, found.binding.value)
    return None if None in lists else [name for names in lists for name in names or ()]
