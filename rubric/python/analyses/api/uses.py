"""Where a project uses one of its own names."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.model.patterns import regex
from rubric.python.analyses.api.members import (
    Member,
    heirs_of,
    may_serve,
    member_at,
    member_named,
    whole,
)
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.calls import project_receivers, resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.library import library_module
from rubric.python.semantic.members.mentions import supplies
from rubric.python.semantic.modules.statements import IMPORTED
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.resolution import called_name, external_name, source_of, star_sources
from rubric.python.semantic.search import FEW_FILES, modules_with, references
from rubric.python.semantic.types import Super
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import last_word

_DJANGO_SETTINGS = "django.conf.settings"
# The first words of Django's own settings, for when it is not installed.
_DJANGO_GROUP = regex(
    r"(?:ADMINS|ALLOWED|APPEND|AUTH|AUTHENTICATION|CACHES?|CSRF|DATA|DATABASES?|DATE|DATETIME|DEBUG"
    r"|DECIMAL|DEFAULT|EMAIL|FILE|FIRST|FIXTURE|FORCE|FORM|INSTALLED|INTERNAL|LANGUAGES?|LOCALE"
    r"|LOGGING|LOGIN|LOGOUT|MANAGERS|MEDIA|MESSAGE|MIDDLEWARE|MIGRATION|NUMBER|PASSWORD|PREPEND"
    r"|SECRET|SECURE|SERVER|SESSION|SHORT|SIGNING|STATIC|STATICFILES|STORAGES|TEMPLATES|TEST"
    r"|THOUSAND|TIME|USE|WSGI|X)(?:_|$)"
)

Sureness = Literal["certain", "likely", "possible"]


class Use(NamedTuple):
    module: Module
    node: ast.AST
    """The name, attribute or import."""
    sureness: Sureness = "certain"
    """A use on a receiver of unknown class is possible, until `sureness_of` has looked into it."""


def imports_of_module(project: Project, gone: Module) -> Iterator[Use]:
    """Yield the imports that would have found a module of the original."""
    last, original = gone.name.rpartition(".")[2], gone.project
    for module in modules_with(project, last, IMPORTED):
        for alias in module.source.nodes(ast.alias):
            statement = module.source.parent(alias)
            home, level = getattr(statement, "module", "") or "", getattr(statement, "level", 0)
            for name in home, f"{home}.{alias.name}".lstrip("."):
                if (name or level) and original.imported_by(module, name, level) == gone.path:
                    if project is not original and project.imported_by(module, name, level):
                        continue
                    if name != home and _package_binds(module, statement, alias.name):
                        continue
                    yield Use(module, alias if name != home else statement or alias)


def _package_binds(module: Module, statement: ast.AST | None, name: str) -> bool:
    """`from package import name` looks for a submodule only if the package has no such name."""
    package = source_of(module, statement) if isinstance(statement, ast.ImportFrom) else None
    bound = member_named(whole(package), name) if isinstance(package, Module) else None
    return bound is not None and all(place.origin is not statement for place in bound.places)


def uses_of_missing(home: Module, name: str, *, was_import: bool) -> Iterator[Use]:
    """Yield the places that take a name from a module."""
    last = re.escape(home.name.rpartition(".")[2])
    listed = rf"\s+import\s+(\*|(\([^)]{{0,4000}}?|.{{0,400}}?)\b{name}\b)"
    sign = rf"{last}(\.{name}\b|\s+as\s|{listed})" + (rf"|\.{listed}" if home.is_package else "")
    project = home.project
    signed = project.included(project.index.matching(name, sign))
    for module in signed if was_import else modules_with(project, name, sign):
        source = module.source
        for statement in source.nodes(ast.ImportFrom):
            for alias in statement.names:
                if alias.name == name and source_of(module, statement) is home:
                    yield Use(module, alias)
        for node in source.nodes(ast.Attribute):
            if node.attr == name and resolve(module, node.value) == (home, home.source.tree):
                yield Use(module, node)
        for call in source.nodes(ast.Call) if module.is_test else ():
            if _patched_path(call) == f"{home.name}.{name}":
                yield Use(module, call.args[0])
        for bare in (
            source.nodes(ast.Name) if module is home or home in star_sources(module) else ()
        ):
            if bare.id == name and not lookup(source, name, bare) and not resolve(module, bare):
                yield Use(module, bare)


def uses_of_setting(home: Module, name: str) -> Iterator[Use]:
    """Yield the reads of `django.conf.settings` that only a name of this module answered."""
    project = home.project
    if not name.isupper() or "settings" not in home.name.split(".") or _is_djangos(project, name):
        return
    modules = list(project.mentioning(name))
    if not any(supplies(module.source, name) for module in modules):
        for module in modules:
            for node in module.source.named([name], ast.Attribute):
                if external_name(module, node.value) == _DJANGO_SETTINGS:
                    yield Use(module, node)


def _is_djangos(project: Project, name: str) -> bool:
    """Django has a default for each setting of its own."""
    defaults = library_module(project.context, "django.conf.global_settings")
    return name in defaults.globals if defaults else bool(_DJANGO_GROUP.match(name))


def _patched_path(call: ast.Call) -> object:
    """Return the dotted name that a test replaces, if the test fails without it."""
    lenient = any(keyword.arg in ("create", "raising") for keyword in call.keywords)
    replaces = last_word(call) in ("patch", "setattr") and call.args and not lenient
    return getattr(call.args[0], "value", None) if replaces else None


def uses_of_definition(target: Member) -> Iterator[Use]:
    return (Use(*place) for place in references(target.module, target.name, target.places))


def uses_of_member(owner: Member, name: str) -> Iterator[Use]:
    """Yield the places that ask a class, or an heir that adds nothing, for an attribute."""
    project = owner.module.project
    index = project.index
    paths = index.matching(name, r"\.WORD\b")
    if len(paths) > FEW_FILES:
        family = {x for kind in (owner, *heirs_of(owner)) for x in index.files_with(kind.name)}
        paths = [path for path in paths if path in family]
    for module in project.included(paths):
        for node in module.source.named([name], ast.Attribute):
            if classes := looked_up_on(module, node):
                if all(_gets_from(cls, owner, name) for cls in classes):
                    yield Use(module, node)
            elif _is_opaque(module, node.value):
                yield Use(module, node, "possible")


def _gets_from(cls: Class, owner: Member, name: str) -> bool:
    heir, expected = member_at(*cls), member_named(owner, name)
    if heir is None or owner.as_class not in cls.mro or member_named(heir, name) != expected:
        return False
    return bool(expected) or not may_serve(heir, name)


def looked_up_on(module: Module, node: ast.Attribute) -> list[Class]:
    """For `super()`, that is the only base. With several, it depends on the instance."""
    found = project_receivers(module, node)
    supers = (x.cls for x in found if isinstance(x, Super) and len(x.cls.bases) == 1)
    plain = [x.cls for x in found if not isinstance(x, Super)]
    return [*plain, *(base for cls in supers for base in cls.project_mro[1:2])]


def _is_opaque(module: Module, node: ast.expr) -> bool:
    """Tell whether a value could be of any class, as a parameter with no annotation could."""
    return all(
        not isinstance(resolve(home, origin), str)
        and not called_name(home, origin)
        and last_word(getattr(origin, "annotation", None) or ast.Name("Any")) in ("Any", "object")
        and not isinstance(origin, ast.Module)
        for home, origin in origins(module, node)
    )
