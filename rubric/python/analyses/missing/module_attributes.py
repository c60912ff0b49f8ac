"""Attributes that code reads from modules, and that those modules do not have."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from rubric.model.context import Side, memoized
from rubric.model.finding import Hit
from rubric.python.analyses.missing.imports import Miss, checked_modules, member_miss
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.checking_only import is_unevaluated
from rubric.python.semantic.edits import affected_lines, changed_words, nodes_near_edits
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.modules.finder import as_importable, importable_named
from rubric.python.semantic.modules.importable import Importable
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import dotted, start_of


def missing_module_attributes(side: Side) -> Iterator[Hit]:
    """Yield a hit for each read of an attribute that a module has in no version."""
    for miss in attribute_misses(side):
        if miss.kind == "attribute" and miss.owner:
            hint = _namesake(miss.owner, miss.name) or miss.hint
            yield miss.hit(f"{miss.owner.name} has no attribute {miss.name}", hint)


@memoized
def attribute_misses(side: Side) -> list[Miss]:
    return [miss for module in checked_modules(side) for miss in _misses(module)]


def _suspects(module: Module) -> list[ast.Attribute]:
    """The original is read only to excuse a miss, which a like one anywhere in it does."""
    side = module.project.side
    if not side.is_original:
        return nodes_near_edits(module, ast.Attribute)
    return module.source.named(
        (x.name for x in attribute_misses(side.context.after)), ast.Attribute
    )


def _misses(module: Module) -> Iterator[Miss]:
    touched, lines = changed_words(module.project.context), affected_lines(module)
    for node in _suspects(module):
        is_edited = node.end_lineno in lines and node.attr in touched
        # Importing something else under the same name changes what unchanged lines mean.
        is_rebound = getattr(node.value, "id", "") in touched.in_imports
        if not (is_edited or is_rebound or touched.reach(module, node.attr)):
            continue
        if not isinstance(node.ctx, ast.Load) or not (
            owner := importable_named(module, node.value)
        ):
            continue
        miss = member_miss("attribute", module, node, owner, node.attr)
        if not miss or _is_assigned(module, node) or _may_be_starred_over(module, node):
            continue
        if not is_guarded(module, node, AttributeError, dotted(node) or node.attr):
            if not is_unevaluated(module, node):
                yield miss
            elif miss.kind == "attribute":
                yield replace(miss, proven=False)


def _may_be_starred_over(module: Module, read: ast.Attribute) -> bool:
    """After `import time`, `from datetime import *` gives the name another meaning."""
    name = (dotted(read) or "").partition(".")[0]
    own, stars = (
        [start_of(x.node) for x in lookup(module.source, word, read)] for word in (name, "*")
    )
    is_later = bool(own and stars) and max(stars) > max(own)
    return is_later and as_importable(module).is_starred(name, set())


def _is_assigned(module: Module, read: ast.Attribute) -> bool:
    return any(
        isinstance(node.ctx, ast.Store) and dotted(node) == dotted(read)
        for node in module.source.named([read.attr], ast.Attribute)
    )


def _namesake(owner: Importable, name: str) -> str:
    """`datetime.now` is a slip for `datetime.datetime.now`."""
    import datetime

    if owner.name == "datetime" and hasattr(datetime.datetime, name):
        return f"Did you mean datetime.datetime.{name}?"
    return ""
