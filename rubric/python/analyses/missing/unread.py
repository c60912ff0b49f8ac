"""Finds where a patch uses a package whose code cannot be read, so that none passes in silence."""

import ast
import re
from collections.abc import Iterator, Sequence

from rubric.environments.environment import environment_of
from rubric.model.patterns import regex
from rubric.python.semantic.modules.finder import find_outside, find_top
from rubric.python.semantic.modules.importable import Either, FileModule, Importable
from rubric.python.semantic.modules.providers import absent_provider, may_come_from_elsewhere
from rubric.python.semantic.modules.standard import standard_module
from rubric.python.semantic.modules.statements import ImportedName, imports_of
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import own_name
from rubric.python.syntax.source import Source

_STORED_ATTRIBUTE = regex(r"\.(\w++) *[:=]")
_HOLDERS = (ast.stmt, ast.arg, ast.withitem, ast.NamedExpr)


def unread_modules(module: Module) -> Iterator[tuple[str, str]]:
    """Yield each such module that the added lines use, and why it cannot be read."""
    context = module.project.context
    added = context.change.by_path[module.path].added_lines
    imports = [x for x in imports_of(module) if not x.level] if added else []
    bound = [getattr(x.node, "asname", None) or x.name or x.top for x in imports]
    used = {"*", *_names_in_use(module.source, set(bound), added)}
    for item, name in zip(imports, bound, strict=True):
        is_new = name in used or getattr(item.node, "lineno", 0) in added
        if is_new and not standard_module(context, item.top):
            yield from _unread(module, item)


def _unread(module: Module, item: ImportedName) -> Iterator[tuple[str, str]]:
    name, *rest = item.module.split(".")
    found = find_top(module, name)
    while found and not _is_opaque(found) and rest:
        name = f"{name}.{rest[0]}"
        owner, found = found, found.submodule(rest.pop(0))
        # Only a namespace can be added to. Any other package is known not to have it.
        if found is None and not (owner.is_namespace and may_come_from_elsewhere(module, item.top)):
            return
    if found is None:
        yield name, _absence(module, item.top, name)
    elif _is_opaque(found):
        yield name, _opacity(module, item.top, name)
    elif item.name and not item.name.endswith("__") and isinstance(found, FileModule):
        inner = found.below(item.name)
        if inner and _is_opaque(inner) and not found.binds(item.name):
            yield inner.name, _opacity(module, item.top, inner.name)


def _is_opaque(found: Importable) -> bool:
    choices = found.choices if isinstance(found, Either) else [found]
    return any(type(choice) is Importable for choice in choices)


def _opacity(module: Module, top: str, name: str) -> str:
    if find_outside(module.project.context, top):
        return f"{name} is compiled, or made as it loads"
    if name == top and may_come_from_elsewhere(module, top):
        return _absence(module, top, name)
    return f"{name} has no source on the project's known import paths"


def _absence(module: Module, top: str, name: str) -> str:
    declared = absent_provider(module, top) if name == top else None
    wanted = declared.name if declared else name
    if environment_of(module.project.context):
        return f"{wanted} is not installed"
    return f"no Python environment with {wanted} was found"


def _names_in_use(source: Source, names: set[str], added: frozenset[int]) -> Iterator[str]:
    """Yield those that are on an added line, or that make a value whose attribute is read there."""
    reads = (x for x in source.nodes_on(added, ast.Attribute) if x.end_lineno in added)
    receivers = {_last_name(x.value) for x in reads} - {""}
    edited = {None, *source.functions_on(added)}
    stored = sorted(receivers.intersection(_STORED_ATTRIBUTE.findall(source.text)))
    storing = re.compile(rf"\.(?:{'|'.join(stored)}) *[:=]") if stored else None

    def is_read(target: ast.AST) -> bool:
        # Another function's variable is not the one that is read. Its parameter may be stored.
        function = source.enclosing_function(target)
        if function and isinstance(target, ast.arg):
            function = source.enclosing_function(function)
        is_in_sight = isinstance(target, ast.Attribute) or function in edited
        return is_in_sight and _last_name(target) in receivers

    for use in source.nodes_near(ast.Name, lines=added, sign=storing):
        if use.id in names and (use.lineno in added or any(map(is_read, _made_with(source, use)))):
            yield use.id


def _made_with(source: Source, use: ast.Name) -> Sequence[ast.AST]:
    """Return the variables or attributes that get their value, or their type, from this name."""
    match holder := next(x for x in source.ancestors(use) if isinstance(x, _HOLDERS)):
        case ast.Assign(targets):
            return targets
        case ast.AnnAssign(target) | ast.NamedExpr(target) | ast.For(target):
            return [target]
        case ast.withitem(optional_vars=ast.expr() as variable):
            return [variable]
    return [holder] if isinstance(holder, ast.arg | ast.ClassDef) else []


def _last_name(node: ast.AST) -> str:
    return "" if isinstance(node, ast.Call) else own_name(node)
