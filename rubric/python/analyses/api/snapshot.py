"""Describes every public name of a project."""

from collections.abc import Iterator, Sequence

from rubric.change.roles import is_test_path
from rubric.facts.symbols import Snapshot, Symbol
from rubric.model.errors import RubricError
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.exposure import Access, Exposure, exposure
from rubric.python.analyses.api.members import Member, names_in, whole
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.resolution import exports
from rubric.python.syntax.parsing import Unparsed

_DEEPEST = 4


def take(project: Project, packages: Sequence[str] = ()) -> Snapshot:
    """Describe every public name, or those in the given packages."""
    found: dict[str, Symbol] = {}
    for module in _modules(project, packages):
        if exposure(Access(module, ())):
            found[module.name] = Symbol("module")
        for access, member in _accesses(Access(module, ()), whole(module)):
            symbol = describe(member)
            if len(access.names) == 1 and access.names[0] in (exports(module) or ()):
                symbol = symbol._replace(traits=tuple(sorted((*symbol.traits, "exported"))))
            found[f"{module.name}:{'.'.join(access.names)}"] = symbol
    return dict(sorted(found.items()))


def _within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")


def _modules(project: Project, packages: Sequence[str]) -> Iterator[Module]:
    for path in project.layout.python_paths:
        name = project.layout.module_name(path)
        wanted = not packages or any(_within(name, package) for package in packages)
        skipped = is_test_path(path) or project.context.is_excluded(path)
        if not wanted or skipped or project.layout.find(name) != path:
            continue
        if module := project.module(path):
            yield module
        elif isinstance(failure := project.parsed(path), Unparsed):
            raise RubricError(f"cannot read the API of {path}: {failure.reason}")


def _accesses(access: Access, owner: Member) -> Iterator[tuple[Access, Member]]:
    for name in names_in(owner) if len(access.names) < _DEEPEST else ():
        inner = access._replace(names=(*access.names, name))
        member = inner.follow() if exposure(inner) else None
        if member and not member.is_module:
            yield inner, member
            # A class that is public where it is defined has its members listed there.
            home = Access(member.module, (member.name,))
            listed_there = home != inner and exposure(home) > Exposure.PRIVATE
            if member.as_class and not listed_there:
                yield from _accesses(inner, member)
