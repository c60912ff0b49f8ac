"""What a module does as it loads: the modules that it loads, and the names that it needs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.exports import WHOLE, export_named, link_of, loaded_by
from rubric.typescript.semantic.imports import Imported, imports_in
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.syntax.bindings import IMPORTED, VARIABLES, binding, uses
from rubric.typescript.syntax.nodes import CLASSES, FUNCTIONS, TYPES, Node
from rubric.typescript.syntax.source import Source

_OF_TYPES = (*TYPES, "TypeReference", "TypeQuery", "ImportType")
_MAY_SKIP = ("IfStatement", "ConditionalExpression", "TryStatement", "SwitchStatement")


class Step(NamedTuple):
    node: Node
    path: str
    """The module that is imported."""
    name: str = ""
    """What is needed of it. With none, the step loads it."""
    is_kept: bool = False
    """The name is copied for later, or read later from an object that `require` gave now."""


@memoized
def steps_of(source: Source) -> list[Step]:
    """Import statements come first, wherever they stand."""
    steps: list[tuple[int, Step]] = []
    for imported in imports_in(source):
        node = imported.node
        path = module_path(source.side, source.path, imported.specifier.text)
        is_call = node.kind == "CallExpression"
        if is_call and (node.expression.kind == "ImportKeyword" or not _runs_on_load(node)):
            continue
        if path and not path.endswith(".d.ts") and (is_call or not _is_erased(imported)):
            steps.append((node.index * is_call, Step(node, path)))
            steps += _needs(node, path)
    return [step for _, step in sorted(steps, key=lambda entry: entry[0])]


def _is_erased(imported: Imported) -> bool:
    node, source = imported.node, imported.node.source
    config = config_for(source.side, source.path)
    if source.is_javascript or (config and config.options.get("verbatimModuleSyntax")):
        return bool((node.import_clause or node).is_type_only)
    if imported.is_for_types:
        return True
    if node.export_clause and node.export_clause.elements:
        target = loaded_by(imported.specifier)
        listed = (x for x in node.export_clause.elements if not x.is_type_only)
        found = [target and export_named(target, x.taken.text) for x in listed]
        return all(x and x.value and x.value.kind in TYPES for x in found)
    names = _names_bound_by(node)
    return bool(names) and not any(_is_value(use) for name in names for use in uses(name))


def _names_bound_by(node: Node) -> list[Node]:
    whole = node.holder.holder if node.holder.kind == "PropertyAccessExpression" else node.holder
    if node.kind == "CallExpression" and whole.kind != "VariableDeclaration":
        return []
    found = whole.walk(*VARIABLES) if node.kind == "CallExpression" else node.walk(*IMPORTED)
    return [x for x in found if x.name and x.name.kind == "Identifier"]


def _is_value(use: Node) -> bool:
    clause = use.holder.holder
    if clause.kind == "HeritageClause":
        return clause.code.startswith("extends") and clause.holder.kind in CLASSES
    return not use.enclosing(*_OF_TYPES) and not use.holder.is_type_only


def _needs(node: Node, path: str) -> Iterator[tuple[int, Step]]:
    for declared in _names_bound_by(node):
        link = link_of(declared)
        for use in filter(_is_value, uses(declared)) if link else ():
            assert link
            is_member = link.name == WHOLE and use.holder.kind == "PropertyAccessExpression"
            name = use.holder.label if is_member else link.name
            if node.kind == "CallExpression":
                is_copied = link.name != WHOLE
                yield node.index, Step(node, path, name, is_kept=not is_copied)
            if name != WHOLE and use.holder.kind != "ExportSpecifier" and _runs_on_load(use):
                yield use.index, Step(use, path, name)


def _runs_on_load(node: Node, callers: tuple[Node, ...] = ()) -> bool:
    """Tell whether it certainly does, at the top or in a function of the file called from there."""
    for inner, outer in pairwise(node.lineage()):
        if outer.kind in _MAY_SKIP and inner not in (outer.expression, outer.condition):
            return False
        if outer.operator in ("&&", "||", "??") and inner is outer.right:
            return False
        if outer.kind == "PropertyDeclaration" and not outer.has("static"):
            return False
        if outer.kind in FUNCTIONS:
            named = outer.holder if outer.holder.kind == "VariableDeclaration" else outer
            is_plain = named.name and binding(named.name) is named and not outer.asterisk_token
            if not is_plain or outer in callers or outer.has("async"):
                return False
            calls = (x.holder for x in uses(named) if x.holder.kind == "CallExpression")
            own = (x for x in calls if x.expression.text == named.label)
            return any(_runs_on_load(call, (*callers, outer)) for call in own)
    return True
