"""Whether an object of unknown class, asked for a member, must be of a given class."""

import ast
import re
from typing import cast

from rubric.model.context import memoized
from rubric.python.analyses.api.members import Member, is_private
from rubric.python.analyses.api.uses import Sureness, Use
from rubric.python.semantic.classes import Class
from rubric.python.semantic.library import is_standard_name, library_module
from rubric.python.semantic.members.mentions import is_in_library, libraries_of, outside_stores
from rubric.python.semantic.modules.statements import libraries
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import last_word

_BUILTIN_TYPES = (str, bytes, list, dict, set, int, float, type, Exception)
_MOST_FILES = 40


def sureness_of(use: Use, owner: Member) -> Sureness:
    """It must be if nothing else, in the project or in a library at hand, has such a member."""
    module, node = use.module, cast(ast.Attribute, use.node)
    name = node.attr
    if any(hasattr(kind, name) for kind in _BUILTIN_TYPES):
        return "possible"
    if _has_rival(module.project, owner, name):
        return "possible"
    # No library's object is asked for a private name of this project's.
    if is_private(name):
        return "certain"
    is_compound = len(_words(name)) > 1
    spoken, own = _words(last_word(node.value)), _words(owner.name)
    is_namesake = spoken[-1:] == own[-1:]
    # A `job_manager` may be a `Manager`, but hardly a `FileManager`.
    if is_namesake and len(spoken) > 1 and len(own) > 1 and set(spoken[:-1]).isdisjoint(own):
        return "possible"
    if is_namesake and is_compound:
        return "certain"
    if any(is_in_library(index, name) for index in libraries_of(module)):
        return "likely" if is_namesake else "possible"
    if _imports_are_readable(module):
        return "certain"
    return "likely" if is_namesake or is_compound else "possible"


@memoized
def _has_rival(project: Project, owner: Member, name: str) -> bool:
    """A test's stand-in is no rival: product code is not written for it."""
    paths = project.index.files_with(name)
    option = name.replace("_", "-")
    if len(paths) > _MOST_FILES or project.index.has_match(option.split("-")[-1], f"--{option}\\b"):
        return True
    for module in (x for x in project.index.modules(paths) if not x.is_test):
        source = module.source
        classes = (Class(module, node) for node in source.nodes(ast.ClassDef))
        given = source.named([name], ast.keyword)
        if (
            any(cls.sets(name) and cls != owner.as_class for cls in classes)
            or name in module.globals
            or name in outside_stores(source)
            or any(called_name(module, source.parent(x) or x) for x in given)
        ):
            return True
    return False


def _imports_are_readable(module: Module) -> bool:
    project = module.project
    return all(
        is_standard_name(top)
        or project.imported_by(module, top)
        or library_module(project.context, top)
        for top in libraries(module.source)
    )


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+", name)]
