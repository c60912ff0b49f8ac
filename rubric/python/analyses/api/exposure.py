"""The names by which callers reach a definition, and how public each of them is."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.analyses.api.members import (
    Member,
    descend,
    heirs_of,
    is_private,
    member_named,
    own_names,
    whole,
)
from rubric.python.semantic.bindings import Binding
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.checking_only import is_type_checking_only
from rubric.python.semantic.classes import classes_of
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, exports, qualified_name, source_of
from rubric.python.semantic.routes import route_decorators
from rubric.python.syntax.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    argument,
    dotted,
    last_word,
    without_call,
)

_NOT_LIBRARY = (
    *("docs", "doc", "examples", "example", "scripts"),
    *("benchmarks", "fuzz", "bin", "ci", "tools"),
)
_NOT_IMPORTED = (
    *("setup", "hatch_build", "pdm_build", "noxfile", "toxfile", "fabfile", "dodo"),
    *("manage", "__main__"),
)
# Methods that a caller uses through syntax. The other special names are a class's own business.
_PROTOCOL = frozenset(
    f"__{name}__"
    for names in (
        "call len iter next contains getitem setitem delitem enter exit aenter aexit aiter anext",
        "await add sub mul truediv floordiv mod matmul and or neg int float index fspath version",
    )
    for name in names.split()
)
# A decorator from one of these hands a function to the framework, which is then its only caller.
_REGISTRARS = (
    *("click.command", "click.group", "pytest.fixture", "pytest_asyncio.fixture"),
    *("django.dispatch.receiver", "sqlalchemy.event.listens_for", "atexit.register"),
    *(f"pydantic.{kind}validator" for kind in ("", "field_", "model_", "root_")),
)
# So does a method of an application or a group of commands.
_REGISTERING_METHODS = (
    *("errorhandler", "exception_handler", "middleware", "on_event", "before_request"),
    *("after_request", "command", "group", "callback", "register", "validator"),
)
_INJECTORS = (
    *("fastapi.Depends", "fastapi.Security", "fastapi.params.Depends", "litestar.di.Provide"),
    *("fast_depends.Depends", "faststream.Depends", "taskiq.TaskiqDepends"),
)
_INJECTED = r"(?:Depends|Security|Provide)\(\s*(?:dependency=)?[\w.]{0,80}\bWORD\b"
_INCIDENTAL = (
    *("logging.getLogger", "structlog.get_logger", "re.compile"),
    *(f"typing.{name}" for name in ("TypeVar", "ParamSpec", "TypeVarTuple")),
)


class Exposure(IntEnum):
    PRIVATE = 0
    PUBLIC = 1
    DECLARED = 2


class Access(NamedTuple):
    """A module, and the attributes that lead on from it."""

    module: Module
    names: tuple[str, ...]

    @property
    def dotted(self) -> str:
        return ".".join((self.module.name, *self.names))

    def follow(self) -> Member | None:
        return descend(whole(self.module), self.names)


def exposure(access: Access) -> Exposure:
    module, names = access
    context = module.project.context
    parts = access.dotted.split(".")
    if any(fnmatchcase(access.dotted, glob) for glob in context.settings.public if "*" not in glob):
        return Exposure.DECLARED
    if module.is_test or any(map(_is_internal, names[1:])):
        return Exposure.PRIVATE
    level = _top_exposure(module, names[0]) if names else _module_exposure(module)
    if not level or (names and _is_registered(access)):
        return Exposure.PRIVATE
    if context.change.single_file:
        return Exposure.DECLARED
    # A setting can make a private module public, but only by naming it.
    hidden = max((at + 1 for at, part in enumerate(parts) if is_private(part)), default=0)
    for glob in context.settings.public:
        starts = (".".join(parts[:end]) for end in range(max(hidden, 1), len(parts) + 1))
        if any(fnmatchcase(start, glob) for start in starts) and (not hidden or "._" in f".{glob}"):
            return Exposure.DECLARED
    return level if _is_library(module) else Exposure.PRIVATE


def _is_internal(name: str) -> bool:
    return name == "model_config" or (name.startswith("_") and name not in _PROTOCOL)


def _is_library(module: Module) -> bool:
    parts = module.name.split(".")
    if not all(map(str.isidentifier, parts)) or any(map(is_private, parts)):
        return False
    return not (is_aside(module) or parts[-1] in _NOT_IMPORTED or "migrations" in parts[-2:-1])


def is_aside(module: Module) -> bool:
    """Tell whether a module is an example or one of the project's own chores."""
    folder, top = module.path.partition("/")[0], module.name.partition(".")[0]
    return folder in _NOT_LIBRARY and not (
        top == "tools" and module.project.layout.is_package("tools/")
    )


def _module_exposure(module: Module) -> Exposure:
    source = module.source
    if "__main__" in source.text and not module.project.layout.is_package(folder_of(module.path)):
        return Exposure.PRIVATE
    names = exports(module) or own_names(module, source.tree)
    return max((_top_exposure(module, name) for name in names), default=Exposure.PRIVATE)


