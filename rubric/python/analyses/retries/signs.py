"""Signs that code may repeat a call, in a way that the rest of this package does not describe."""

import ast
from collections.abc import Set

from rubric.facts.phrases import HELPER_WORDS, RETRYING
from rubric.model.context import Side
from rubric.python.analyses.retries.candidates import calls_to_itself, candidates
from rubric.python.analyses.retries.finding import retries_in
from rubric.python.semantic.flow.conditions import is_reached
from rubric.python.semantic.flow.graph import step_at
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module, changed_modules
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import dotted, last_word, walk_body
from rubric.task import task_of


def without_retries(side: Side) -> list[str] | None:
    modules = [module for module in changed_modules(side) if not module.is_test]
    idle = {module: _idle_lines(module, task_of(side.context).words) for module in modules}
    places = (retry.place for retry in retries_in(side))
    if any(home.source.place(node)[0] not in idle.get(home, ()) for home, node in places):
        return None
    added = {module: side.context.change.by_path[module.path].added_lines for module in modules}
    if any(_may_retry(module, lines - idle[module]) for module, lines in added.items()):
        return None
    return [module.path for module in modules]


def _idle_lines(module: Module, asked: frozenset[str]) -> set[int]:
    """Return the lines of new helpers that nothing uses, where the task names an old function."""
    source = module.source
    added = module.project.context.change.by_path[module.path].added_lines
    if asked & HELPER_WORDS or all(
        x.lineno in added for x in source.functions() if x.name in asked
    ):
        return set()
    return {
        line
        for x in source.functions()
        if x.lineno in added and x.name not in asked and source.parent(x) is source.tree
        if source.text.count(x.name) == 1 and list(module.project.mentioning(x.name)) == [module]
        for line in range(x.lineno, (x.end_lineno or 0) + 1)
    }


def _may_retry(module: Module, lines: Set[int]) -> bool:
    """Look at the code that overlaps these lines."""

    def is_new(node: ast.stmt | ast.expr) -> bool:
        return not lines.isdisjoint(range(node.lineno, (node.end_lineno or node.lineno) + 1))

    source = module.source
    calls = [x for x in source.nodes(ast.Call) if is_new(x) and not is_log_call(module, x)]
    # The policies of HTTP libraries are described, so one that was not found is not in use.
    calls = [
        x
        for x in calls
        if not (called_name(module, x) or "").startswith(("urllib3.", "requests.adapters."))
    ]
    names = [dotted(call.func) or last_word(call) for call in calls]
    names += [keyword.arg or "" for call in calls for keyword in call.keywords]
    names += [
        str(getattr(key, "value", ""))
        for x in source.nodes(ast.Dict)
        if is_new(x)
        for key in x.keys
    ]
    # A loop over items that was there before does not become a retry by a change inside it.
    loops: list[ast.For | ast.AsyncFor | ast.While] = [
        *source.nodes(ast.While),
        *source.nodes(ast.AsyncFor),
    ]
    loops += [x for x in source.nodes(ast.For) if x.lineno in lines or x in candidates(module)]
    return (
        any(map(RETRYING.search, names))
        or any(is_new(x) for function in source.functions() for x in function.decorator_list)
        or any(is_new(loop) and _can_repeat(module, loop) for loop in loops)
        or any(is_new(x) and _calls_again(module, x) for x in source.nodes(ast.Try))
        or any(
            is_new(x) for function in source.functions() for x in calls_to_itself(module, function)
        )
    )


def _can_repeat(module: Module, loop: ast.stmt) -> bool:
    graph, _ = step_at(module.source, loop)
    return is_reached(module, graph, graph.loops[loop].repeat)


def _calls_again(module: Module, statement: ast.Try) -> bool:
    def called(*nodes: ast.AST) -> set[str | None]:
        calls = (x for x in walk_body(*nodes) if isinstance(x, ast.Call))
        return {dotted(call.func) for call in calls if not is_log_call(module, call)}

    return bool(called(*statement.body) & called(*statement.handlers))
