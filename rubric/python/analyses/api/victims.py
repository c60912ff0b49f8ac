"""Breaks that need no review: no user of a library can meet them, or their author saw them."""

import ast
import re

from rubric.facts.symbols import Difference
from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.api.breaks import ApiComparison, Break, breaks
from rubric.python.analyses.api.callers import original_uses
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.exposure import Access
from rubric.python.analyses.api.publicity import pages_of
from rubric.python.analyses.api.uses import Use
from rubric.python.semantic.checking_only import annotated_by
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.project import Project, project_of
from rubric.python.syntax.nodes import FUNCTIONS


def is_unreleased(broken: Break, difference: Difference) -> bool:
    """Tell whether the name, or the parameter that changed, came after the last version tag."""
    release = _last_release(broken.first.access.module.project.context)
    return release is not None and not any(
        _may_have(release, found, difference) for found in broken.comparisons
    )


@memoized
def _last_release(context: Context) -> Project | None:
    tree = context.change.last_release()
    return project_of(Side(context, tree, (), is_original=True)) if tree else None


def _may_have(release: Project, found: ApiComparison, difference: Difference) -> bool:
    module, names = found.access
    path = release.layout.find(module.name, module.path)
    if path is None:
        # In a repository of several packages, the tag may be another one's.
        return release.layout.find(module.name.partition(".")[0], module.path) is None
    old = release.module(path)
    if old is None:
        return True
    member = Access(old, names).follow()
    if member is None:
        return False
    then, since = (describe(x).parameters for x in (member, found.old))
    added = {x.name for x in since or ()} - {x.name for x in then or ()}
    return then is None or difference.part not in added


def is_only_handed_out(found: ApiComparison) -> bool:
    """Tell whether a record is a result: the library makes it, and its users only read it."""
    if {"data", "model", "dict"}.isdisjoint(describe(found.old).traits):
        return False
    built = re.compile(rf"\b{re.escape(found.old.name)}\(")
    if any(map(built.search, pages_of(found.access.module))):
        return False
    is_given = False
    for module, node, _ in original_uses(found):
        holder = None if module.is_test else annotated_by(module.source, node)
        taker = module.source.enclosing_function(holder) if isinstance(holder, ast.arg) else None
        if taker and (taker.name == "__init__" or not taker.name.startswith("_")):
            return False
        is_given = is_given or isinstance(holder, (*FUNCTIONS, ast.AnnAssign))
    return is_given


def is_edited_test(use: Use) -> bool:
    module, node, _ = use
    parent = module.source.parent(node)
    whole = parent if isinstance(parent, ast.Call) and parent.func is node else node
    return module.is_test and is_written(module, whole)


@memoized
def public_breaks(context: Context) -> int:
    return sum(bool(broken.exposure) for broken in breaks(context))