def _top_exposure(module: Module, name: str) -> Exposure:
    # Working out the whole of `__all__` may take other modules.
    if _spells_in_all(module, name):
        return Exposure.DECLARED
    if (listed := exports(module)) is not None:
        return Exposure.DECLARED if name in listed else Exposure.PRIVATE
    member = member_named(whole(module), name)
    if member is None or member.is_module or _is_internal(name):
        return Exposure.PRIVATE
    if member.module is not module:
        starred = module.is_package and _top_exposure(member.module, name)
        return Exposure.DECLARED if starred else Exposure.PRIVATE
    places = [place for place in member.places if _runs_on_import(module, place)]
    if places and isinstance(places[0].node, ast.alias):
        return Exposure.DECLARED if _is_re_export(module, places[0]) else Exposure.PRIVATE
    offered = any(_is_offered(module, place) for place in places)
    return Exposure.PUBLIC if offered else Exposure.PRIVATE


def _spells_in_all(module: Module, name: str) -> bool:
    lists = (getattr(x.origin, "value", None) for x in module.globals.get("__all__", ()))
    return any(
        getattr(x, "value", None) == name for each in lists for x in getattr(each, "elts", ())
    )


def _runs_on_import(module: Module, place: Binding) -> bool:
    tests = (
        outer.test for outer in module.source.ancestors(place.node) if isinstance(outer, ast.If)
    )
    in_script = any(dotted(getattr(test, "left", test)) == "__name__" for test in tests)
    return not (in_script or is_type_checking_only(module.source, place.node))


def _is_re_export(module: Module, place: Binding) -> bool:
    """A package's import of its own code, unless it is there for the package to use."""
    alias, statement = place.node, place.origin
    if not isinstance(statement, ast.ImportFrom) or not isinstance(alias, ast.alias):
        return False
    if alias.asname == alias.name:
        return True
    if not module.is_package or not isinstance(source_of(module, statement), Module):
        return False
    return not module.source.named([place.name], ast.Name)


def _is_offered(module: Module, place: Binding) -> bool:
    if isinstance(place.node, DEFINITIONS):
        return True
    if place.value is None or isinstance(module.source.parent(place.origin), ast.For | ast.With):
        return False
    maker = qualified_name(module, place.value) if isinstance(place.value, ast.Call) else ""
    return maker not in _INCIDENTAL and not maker.endswith((".get_logger", ".getLogger"))


def _is_registered(access: Access) -> bool:
    found = access.follow()
    if found is None or not isinstance(found.node, FUNCTIONS):
        return False
    module, decorators = found.module, found.node.decorator_list
    methods = (x for x in map(without_call, decorators) if isinstance(x, ast.Attribute))
    return (
        found.name.startswith("pytest_")
        or bool(route_decorators(found.node))
        or any(last_word(without_call(x)) == "hookimpl" for x in decorators)
        or any(qualified_name(module, x) in _REGISTRARS for x in decorators)
        or any(x.attr in _REGISTERING_METHODS for x in methods)
    )


def other_accesses(access: Access) -> Iterator[Access]:
    """Yield the re-exports of the top name, and the nearest public heirs of a private one."""
    pending = [(access.module, top) for top in access.names[:1]]
    seen = set(pending)
    while pending:
        place = pending.pop(0)
        accesses = [Access(home, (name,)) for home, name in (place, *_re_exports(*place))]
        longer = (each._replace(names=each.names + access.names[1:]) for each in accesses)
        yield from (each for each in longer if each != access)
        target = accesses[0].follow()
        hidden = target and target.as_class and not any(map(exposure, accesses))
        for heir in _direct_heirs(target) if target and hidden else ():
            named = heir.module, heir.name
            if heir.scope is heir.module.source.tree and not heir.module.is_test:
                pending += {named} - seen
                seen.add(named)


def _direct_heirs(base: Member) -> Iterator[Member]:
    for heir in heirs_of(base):
        named = heir.as_class.bases if heir.as_class else []
        if any(base.as_class in classes_of(heir.module, node) for node in named):
            yield heir


@memoized
def _re_exports(home: Module, top: str) -> list[tuple[Module, str]]:
    project, target = home.project, Access(home, (top,)).follow()
    listing = set(project.index.files_with(top, "__all__"))
    listing = {
        x for x in listing if re.search(rf"{top}(?:[\"']| as )".encode(), project.index.read(x))
    }
    paths = [x for x in project.index.files_with(top) if x.endswith("__init__.py") or x in listing]
    folders = home.path.split("/")[:-1]
    paths += ["/".join((*folders[:end], "__init__.py")) for end in range(len(folders), 0, -1)]
    found = []
    for module in project.included(dict.fromkeys(paths) if target else ()):
        renamed = (a.asname for a in module.source.nodes(ast.alias) if a.name == top and a.asname)
        for name in (top, *renamed) if module is not home else ():
            if Access(module, (name,)).follow() == target:
                found.append((module, name))
    return found


def is_provider(member: Member) -> bool:
    """Tell whether a function's arguments come from a framework's dependency injection."""
    if not isinstance(member.node, FUNCTIONS):
        return False
    project = member.module.project
    for module in project.included(project.index.matching(member.name, _INJECTED)):
        for call in module.source.nodes(ast.Call):
            given = argument(call, 0, "dependency")
            is_named = given and last_word(given) == member.name
            if given and is_named and (called_name(module, call) or "") in _INJECTORS:
                return resolve(module, given) == (member.module, member.node)
    return False
