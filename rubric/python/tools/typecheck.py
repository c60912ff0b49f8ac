"""What mypy says of the annotated code that a patch changes or affects."""

import ast
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rubric.environments.environment import environment_of
from rubric.environments.places import checkouts
from rubric.model.context import Context, Side, memoized
from rubric.python.semantic.dependencies import supported_versions
from rubric.python.semantic.library import is_standard_name
from rubric.python.semantic.modules.outdated import is_outdated, version_difference
from rubric.python.semantic.modules.statements import imports_of
from rubric.python.semantic.project import Module
from rubric.python.semantic.types import UNKNOWN, Types
from rubric.python.syntax.nodes import lines_of, walk
from rubric.python.tools.child import Child, Json, ToolError, ToolTimeoutError
from rubric.python.tools.excerpt import Excerpt, excerpt
from rubric.python.tools.focus import Focus, modified_focus
from rubric.python.tools.needs import Needs

_OLDEST_TARGET = (3, 10)
_MOST_HALVINGS = 5
ErrorPlace = tuple[str, int | None, int | None]


class Complaint(NamedTuple):
    """One of mypy's errors."""

    module: Module
    unit: ast.stmt
    node: ast.AST
    """What it is about, or else the innermost statement on its line."""
    line: int
    code: str
    message: str
    is_one_of_several: bool
    """It is about one member of a union, which the message does not show."""


@dataclass(frozen=True)
class TypeCheck:
    complaints: list[Complaint] = field(default_factory=list)
    """Comments that would silence them have no effect on this list."""
    casts: dict[ErrorPlace, str] = field(default_factory=dict)
    """What is wrong with a cast: `any`, `none`, `unrelated`, or nothing."""
    receivers: dict[ErrorPlace, tuple[Excerpt, list[list[str] | None]]] = field(
        default_factory=dict
    )

    def __or__(self, other: "TypeCheck") -> "TypeCheck":
        return TypeCheck(
            self.complaints + other.complaints,
            self.casts | other.casts,
            self.receivers | other.receivers,
        )

    def receiver(self, module: Module, node: ast.Attribute) -> Types:
        cut, names = self.receivers.get(place_of(module, node), (None, None))
        return cut.kinds(names) if cut and names else UNKNOWN


def place_of(module: Module, node: ast.expr) -> ErrorPlace:
    return module.path, node.end_lineno, node.end_col_offset


@memoized
def start_type_check(context: Context) -> tuple[Excerpt, Child] | None:
    """Start mypy on the modified side, unless the patch affects no annotated code."""
    return _start(context.after, _own_focus(context))


@memoized
def type_check(context: Context) -> TypeCheck:
    """Wait for what mypy says of the modified side."""
    return _finish(context.after, _own_focus(context), start_type_check(context))


def without_outdated(context: Context, complaints: list[Complaint]) -> list[Complaint]:
    """Drop the complaints that go when mypy cannot see packages of the wrong version."""
    side, focus = context.after, list(dict.fromkeys((x.module, x.unit) for x in complaints))
    users = dict.fromkeys(x.module for x in complaints)
    needed = Needs(focus, bodies=False).kept
    tops = {item.top for module in needed for item in imports_of(module) if not item.level}
    outside = sorted(top for top in tops if not is_standard_name(top))
    outdated = [top for top in outside if any(version_difference(user, top) for user in users)]
    if not outdated:
        return complaints
    again = _finish(side, focus, _start(side, focus, hidden=outdated))
    lasting = {(x.node, x.code) for x in again.complaints}
    return [
        x
        for x in complaints
        if (x.node, x.code) in lasting
        or not any(is_outdated(x.module, top, f"a type on line {x.line}") for top in outdated)
    ]


def check_original(context: Context, focus: Focus) -> TypeCheck:
    return _finish(context.before, focus, _start(context.before, focus))


def _own_focus(context: Context) -> Focus:
    return [x for x in modified_focus(context) if context.answers_for(x[0].path)]


def _start(side: Side, focus: Focus, hidden: Sequence[str] = ()) -> tuple[Excerpt, Child] | None:
    if not focus:
        return None
    context = side.context
    environment = environment_of(context)
    installed = (environment and environment.version) or sys.version_info[:2]
    oldest = supported_versions(context.after, _own_focus(context)[0][0].path)[:1]
    setting = {
        "version": max((_OLDEST_TARGET, installed, *oldest)),
        "search_path": _libraries(context),
        "hidden": hidden,
    }
    cut = excerpt(focus)
    usual = setting | {"hidden": ()}
    return cut, Child(context, "mypy", {"modules": cut.files}, setting, like=usual)


def _libraries(context: Context) -> list[str]:
    """An editable install of the project would show mypy files that belong to neither side."""
    if not (environment := environment_of(context)):
        return []
    own = {x for x in environment.search_path if any(map(x.is_relative_to, checkouts(context)))}
    own -= set(environment.site_folders)
    return [str(folder) for folder in environment.search_path if folder not in own]


def _finish(
    side: Side, focus: Focus, started: tuple[Excerpt, Child] | None, halvings: int = _MOST_HALVINGS
) -> TypeCheck:
    if started is None:
        return TypeCheck()
    cut, child = started
    modules = {module.path: module for module, _ in focus}
    if isinstance(answer := child.answer, ToolError):
        if halvings and len(modules) > 1 and not isinstance(answer, ToolTimeoutError):
            # One file that crashes mypy must not cost the others their check.
            half = set(list(modules)[::2])
            parts = (
                [x for x in focus if x[0].path in half],
                [x for x in focus if x[0].path not in half],
            )
            first, second = (_finish(side, x, _start(side, x), halvings - 1) for x in parts)
            return first | second
        for path in modules:
            side.cannot_check(path, f"its types were not checked: {answer}")
        return TypeCheck()
    for path in sorted(modules.keys() & answer["refused"].keys()):
        reason = f"its types were not checked: mypy says {answer['refused'][path]!r}"
        side.cannot_check(path, reason, blocking=path in side.changed)
    units = {(module.path, line): unit for module, unit in focus for line in lines_of(unit)}
    complaints = [
        _complaint(modules[error["file"]], unit, error)
        for error in answer["errors"]
        if (unit := units.get((error["file"], error["line"])))
    ]
    casts, receivers = (
        {(path, line, end): fact for path, line, end, fact in answer[name] if (path, line) in units}
        for name in ("casts", "receivers")
    )
    return TypeCheck(complaints, casts, {place: (cut, x) for place, x in receivers.items()})


def _complaint(module: Module, unit: ast.stmt, error: Json) -> Complaint:
    line = error["line"]
    node = _by_span(module, unit).get(
        (line, error["column"], error["end_line"], error["end_column"])
    )
    if node is None:
        holding = (x for x in walk(unit) if isinstance(x, ast.stmt) and line in lines_of(x))
        node = [unit, *holding][-1]
    is_partial = bool(re.search(r"operand is of type|operands are unions", error["hint"] or ""))
    return Complaint(module, unit, node, line, error["code"] or "", error["message"], is_partial)


@memoized
def _by_span(module: Module, unit: ast.stmt) -> dict[tuple[int | None, ...], ast.AST]:
    nodes = (x for x in walk(unit) if isinstance(x, ast.expr | ast.stmt | ast.arg))
    return {(x.lineno, x.col_offset, x.end_lineno, x.end_col_offset): x for x in nodes}
