"""Where to look: the code that the patch bears on, and the code that the task asks to fix."""

import re
from collections.abc import Iterator

from rubric.change.edits import edits_of
from rubric.model.context import Context, Side, memoized
from rubric.task import Threat, task_of
from rubric.typescript.semantic.project import changed_sources, project_of
from rubric.typescript.syntax.nodes import FUNCTIONS, Node
from rubric.typescript.syntax.source import Source


@memoized
def examined_sources(side: Side) -> list[Source]:
    """Return the product's files that are changed, or need a fix."""
    asked = side.context.task.files if task_of(side.context).security.demands else ()
    found = (*changed_sources(side), *project_of(side).sources(asked))
    return [x for x in dict.fromkeys(found) if not x.is_test]


@memoized
def edited_names(context: Context) -> frozenset[str]:
    """Return the names of the functions and constants that now do or hold something else."""
    edits = (x for x in edits_of(context) if x.how == "changed")
    return frozenset(x.name for x in edits if x.kind in ("function", "constant"))


def units_at_issue(source: Source) -> Iterator[Node]:
    """Yield the statements and members that the patch or the task bears on, alike on both sides."""
    context = source.side.context
    for statement in source.root.statements:
        for unit in statement.members or [statement]:
            if (
                task_of(context).security.demands
                or is_edited(unit)
                or not edited_names(context).isdisjoint(re.findall(r"[\w$]+", unit.code))
            ):
                yield unit


def is_edited(node: Node) -> bool:
    return node.code not in _other_text(node.source)


def was_called(call: Node) -> bool:
    """Tell whether the file, on the other side, calls a function of this name too."""
    return f"{call.expression.label}(" in _other_text(call.source)


@memoized
def _other_text(source: Source) -> str:
    change = source.side.context.change
    if source.side.is_original:
        file = change.by_old_path.get(source.path)
        return change.after.text(file.path) or "" if file else source.text
    file = change.by_path.get(source.path)
    return change.before.text(file.old_path or "") or "" if file else source.text


def is_asked(node: Node, topic: Threat, name: str = "") -> bool:
    """Tell whether the task asks to fix a weakness here. `name` is the variable that has it."""
    security, source = task_of(node.source.side.context).security, node.source
    own = {name, *node.definition_name.split(".")} - {""}
    for demand in (x for x in security.demands if x.topic in (topic, "other")):
        if named := _functions(source.side.context) & demand.words:
            if not own.isdisjoint(named):
                return True
        elif own.isdisjoint(security.spared - demand.words):
            # With nothing named, the patch shows what its author took the task to mean.
            function = node.enclosing(*FUNCTIONS)
            is_old = all(word in _other_text(source) for word in node.definition_name.split("."))
            is_named = source.path in source.side.context.task.files
            if is_old and (is_named or not function or is_edited(function)):
                return True
    return False


@memoized
def _functions(context: Context) -> frozenset[str]:
    sources = examined_sources(context.before)
    return frozenset(x.label for source in sources for x in source.nodes(*FUNCTIONS) if x.label)
