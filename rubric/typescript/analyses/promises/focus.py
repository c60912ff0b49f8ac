"""Which calls to judge. The original's types are asked for only where they may excuse a fault."""

import re
from collections.abc import Callable

from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side, memoized
from rubric.typescript.analyses.promises.uses import places_of
from rubric.typescript.semantic.affected import reached_sources
from rubric.typescript.semantic.project import changed_sources, project_of
from rubric.typescript.syntax.nodes import FUNCTIONS, Node
from rubric.typescript.syntax.source import Source

_Test = Callable[[Node], object]
_ALONE = r"\n[ \t]*(?:[\w.?#]+\.)?WORD\(.*\);?\r?\n"
_MOST_FILES = 8


def faulty_calls(side: Side, is_faulty: _Test) -> list[Node]:
    """Return the calls that fail a test, among those of the functions that are at issue."""
    names = _at_issue(side.context, is_faulty)
    sources = reached_sources(side) if _made_async(side.context) else changed_sources(side)
    calls = (x for source in sources if names for x in source.nodes("CallExpression"))
    return [x for x in calls if x.expression.label in names and is_faulty(x)]


@memoized
def times_dropped(context: Context, name: str) -> int:
    """Count how often the original calls an async function of this name as a statement."""
    if name in _made_async(context) or not name.isidentifier():
        return 0
    paths = (x for x in project_of(context.before).index.files_with(name) if not is_test_path(x))
    texts = [context.before.tree.text(x) or "" for x in list(paths)[:_MOST_FILES]]
    return sum(len(re.findall(_ALONE.replace("WORD", name), text)) for text in texts)


@memoized
def _at_issue(context: Context, is_faulty: _Test) -> set[str]:
    """Return the names that the patch calls wrongly, makes async, or begins to await."""
    written = _written_calls(context.after)
    awaited = {x.expression.label for x in written if x.holder.kind == "AwaitExpression"}
    earlier = (x for x in _written_calls(context.before) if x.holder.kind == "ExpressionStatement")
    mended = awaited & {x.expression.label for x in earlier}
    return {x.expression.label for x in written if is_faulty(x)} | _made_async(context) | mended


@memoized
def _written_calls(side: Side) -> list[Node]:
    return [
        call
        for source in changed_sources(side)
        if source.changed_lines
        for call in source.nodes("CallExpression")
        if _is_touched(source, call)
    ]


def _is_touched(source: Source, call: Node) -> bool:
    places = places_of(call) if call.holder.kind == "VariableDeclaration" else ()
    lines = (call.line, source.line_at(call.expression.end), source.line_at(call.end))
    return not source.changed_lines.isdisjoint((*lines, *(x.line for x in places)))


@memoized
def _made_async(context: Context) -> set[str]:
    def names(side: Side, *, are_async: bool) -> set[str]:
        functions = (x for source in changed_sources(side) for x in source.nodes(*FUNCTIONS))
        written = (x for x in functions if x.line in x.source.changed_lines)
        return {x.label for x in written if x.label and x.has("async") is are_async}

    now = names(context.after, are_async=True)
    return now and now & names(context.before, are_async=False)
