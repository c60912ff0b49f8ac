"""A cheap look at two syntax trees for the names whose interface may have changed.

Most patches edit only bodies. For those, nothing is described and no other module is read.
"""

import ast
from collections.abc import Iterator, Sequence, Set as AbstractSet

from rubric.model.context import Context
from rubric.python.analyses.api.exposure import Access
from rubric.python.analyses.api.extra_options import option_reads
from rubric.python.analyses.api.members import names_in, own_member, whole
from rubric.python.analyses.api.raising import raises_another
from rubric.python.analyses.api.results import shape_of, value_of
from rubric.python.semantic.affected import edited_stores
from rubric.python.semantic.bindings import Binding, bindings
from rubric.python.semantic.classes import Class
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module, Project, holds_tests, module_pairs, project_of
from rubric.python.semantic.resolution import exports, star_sources
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, dotted, lines_of, walk_body

SuspectNames = tuple[str, ...]
CONSTRUCTORS = ("__init__", "__new__")


def suspects(context: Context) -> list[Access]:
    """Return accesses in the original. A class comes before its members."""
    before, after = project_of(context.before), project_of(context.after)
    found: list[Access] = []
    for old, _ in module_pairs(context):
        if old is None or holds_tests(old) or _is_shadowed_stub(old):
            continue
        path = counterpart(after, old)
        if path is None:
            found.append(Access(old, ()))
        elif new := after.module(path):
            found += _in_module(old, new, set())
            for name in _revalued(old, new):
                for user in _defaulting_to(before, name):
                    twin = after.module(user.path) if user is not old else None
                    found += _in_module(user, twin, {name}) if twin else []
    return list(dict.fromkeys(found))


def counterpart(project: Project, old: Module) -> str | None:
    """Return the file that now answers to a module's name."""
    if old.path in project.tree:
        return old.path
    stem = old.path.rpartition(".")[0].removesuffix("/__init__")
    return project.layout.at(stem) or project.layout.find(old.name)


def _is_shadowed_stub(module: Module) -> bool:
    return module.is_stub and module.path.removesuffix("i") in module.project.tree


def _revalued(old: Module, new: Module) -> Iterator[str]:
    now = new.globals
    for name, (place, *_) in old.globals.items():
        twin = now[name][0] if name in now else place
        edited = place.value and not _alike(old, [place], new, [twin])
        if edited and name in now and value_of(old, place.value) != value_of(new, twin.value):
            yield name


def _defaulting_to(project: Project, name: str) -> Iterator[Module]:
    paths = project.index.matching(name, r"= ?[\w.]{0,80}\bWORD\s*[,)]")
    return (module for module in project.included(paths) if not module.is_test)


def _in_module(old: Module, new: Module, edited: set[str]) -> Iterator[Access]:
    was, now = old.globals, new.globals
    edited |= {
        name
        for name, places in was.items()
        if not isinstance(places[0].node, DEFINITIONS)
        and not _alike(old, places, new, now.get(name, ()))
    }
    # A dataclass's fields are those of its heirs too.
    for name, (place, *_) in was.items():
        kind, twin = place.node, now[name][0].node if name in now else None
        if (
            isinstance(kind, ast.ClassDef)
            and isinstance(twin, ast.ClassDef)
            and kind.decorator_list
        ):
            edited |= {name} if _dumps(_fields(kind)) != _dumps(_fields(twin)) else set()
    extended = "__all__" in was and "__all__." in old.source.text
    if edited & {"*", "__all__"} or ("__all__" in now and "__all__" not in was) or extended:
        homes = old, *_starring_package(old)
        yield from (Access(home, (name,)) for name in _unlisted(old, new) for home in homes)
    for names in _in_scope(old, old.source.tree, new, new.source.tree, edited):
        yield Access(old, names)


def _starring_package(module: Module) -> list[Module]:
    package = module.project.module(f"{folder_of(module.path)}__init__.py")
    return [package] if package and module in star_sources(package) else []


def _unlisted(old: Module, new: Module) -> list[str]:
    kept = exports(new)
    offered = exports(old) or names_in(whole(old))
    still = set(names_in(whole(new)) if kept is None else kept)
    return [name for name in offered if name not in still]


def _in_scope(
    old: Module, scope: ast.AST, new: Module, twin: ast.AST, edited: AbstractSet[str]
) -> Iterator[SuspectNames]:
    now = bindings(new.source, twin)
    # What `auto()` gives depends on the members before it.
    counts = isinstance(scope, ast.ClassDef) and "auto" in old.source.text
    renumbered = counts and _assigned(old, scope) != _assigned(new, twin)
    for name, places in bindings(old.source, scope).items():
        others = now.get(name, ())
        node, other = places[0].node, others[0].node if others else None
        made = places[0].value
        is_numbered = renumbered and isinstance(made, ast.Call) and not made.args
        if name in ("*", "__all__", *CONSTRUCTORS):
            continue
        if isinstance(node, ast.ClassDef) and isinstance(other, ast.ClassDef):
            is_touched = _is_touched(old, places) or _is_touched(new, others)
            if is_touched or any(word in line for word in edited for line in _text(old, node)):
                yield from ((name, *rest) for rest in _in_class(old, node, new, other, edited))
        elif not _alike(old, places, new, others) or _uses(places, edited):
            yield (name,)
            yield from _members(old, scope, name) if others else ()
        elif is_numbered or (_is_touched(new, others) and raises_another(node, other)):
            yield (name,)


