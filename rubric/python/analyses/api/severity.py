"""How grave a break is. In grading, all that was not asked for counts. A review needs a victim."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from rubric.facts.symbols import Difference
from rubric.model.context import Context
from rubric.model.finding import Severity
from rubric.python.analyses.api.breaks import ApiComparison, Break
from rubric.python.analyses.api.callers import Caller, original_uses
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.exposure import Exposure, exposure
from rubric.python.analyses.api.publicity import Publicity, left_the_manual, publicity
from rubric.python.analyses.api.raising import documents
from rubric.python.analyses.api.victims import is_only_handed_out, is_unreleased, why_deliberate
from rubric.python.semantic.calls import is_on_class
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.project_type import project_type
from rubric.python.semantic.resolution import exports
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, lines_of
from rubric.task import announcer, task_of

_USUALLY_BY_POSITION = 4


class Weighing(NamedTuple):
    severity: Severity
    intent: str = ""
    """Why a note is taken to be a change that was meant."""


ASKED = Weighing("note", "the task asks for it")


def is_api(context: Context, broken: Break) -> bool:
    """In review, an application's Python names matter only to its own code."""
    is_reviewed = not (task_of(context).exists or context.task.keep_api)
    is_own = is_reviewed and project_type(broken.first.access.module) == "application"
    return bool(broken.exposure) and not is_own


def verdict(
    context: Context,
    broken: Break,
    difference: Difference,
    callers: Sequence[Caller],
    in_snapshot: bool,
) -> Weighing:
    found, task = broken.first, task_of(context)
    if any(c.is_broken and c.difference.topic == difference.topic for c in callers):
        return Weighing("error")
    if is_frozen(context, found) and difference.topic != "abstract":
        return Weighing("error")
    declared = in_snapshot or broken.exposure == Exposure.DECLARED
    unsound = any(caller.is_suspect for caller in callers)
    marks = _marks(found, unused=not declared and not callers)
    is_exception = difference.topic == "exception"
    is_named = is_exception and task.spells(difference.became)
    if not unsound and (is_named or task.permits_break(found.access.dotted, difference, marks)):
        return ASKED
    if context.task.keep_api or in_snapshot:
        return Weighing("error")
    if not task.exists and not unsound and (reviewed := _in_review(context, broken, difference)):
        return reviewed
    if context.change.single_file and not is_exception:
        return Weighing("error")
    if _is_self_contained(broken) and _all_updated(found, difference, callers):
        return Weighing("note")
    return Weighing("error" if declared and not is_exception else "warning")


def _in_review(context: Context, broken: Break, difference: Difference) -> Weighing | None:
    found = broken.first
    level = publicity(broken) if project_type(found.access.module) else None
    if level == Publicity.INNER:
        return Weighing("note")
    if source := announcer(context, found.access.dotted.split("."), difference):
        return Weighing("note", f"{source} tells of it")
    if difference.topic == "removed" and left_the_manual(found.access):
        return Weighing("note", "the docs were changed with it")
    if _was_deprecated(found, difference):
        return Weighing("note", "it was deprecated")
    if is_unreleased(broken, difference):
        return Weighing("note", "it was never released")
    if difference.what in ("required", "moved", "kind") and is_only_handed_out(found):
        return Weighing("note", "it is a result, which callers only read")
    if _moves_only_keywords(found, difference):
        return Weighing("note")
    if level and difference.topic == "exception" and not documents(found.old, difference.part):
        return Weighing("note")
    if sign := why_deliberate(broken, difference):
        return Weighing("note", sign)
    if level is None or context.change.single_file:
        return None
    stops_working = difference.topic in ("removed", "signature") and difference.what != "moved"
    if level == Publicity.OFFERED and not stops_working and difference.what not in ("hash", "base"):
        return Weighing("note", "it is not among the main names, and calls still run")
    return Weighing("error" if stops_working and level == Publicity.PROMISED else "warning")


