"""How far a library has told its users to rely on a name that they could import."""

import ast
import re
from collections.abc import Collection

from rubric.change.manual import pages
from rubric.model.context import memoized
from rubric.python.analyses.api.breaks import ApiComparison, Break
from rubric.python.analyses.api.exposure import Access, Exposure, exposure
from rubric.python.analyses.api.members import names_in, whole
from rubric.python.semantic.project import Module
from rubric.python.semantic.project_type import is_shipped, project_folder
from rubric.task import Publicity


def publicity(broken: Break) -> Publicity:
    return max(map(_publicity, broken.comparisons))


def _publicity(found: ApiComparison) -> Publicity:
    access = found.access
    module, level = access.module, exposure(access)
    context = module.project.context
    if not level:
        return Publicity.INNER
    is_declared = level == Exposure.DECLARED
    if context.settings.public or context.change.single_file:
        return Publicity.PROMISED if is_declared else Publicity.INNER
    if not is_shipped(module):
        return Publicity.INNER
    top = _top_package(module)
    if is_declared and (module is top or _is_documented(access)):
        # What a method assigns to `self` is often state that only happens to have no underscore.
        is_incidental = isinstance(found.old.node, ast.Attribute) or _is_left_out(access)
        return Publicity.OFFERED if is_incidental else Publicity.PROMISED
    if not (top and _declares_names(top)):
        return Publicity.PRESUMED
    is_shown = _is_documented(access) and not _is_left_out(access)
    return Publicity.OFFERED if is_declared or is_shown else Publicity.INNER


def _top_package(module: Module) -> Module | None:
    parts, project = module.name.split("."), module.project
    names = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
    paths = (project.layout.find(name, module.path) or "/" for name in names)
    return next((project.module(path) for path in paths if not path.endswith("/")), None)


@memoized
def _declares_names(package: Module) -> bool:
    names = (name for name in names_in(whole(package)) if not name.startswith("_"))
    return any(exposure(Access(package, (name,))) == Exposure.DECLARED for name in names)


def _is_left_out(access: Access) -> bool:
    """Tell whether pages written by hand present a class, and never have this member of it."""
    if len(access.names) < 2:
        return False
    text = "\n".join(pages_of(access.module))
    home, owner, member = map(re.escape, (access.module.name, *access.names[-2:]))
    directive = rf"(?m)(?::::|auto(?:module|class)\W+) *(?:[\w.]*\b{owner}|{home})\s*$"
    is_generated = re.search(directive, text)
    return not (is_generated or re.search(rf"\b{member}\b", text)) and access.names[-2] in text


def pages_of(module: Module) -> Collection[str]:
    return pages(module.project.side, project_folder(module.project, module.path)).values()


def _is_documented(access: Access) -> bool:
    """Tell whether a page has the name beside its module's, or has the whole module's reference."""
    module = access.module
    home, top = re.escape(module.name), re.escape("".join(access.names[:1]))
    reference = re.compile(rf"(?m)(?::::|automodule(?:::|}})) +{home}\s*$")
    named = re.compile(rf"\b{home}\b(?!\.py)" if not top else rf"\b{top}\b")
    return any(
        reference.search(text) or named.search(text)
        for text in pages_of(module)
        if module.name in text
    )
