"""Breaks that need no review: no user of a library can meet them, or their author saw them."""

import ast
import re

from rubric.change.roles import is_test_path
from rubric.facts.symbols import Difference
from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.api.breaks import ApiComparison, Break, breaks
from rubric.python.analyses.api.callers import original_uses
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.exposure import Access
from rubric.python.analyses.api.publicity import pages_of
from rubric.python.analyses.api.uses import Use
from rubric.python.semantic.checking_only import annotated_by
from rubric.python.semantic.edits import diff_lines, is_written
from rubric.python.semantic.project import Project, changed_modules, project_of
from rubric.python.syntax.nodes import FUNCTIONS

_BREAKS_IN_A_REWORK = 5
# An author can cause these without writing anything that says so.
_BY_THE_WAY = ("hash", "base", "inherited")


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


def why_deliberate(broken: Break, difference: Difference) -> str:
    """Say what shows that an author knew of a break that the description leaves out, or ""."""
    found = broken.first
    context = found.access.module.project.context
    if not context.stated_task.by_author or difference.what in _BY_THE_WAY:
        return ""
    if any(_test_followed(use) for x in broken.comparisons for use in original_uses(x)):
        return "its tests were changed with it"
    name = re.escape(difference.part or found.old.name)
    warns = re.compile(rf"(?i)\b{name}\b.*deprecat|deprecat.*\b{name}\b")
    homes = (x for x in changed_modules(context.after) if x.path == found.old.module.path)
    if any(warns.search(x.source.lines[line - 1]) for x in homes for line in diff_lines(x)):
        return "the patch deprecates it"
    return "the patch reworks the API, and its tests with it" if _is_rework(context) else ""


def _test_followed(use: Use) -> bool:
    module, node, _ = use
    parent = module.source.parent(node)
    whole = parent if isinstance(parent, ast.Call) and parent.func is node else node
    return module.is_test and is_written(module, whole)


@memoized
def _is_rework(context: Context) -> bool:
    public = sum(bool(broken.exposure) for broken in breaks(context))
    edited = (file for file in context.change.files if file.removed_lines)
    return public >= _BREAKS_IN_A_REWORK and any(is_test_path(file.path) for file in edited)
