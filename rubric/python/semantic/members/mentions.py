"""Whether any code could give some object an attribute of a given name."""

import ast
import re
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.python.semantic.bindings import scope_of
from rubric.python.semantic.library import is_standard_name, library_index
from rubric.python.semantic.project import Module, ModuleIndex, Project
from rubric.python.syntax.nodes import FUNCTIONS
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
    if len(paths) > _MOST_FILES or any(not x or name in supplied_names(x.source) for x in modules):
        return True
    option = name.replace("_", "-")
    compiled = (project.tree.read(x) or b"" for x in project.tree if x.endswith(_COMPILED_SOURCES))
    return index.has_match(option.rpartition("-")[2], f"--{option}") or any(
        name.encode() in text for text in compiled
    )


def is_in_library(index: ModuleIndex, name: str) -> bool:
    return index.has_match(name, NOT_A_READ)


@memoized
def supplied_names(source: Source) -> frozenset[str]:
    """Return the names that a module could make into attributes. Locals and prose cannot."""
    names = {node.name for node in (*source.functions(), *source.nodes(ast.ClassDef))}
    names |= {x.attr for x in source.nodes(ast.Attribute) if isinstance(x.ctx, ast.Store)}
    names |= {x.asname or x.name.rpartition(".")[2] for x in source.nodes(ast.alias)}
    names |= {x.arg or "" for x in source.nodes(ast.keyword)}
    stored = (x for x in source.nodes(ast.Name) if isinstance(x.ctx, ast.Store))
    names |= {x.id for x in stored if not isinstance(scope_of(source, x), FUNCTIONS)}
    for constant in source.nodes(ast.Constant):
        if isinstance(constant.value, str) and not isinstance(source.parent(constant), ast.Expr):
            names.update(re.findall(r"\w+", constant.value))
    return frozenset(names)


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
