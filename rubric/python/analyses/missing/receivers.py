"""Names the receiver of an attribute: by rubric's own inference, else by mypy, else by astroid."""

import ast
from collections.abc import Sequence

from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.missing.suspects import suspect_calls, suspect_reads
from rubric.python.semantic.affected import lost_members
from rubric.python.semantic.inference import has_doubted_declaration, is_remade_field, type_of
from rubric.python.semantic.narrowing import is_probed
from rubric.python.semantic.project import Module, project_of
from rubric.python.semantic.resolution import definitions
from rubric.python.semantic.types import Types
from rubric.python.tools.astroid_types import Read, traced_receivers
from rubric.python.tools.typecheck import type_check


@memoized
def modified_receivers(context: Context) -> dict[Read, Types]:
    """Return the receivers of the suspect reads and calls. Each tool is asked once, for all."""
    called = ((module, call.func) for module, call in suspect_calls(context))
    methods = [(module, node) for module, node in called if isinstance(node, ast.Attribute)]
    return receivers(context.after, [*suspect_reads(context), *methods])


def receivers(side: Side, reads: Sequence[Read]) -> dict[Read, Types]:
    """A read straight from a library's module is left out, so that the module need not be read."""
    wanted = (read for read in reads if not _is_from_library(*read))
    found = {(module, node): type_of(module, node.value) for module, node in wanted}
    # The tools are dear, and do not look at the original here. So they speak only of new faults.
    unknown = [
        (module, node)
        for (module, node), kinds in found.items()
        if None in kinds and not side.is_original and _is_new(side.context, module, node)
        if not (is_probed(module, node.value) or is_remade_field(module, node.value))
        if not has_doubted_declaration(module, node.value)
    ]
    for read in unknown:
        if all(kinds := type_check(side.context).receiver(*read)):
            found[read] = tuple(dict.fromkeys((*filter(None, found[read]), *kinds)))
    traced = traced_receivers(side, [read for read in unknown if None in found[read]])
    return found | {read: kinds for read, kinds in traced.items() if kinds and all(kinds)}


def _is_from_library(module: Module, node: ast.Attribute) -> bool:
    return any(isinstance(x, str) and "." not in x for x in definitions(module, node.value))


def _is_new(context: Context, module: Module, node: ast.Attribute) -> bool:
    """Tell whether the patch wrote this read, or took away what defined its name."""
    file = context.change.by_path.get(module.path)
    call = module.source.parent(node)
    whole = call if isinstance(call, ast.Call) and call.func is node else node
    lines = range(node.end_lineno or 0, (whole.end_lineno or 0) + 1)
    if file and not file.added_lines.isdisjoint(lines):
        return _spelling(module, node) not in _removed_reads(context)
    return any(lost.name == node.attr for lost in lost_members(context))


def _spelling(module: Module, node: ast.Attribute) -> tuple[object, ...]:
    """Return what stays the same when a read, or a call of it, is moved or its line is edited."""
    call = module.source.parent(node)
    if isinstance(call, ast.Call) and call.func is node:
        return node.attr, len(call.args), *(keyword.arg for keyword in call.keywords)
    return (node.attr,)


@memoized
def _removed_reads(context: Context) -> set[tuple[object, ...]]:
    found = set()
    for module in project_of(context.before).changed:
        lines = context.change.by_old_path[module.path].removed_lines
        for node in module.source.nodes_near(ast.Attribute, lines=lines) if lines else ():
            call = module.source.parent(node)
            last = getattr(call if isinstance(call, ast.Call) else node, "end_lineno", 0)
            if not lines.isdisjoint(range(node.end_lineno or 0, last + 1)):
                found.add(_spelling(module, node))
    return found
