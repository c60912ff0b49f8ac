"""What the policy on breaks needs to know of a Python definition."""

import ast
from collections.abc import Iterator, Sequence

from rubric.facts.symbols import Difference
from rubric.model.context import Context
from rubric.python.analyses.api.breaks import ApiComparison, Break
from rubric.python.analyses.api.callers import Caller, original_uses
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.exposure import Exposure, exposure
from rubric.python.analyses.api.publicity import publicity
from rubric.python.analyses.api.raising import documents
from rubric.python.analyses.api.victims import (
    is_edited_test,
    is_only_handed_out,
    is_unreleased,
    public_breaks,
)
from rubric.python.semantic.calls import is_on_class
from rubric.python.semantic.edits import diff_lines, is_written
from rubric.python.semantic.project import changed_modules
from rubric.python.semantic.project_type import project_folder, project_type
from rubric.python.semantic.resolution import exports
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, lines_of
from rubric.task import Evidence, Publicity, Weighing, is_frozen_by_name, is_graded

_USUALLY_BY_POSITION = 4


def is_api(context: Context, broken: Break) -> bool:
    """In review, an application's Python names matter only to its own code."""
    is_own = not is_graded(context) and project_type(broken.first.access.module) == "application"
    return bool(broken.exposure) and not is_own


class PythonEvidence(Evidence):
    def __init__(self, context: Context, broken: Break, callers: Sequence[Caller]) -> None:
        self._broken, self._callers = broken, callers
        self._found = found = broken.first
        self.context = context
        self.dotted, self.own_name = found.access.dotted, found.old.name
        self.project_type = project_type(found.access.module)
        self.folder = project_folder(found.access.module.project, found.access.module.path)
        self.is_declared = broken.exposure == Exposure.DECLARED
        self.is_frozen = is_frozen(context, found)
        self.has_callers = bool(callers)
        self.has_suspect_caller = any(caller.is_suspect for caller in callers)

    def leaves_broken(self, difference: Difference) -> bool:
        return any(c.is_broken and c.difference.topic == difference.topic for c in self._callers)

    def own_text(self) -> str:
        return "\n".join(_own_lines(self._found))

    def written_lines(self) -> Iterator[str]:
        path = self._found.old.module.path
        homes = (x for x in changed_modules(self.context.after) if x.path == path)
        return (x.source.lines[line - 1] for x in homes for line in diff_lines(x))

    def publicity(self) -> Publicity:
        return publicity(self._broken)

    def is_unreleased(self, difference: Difference) -> bool:
        return is_unreleased(self._broken, difference)

    def harmless(self, difference: Difference, level: Publicity | None) -> Weighing | None:
        found = self._found
        if difference.what in ("required", "moved", "kind") and is_only_handed_out(found):
            return Weighing("note", "it is a result, which callers only read")
        if _moves_only_keywords(found, difference):
            return Weighing("note")
        if level and difference.topic == "exception" and not documents(found.old, difference.part):
            return Weighing("note")
        return None

    def tests_followed(self) -> bool:
        return any(is_edited_test(y) for x in self._broken.comparisons for y in original_uses(x))

    def public_breaks(self) -> int:
        return public_breaks(self.context)

    def is_settled_within(self, difference: Difference) -> bool:
        is_own = _is_self_contained(self._broken)
        return is_own and _all_updated(self._found, difference, self._callers)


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
    is_main = at == 0 and not (slots[at].optional and "data" in old.traits)
    return at >= _USUALLY_BY_POSITION or (is_named_in_practice and not is_main)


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
    if "*" in context.task.frozen_signatures:
        is_function = isinstance(found.old.node, DEFINITIONS)
        return is_function and bool(exposure(found.access) or found.new)
    return is_frozen_by_name(context, found.access.dotted)
