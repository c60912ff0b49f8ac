"""The attribute reads and calls that a patch could have broken. Only those are looked into."""

import ast
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rubric.model.context import Context, memoized
from rubric.python.semantic.affected import altered_interfaces, lost_members, users_of
from rubric.python.semantic.bindings import Binding
from rubric.python.semantic.edits import ModuleEdit, affected_lines, is_written, module_edits
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.nodes import last_word

_Node = TypeVar("_Node", ast.Attribute, ast.Call)


@memoized
def suspect_reads(context: Context) -> list[tuple[Module, ast.Attribute]]:
    found = list(_edited(context, ast.Attribute))
    for lost in lost_members(context):
        found += _named(users_of(context, lost), ast.Attribute, {lost.name})
    return [(module, node) for module, node in dict.fromkeys(found) if is_read(module, node)]


def is_read(module: Module, node: ast.Attribute) -> bool:
    """Dunder and mangled names are left alone, since Python itself supplies many of them."""
    updated = isinstance(module.source.parent(node), ast.AugAssign)
    is_special = node.attr.endswith("__") or "__" in node.attr[1:]
    return (updated or isinstance(node.ctx, ast.Load)) and not is_special and not module.is_stub


@memoized
def suspect_calls(context: Context) -> list[tuple[Module, ast.Call]]:
    found = list(_edited(context, ast.Call))
    for altered in altered_interfaces(context):
        names = {altered.name, *(["__init__", "cls"] if altered.name[:1].isupper() else [])}
        found += _named(users_of(context, altered), ast.Call, names)
    return [(module, node) for module, node in dict.fromkeys(found) if not module.is_stub]


def counterparts(
    context: Context, faulty: Sequence[tuple[Module, _Node]], kind: type[_Node]
) -> list[tuple[Module, _Node]]:
    """Return the nodes of the original that could have had the same faults as these."""
    before = project_of(context.before)
    paths = sorted({*context.before.changed, *(module.path for module, _ in faulty)})
    modules = list(filter(None, map(before.module, paths)))
    return list(_named(modules, kind, {last_word(node) for _, node in faulty}))


def _named(
    modules: list[Module], kind: type[_Node], names: set[str]
) -> Iterator[tuple[Module, _Node]]:
    for module in modules:
        yield from ((module, x) for x in module.source.named(names, kind))


def _edited(context: Context, kind: type[_Node]) -> Iterator[tuple[Module, _Node]]:
    for edit in module_edits(context):
        lines, roots = affected_lines(edit.after), _rebound(context, edit)
        for node in edit.after.source.nodes_near(kind, lines=lines, words=roots):
            span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            if not lines.isdisjoint(span) or (roots and not roots.isdisjoint(_inputs(node))):
                yield edit.after, node


@memoized
def _rebound(context: Context, edit: ModuleEdit) -> set[str]:
    """Return the globals that now hold something else."""
    had = edit.before.globals if edit.before else {}
    return {
        name
        for name, places in edit.after.globals.items()
        if name in had and any(_is_edited(edit, x) for x in places)
    }


def _is_edited(edit: ModuleEdit, binding: Binding) -> bool:
    if isinstance(binding.value, ast.Dict):
        return is_written(edit.after, binding.origin)
    return getattr(binding.node, "lineno", 0) in edit.added_lines


def _inputs(node: ast.AST) -> list[str | None]:
    tables = (x.value for x in getattr(node, "keywords", ()) if not x.arg)
    return [_root(x) for x in (node, *tables)]


def _root(node: ast.AST) -> str | None:
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", None)
