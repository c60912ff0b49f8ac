"""Each way in which one part of a shape can fail the users of another."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rubric.facts.symbols import Difference, Parameter
from rubric.facts.wording import KEEP_OLD_FORM, new_default, plain_removal
from rubric.typescript.analyses.api.atoms import passes, widened
from rubric.typescript.analyses.api.parameters import UNKNOWN_DEFAULT
from rubric.typescript.analyses.api.shapes import Shape
from rubric.typescript.syntax.nodes import Node

Flow = Literal["given", "taken"]
"""Users are given values of an exported type, or they make them and the library takes them."""
BOTH: tuple[Flow, ...] = ("given", "taken")
_LONGEST_TYPE = 70
RESULT = "the result"
_REST = "variadic positional"


class Fault(NamedTuple):
    difference: Difference
    flows: tuple[Flow, ...]
    """Those of the whole export in which it does harm."""
    members: tuple[str, ...]
    """The names that lead from the export to the member that it is about."""
    old: Shape
    new: Shape | None
    is_on_absence: bool = False
    """All that changed is whether it may be `undefined`."""

    @property
    def nodes(self) -> tuple[Node | None, Node | None]:
        return self.old.node, self.new.node if self.new else None


class Spot(NamedTuple):
    """Where in an export two shapes are."""

    members: tuple[str, ...]
    old: Shape
    new: Shape
    """Those of the member."""
    where: str = ""
    """Past the member, such as `options.port` or `the result`."""
    is_flipped: bool = False
    """It is in a parameter, so values flow the other way."""
    depth: int = 0

    def fault(self, flow: Flow | None, difference: Difference) -> Fault:
        """`flow` is that of the value at this spot, or None for either."""
        flows = (BOTH[BOTH.index(flow) ^ self.is_flipped],) if flow else BOTH
        return Fault(difference, flows, self.members, self.old, self.new)

    def call_fault(
        self, flow: Flow | None, what: str, says: str, hint: str, part: str = ""
    ) -> Fault:
        says = f"has changed: {self.where} {says}" if self.where else says
        return self.fault(flow, Difference("signature", what, says, hint, part))

    def inside(self, name: str) -> str:
        return f"{self.where}.{name}" if " " not in self.where else f"{name} in {self.where}"


def arity_faults(old: Shape, new: Shape, places: Sequence[int | None], at: Spot) -> Iterator[Fault]:
    before, after = ([x for x in y.parameters or () if x.by_position] for y in (old, new))
    had_rest, has_rest = (any(x.passing == _REST for x in y.parameters or ()) for y in (old, new))
    is_untyped = "untyped" in old.nature | new.nature
    added = [x.name for n, x in enumerate(after) if n not in places and not x.optional]
    for name in () if had_rest else added:
        says = f"has a new required parameter, {name}"
        yield at.call_fault("given", "required", says, f"Make {name} optional.", name)
    for position, (was, place) in enumerate(zip(before, places, strict=True)):
        name = was.name
        if place is None:
            says = f"no longer has the parameter {name}"
            if not has_rest:
                yield at.call_fault(None, "removed", says, f"Keep {name}.", name)
            continue
        if place != position and not added and None not in places:
            says = f"now takes {name} in position {place + 1}, not {position + 1}"
            hint = "Keep the order, and put new parameters last."
            yield at.call_fault(None, "moved", says, hint, name)
        if was.optional and not after[place].optional and (was.default or not is_untyped):
            hint = f"Keep {name} optional."
            yield at.call_fault("given", "required", f"now requires {name}", hint, name)


def default_changes(was: Parameter, now: Parameter) -> Iterator[Difference]:
    if was.default != now.default and {was.default, now.default}.isdisjoint(("", UNKNOWN_DEFAULT)):
        yield new_default(was.name, was.default, now.default)


def lost_member(was: Shape, name: str, at: Spot) -> Fault:
    if not at.where:
        return Fault(plain_removal(), BOTH, (*at.members, name), was, None)
    if at.is_flipped:
        says = f"no longer takes {at.inside(name)}"
        return at.fault(None, Difference("signature", "removed", says, f"Keep {name}.", name))
    says = f"no longer gives {at.inside(name)}"
    return at.fault("given", Difference("type", "returns", says, f"Keep {name}.", name))


def demanded_member(now: Shape, name: str, at: Spot, *, is_class: bool) -> Fault:
    if is_class or ("function" in now.atoms and not at.where):
        says = f"now requires {name}, which existing implementations do not define"
        hint = f"Give {name} a default body." if is_class else f"Make {name} optional."
        return at.fault(
            None if is_class else "taken", Difference("abstract", "abstract", says, hint, name)
        )
    says = f"now requires {at.inside(name)}" if at.where else f"has a new required field, {name}"
    return at.fault(
        "taken", Difference("signature", "required", says, f"Make {name} optional.", name)
    )


def trait_faults(was: Shape, now: Shape, name: str, at: Spot) -> Iterator[Fault]:
    if "optional" in was.traits - now.traits:
        says = f"now requires {at.where}" if at.where else "is now required"
        yield at.fault(
            "taken", Difference("signature", "required", says, f"Keep {name} optional.", name)
        )
    if "optional" in now.traits - was.traits:
        says = f"may now leave out {at.where}" if at.where else "is now optional"
        says += ", so code that reads it may get undefined"
        yield at.fault("given", Difference("type", "returns", says, f"Keep {name} required.", name))
    if (
        "read-only" in now.traits - was.traits
        and not at.where
        and now.node
        and now.node.kind == "GetAccessor"
    ):
        says = "can no longer be assigned to"
        yield at.fault("given", Difference("signature", "read-only", says, "Give it a setter."))


def kind_faults(old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
    """A new literal beside others is how a list of cases grows, so it harms no reader."""
    if old.atoms == new.atoms:
        return
    was, now = _short(old.text), _short(new.text)
    if "any" in new.atoms:
        written = at.new.node and at.new.node.type
        if written and written.code == now == "any" and at.where in ("", RESULT):
            says = f"now gives any, not {was}, so its users lose their type checks"
            yield at.fault("given", Difference("type", "returns", says, f"Keep {was}.", became=now))
        return
    # An alias reads the same on both sides, or says nothing of what it was.
    is_alias = was == now or bool(at.old.node and at.old.node.label == was)
    part = "" if " " in at.where else at.where.rstrip("[]").rpartition(".")[2]
    place = f" for {at.where}" * bool(at.where)
    if gained := {x for x in new.atoms if not passes(x, [*map(widened, old.atoms)])}:
        says = f"now gives {now}{place}" if place else f"is now {now}"
        says = f"now returns {now}" if at.where == RESULT else says
        why = f"which may now be {_listed(gained)}" if is_alias else f"where callers expect {was}"
        fault = at.fault(
            "given", Difference("type", "returns", f"{says}, {why}", KEEP_OLD_FORM, part, now)
        )
        yield fault._replace(is_on_absence=gained == {"undefined"} and at.where != RESULT)
    if lost := {x for x in old.atoms if not passes(x, new.atoms)}:
        says = f"now takes {now}{place}, where callers pass {was}"
        says = f"no longer takes {_listed(lost)}{place}" if is_alias else says
        narrowed = Difference("type", "type", says, f"Keep accepting {was}.", part, now)
        yield at.fault("taken", narrowed)._replace(is_on_absence=lost == {"undefined"})


def _listed(atoms: set[str]) -> str:
    return " or ".join(sorted(atom.partition(":")[2] or atom for atom in atoms))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TYPE else f"{text[:_LONGEST_TYPE]}..."