def _moves_only_keywords(found: ApiComparison, difference: Difference) -> bool:
    """Tell whether a parameter lost a position that nobody would have used."""
    old = describe(found.old)
    slots = [parameter for parameter in old.parameters or () if parameter.by_position]
    at = next((n for n, slot in enumerate(slots) if slot.name == difference.part), None)
    if at is None or not (difference.what == "moved" or "only by keyword" in difference.says):
        return False
    counts = [
        len(call.args) - (old.kind == "function" and is_on_class(use.module, use.node))
        for use in original_uses(found)
        if isinstance(call := use.module.source.parent(use.node), ast.Call)
        if call.func is use.node
    ]
    if any(count > at for count in counts) or "tuple" in old.traits:
        return False
    is_named_in_practice = bool(counts) and (slots[at].optional or "data" in old.traits)
    return at >= _USUALLY_BY_POSITION or (at > 0 and is_named_in_practice)


def _was_deprecated(found: ApiComparison, difference: Difference) -> bool:
    text = "\n".join(_own_lines(found))
    if difference.topic == "removed":
        return "deprecat" in text.lower()
    part = rf"\b{re.escape(difference.part)}\b"
    near = rf"(?i){part}[^\n]*\n?[^\n]*deprecat|deprecat[^\n]*{part}"
    return bool(difference.part and re.search(near, text))


def _own_lines(found: ApiComparison) -> list[str]:
    """Return what a definition says of itself. A class's other methods speak for themselves."""
    node, source = found.old.node, found.old.module.source
    if isinstance(node, ast.ClassDef | ast.Module):
        apart = (x for x in node.body if isinstance(x, DEFINITIONS) and x.name != "__init__")
        skipped = {line for inner in apart for line in lines_of(inner)}
        span = lines_of(node) if isinstance(node, ast.ClassDef) else range(1, len(source.lines) + 1)
        return [source.lines[line - 1] for line in span if line not in skipped]
    line = getattr(node, "lineno", 1)
    span = lines_of(node) if isinstance(node, FUNCTIONS) else range(max(1, line - 1), line + 1)
    return [source.lines[line - 1] for line in span]


def _marks(found: ApiComparison, *, unused: bool) -> list[str]:
    """Return the words by which a task could mean this definition without naming it."""
    marks = ["dead", "unused", "unreachable"] if unused else []
    if "deprecat" in "".join(_own_lines(found)).lower():
        marks += ["deprecated", "deprecation", "legacy"]
    return marks


def _is_self_contained(broken: Break) -> bool:
    module = broken.first.access.module
    if module.project.context.settings.project_type == "application":
        return True
    listed = any(exports(found.access.module) is not None for found in broken.comparisons)
    return not listed and project_type(module) != "library"


def _all_updated(found: ApiComparison, difference: Difference, callers: Sequence[Caller]) -> bool:
    """A caller that still runs may yet depend on an old default, value or type."""
    if any(caller.fault for caller in callers):
        return False
    if difference.topic == "abstract":
        return any(isinstance(caller.use.node, ast.ClassDef) for caller in callers)
    for use in (c.use for c in callers if difference.topic in ("value", "type")):
        source = use.module.source
        passed = {keyword.arg for keyword in getattr(source.parent(use.node), "keywords", ())}
        around = source.enclosing_function(use.node) or use.node
        if difference.part not in passed and not is_written(use.module, around):
            return False
    return any(original_uses(found))


def is_frozen(context: Context, found: ApiComparison) -> bool:
    frozen, name = context.task.frozen_signatures, f".{found.access.dotted}"
    if "*" in frozen:
        is_function = isinstance(found.old.node, DEFINITIONS)
        return is_function and bool(exposure(found.access) or found.new)
    plain = (wanted.removesuffix("()").removesuffix(".__init__") for wanted in frozen)
    return any(name.endswith(f".{wanted}") for wanted in plain)
