"""A route, an option or a variable that is gone: how grave that is, and what the hit says."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rubric.change.roles import is_test_path
from rubric.facts.symbols import Difference
from rubric.model.context import Context, Side, memoized
from rubric.model.finding import SEVERITIES, Hit, Related
from rubric.python.analyses.api.application.users import User
from rubric.python.analyses.api.exposure import is_aside
from rubric.python.semantic.edits import diff_lines, is_written
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Located, Module, Project, module_pairs
from rubric.task import announcer, task_of

_MOST_LISTED = 8


@dataclass(frozen=True, kw_only=True)
class InterfaceLoss:
    name: str
    """As the message has it, such as `GET /loans`."""
    spoken: tuple[str, ...]
    """The words for it that a task or a description would use, the most telling last."""
    heir: str = ""
    novelty: str = ""
    """The part of the heir's name that is new."""
    old: Sequence[Located]
    new: Sequence[Located] = ()
    """The places that make it what it is, nearest first."""
    users: Sequence[User] = ()
    """Every line of the original that spells it."""
    outcome: str
    hint: str
    group: object = None
    """Losses of one group have one cause, and make one hit."""
    is_obscure: bool = False
    """Nothing suggests that anyone outside the code knew of it."""
    is_deliberate: bool = False
    """It was respelled, or all of its code went with it. Neither happens by accident."""


class _Judged(NamedTuple):
    loss: InterfaceLoss
    hit: Hit


@memoized
def product_pairs(context: Context) -> list[tuple[Module | None, Module | None]]:
    pairs = module_pairs(context)
    return [pair for pair in pairs if not any(x and x.is_test for x in pair)]


def product_modules(side: Side) -> list[Module]:
    pairs = product_pairs(side.context)
    return [module for pair in pairs if (module := pair[0 if side.is_original else 1])]


def is_chore(module: Module) -> bool:
    """Tell whether a program is an example or the project's own tooling, and not its product."""
    folders = module.path.split("/")[:-1]
    is_loose = not module.project.layout.is_package(folder_of(module.path))
    is_tucked_away = any(x.startswith(".") or x in ("scripts", "examples") for x in folders)
    return is_aside(module) or (is_loose and is_tucked_away)


def is_a_string_in(project: Project, text: str) -> bool:
    """Tell whether the product's code has a string that is just this text."""
    word = max(re.findall(r"\w+", text), key=len, default=text)
    paths = project.index.matching(word, f"[\"']{re.escape(text)}[\"'/]")
    return not all(map(is_test_path, paths))


def is_spelled_anew(context: Context, text: str, declarations: set[ast.AST]) -> bool:
    """Tell whether the patch writes a string outside the declarations that can be read.

    It has then likely moved to a table or a helper, and still works.
    """
    return any(
        node.value == text
        and node.lineno in diff_lines(module)
        and declarations.isdisjoint(module.source.ancestors(node))
        for module in product_modules(context.after)
        if text in module.source.text
        for node in module.source.nodes(ast.Constant)
    )


def hits_of(context: Context, losses: Sequence[InterfaceLoss]) -> Iterator[Hit]:
    groups: dict[object, list[_Judged]] = {}
    for loss in losses:
        hit = _hit(context, loss)
        key = (loss.group or loss.name, bool(loss.heir), hit.severity == "note", hit.intent)
        groups.setdefault(key, []).append(_Judged(loss, hit))
    for group in groups.values():
        group.sort(key=lambda x: (SEVERITIES.index(x.hit.severity or "note"), not x.hit.related))
        related = dict.fromkeys(place for each in group for place in each.hit.related)
        others = [f"also:   {x.loss.name} {_fate(x.loss)}" for x in group[1:]]
        yield replace(group[0].hit, details=tuple(others), related=tuple(related)[:_MOST_LISTED])


def _fate(loss: InterfaceLoss) -> str:
    return f"is now {loss.heir}" if loss.heir else "was removed"


def _hit(context: Context, loss: InterfaceLoss) -> Hit:
    left = sorted((x for x in loss.users if x.place_now), key=lambda user: not user.breaks)
    written = (x for x in (*loss.new, *loss.old) if is_written(x.module, x.node))
    place = next((x for x in written if hasattr(x.node, "lineno")), loss.old[0])
    intent = _intent(context, loss)
    is_graded = task_of(context).exists or context.task.keep_api
    if any(user.breaks for user in left) or (context.task.keep_api and not intent):
        severity = "error"
    else:
        severity = (
            "warning" if left or not (intent or (loss.is_obscure and not is_graded)) else "note"
        )
    return place.hit(
        subject=loss.name,
        message=f"{loss.name} {_fate(loss)}, so {loss.outcome}",
        hint="Update the places that are listed too." if intent else loss.hint,
        severity=severity,
        removed=place.module.project.side.is_original,
        related=tuple(
            Related(*x.place_now, f"still {x.does} {loss.name}") for x in left if x.place_now
        ),
        intent=intent if severity == "note" else "",
        cause=f"lost:{loss.name}",
    )


def _intent(context: Context, loss: InterfaceLoss) -> str:
    task = task_of(context)
    change = Difference("removed", "renamed" if loss.heir else "removed", "", "", "", loss.novelty)
    if task.exists or context.task.keep_api:
        name = ".".join(word.replace(".", " ") for word in loss.spoken)
        is_asked = task.permits_break(name, change) or task.gives_new_name(loss.novelty)
        return "the task asks for it" if is_asked else ""
    if source := announcer(context, loss.spoken, change):
        return f"{source} tells of it"
    if any(not user.place_now for user in loss.users):
        return "its uses were changed with it"
    return "nothing in the repository uses it" if loss.is_deliberate and not loss.is_obscure else ""
