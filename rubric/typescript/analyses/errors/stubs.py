"""Functions that stand in for work that was not done, and those that are meant to be empty."""

from rubric.facts.stubs import FOR_SUBCLASSES, INTERFACE
from rubric.model.patterns import regex
from rubric.typescript.semantic.logs import is_log_call, working_steps
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.bindings import assignment_to, is_reference
from rubric.typescript.syntax.nodes import ACCESSES, CALLS, CLASSES, STRINGS, Node

_KEEPING = ("undefined", "Promise", "Map", "Set")
_FAKING = regex(r"setTimeout|sleep|delay|Math\.random")
_PRETENDING = regex(rf"{_FAKING.pattern}|Promise|resolve|Math\.|Date|String|toString|randomUUID")


def is_literal(value: Node | None) -> bool:
    """Tell whether a value is written out in full."""
    if value is None:
        return True
    names = (x for x in value.bare.walk("Identifier") if is_reference(x))
    is_closed = all(x.text in _KEEPING or x.holder.kind == "TypeReference" for x in names)
    return is_closed and not any(value.walk("ThisKeyword", "JsxElement", "JsxSelfClosingElement"))


def only_pretends(function: Node) -> bool:
    """Tell whether a function just waits, logs, and gives values that it has made up."""
    steps = working_steps(function.body)
    calls = [x.expression.code for step in steps for x in step.walk(*CALLS) if not is_log_call(x)]
    acts = any(function.walk("ThrowStatement", "WhileStatement", "YieldExpression")) or any(
        map(assignment_to, function.walk(*ACCESSES))
    )
    return not acts and any(map(_FAKING.search, calls)) and all(map(_PRETENDING.search, calls))


def is_meant_to_be_empty(function: Node) -> bool:
    """Hooks for subclasses, null objects, and the defaults in an object of callbacks."""
    holder = function.holder
    if "Object" in holder.kind or holder.kind in ("PropertyAssignment", "Parameter"):
        return True
    owner = holder.holder if holder.kind == "PropertyDeclaration" else holder
    if owner.kind not in CLASSES:
        return False
    source = function.source
    said = [source.said_in(x.full_start, x.start) for x in (function, owner)]
    said += [x.text for x in function.walk(*STRINGS, "TemplateHead", "TemplateTail")]
    if (
        owner.has("abstract")
        or INTERFACE.search(owner.label)
        or FOR_SUBCLASSES.search(" ".join(said))
    ):
        return True
    project = project_of(source.side)
    heirs = project.index.matching(owner.label, r"\bextends WORD\b") if owner.label else ()
    sources = project.sources(heirs)
    classes = (x for each in sources for x in each.nodes(*CLASSES) if x is not owner)
    return any(x.label == function.label for cls in classes for x in cls.members)