def _members(module: Module, scope: ast.AST, name: str) -> Iterator[SuspectNames]:
    """A class that is now defined elsewhere must still have all that it had."""
    found = Access(module, (name,)).follow() if scope is module.source.tree else None
    members = names_in(found) if found and found.as_class else ()
    return ((name, member) for member in members if member not in CONSTRUCTORS)


def _in_class(
    old: Module, kind: ast.ClassDef, new: Module, twin: ast.ClassDef, edited: AbstractSet[str]
) -> Iterator[SuspectNames]:
    was, now = bindings(old.source, kind), bindings(new.source, twin)
    rebased = _dumps(_head(kind)) != _dumps(_head(twin)) or _mentions(_head(kind), edited)
    rebuilt = any(
        not _alike(old, was.get(name, ()), new, now.get(name, ()))
        or _uses(was.get(name, ()), edited)
        for name in CONSTRUCTORS
    )
    refitted = _dumps(_fields(kind)) != _dumps(_fields(twin)) or _mentions(_fields(kind), edited)
    rehashed = any((name in was) != (name in now) for name in ("__eq__", "__hash__"))
    if rebased or rebuilt or refitted or rehashed or _demands(kind) != _demands(twin):
        yield ()
    yield from _in_scope(old, kind, new, twin, edited)
    lost = (x for x in edited_stores(Class(old, kind)) if x not in Class(new, twin).stores)
    yield from ((attribute,) for attribute in sorted(lost))
    # A new property can take the place of an attribute that methods assign.
    for name in sorted(now.keys() - was.keys()):
        if getattr(now[name][0].node, "decorator_list", ()) and own_member(old, kind, name):
            yield (name,)
    owner = own_member(old, old.source.parent(kind) or kind, kind.name) if rebased else None
    yield from ((name,) for name in (names_in(owner) if owner else ()) if name not in CONSTRUCTORS)


def _head(kind: ast.ClassDef) -> list[ast.AST]:
    return [*kind.decorator_list, *kind.bases, *kind.keywords]


def _fields(kind: ast.ClassDef) -> list[ast.AST]:
    wanted = ast.AnnAssign | ast.Assign if kind.decorator_list else ast.AnnAssign
    return [statement for statement in kind.body if isinstance(statement, wanted)]


def _demands(kind: ast.ClassDef) -> set[str]:
    """Return the methods that may be abstract."""
    protocol = "Protocol" in "".join(map(ast.dump, kind.bases))
    return {
        method.name
        for method in kind.body
        if isinstance(method, FUNCTIONS)
        and (protocol or any("abstract" in (dotted(d) or "") for d in method.decorator_list))
    }


def _assigned(module: Module, scope: ast.AST) -> list[list[str]]:
    return [_text(module, p.origin) for p, *_ in bindings(module.source, scope).values() if p.value]


def _text(module: Module, node: ast.AST) -> list[str]:
    return [module.source.lines[line - 1] for line in lines_of(node)]


def _alike(old: Module, was: Sequence[Binding], new: Module, now: Sequence[Binding]) -> bool:
    is_untouched = len(was) == len(now) and not _is_touched(old, was) and not _is_touched(new, now)
    return is_untouched or [*map(_outline, was)] == [*map(_outline, now)]


def _is_touched(module: Module, places: Sequence[Binding]) -> bool:
    return any(is_written(module, place.origin) for place in places)


def _outline(place: Binding) -> object:
    node, origin = place.node, place.origin
    if isinstance(node, FUNCTIONS):
        options = {key: x and ast.dump(x) for key, x in option_reads(node)[0].items()}
        return type(node), _dumps(_declaration(place)), shape_of(node), options
    if isinstance(node, ast.alias):
        home = getattr(origin, "module", None), getattr(origin, "level", 0)
        return node.name, home, getattr(origin, "col_offset", 0)
    return _dumps(_declaration(place))


def _declaration(place: Binding) -> list[ast.AST]:
    node = place.node
    if isinstance(node, FUNCTIONS):
        return [*node.decorator_list, node.args, *filter(None, [node.returns])]
    return [*filter(None, [getattr(place.origin, "annotation", None), place.value])]


def _uses(places: Sequence[Binding], edited: AbstractSet[str]) -> bool:
    return bool(edited) and any(_mentions(_declaration(place), edited) for place in places)


def _mentions(nodes: list[ast.AST], edited: AbstractSet[str]) -> bool:
    found = (getattr(n, "id", None) or getattr(n, "attr", "") for n in walk_body(*nodes))
    return bool(edited) and any(word in edited for word in found)


def _dumps(nodes: list[ast.AST]) -> list[str]:
    return [ast.dump(node) for node in nodes]
