"""What a declaration's header promises beside its members: type parameters, and a base class."""

from collections.abc import Iterator

from rubric.facts.symbols import Difference
from rubric.typescript.analyses.api.faults import Fault, Spot
from rubric.typescript.analyses.api.shapes import Shape
from rubric.typescript.semantic.resolution import library_name
from rubric.typescript.syntax.nodes import CLASSES, FUNCTIONS, TYPES, Node


def header_faults(old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
    """A snapshot has no declarations, and so none of these."""
    was, now = _declaration(old), _declaration(new)
    if not (was and now) or at.where:
        return
    base = _base(was) if was.kind in CLASSES and now.kind in CLASSES else None
    # The members of the project's own base class are missed one by one.
    if base and not _base(now) and library_name(base):
        says = f"no longer inherits from {base.label}, so code that takes it for one fails"
        hint = f"Keep {base.label} as its base."
        yield at.fault("given", Difference("type", "base", says, hint, base.label))
    if (was.type_parameters or now.type_parameters) and "#2" not in (*old.parts, *new.parts):
        yield from (at.fault(None, x) for x in _of_type_parameters(was, now))


def _of_type_parameters(was: Node, now: Node) -> Iterator[Difference]:
    before, after = was.type_parameters, now.type_parameters
    for name in (x.label for x in before[len(after) :]):
        says = f"no longer has the type parameter {name}"
        yield Difference("type", "type", says, f"Keep {name}.", name)
    # The calls of a function that had none give none, and have them inferred.
    for added in after[len(before) :] if before or was.kind not in FUNCTIONS else ():
        if not added.default_type:
            says = f"has a new type parameter, {added.label}, with no default"
            yield Difference("type", "type", says, f"Give {added.label} a default.", added.label)
    for old, new in zip(before, after, strict=False):
        if new.constraint and not old.constraint and new.constraint.code not in ("unknown", "any"):
            says = f"now requires {new.label} to extend {' '.join(new.constraint.code.split())}"
            yield Difference("type", "type", says, f"Leave {new.label} open.", new.label)


def _declaration(shape: Shape) -> Node | None:
    """Return it, if it shows the whole header. A variable's annotation may say more."""
    node = shape.node
    if node and node.initializer and not node.type:
        node = node.initializer
    is_whole = node and node.kind in (*FUNCTIONS, *CLASSES, *TYPES, "MethodSignature")
    return (
        node
        if node and is_whole and not (node.source.is_javascript and node.kind in FUNCTIONS)
        else None
    )


def _base(declared: Node) -> Node | None:
    clauses = (x for x in declared.heritage_clauses if x.code.startswith("extends"))
    return next((base.expression for x in clauses for base in x.types), None)
