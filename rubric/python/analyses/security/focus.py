"""Where to look: the code that the patch edits, and the code that the task asks to fix."""

import ast
from enum import IntEnum
from typing import TypeVar

from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.security.naming import names_in
from rubric.python.semantic.bindings import bindings
from rubric.python.semantic.edits import diff_lines, file_change
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Module, changed_modules, module_pairs, project_of
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, Function, lines_of
from rubric.task import Demand, Threat, task_of

Region = tuple[str, str]
"""A file's path after the patch, and the dotted name of a function in it."""

_TESTING = frozenset(("test", "testing"))
_Node = TypeVar("_Node", bound=ast.expr)


class Asked(IntEnum):
    NO = 0
    IMPLIED = 1
    """The task names no function, or no kind of weakness, and is taken to mean this one."""
    NAMED = 2


@memoized
def examined_modules(side: Side) -> list[Module]:
    """Return the product's modules that are changed, use a changed constant, or need a fix."""
    project, task = project_of(side), side.context.task
    modules = list(project.changed)
    modules += [x for name in edited_constants(side.context) for x in project.mentioning(name)]
    if task_of(side.context).security.demands:
        modules += filter(None, map(project.module, task.files))
        for name in (symbol.rpartition(".")[2] for symbol in task.symbols):
            found = project.mentioning(name)
            modules += [module for module in found if name in _defined_names(module)]
    return [
        module for module in dict.fromkeys(modules) if not (serves_tests(module) or module.is_stub)
    ]


def serves_tests(module: Module) -> bool:
    """Tests, and the tools that a library ships for its users' tests, never face an attacker.

    Such tools sit right in the library's package, or are built on a test framework.
    """
    folders = module.name.split(".")
    if module.is_test or _TESTING.isdisjoint(folders):
        return module.is_test
    is_framework = uses_library(module.source, "pytest", "unittest")
    return is_framework or not _TESTING.isdisjoint(folders[:2])


@memoized
def _defined_names(module: Module) -> frozenset[str]:
    source = module.source
    definitions = (node.name for node in (*source.functions(), *source.nodes(ast.ClassDef)))
    return frozenset((*definitions, *filter(str.isupper, bindings(source, source.tree))))


def path_after(module: Module) -> str:
    return file.path if (file := file_change(module)) else module.path


def is_changed(module: Module) -> bool:
    return module.path in module.project.side.changed


def place_of(module: Module, node: ast.AST) -> Region:
    return path_after(module), module.source.definition_name(node)


@memoized
def edited_places(context: Context) -> frozenset[Region]:
    """Return the functions with a line added or removed. Both sides get the same answer."""
    return frozenset(
        place_of(module, function)
        for side in (context.before, context.after)
        for module in changed_modules(side)
        for function in module.source.functions_on(diff_lines(module))
    )


@memoized
def is_edited(module: Module, node: ast.AST) -> bool:
    return is_changed(module) and place_of(module, node) in edited_places(module.project.context)


def may_differ(module: Module, node: ast.AST) -> bool:
    """Tell whether the patch or the task can bear on a node. Both sides get the same answer."""
    context = module.project.context
    if task_of(context).security.demands or is_edited(module, node):
        return True
    if isinstance(node, FUNCTIONS):
        return _rests_on_edits(module, node)
    if is_changed(module) and not module.source.enclosing_function(node):
        return True
    names = names_in(node) if isinstance(node, ast.expr) else ()
    return not _rebound(context).keys().isdisjoint(names)


def nodes_that_may_differ(module: Module, *kinds: type[_Node]) -> list[_Node]:
    """Return the nodes of these types for which `may_differ` holds."""
    source, context = module.source, module.project.context
    if task_of(context).security.demands:
        return source.nodes(*kinds)
    lines = set(diff_lines(module)).union(*map(lines_of, edited_functions(module)))
    near = source.nodes_near(*kinds, lines=lines, words=_rebound(context))
    return [node for node in near if may_differ(module, node)]


@memoized
def edited_functions(module: Module) -> list[Function]:
    places = edited_places(module.project.context) if is_changed(module) else ()
    names = (name.rpartition(".")[2] for path, name in places if path == path_after(module))
    return [x for x in module.source.functions_named(*names) if is_edited(module, x)]


