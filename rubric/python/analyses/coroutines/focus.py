"""The code in which a patch can cause or mend a fault of async code. Both sides look alike."""

import ast
from collections.abc import Iterator
from typing import TypeVar

from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.coroutines.blocking import MOST_HELPERS, blocker_in
from rubric.python.semantic.edits import edited_lines, edits_in, functions_of
from rubric.python.semantic.project import Module, changed_modules, module_pairs, project_of
from rubric.python.syntax.nodes import FUNCTIONS, Function, walk

_CALLED = r"WORD(?:\(| as )"
_AWAITED = r"await [\w.]*WORD\("
_MOST_USERS = 60
_Node = TypeVar("_Node", bound=ast.stmt | ast.expr | ast.ExceptHandler)


def coroutine_around(module: Module, node: ast.AST) -> ast.AsyncFunctionDef | None:
    """Return the `async def` whose own body runs a node. A function in it may run elsewhere."""
    for inner, outer in module.source.steps_out(node):
        if isinstance(outer, ast.Lambda) or (isinstance(outer, FUNCTIONS) and inner in outer.body):
            return outer if isinstance(outer, ast.AsyncFunctionDef) else None
    return None


def edited(side: Side, *kinds: type[_Node]) -> Iterator[tuple[Module, _Node]]:
    """Yield the nodes of these types in the definitions that the patch edits."""
    for module in changed_modules(side) if _has_coroutines(side.context) else ():
        if not module.is_stub and (lines := edited_lines(module)):
            yield from ((module, x) for x in module.source.starting_on(lines, *kinds))


@memoized
def calls_in_focus(side: Side) -> list[tuple[Module, ast.Call]]:
    """Return the edited calls, and those of functions that now run, or block, differently."""
    found = dict.fromkeys(edited(side, ast.Call))
    for name in _altered(side.context) if _has_coroutines(side.context) else ():
        for module in _users(side, name):
            names = module.source.with_aliases([name])
            calls = module.source.named(names, ast.Call)
            found |= dict.fromkeys((module, call) for call in calls)
    return list(found)


def methods_in_focus(side: Side) -> Iterator[tuple[Module, Function]]:
    """Yield the edited methods, and the namesakes of those that are new or of another kind now."""
    found: dict[tuple[Module, Function], None] = {}
    found |= dict.fromkeys(edited(side, ast.FunctionDef))
    found |= dict.fromkeys(edited(side, ast.AsyncFunctionDef))
    for name in _contested(side.context) if _has_coroutines(side.context) else ():
        project = project_of(side)
        for module in project.included(project.index.files_defining(name)):
            found |= {(module, x): None for x in module.source.functions_named(name)}
    return ((module, x) for module, x in found if isinstance(module.source.parent(x), ast.ClassDef))


@memoized
def _has_coroutines(context: Context) -> bool:
    """A project with none pays for nothing more than this look."""
    sides = context.after, context.before
    if any("async" in x.source.text for side in sides for x in changed_modules(side)):
        return True
    return bool(project_of(context.after).index.files_with("async"))


def _users(side: Side, name: str) -> Iterator[Module]:
    """Of the many users of a common name, only those that await it, or are changed, are read."""
    project, original = project_of(side), project_of(side.context.before).index
    paths = project.index.matching(name, _CALLED)
    if len(original.matching(name, _CALLED)) <= _MOST_USERS:
        return project.included(paths)
    awaiting = original.matching(name, _AWAITED) if name in _made_plain(side.context) else []
    kept = {*side.changed, *[x for x in awaiting if not is_test_path(x)][:_MOST_USERS]}
    return project.included(x for x in paths if x in kept)


def _rewritten(context: Context) -> Iterator[tuple[Module, Function, Module, Function]]:
    for before, after in module_pairs(context):
        for edit in edits_in(after) if after and not after.is_test else ():
            was, now = functions_of(edit.old), functions_of(edit.new)
            if before and after and was and now:
                yield before, was[-1], after, now[-1]


@memoized
def _switched(context: Context) -> list[str]:
    return [now.name for _, was, _, now in _rewritten(context) if type(was) is not type(now)]


@memoized
def _made_plain(context: Context) -> set[str]:
    functions = (now for _, was, _, now in _rewritten(context) if type(was) is not type(now))
    return {x.name for x in functions if isinstance(x, ast.FunctionDef)}


@memoized
def _contested(context: Context) -> list[str]:
    """Name the methods that are new or switched, and that the project declares in both ways."""
    index = project_of(context.after).index
    added = (
        edit.name
        for before, after in module_pairs(context)
        for edit in (edits_in(after) if before and after and not after.is_test else ())
        if edit.how == "added" and edit.kind == "function" and edit.owner
    )
    return [
        name
        for name in dict.fromkeys((*_switched(context), *added))
        if index.has_match(name, r"async def WORD\(") and index.has_match(name, r"\s\sdef WORD\(")
    ]


@memoized
def _altered(context: Context) -> list[str]:
    """Name the functions that gained or lost `async`, or that began or ceased to block."""
    names = [
        now.name
        for before, was, after, now in _rewritten(context)
        if _calls_in(was) != _calls_in(now)
        if _blocks(before, was) != _blocks(after, now)
    ]
    fresh = names
    for _ in range(MOST_HELPERS - 1):
        fresh = [x for name in fresh for x in _plain_callers(context.after, name) if x not in names]
        names = [*names, *fresh]
    return list(dict.fromkeys((*_switched(context), *names)))


def _blocks(module: Module, function: Function) -> bool:
    found = blocker_in(module, function, 1)
    return found is not None and not found.may_be_short


def _calls_in(function: Function) -> set[str]:
    calls = (x for x in walk(function) if isinstance(x, ast.Call))
    return {*map(ast.dump, (*calls, *function.decorator_list))}


def _plain_callers(side: Side, name: str) -> Iterator[str]:
    for module in (x for x in _users(side, name) if not x.is_test):
        calls = module.source.named([name], ast.Call)
        callers = map(module.source.enclosing_function, calls)
        yield from (x.name for x in callers if isinstance(x, ast.FunctionDef))
