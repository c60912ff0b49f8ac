"""Whether any code could give some object an attribute of a given name."""

import ast
import re
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.python.semantic.bindings import scope_of
from rubric.python.semantic.library import is_standard_name, library_index
from rubric.python.semantic.project import Module, ModuleIndex, Project
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS
from rubric.python.syntax.source import Source

# Anything but a read: the word with no dot before it, or among the targets of an assignment.
_ASSIGNED = r"WORD(?:[ \t]*[,)\]][\w.,()\[\]* \t]{0,200})?[ \t]*(?::[^=\n]{1,200})?=(?!=)"
NOT_A_READ = rf"WORD(?!\w)(?<![\w.]WORD)|\.{_ASSIGNED}"
SET_FROM_OUTSIDE = rf"\.(?<![^\w.]self\.){_ASSIGNED}|[\"']WORD[\"']"
_COMPILED_SOURCES = (".pyx", ".pxd", ".c", ".cc", ".cpp", ".rs", ".proto")
_MOST_FILES = 12


@memoized
def is_ever_defined(project: Project, name: str) -> bool:
    """Tell whether the project has a definition, assignment, keyword or string of this name."""
    index = project.index
    if index.files_defining(name) or index.has_match(name, r"self\.WORD = "):
        return True
    paths = index.matching(name, NOT_A_READ)
    modules = map(project.module, paths)
    if len(paths) > _MOST_FILES or any(not x or supplies(x.source, name) for x in modules):
        return True
    option = name.replace("_", "-")
    sources = project.tree.paths.ending_with(*_COMPILED_SOURCES)
    compiled = (project.tree.read(x) or b"" for x in sources)
    return index.has_match(option.rpartition("-")[2], f"--{option}") or any(
        name.encode() in text for text in compiled
    )


def is_in_library(index: ModuleIndex, name: str) -> bool:
    return index.has_match(name, NOT_A_READ)


@memoized
def supplies(source: Source, name: str) -> bool:
    """Tell whether a module could make a name into an attribute. Locals and prose cannot."""
    stores = (x for x in source.named([name], ast.Attribute, ast.Name) if _is_stored(source, x))
    if source.named([name], *DEFINITIONS, ast.keyword) or any(stores):
        return True
    aliases = source.nodes_near(ast.alias, words=[name])
    if any(name == (x.asname or x.name.rpartition(".")[2]) for x in aliases):
        return True
    return any(
        isinstance(x.value, str)
        and name in re.findall(r"\w+", x.value)
        and not isinstance(source.parent(x), ast.Expr)
        for x in source.nodes_near(ast.Constant, words=[name])
    )


def _is_stored(source: Source, node: ast.expr) -> bool:
    is_local = isinstance(node, ast.Name) and isinstance(scope_of(source, node), FUNCTIONS)
    return isinstance(getattr(node, "ctx", None), ast.Store) and not is_local


def libraries_of(module: Module) -> Iterator[ModuleIndex]:
    """Yield the standard library, and the installed packages that a module imports."""
    source, project = module.source, module.project
    names = [alias.name for statement in source.nodes(ast.Import) for alias in statement.names]
    names += [x.module for x in source.nodes(ast.ImportFrom) if x.module and not x.level]
    tops = {name.partition(".")[0] for name in names}
    yield library_index(project.context, "builtins")
    for top in sorted(tops):
        if not is_standard_name(top) and not project.imported_by(module, top):
            yield library_index(project.context, top)


@memoized
def outside_stores(source: Source) -> dict[str, list[ast.expr]]:
    """Map each attribute that is set on something other than `self` to the objects that get it."""
    found: dict[str, list[ast.expr]] = {}
    for node in source.nodes(ast.Attribute, ast.Call, ast.Subscript):
        match node:
            case ast.Attribute(owner, name, ast.Store()):
                method = source.enclosing_function(node)
                in_method = method and source.enclosing_class(method)
                is_own = in_method and isinstance(owner, ast.Name) and owner.id == "self"
                if not is_own and not isinstance(source.parent(node), ast.AugAssign):
                    found.setdefault(name, []).append(owner)
            case ast.Call(func, [owner, ast.Constant(str(name)), *_]):
                setter = getattr(func, "id", None) or getattr(func, "attr", None)
                if setter in ("setattr", "__setattr__", "object"):
                    found.setdefault(name, []).append(owner)
            case ast.Subscript(
                ast.Attribute(owner, "__dict__"), ast.Constant(str(name)), ast.Store()
            ):
                found.setdefault(name, []).append(owner)
    return found
