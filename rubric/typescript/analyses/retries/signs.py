"""Signs that code may repeat a call, in a way that the rest of this package does not describe."""

from rubric.facts.phrases import HELPER_WORDS, RETRYING
from rubric.model.context import Side
from rubric.task import task_of
from rubric.typescript.analyses.retries.finding import caller_called, cycles_in, retries_in
from rubric.typescript.semantic.logs import is_log_call
from rubric.typescript.semantic.project import (
    changed_paths,
    changed_sources,
    product_sources,
    project_of,
)
from rubric.typescript.syntax.flow import completes
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, LOOPS, Node
from rubric.typescript.syntax.source import Source


def without_retries(side: Side) -> list[str] | None:
    sources = product_sources(side)
    idle = {source: _idle_lines(source, task_of(side.context).words) for source in sources}
    if (
        len(changed_sources(side)) < len(changed_paths(side))
        or any(x.place.line not in idle.get(x.place.source, ()) for x in retries_in(side))
        or any(_may_retry(x, x.changed_lines - idle[x]) for x in sources)
    ):
        return None
    return [source.path for source in sources]


def _idle_lines(source: Source, asked: frozenset[str]) -> set[int]:
    """Return the lines of new helpers that nothing uses, where the task names an old function."""
    functions, added = [x for x in source.nodes(*FUNCTIONS) if x.label], source.changed_lines
    if asked & HELPER_WORDS or all(x.line in added for x in functions if x.label in asked):
        return set()
    return {
        line
        for x in functions
        if x.line in added and x.label not in asked and x.definition_name == x.label
        if source.text.count(x.label) == 1 and x.kind != "MethodDeclaration"
        if project_of(source.side).index.files_with(x.label) == [source.path]
        for line in x.lines
    }


def _may_retry(source: Source, lines: frozenset[int]) -> bool:
    """Look at the code that overlaps these lines."""

    def new(*kinds: str) -> list[Node]:
        return [x for x in source.nodes(*kinds) if not lines.isdisjoint(x.lines)]

    calls = [x for x in new(*CALLS) if not is_log_call(x)]
    names = [x.expression.code for x in calls if not x.expression.code.endswith("Error")]
    names += [x.label for x in new("PropertyAssignment", "ShorthandPropertyAssignment")]
    names += [x.name.text for x in new("JsxAttribute")]
    # A loop over items that was there before does not become a retry by a change inside it.
    loops = [x for x in new(*LOOPS) if x.line in lines or x in cycles_in(source)]
    return (
        any(RETRYING.search(x) or "interceptors" in x for x in names)
        or bool(new("Decorator"))
        or any(completes(x.statement) or any(x.walk("ContinueStatement")) for x in loops)
        or any(map(caller_called, calls))
        or any(_calls_again(x) for x in calls)
    )


def _calls_again(call: Node) -> bool:
    """Tell whether a handler or a branch makes a call that was made just before it."""
    holder = call.enclosing("CatchClause", "IfStatement", "ArrowFunction")
    earlier = holder.holder.walk("CallExpression") if holder else ()
    is_awaited = call.holder.kind in ("AwaitExpression", "ReturnStatement", "ArrowFunction")
    name = call.expression.code
    return is_awaited and any(x.end < call.start and x.expression.code == name for x in earlier)
