"""The reads of variables that a patch can have affected, and those of them that nothing binds."""

import ast
import builtins
from collections.abc import Iterator
from fnmatch import fnmatchcase

from rubric.model.context import memoized
from rubric.python.semantic.bindings import lookup, owner_of
from rubric.python.semantic.edits import (
    affected_lines,
    changed_words,
    nodes_near_edits,
    rebound_names,
)
from rubric.python.semantic.flow.reaching import is_unbound
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.modules.contents import written_names
from rubric.python.semantic.modules.finder import as_importable
from rubric.python.semantic.modules.importable import MODULE_ATTRIBUTES
from rubric.python.semantic.modules.in_tree import is_added_from_outside
from rubric.python.semantic.project import Module, Project
from rubric.python.syntax.nodes import FUNCTIONS

BUILTINS = frozenset(
    {
        *(name for name in vars(builtins) if name[:1] != "_" or name[:2] == "__"),
        # From `site`, from Windows, and from newer Pythons.
        *("exit", "quit", "help", "copyright", "credits", "license", "WindowsError"),
        *("PythonFinalizationError", "ImportCycleError", "frozendict", "sentinel"),
    }
)
_IN_CLASSES = ("__class__", "__module__", "__qualname__", "__firstlineno__")
# What a tool puts in the namespace of the files that it runs, by their names.
_PROVIDED = {
    "conf.py": ("tags",),
    "*_config.py": ("c", "get_config", "load_subconfig"),
    "*": ("get_ipython", "__IPYTHON__"),
    "*.ipynb": ("display", "In", "Out", "_", "__", "___", "spark", "sc", "dbutils", "displayHTML"),
}
_INSTALLS_GETTEXT = r"(?:gettext|[Tt]ranslation\w*(?:\(.*\))?|lang\w*)\.install\("


@memoized
def affected_reads(module: Module) -> list[ast.Name]:
    source, context, lines = module.source, module.project.context, affected_lines(module)
    touched, rebound = changed_words(context), rebound_names(module)

    def is_affected(node: ast.Name) -> bool:
        is_shared = touched.wholesale or node.id in rebound or not source.enclosing_function(node)
        # Most edits spell a receiver, which no other method can see.
        return node.id in touched and node.id not in ("self", "cls") and is_shared

    reads = (
        node for node in nodes_near_edits(module, ast.Name) if not isinstance(node.ctx, ast.Store)
    )
    return [node for node in reads if node.lineno in lines or is_affected(node)]


def unbound_reads(module: Module) -> Iterator[ast.Name]:
    """Yield the reads of a function's or the module's own variables that no value can reach.

    Those in annotations are included, whether or not Python evaluates them.
    """
    source = module.source
    lines = affected_lines(module)
    updated = (
        x.target for x in source.nodes_on(lines, ast.AugAssign) if isinstance(x.target, ast.Name)
    )
    # Nothing outside a function decides when its own variables get their values.
    reads = (
        x for x in affected_reads(module) if x.lineno in lines or not source.enclosing_function(x)
    )
    for node in (*reads, *(x for x in updated if x.lineno in lines)):
        is_local = not isinstance(owner_of(source, node.id, node), ast.ClassDef)
        if is_local and lookup(source, node.id, node) and is_unbound(module, node):
            yield node


def undefined_reads(module: Module) -> Iterator[ast.Name]:
    """Yield the reads of names that no scope binds, and that nothing else is known to provide."""
    touched, lines = changed_words(module.project.context), affected_lines(module)
    for node in affected_reads(module):
        name = node.id
        is_intact = node.lineno not in lines and not touched.reach(module, name)
        if is_intact or name in BUILTINS or lookup(module.source, name, node):
            continue
        if _is_class_magic(module, node) or is_guarded(module, node, NameError, name):
            continue
        if not is_provided(module, name):
            yield node


@memoized
def is_provided(module: Module, name: str) -> bool:
    """Tell whether a global may get its value without a statement that binds it."""
    if name in BUILTINS or name in MODULE_ATTRIBUTES:
        return True
    file = module.path.rpartition("/")[2]
    if any(name in names and fnmatchcase(file, glob) for glob, names in _PROVIDED.items()):
        return True
    importable = as_importable(module)
    if importable.is_starred(name, {importable.location}):
        return True
    if (written := written_names(module.source)) is None or name in written:
        return True
    # Importing a submodule binds its name in the package.
    if module.is_package and module.project.imported_by(module, name, 1):
        return True
    return _is_made_builtin(module.project, name) or is_added_from_outside(
        module.project, module.name, name
    )


@memoized
def _is_made_builtin(project: Project, name: str) -> bool:
    if name.endswith(("_", "gettext")) and project.index.has_match("install", _INSTALLS_GETTEXT):
        return True

    assigns = r"builtins?(?:__)?(?:\.WORD|(?:\.__dict__)?\[[\"']WORD[\"']\])\s*=[^=]"
    sets = r"setattr\(\s*(?:__)?builtins?(?:__)?,\s*[\"']WORD[\"']"
    return project.index.has_match(name, f"{assigns}|{sets}")


def _is_class_magic(module: Module, node: ast.Name) -> bool:
    if (owner := module.source.enclosing_class(node)) is None:
        return False
    mangled = f"_{owner.name.lstrip('_')}{node.id}"
    if node.id in _IN_CLASSES or (node.id[:2] == "__" and lookup(module.source, mangled, node)):
        return True
    # A metaclass can fill the namespace in which a class body runs.
    in_body = not any(isinstance(outer, FUNCTIONS) for outer in module.source.ancestors(node))
    return in_body and "__prepare__" in module.source.text