def _rests_on_edits(module: Module, function: Function) -> bool:
    """Tell whether an unedited function names what is edited, or its object is built anew."""
    if not is_changed(module) or module.source.enclosing_function(function):
        return False
    context = module.project.context
    path, name = place_of(module, function)
    if (path, f"{name.rpartition('.')[0]}.__init__") in edited_places(context):
        return True
    return not _edited_names(context).isdisjoint(module.source.words_in(function))


@memoized
def _edited_names(context: Context) -> set[str]:
    return {*_rebound(context), *(name.rpartition(".")[2] for _, name in edited_places(context))}


@memoized
def edited_constants(context: Context) -> list[str]:
    return [name for name, is_constant in _rebound(context).items() if is_constant]


@memoized
def _rebound(context: Context) -> dict[str, bool]:
    """Map the globals and imports that now mean something else to "is a constant".

    The users of a name that is new, or gone, are edited themselves.
    """
    found = {}
    for old, new in module_pairs(context):
        if old is None or new is None or new.is_test:
            continue
        before = _meanings(old)
        for (owner, name), (meaning, is_import) in _meanings(new).items():
            if before.get((owner, name), (meaning,))[0] != meaning:
                found[name] = not is_import and (not owner or name.isupper())
    return found


def _meanings(module: Module) -> dict[tuple[str, str], tuple[str, bool]]:
    source, found = module.source, {}
    for scope in (source.tree, *source.nodes(ast.ClassDef)):
        for name, (*_, last) in bindings(source, scope).items():
            key = getattr(scope, "name", ""), name
            if isinstance(last.node, ast.alias):
                found[key] = f"{getattr(last.origin, 'module', '')}.{last.node.name}", True
            elif last.value and not name.startswith("__"):
                lines = source.lines[last.value.lineno - 1 : last.value.end_lineno]
                found[key] = "".join("".join(lines).split()), False
    return found


def asked_about(module: Module, node: ast.AST, topic: Threat, name: str = "") -> Asked:
    """Tell whether the task asks to fix a weakness here. `name` is the variable that has it."""
    demands = task_of(module.project.context).security.demands
    specific = (_covers(x, module, node, name) for x in demands if x.topic == topic)
    general = (_covers(x, module, node, name) for x in demands if x.topic == "other")
    return max((*specific, *(min(x, Asked.IMPLIED) for x in general)), default=Asked.NO)


def _covers(demand: Demand, module: Module, node: ast.AST, name: str) -> Asked:
    context = module.project.context
    around = (x for x in (node, *module.source.ancestors(node)) if isinstance(x, DEFINITIONS))
    own = {name, *(definition.name for definition in around)}
    if targets := _targets(context, demand):
        return Asked.NO if own.isdisjoint(targets) else Asked.NAMED
    if not own.isdisjoint(task_of(context).security.spared - demand.words):
        return Asked.NO
    path, definition = place_of(module, node)
    if path in context.task.files:
        return Asked.IMPLIED
    # With nothing named, the patch shows what its author took the task to mean.
    edited = {place for place in edited_places(context) if place in _old_places(context)}
    if definition and edited:
        return Asked.IMPLIED if (path, definition) in edited else Asked.NO
    is_old = not definition or (path, definition) in _old_places(context)
    return Asked.IMPLIED if is_old and is_changed(module) else Asked.NO


@memoized
def _old_places(context: Context) -> frozenset[Region]:
    return frozenset(
        place_of(module, function)
        for module in changed_modules(context.before)
        for function in module.source.functions()
    )


@memoized
def _targets(context: Context, demand: Demand) -> frozenset[str]:
    """Return the definitions that a demand names, or failing that, that its task names."""
    modules = examined_modules(context.before)
    defined = frozenset().union(*map(_defined_names, modules))
    if demand.topic not in ("credential", "tls"):
        defined = frozenset(name for name in defined if not name.isupper())
    symbols = {symbol.rpartition(".")[2] for symbol in context.task.symbols}
    elsewhere = task_of(context).words - task_of(context).security.spared
    named = defined & demand.words & symbols or defined & demand.words
    named = named or defined & elsewhere & symbols
    classes = {node.name for module in modules for node in module.source.nodes(ast.ClassDef)}
    # `Store.load` names the method, and not the rest of its class.
    return named - classes or named
