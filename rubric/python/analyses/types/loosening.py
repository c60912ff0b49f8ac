"""Compares a module's annotations with its original's, for types that gave way to Any."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.python.semantic.annotations import ANY, Annotation, Form, annotation
from rubric.python.semantic.edits import (
    ModuleEdit,
    changed_words,
    edits_in,
    module_edits,
    nodes_near_edits,
    nodes_of,
)
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import Function, dotted, last_word, parameters

_ANNOTATED = regex(r"->|\w\s*:\s*[\w\"'(]")
_GENERIC = (
    "list",
    "dict",
    "set",
    "frozenset",
    "tuple",
    "Callable",
    "Sequence",
    "Mapping",
    "Iterable",
)


_TYPE_MAKERS = ("TypeVar", "NewType", "TypeAliasType", "TypedDict", "NamedTuple", "namedtuple")
_ANYTHING = (Form(ANY),)


class Loosened(NamedTuple):
    node: ast.AST
    name: str
    old: str
    new: str
    """Empty if the annotation is gone."""


class _Slot(NamedTuple):
    node: ast.AST
    annotation: ast.expr | None


def loosened(edit: ModuleEdit) -> dict[str, list[Loosened]]:
    """Return what was loosened, by the definition that it is in."""
    found = defaultdict(list)
    before, after = edit.before, edit.after
    if before is None or not _may_loosen(before, edit):
        return {}
    old_slots = {key: slot.annotation for key, slot in _slots(before).items() if slot.annotation}
    for key, (node, new) in _slots(after).items() if old_slots else ():
        old = old_slots.get(key)
        if not old or (new and _means_the_same(after, old, new)):
            continue
        if _is_looser(annotation(before, old), annotation(after, new) if new else _ANYTHING):
            texts = ast.unparse(old), ast.unparse(new) if new else ""
            found[key[0] or after.name].append(Loosened(node, key[1], *texts))
    return found


def _means_the_same(module: Module, old: ast.expr, new: ast.expr) -> bool:
    """Tell without resolving it, which would read every module that the file's annotations name."""
    context, spelled = module.project.context, ast.unparse(new)
    words = set(re.findall(r"\w+", spelled))
    is_intact = words.isdisjoint(changed_words(context).removed) and not _edits_alias(context)
    return is_intact and spelled == ast.unparse(old)


@memoized
def _edits_alias(context: Context) -> bool:
    """It may lie behind any number of others."""
    edits = (edit for each in module_edits(context) for edit in edits_in(each.after))
    changed = (x for x in edits if x.kind == "constant" and x.old and not x.owner)
    return any(_may_be_alias(node) for edit in changed for node in nodes_of(edit.old))


def _may_be_alias(statement: ast.stmt) -> bool:
    match getattr(statement, "value", None):
        case ast.Call() as call:
            return last_word(call) in _TYPE_MAKERS
        case ast.Constant(value):
            return isinstance(value, str) and isinstance(statement, ast.AnnAssign)
        case ast.List() | ast.Tuple() | ast.Set() | ast.Dict() | ast.JoinedStr():
            return False
    return True


def _may_loosen(before: Module, edit: ModuleEdit) -> bool:
    removed = (before.source.lines[line - 1] for line in edit.removed_lines)
    added = (edit.after.source.lines[line - 1] for line in edit.added_lines)
    return any(map(_ANNOTATED.search, removed)) or any("Any" in line for line in added)


def _slots(module: Module) -> dict[tuple[str, str], _Slot]:
    """Map a definition and a name in it to its annotation. Overloads are left out."""
    source = module.source
    every = defaultdict(list)
    nodes = partial(nodes_near_edits, module, anywhere=_edits_alias(module.project.context))
    functions: list[Function] = [*nodes(ast.FunctionDef), *nodes(ast.AsyncFunctionDef)]
    for function in functions:
        home = source.definition_name(function)
        for parameter in parameters(function):
            if parameter.arg not in ("self", "cls"):
                every[home, parameter.arg].append(_Slot(parameter, parameter.annotation))
        if not isinstance(function.returns, ast.Constant) or function.returns.value is not None:
            every[home, "the result"].append(_Slot(function, function.returns))
    for statement in nodes(ast.AnnAssign):
        if name := dotted(statement.target):
            slot = _Slot(statement.annotation, statement.annotation)
            every[source.definition_name(statement), name].append(slot)
    return {key: slots[0] for key, slots in every.items() if len(slots) == 1}


def _is_looser(old: Annotation, new: Annotation) -> bool:
    was_any, is_any = (any(form.name == ANY for form in forms) for forms in (old, new))
    if was_any or is_any:
        return not was_any
    return any(_is_looser(*pair) for pair in _matching_arguments(old, new))


def _matching_arguments(
    old: Annotation, new: Annotation
) -> Iterator[tuple[Annotation, Annotation]]:
    for one in set(old) - set(new):
        for other in set(new) - set(old):
            was, now = (form.name.rpartition(".")[2] for form in (one, other))
            if len(one.arguments) == len(other.arguments):
                yield from zip(one.arguments, other.arguments, strict=True)
            elif was == now in _GENERIC and not other.arguments:
                yield from ((part, _ANYTHING) for part in one.arguments)
